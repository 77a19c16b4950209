package cli_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aicr/aicr/pkg/bundle"
)

// Each folder of testdata/released holds what a user stored with one release. It is never rewritten.
func TestWhatReleasesStoredStillOpens(t *testing.T) {
	releases, _ := filepath.Glob("../../testdata/released/*")
	if len(releases) == 0 {
		t.Fatal("there is no stored release")
	}
	for _, release := range releases {
		t.Run(filepath.Base(release), func(t *testing.T) {
			dir := t.TempDir()
			if err := os.CopyFS(dir, os.DirFS(release)); err != nil {
				t.Fatal(err)
			}
			t.Chdir(dir)
			inShell(t, "tar -xzf bundles.tar.gz")
			const charts = " --chart-dir charts"
			const catalog = " --external-only --data catalog" + charts
			const values = " --set site:replicas=3 --system-node-selector pool=system --dynamic web:site"
			says(t, "recipe --strict --service lab --label site=ams --external-only --data catalog", "exit 0")
			says(t, "lock --check -r recipe.yaml"+catalog, "exit 0")
			says(t, "bundle -r recipe.yaml --name helm --vendor-charts -o single"+values+catalog, "exit 0")
			says(t, "diff helm single"+charts, "exit 0\nNo changes.")
			says(t, "fleet build fleet.yaml -o new"+catalog, "exit 0")
			for _, deployer := range bundle.Deployers() {
				if _, err := os.Stat("new/" + deployer); os.IsNotExist(err) {
					continue // it is younger than this release
				}
				says(t, "verify "+deployer, "exit 0")
				says(t, "check "+deployer+charts, "exit 0")
				says(t, "check new/"+deployer+" --from "+deployer+charts, "exit 0")
				want := "exit 0\nNo changes."
				if strings.HasPrefix(deployer, "argocd") || deployer == "flux" { // their engines have new settings
					want = "Releases: 0 added, 0 removed, 0 moved"
				}
				says(t, "diff "+deployer+" new/"+deployer+charts, want)
			}
			says(t, "fleet build fleet.yaml -o ."+catalog, "exit 0", "0 failed", "apply the parent again")
		})
	}
}
