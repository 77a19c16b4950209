package bundle_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/aicr/aicr/pkg/bundle"
	"github.com/aicr/aicr/pkg/internal/testkit/golden"
	"github.com/aicr/aicr/pkg/recipe"
)

func TestGoldenEngines(t *testing.T) {
	dir, _ := shop(t)
	r := resolveIn(t, dir, "chart")
	for _, deployer := range engines() {
		t.Run(deployer, func(t *testing.T) {
			out := write(t, compile(t, r, deployer, bundle.Options{}))
			want := "../../testdata/golden/" + deployer + "/pre-chart-post"
			golden.Golden(t, want, out, golden.WithoutDigests)
		})
	}
}

// assertReadsBack writes and opens b, which must be unchanged and pass the check.
func assertReadsBack(t *testing.T, b *bundle.Bundle, from bundle.Sources) {
	t.Helper()
	opened, d := bundle.Open(t.Context(), write(t, b), from.Access)
	quiet(t, d)
	checked, d := opened.Check(t.Context(), bundle.CheckOptions{Sources: from, SkipValues: true})
	quiet(t, d)
	if len(checked.Passed) != len(b.Releases()) {
		t.Errorf("only %v pass:\n%s", checked.Passed, checked.Findings)
	}
	changes, d := bundle.Diff(t.Context(), b, opened, bundle.DiffOptions{Access: from.Access})
	// Only the files have the annotation that keeps a Namespace from being pruned.
	kept := regexp.MustCompile(`^~ web-pre .*\n +objects:\n +~ Namespace shop\n` +
		` +\+ metadata\.annotations\.\S+/(prune|sync-options): .*\nReleases: .*\n$`)
	quiet(t, d)
	if !changes.Empty() && !kept.MatchString(changes.Text()) {
		t.Errorf("the bundle changed on disk:\n%s", changes.Text())
	}
}

func TestEnginesAgreeOrRefuse(t *testing.T) {
	dir, from := shop(t)
	dynamic := bundle.Settings{Dynamic: []string{"web:deep.a", "web:deep.b"}}
	mirror := bundle.Sources{
		ChartMirrors: []string{"https://charts.example.invalid=oci://mirror.example.invalid/charts"},
	}
	const local = "only from a repository"
	for name, c := range map[string]struct {
		r       *recipe.Recipe
		options bundle.Options
		refuser string // the one deployer that refuses it
		reason  string
	}{
		"chart": {r: resolveIn(t, dir, "chart")},
		"mirror": {
			r:       resolveIn(t, dir, "chart"),
			options: bundle.Options{Sources: mirror},
		},
		"kustomize": {r: resolveIn(t, catalogs+"shapes", "kustomize")},
		"large":     {r: resolveIn(t, dir, "large")},
		"dynamic": {
			r:       resolveIn(t, dir, "chart"),
			options: bundle.Options{Settings: dynamic},
			refuser: "argocd",
			reason:  "use --deployer argocd-helm",
		},
		"vendored": {
			r:       resolveIn(t, dir, "chart"),
			options: bundle.Options{Sources: from, VendorCharts: true},
			refuser: "sveltos",
			reason:  local,
		},
		"folder": {
			r:       resolveIn(t, dir, "folder"),
			refuser: "sveltos",
			reason:  local,
		},
		"archive": {
			r:       resolveIn(t, dir, "archive"),
			refuser: "sveltos",
			reason:  local,
		},
		"hook": {
			r:       resolveIn(t, dir, "hook"),
			refuser: "sveltos",
			reason:  "would apply the Helm hook",
		},
	} {
		for _, deployer := range engines() {
			t.Run(name+"/"+deployer, func(t *testing.T) {
				if deployer == c.refuser {
					assertRefused(t, c.r, optionsFor(deployer, c.options), c.reason)
					return
				}
				base := compile(t, c.r, "helm", c.options)
				b := compile(t, c.r, deployer, c.options)
				assertParity(t, &sync.Map{}, base, b)
				assertReadsBack(t, b, from)
			})
		}
	}
}

func TestANamespaceDeclaredTwiceHasOneOwner(t *testing.T) {
	dir, _ := shop(t)
	r := resolveIn(t, dir, "twice")
	for _, deployer := range engines() {
		base := compile(t, r, "helm", bundle.Options{})
		assertParity(t, &sync.Map{}, base, compile(t, r, deployer, bundle.Options{}))
	}
}

// Helm 4 drops a null among a chart's defaults, and Helm 3 one that the parent passes on.
func TestArgoChartKeepsDynamicNullsInAFile(t *testing.T) {
	dir, _ := shop(t)
	options := bundle.Options{Settings: bundle.Settings{Dynamic: []string{"web:deep"}}}
	b := compile(t, resolveIn(t, dir, "chart"), "argocd-helm", options)
	if got := string(b.File("static/web.yaml")); !strings.Contains(got, "deep:\n  b: null\n") {
		t.Errorf("want deep.b alone, as a null, in:\n%s", got)
	}
}

func TestWhatFluxFollowsForAChartInTheBundle(t *testing.T) {
	dir, from := shop(t)
	follows := regexp.MustCompile(`valuesFiles|Revision`)
	// A vendored chart has its version, and an archive without defaults has only the commit.
	for platform, want := range map[string]string{"chart": "", "folder": "valuesFiles", "archive": "Revision"} {
		b := compile(t, resolveIn(t, dir, platform), "flux", bundle.Options{Sources: from, VendorCharts: true})
		if got := follows.FindString(string(b.File("web/helmrelease.yaml"))); got != want {
			t.Errorf("%s follows %q, want %q", platform, got, want)
		}
	}
}

func TestSveltosNamesWhatItCannotHonour(t *testing.T) {
	dir, _ := shop(t)
	options := optionsFor("sveltos", bundle.Options{})
	_, d := bundle.Build(t.Context(), resolveIn(t, dir, "kept"), options)
	if d.HasErrors() || !strings.Contains(d.String(), "deletes ConfigMap data") {
		t.Errorf("want a warning about keep, got %q", d)
	}
	c, _ := recipe.Load(recipe.Layers{Dirs: []string{dir}, ExternalOnly: true})
	r, _ := c.Resolve(recipe.Query{Criteria: recipe.Criteria{Platform: "range"}})
	assertRefused(t, r, options, "name an exact version")
}

func TestDeployerSettingsAreChecked(t *testing.T) {
	dir, _ := shop(t)
	r := resolveIn(t, dir, "chart")
	type settings = bundle.DeployerSettings
	for _, c := range []struct {
		deployer string
		settings settings
		reason   string
	}{
		{
			deployer: "argocd",
			reason:   "--repo is required",
		},
		{
			deployer: "flux",
			reason:   "--repo is required",
		},
		{
			deployer: "sveltos",
			reason:   "--cluster-selector is required",
		},
		{
			deployer: "sveltos",
			settings: settings{ClusterSelector: "a in b"},
			reason:   "not a label selector",
		},
		{
			deployer: "argocd",
			settings: settings{Repo: gitURL, RepoPath: "../up"},
			reason:   "from the top of the repository",
		},
		{
			deployer: "argocd",
			settings: settings{Repo: gitURL, AppName: "web"},
			reason:   "would be one Application",
		},
		{
			deployer: "helm",
			settings: settings{Repo: gitURL},
			reason:   "it is for: argocd, argocd-helm, flux",
		},
		{
			deployer: "helmfile",
			settings: settings{ClusterSelector: "a=b"},
			reason:   "it is for: sveltos",
		},
		{
			deployer: "flux",
			settings: settings{Repo: gitURL, AppName: "x"},
			reason:   "it is for: argocd, argocd-helm",
		},
		{
			deployer: "argocd-helm",
			settings: settings{FluxNamespace: "x"},
			reason:   "it is for: flux",
		},
	} {
		assertRefused(t, r, bundle.Options{Deployer: c.deployer, DeployerSettings: c.settings}, c.reason)
	}
}

func TestSveltosSplitsContent(t *testing.T) {
	dir, _ := shop(t)
	b := compile(t, resolveIn(t, dir, "large"), "sveltos", bundle.Options{})
	if n := strings.Count(string(b.File("001-web/clusterprofile.yaml")), "kind: ConfigMap"); n != 2 {
		t.Errorf("three objects of 400 KiB take %d ConfigMaps, want 2", n)
	}
	assertRefused(t, resolveIn(t, dir, "huge"), optionsFor("sveltos", bundle.Options{}), "more than a ConfigMap holds")
}

func TestDiffSeesAValueInEveryFormat(t *testing.T) {
	dir, from := shop(t)
	r := resolveIn(t, dir, "chart")
	for _, deployer := range engines() {
		open := func(set string) *bundle.Bundle {
			built := compile(t, r, deployer, bundle.Options{Settings: bundle.Settings{Set: []string{set}}})
			b, d := bundle.Open(t.Context(), write(t, built), from.Access)
			quiet(t, d)
			return b
		}
		options := bundle.DiffOptions{Access: from.Access}
		changes, d := bundle.Diff(t.Context(), open("web:size=41"), open("web:size=42"), options)
		quiet(t, d)
		if !strings.Contains(changes.Text(), "42") {
			t.Errorf("%s: the new value is not in:\n%s", deployer, changes.Text())
		}
	}
}

func TestSwitchingDeployersLeavesNothingStale(t *testing.T) {
	dir, from := shop(t)
	r := resolveIn(t, dir, "chart")
	entries := func(root string) (names []string) {
		must(t, filepath.WalkDir(root, func(name string, _ os.DirEntry, err error) error {
			names = append(names, strings.TrimPrefix(name, root))
			return err
		}))
		return names
	}
	out := filepath.Join(t.TempDir(), "out")
	there := bundle.Deployers()
	back := slices.Clone(there)
	slices.Reverse(back)
	for _, deployer := range slices.Concat(there, back) {
		b := compile(t, r, deployer, bundle.Options{Sources: from})
		_, d := b.WriteDir(out)
		quiet(t, d)
		if diff := cmp.Diff(entries(write(t, b)), entries(out)); diff != "" {
			t.Errorf("%s (-fresh +switched):\n%s", deployer, diff)
		}
	}
}
