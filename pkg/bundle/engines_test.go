package bundle_test

import (
	"fmt"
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
	"github.com/aicr/aicr/pkg/internal/testkit/testcluster"
	"github.com/aicr/aicr/pkg/recipe"
)

func resolveIn(t *testing.T, dir, platform string) *recipe.Recipe {
	t.Helper()
	c, d := recipe.Load(recipe.Layers{Dirs: []string{dir}, ExternalOnly: true})
	quiet(t, d)
	r, d := c.Resolve(recipe.Query{Criteria: recipe.Criteria{Platform: platform}, ToolVersion: "test"})
	quiet(t, d)
	return r
}

func mapOf(name, text string) string {
	return fmt.Sprintf("---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: %s}, data: {text: %q}}\n", name, text)
}

// shop returns a catalog with one platform for each shape of component, and the way to its chart.
func shop(t *testing.T) (string, bundle.Sources) {
	dir := t.TempDir()
	charts := t.TempDir()
	web := testcluster.Chart{Name: "web", Version: "1.0.0", Files: testcluster.Files{"templates/map.yaml": mapOf("web", "{{ .Values.size }}")}}
	testcluster.Files{"web.tgz": string(web.Archive(t))}.Write(t, charts)
	large := strings.Repeat("x", 400<<10)
	files := testcluster.Files{
		"overlays/base.yaml":     "{kind: RecipeMetadata, metadata: {name: base}, spec: {}}",
		"own/Chart.yaml":         "{apiVersion: v2, name: own, version: 1.0.0}",
		"own/templates/map.yaml": mapOf("own", "{{ .Values.size }}"),
		"own.tgz":                string(web.Archive(t)),
		"pre.yaml":               "{apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {team: web}}}\n" + mapOf("before", "a"),
		"again.yaml":             "{apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {tier: front}}}",
		"kept.yaml":              "{apiVersion: v1, kind: ConfigMap, metadata: {name: data, annotations: {helm.sh/resource-policy: keep}}}",
		"post.raw.yaml":          mapOf("after", "{{ .text }}"),
		"hook.yaml":              "{apiVersion: v1, kind: ConfigMap, metadata: {name: bye, annotations: {helm.sh/hook: pre-delete}}}",
		"large.yaml":             mapOf("a", large) + mapOf("b", large) + mapOf("c", large),
		"huge.yaml":              mapOf("a", large+large+large),
	}
	for platform, fields := range map[string]string{
		"chart": `source: "https://charts.example.invalid", chart: web, version: 1.0.0, preManifestFiles: [pre.yaml], manifestFiles: [post.raw.yaml],
			overrides: {size: 1, gone: null, alert: "{{ $x }} ${y}", deep: {a: 1, b: null}}`,
		"folder": `source: "file://own", overrides: {size: 1}`, "archive": `source: "file://own.tgz", overrides: {size: 1}`,
		"twice": "preManifestFiles: [pre.yaml], manifestFiles: [again.yaml]", "kept": "manifestFiles: [kept.yaml]",
		"range": `source: "https://charts.example.invalid", chart: web, version: ^1.0.0`,
		"hook":  "manifestFiles: [hook.yaml]", "large": "manifestFiles: [large.yaml]", "huge": "manifestFiles: [huge.yaml]",
	} {
		files["overlays/"+platform+".yaml"] = fmt.Sprintf(
			"{kind: RecipeMetadata, metadata: {name: %[1]s}, spec: {criteria: {platform: %[1]s}, componentRefs: [{name: web, namespace: shop, %s}]}}",
			platform, strings.ReplaceAll(fields, "\t", " "))
	}
	files.Write(t, dir)
	return dir, bundle.Sources{Access: bundle.Access{ChartDirs: []string{charts}, Offline: true}}
}

func TestGoldenEngines(t *testing.T) {
	dir, _ := shop(t)
	r := resolveIn(t, dir, "chart")
	for _, deployer := range engines() {
		t.Run(deployer, func(t *testing.T) {
			out := write(t, compile(t, r, deployer, bundle.Options{}))
			golden.Golden(t, "../../testdata/golden/"+deployer+"/pre-chart-post", out, golden.WithoutDigests, golden.ScriptData)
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
	kept := regexp.MustCompile(`^~ web-pre .*\n +objects:\n +~ Namespace shop\n +\+ metadata\.annotations\.\S+/(prune|sync-options): .*\nReleases: .*\n$`)
	quiet(t, d)
	if !changes.Empty() && !kept.MatchString(changes.Text()) {
		t.Errorf("the bundle changed on disk:\n%s", changes.Text())
	}
}

func TestEnginesAgreeOrRefuse(t *testing.T) {
	dir, from := shop(t)
	dynamic := bundle.Settings{Dynamic: []string{"web:deep.a", "web:deep.b"}}
	mirror := bundle.Sources{ChartMirrors: []string{"https://charts.example.invalid=oci://mirror.example.invalid/charts"}}
	const local = "only from a repository"
	for name, c := range map[string]struct {
		r               *recipe.Recipe
		options         bundle.Options
		refuser, reason string
	}{
		"chart":     {r: resolveIn(t, dir, "chart")},
		"mirror":    {r: resolveIn(t, dir, "chart"), options: bundle.Options{Sources: mirror}},
		"kustomize": {r: resolveIn(t, catalogs+"shapes", "kustomize")},
		"large":     {r: resolveIn(t, dir, "large")},
		"dynamic":   {resolveIn(t, dir, "chart"), bundle.Options{Settings: dynamic}, "argocd", "use --deployer argocd-helm"},
		"vendored":  {resolveIn(t, dir, "chart"), bundle.Options{Sources: from, VendorCharts: true}, "sveltos", local},
		"folder":    {resolveIn(t, dir, "folder"), bundle.Options{}, "sveltos", local},
		"archive":   {resolveIn(t, dir, "archive"), bundle.Options{}, "sveltos", local},
		"hook":      {resolveIn(t, dir, "hook"), bundle.Options{}, "sveltos", "would apply the Helm hook"},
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
		assertParity(t, &sync.Map{}, compile(t, r, "helm", bundle.Options{}), compile(t, r, deployer, bundle.Options{}))
	}
}

func TestArgoParentTakesOnlyItsChildren(t *testing.T) {
	dir, _ := shop(t)
	b := compile(t, resolveIn(t, dir, "chart"), "argocd", bundle.Options{})
	filter := documents[argoApplication](readAsEngine(t, &sync.Map{}, b), string(b.File("app-of-apps.yaml")))[0].Spec.Source.Directory
	for name, want := range map[string]bool{"002-web/application.yaml": true, "apps/application.yaml": false, "stage/002-web/application.yaml": false} {
		if got := argoGlob(filter.Include).MatchString(name); got != want {
			t.Errorf("%s is included: %t", name, got)
		}
	}
}

// Helm 4 drops a null among a chart's defaults, and Helm 3 one that the parent passes on.
func TestArgoChartKeepsDynamicNullsInAFile(t *testing.T) {
	dir, _ := shop(t)
	b := compile(t, resolveIn(t, dir, "chart"), "argocd-helm", bundle.Options{Settings: bundle.Settings{Dynamic: []string{"web:deep"}}})
	if got := string(b.File("static/web.yaml")); !strings.Contains(got, "deep:\n  b: null\n") {
		t.Errorf("want deep.b alone, as a null, in:\n%s", got)
	}
}

func TestFluxFollowsTheCommitOnlyForTheCatalogsCharts(t *testing.T) {
	dir, from := shop(t)
	for platform, want := range map[string]bool{"chart": false, "folder": true, "archive": true} {
		b := compile(t, resolveIn(t, dir, platform), "flux", bundle.Options{Sources: from, VendorCharts: true})
		if got := strings.Contains(string(b.File("web/helmrelease.yaml")), "reconcileStrategy: Revision"); got != want {
			t.Errorf("%s follows the commit: %t", platform, got)
		}
	}
}

func TestSveltosNamesWhatItCannotHonour(t *testing.T) {
	dir, _ := shop(t)
	options := optionsFor("sveltos", bundle.Options{})
	if _, d := bundle.Build(t.Context(), resolveIn(t, dir, "kept"), options); d.HasErrors() || !strings.Contains(d.String(), "deletes ConfigMap data") {
		t.Errorf("want a warning about keep, got %q", d)
	}
	c, _ := recipe.Load(recipe.Layers{Dirs: []string{dir}, ExternalOnly: true})
	r, _ := c.Resolve(recipe.Query{Criteria: recipe.Criteria{Platform: "range"}})
	assertRefused(t, r, options, "name an exact version")
}

func assertRefused(t *testing.T, r *recipe.Recipe, options bundle.Options, reason string) {
	t.Helper()
	if b, d := bundle.Build(t.Context(), r, options); b != nil || !strings.Contains(d.String(), reason) {
		t.Errorf("%s: got %.500q, want a refusal with %q", options.Deployer, d, reason)
	}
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
		{"argocd", settings{}, "--repo is required"},
		{"flux", settings{}, "--repo is required"},
		{"sveltos", settings{}, "--cluster-selector is required"},
		{"sveltos", settings{ClusterSelector: "a in b"}, "not a label selector"},
		{"argocd", settings{Repo: gitURL, RepoPath: "../up"}, "from the top of the repository"},
		{"argocd", settings{Repo: gitURL, AppName: "web"}, "would be one Application"},
		{"helm", settings{Repo: gitURL}, "it is for: argocd, argocd-helm, flux"},
		{"helmfile", settings{ClusterSelector: "a=b"}, "it is for: sveltos"},
		{"flux", settings{Repo: gitURL, AppName: "x"}, "it is for: argocd, argocd-helm"},
		{"argocd-helm", settings{FluxNamespace: "x"}, "it is for: flux"},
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
			b, d := bundle.Open(t.Context(), write(t, compile(t, r, deployer, bundle.Options{Settings: bundle.Settings{Set: []string{set}}})), from.Access)
			quiet(t, d)
			return b
		}
		changes, d := bundle.Diff(t.Context(), open("web:size=41"), open("web:size=42"), bundle.DiffOptions{Access: from.Access})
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
