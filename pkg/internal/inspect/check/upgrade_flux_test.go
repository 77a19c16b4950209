package check_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/aicr/aicr/pkg/internal/base/fileset"
)

func TestUpgradeUnderFlux(t *testing.T) {
	crd := func(name string) site { return inA("").and(ofB, "").and(name, widgetCRD, true, "a", 5) }
	const hook = "annotations: {helm.sh/hook: pre-install}"
	byFlux := func(want string) map[string]string { return map[string]string{"flux": want} }
	runUpgradeCases(t, map[string]upgradeCase{
		"CRD moves to an earlier release":             {crd(ofB), crd(ofA), byFlux("")},
		"CRD moves to the crds of a dependant":        {crd(ofA), crd("b/crds/w.yaml"), byFlux("")},
		"CRD moves to the crds of an earlier release": {crd(ofB), crd("a/crds/w.yaml"), byFlux("warning data-loss")},
		"hook gets the name of an object": {
			inA(shared), inA(shared+"\n---\n%s", strings.Replace(shared, "shared", "shared, "+hook, 1)),
			byFlux("warning duplicate-object"),
		},
		"release moves": {inA(shared), inA(shared).and("a.ref", "namespace: other"), byFlux("warning moved-release")},
		"chart is renamed": {
			inA(shared), inA(shared).and("a/Chart.yaml", "{apiVersion: v2, version: 1.0.0, name: other}"),
			map[string]string{"flux": "warning moved-release", "helm": ""},
		},
	})
}

func TestUpgradeFromAFluxBundleThatMarksNoData(t *testing.T) {
	for why, before := range map[string]site{
		"data: it has left the release":         inA(claim, ""),
		"data: its release has left the bundle": inB(claim, ""),
		"db: it has left the release":           inA(database, "db", "Delete"),
	} {
		old := before.bundle(t, "flux", "site")
		removeRevisions(t, old)
		got, report := checkUpgrade(t, old, inA("").bundle(t, "flux", "site"))
		explains := strings.Contains(report, why) && strings.Contains(report, "first build the old recipe again")
		if got != "warning data-loss" || !explains {
			t.Errorf("want the loss %q, and the way round it, got %q:\n%s", why, got, report)
		}
	}
}

// removeRevisions makes a Flux bundle look like one from before the marks.
func removeRevisions(t *testing.T, dir string) {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(dir, fileset.ChecksumsFile))
	if err != nil {
		t.Fatal(err)
	}
	sums, _ := fileset.ParseChecksums(text, fileset.ChecksumsFile)
	write := func(name string, data []byte) {
		if err := os.WriteFile(filepath.Join(dir, name), data, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	for name := range sums {
		data, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil {
			t.Fatal(err)
		}
		data = regexp.MustCompile(`(?m)^ *aicr.run/revision: .*\n`).ReplaceAll(data, nil)
		write(name, data)
		sums[name] = fileset.Digest(data)
	}
	write(fileset.ChecksumsFile, sums.Format())
}
