package fleet_test

import (
	"encoding/base64"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/yaml"

	"github.com/aicr/aicr/pkg/bundle"
	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/fleet"
	"github.com/aicr/aicr/pkg/internal/testkit/testcluster"
	"github.com/aicr/aicr/pkg/recipe"
)

const header = "apiVersion: bundle.aicr/v1\nkind: Fleet\nspec:\n"

// site is a catalog in c/ and a fleet file, in the working folder.
type site struct{ t testing.TB }

func newSite(t testing.TB, spec string) site {
	t.Chdir(t.TempDir())
	testcluster.Files{
		"fleet.yaml": header + spec,
		"c/overlays/all.yaml": `metadata: {name: all}
spec:
  criteria: {service: lab}
  machine: {extensions: [siderolabs/gpu]}
  componentRefs:
    - {name: app, source: "file://app", manifestFiles: [m.yaml], overrides: {size: 1, where: "${aicr:labels.site}"}}
---
metadata: {name: ams}
spec: {criteria: {service: lab, labels: {site: ams}}, componentRefs: [{name: app, overrides: {size: 2}}]}
`,
		"c/app/Chart.yaml":        "{apiVersion: v2, name: app, version: 1.0.0}",
		"c/app/templates/cm.yaml": "{apiVersion: v1, kind: ConfigMap, metadata: {name: app}, data: {all: {{ toJson .Values | quote }} } }",
		"c/m.yaml":                "{apiVersion: v1, kind: ConfigMap, metadata: {name: m}, data: {size: {{ .Values.app.size | quote }} } }",
	}.Write(t, ".")
	return site{t}
}

func must[T any](t testing.TB) func(*T, diag.List) *T {
	return func(result *T, d diag.List) *T {
		t.Helper()
		if d.HasErrors() {
			t.Fatal(d)
		}
		return result
	}
}

func (s site) catalog() *recipe.Catalog {
	return must[recipe.Catalog](s.t)(recipe.Load(recipe.Layers{Dirs: []string{"c"}, ExternalOnly: true}))
}

func (s site) fleet() *fleet.Fleet { return must[fleet.Fleet](s.t)(fleet.Read("fleet.yaml")) }

func (s site) build(dir string, options fleet.BuildOptions) *fleet.Built {
	s.t.Helper()
	return must[fleet.Built](s.t)(s.fleet().Build(s.t.Context(), s.catalog(), dir, options))
}

func (s site) edit(name, old, replacement string) {
	testcluster.Files{name: strings.Replace(tree(s.t, filepath.Dir(name))[filepath.Base(name)], old, replacement, 1)}.Write(s.t, ".")
}

func tree(t testing.TB, dir string) map[string]string {
	files := map[string]string{}
	if err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			var data []byte
			data, err = os.ReadFile(filepath.Join(dir, name))
			files[name] = string(data)
		}
		return err
	}); err != nil {
		t.Fatal(err)
	}
	return files
}

func equal(t testing.TB, got, want any) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func many(n int, defaults string) string {
	spec := "  defaults: {criteria: {service: lab}" + defaults + "}\n  clusters:\n"
	for i := range n {
		spec += fmt.Sprintf("    - {name: c%d, labels: {site: s%d}, set: [app:size=%d]}\n", i, i, i%7)
	}
	return spec
}

// Each single build loads a catalog of its own, so nothing can leak into it. Run it with -race too.
func TestBundlesEqualSingleBuilds(t *testing.T) {
	const clusters = 40
	s := newSite(t, many(clusters, `, set: ["app:me=${aicr:cluster.name}"]`))
	equal(t, len(s.build("out", fleet.BuildOptions{}).Changed), clusters)
	for i := range clusters {
		name := fmt.Sprint("c", i)
		place := fmt.Sprint("s", i)
		r := must[recipe.Recipe](t)(s.catalog().Resolve(recipe.Query{Criteria: recipe.Criteria{Service: "lab", Labels: map[string]string{"site": place}}}))
		settings := bundle.Settings{Name: name, Set: []string{"app:me=${aicr:cluster.name}", fmt.Sprint("app:size=", i%7)}}
		must[bundle.Written](t)(must[bundle.Bundle](t)(bundle.Build(t.Context(), r, bundle.Options{Settings: settings})).WriteDir("single/" + name))
		equal(t, tree(t, "out/"+name)["001-app/values.yaml"], fmt.Sprintf("me: %s\nsize: %d\nwhere: %s\n", name, i%7, place))
	}
	equal(t, tree(t, "out"), tree(t, "single"))
	equal(t, len(s.build("out", fleet.BuildOptions{}).Unchanged), clusters)
}

// Clusters share renderings here: each pair of them differs in some of what a template can see, or in none.
func TestRenderedBundlesEqualSingleBuilds(t *testing.T) {
	const clusters = 24
	spec := "  defaults: {criteria: {service: lab}, labels: {site: fra}, deployer: manifests}\n  clusters:\n"
	for i := range clusters {
		spec += fmt.Sprintf("    - {name: c%d, kubeVersion: v1.3%d.0, set: [app:size=%d]}\n", i, i%2, i%3)
	}
	s := newSite(t, spec)
	testcluster.Files{"c/app/templates/version.yaml": "{apiVersion: v1, kind: ConfigMap, metadata: {name: {{ .Capabilities.KubeVersion }} } }"}.Write(t, ".")
	equal(t, s.build("out", fleet.BuildOptions{Check: true}).Checks, 6)
	for i := range clusters {
		name := fmt.Sprint("c", i)
		r := must[recipe.Recipe](t)(s.catalog().Resolve(recipe.Query{Criteria: recipe.Criteria{Service: "lab", Labels: map[string]string{"site": "fra"}}}))
		options := bundle.Options{Deployer: "manifests", KubeVersion: fmt.Sprintf("v1.3%d.0", i%2)}
		options.Name = name
		options.Set = []string{fmt.Sprint("app:size=", i%3)}
		must[bundle.Written](t)(must[bundle.Bundle](t)(bundle.Build(t.Context(), r, options)).WriteDir("single/" + name))
	}
	equal(t, tree(t, "out"), tree(t, "single"))

	s.edit("c/app/templates/version.yaml", ".Capabilities.KubeVersion", "uuidv4")
	built, d := s.fleet().Build(t.Context(), s.catalog(), "out", fleet.BuildOptions{})
	equal(t, []any{len(built.Failed), strings.Contains(d.String(), "differs between two renders")}, []any{clusters, true})
}

func TestShardsAddUpToTheWhole(t *testing.T) {
	s := newSite(t, many(10, `, deployer: flux, repo: "https://git.example.com/r", repoPath: clusters`))
	whole := s.build("whole", fleet.BuildOptions{})
	var built []string
	for shard := 1; shard <= 3; shard++ {
		built = append(built, s.build("parts", fleet.BuildOptions{Options: fleet.Options{Shard: shard, Shards: 3}}).Changed...)
	}
	equal(t, slices.Sorted(slices.Values(built)), whole.Changed)
	equal(t, tree(t, "parts"), tree(t, "whole"))
	if entry := tree(t, "whole")["_fleet/flux/c3/aicr.yaml"]; !strings.Contains(entry, `path: "./clusters/c3"`) {
		t.Errorf("the entry point is:\n%s", entry)
	}
	equal(t, s.build("some", fleet.BuildOptions{Options: fleet.Options{Selector: "site in (s1,s4),bundle.aicr/cluster!=c4"}}).Changed, []string{"c1"})
}

func TestAnApplicationSetThatIsTooLargeIsReported(t *testing.T) {
	s := newSite(t, many(3000, `, deployer: argocd, repo: "https://git.example.com/`+strings.Repeat("r", 300)+`"`))
	_, d := s.fleet().Build(t.Context(), s.catalog(), "out", fleet.BuildOptions{Options: fleet.Options{Shard: 1, Shards: 3000}})
	if d.HasErrors() || !strings.Contains(d.String(), "the ApplicationSet of 3000 clusters takes") {
		t.Errorf("got %s", d)
	}
	_, d = s.fleet().Build(t.Context(), s.catalog(), "out", fleet.BuildOptions{Options: fleet.Options{Shard: 1, Shards: 3000, Strict: true}})
	equal(t, d.HasErrors(), true)
}

const threeSites = `  defaults: {criteria: {service: lab}}
  clusters:
    - {name: a, labels: {site: ams}}
    - {name: b, labels: {site: ams}}
    - {name: c, labels: {site: fra}}
`

func TestAFailingClusterKeepsItsBundle(t *testing.T) {
	s := newSite(t, threeSites)
	equal(t, s.build("out", fleet.BuildOptions{Check: true}).Checks, 2)
	before := tree(t, "out/b")
	s.edit("fleet.yaml", "name: b,", "name: b, set: [ap:x=1],")
	s.edit("c/overlays/all.yaml", "size: 2", "size: 3")
	built, d := s.fleet().Build(t.Context(), s.catalog(), "out", fleet.BuildOptions{})
	equal(t, [][]string{built.Changed, built.Unchanged, built.Failed}, [][]string{{"a"}, {"c"}, {"b"}})
	equal(t, tree(t, "out/b"), before)
	equal(t, d[0].Pos.String(), "fleet.yaml:7:23")
}

func TestEachClusterIsCheckedAgainstItsOwnObjects(t *testing.T) {
	s := newSite(t, strings.Replace(threeSites, "name: b,", "name: b, existing: [b.yaml],", 1))
	testcluster.Files{"b.yaml": "{apiVersion: v1, kind: ConfigMap, metadata: {name: m, namespace: app}}"}.Write(t, ".")
	built, _ := s.fleet().Build(t.Context(), s.catalog(), "out", fleet.BuildOptions{Check: true})
	equal(t, [][]string{built.Changed, built.Failed}, [][]string{{"a", "c"}, {"b"}})
}

func TestExistingObjectsAreCheckedUnderEachName(t *testing.T) {
	s := newSite(t, strings.Replace(threeSites, "service: lab}", "service: lab}, existing: [there.yaml]", 1))
	s.edit("c/overlays/all.yaml", "manifestFiles:", "preManifestFiles: [ns.yaml], manifestFiles:")
	testcluster.Files{
		"c/ns.yaml":  "{apiVersion: v1, kind: Namespace, metadata: {name: app, labels: {tier: new} } }",
		"there.yaml": "{apiVersion: v1, kind: Namespace, metadata: {name: app, labels: {tier: old}, annotations: {bundle.aicr/made-by: a}}}",
	}.Write(t, ".")
	built, _ := s.fleet().Build(t.Context(), s.catalog(), "out", fleet.BuildOptions{Check: true})
	equal(t, built.Failed, []string{"b", "c"})
}

func TestDroppedClustersGoOnlyOnPrune(t *testing.T) {
	s := newSite(t, threeSites)
	s.build("out", fleet.BuildOptions{})
	testcluster.Files{"out/b/notes.txt": "mine", "out/mine/bundle.yaml": "mine", "out/c/001-app/cluster-values.yaml": "a: 1"}.Write(t, ".")
	s.edit("fleet.yaml", "    - {name: b, labels: {site: ams}}\n    - {name: c, labels: {site: fra}}\n", "")
	before := tree(t, "out")
	equal(t, s.build("out", fleet.BuildOptions{}).Dropped, []string{"b", "c"})
	equal(t, tree(t, "out"), before)

	built, d := s.fleet().Build(t.Context(), s.catalog(), "out", fleet.BuildOptions{Prune: true})
	equal(t, built.Pruned, []string{"b"})
	equal(t, tree(t, "out/b"), map[string]string{"notes.txt": "mine"})
	equal(t, d[0].Pos.String(), "out/c/001-app/cluster-values.yaml")
	equal(t, tree(t, "out/c")["bundle.yaml"], before["c/bundle.yaml"])
}

func TestDiffGroupsEqualChanges(t *testing.T) {
	s := newSite(t, threeSites)
	s.build("out", fleet.BuildOptions{})
	s.edit("c/overlays/all.yaml", "size: 2", "size: 3")
	reach := must[fleet.Reach](t)(s.fleet().Diff(t.Context(), s.catalog(), "out", fleet.Options{}))
	if len(reach.Groups) != 1 || !strings.Contains(reach.Groups[0].Changes.Text(), "size: 2 -> 3") {
		t.Fatalf("got %+v", reach)
	}
	equal(t, [][]string{reach.Groups[0].Clusters, reach.Unchanged}, [][]string{{"a", "b"}, {"c"}})
}

func TestDiffShowsAllAndOnlyWhatChanges(t *testing.T) {
	s := newSite(t, `  defaults: {criteria: {service: lab}, labels: {site: fra}, repo: "https://git.example.com/old"}
  clusters: [{name: a, deployer: argocd}, {name: b, deployer: flux}]`)
	s.edit("c/overlays/all.yaml", "manifestFiles:", "preManifestFiles: [ns.yaml], manifestFiles:")
	testcluster.Files{"c/ns.yaml": "{apiVersion: v1, kind: Namespace, metadata: {name: app} }"}.Write(t, ".")
	s.build("out", fleet.BuildOptions{})
	s.edit("fleet.yaml", "/old", "/new")
	reach := must[fleet.Reach](t)(s.fleet().Diff(t.Context(), s.catalog(), "out", fleet.Options{}))
	equal(t, len(reach.Groups), 2)
	for _, group := range reach.Groups {
		if !group.Changes.Empty() {
			t.Errorf("%s: %s", group.Clusters, group.Changes.Text())
		}
	}
	equal(t, reach.Groups[0].Files, []string{"001-app-pre/application.yaml", "002-app/application.yaml", "003-app-post/application.yaml", "README.md", "app-of-apps.yaml"})
	equal(t, slices.Contains(reach.Groups[1].Files, "sources/gitrepo-git-example-com-old.yaml"), true)
}

const omniSites = `  defaults:
    criteria: {service: lab}
    deployer: omni
    talosVersion: v1.13.9
    kubeVersion: v1.34.3
    machinePools: [{name: cp, role: controlplane, labels: {pool: cp}}, {name: gpu, role: worker, size: 8, labels: {pool: gpu}}]
  clusters:
    - {name: ams-1, labels: {provider: acme, site: ams}}
    - {name: fra-1, labels: {provider: acme, site: fra}}
    - {name: osl-1, labels: {provider: other, site: osl}}
`

func TestOneImageForAllSites(t *testing.T) {
	newSite(t, omniSites).build("out", fleet.BuildOptions{})
	equal(t, len(tree(t, "out/_fleet/omni/schematics")), 1)
	files := tree(t, "out/_fleet/omni/sites")
	classes := map[string][]string{}
	for name, text := range files {
		for document := range strings.SplitSeq(text, "---\n") {
			var class struct {
				Metadata struct{ ID string }
				Spec     struct{ MatchLabels []string }
			}
			if strings.HasSuffix(name, "machineclasses.yaml") && yaml.Unmarshal([]byte(document), &class) == nil {
				classes[class.Metadata.ID] = class.Spec.MatchLabels
			}
		}
	}
	claiming := func(machine labels.Set) (ids []string) {
		for id, alternatives := range classes {
			if slices.ContainsFunc(alternatives, func(text string) bool { s, err := labels.Parse(text); return err == nil && s.Matches(machine) }) {
				ids = append(ids, id)
			}
		}
		return ids
	}
	for cluster, provider := range map[string]string{"ams-1": "acme", "fra-1": "acme", "osl-1": "other"} {
		for _, pool := range []string{"cp", "gpu"} {
			want := labels.Set{"provider": provider, "site": cluster[:3], "pool": pool}
			class := cluster + "-" + pool
			argument := strings.TrimPrefix(strings.TrimSpace(files[cluster+"/"+pool+"/kernel-args"]), "talos.environment=INSTALLER_META_BASE64=")
			decoded, _ := base64.StdEncoding.DecodeString(argument)
			var meta struct{ MachineLabels labels.Set }
			var nocloud map[string]string
			_ = yaml.Unmarshal([]byte(strings.TrimPrefix(string(decoded), "0xc=")), &meta)
			_ = yaml.Unmarshal([]byte(files[cluster+"/"+pool+"/meta-data"]), &nocloud)
			equal(t, meta.MachineLabels, want)
			equal(t, claiming(want), []string{class})
			equal(t, claiming(labels.Set{"omni.sidero.dev/zone": nocloud["zone"], "omni.sidero.dev/instance": nocloud["instance-type"]}), []string{class})
			equal(t, strings.Contains(files[cluster+"/README.md"], strings.ReplaceAll(","+want.String(), ",", " --set-labels ")), true)
			equal(t, strings.Contains(tree(t, "out/"+cluster)["cluster-template.yaml"], "name: "+class), true)
		}
	}
}

func TestAFailureRemovesNothing(t *testing.T) {
	s := newSite(t, omniSites)
	s.build("out", fleet.BuildOptions{})
	before := tree(t, "out")
	s.edit("fleet.yaml", "name: osl-1,", "name: osl-2, criteria: {service: lbb},")
	for _, shards := range []int{1, 3} { // the first of three does not build osl-2
		built, d := s.fleet().Build(t.Context(), s.catalog(), "out", fleet.BuildOptions{Prune: true, Options: fleet.Options{Shard: 1, Shards: shards}})
		equal(t, []any{d.HasErrors(), built.Dropped}, []any{true, []string{"osl-1"}})
		equal(t, tree(t, "out"), before)
	}
}

func TestAClusterBeatsTheDefaultsInEitherSpelling(t *testing.T) {
	s := newSite(t, "  defaults: {criteria: {service: lab}, labels: {site: fra}, nodes: 2}\n  clusters: [{name: a, criteria: {labels: {site: ams}, nodes: 5}}]")
	s.build("out", fleet.BuildOptions{})
	equal(t, tree(t, "out/a")["001-app/values.yaml"], "size: 2\nwhere: ams\n")
	equal(t, strings.Contains(tree(t, "out/a")["recipe.yaml"], "nodes: 5"), true)
}

func TestAClusterRemovesAndRepeatsDefaults(t *testing.T) {
	s := newSite(t, `  defaults: {criteria: {service: lab}, labels: {site: fra, rack: r1, row: r2}, set: [app:size=3, app:size=4], systemNodeSelector: {pool: a}}
  clusters: [{name: a, labels: {rack: null}, criteria: {labels: {row: null}}, set: [app:size=3], systemNodeSelector: {pool: null}}]`)
	testcluster.Files{"c/registry.yaml": "{kind: ComponentRegistry, components: [{name: app, nodeScheduling: {system: {nodeSelectorPaths: [nodes]}}}]}"}.Write(t, ".")
	s.build("out", fleet.BuildOptions{})
	equal(t, tree(t, "out/a")["001-app/values.yaml"], "size: 3\nwhere: fra\n")
	equal(t, s.build("out", fleet.BuildOptions{Options: fleet.Options{Selector: "!rack,!row"}}).Unchanged, []string{"a"})
}

func TestErrorsPointToTheirSetting(t *testing.T) {
	for _, setting := range []string{"vendorCharts: true", "maxInlineBytes: 5", "appName: manifests", "snapshot: absent.yaml", "setFile: [app:a=absent.yaml]"} {
		s := newSite(t, "  clusters:\n  - name: a\n    "+setting+"\n    deployer: manifests\n    criteria: {service: lab}\n    labels: {site: manifests}")
		_, d := s.fleet().Build(t.Context(), s.catalog(), "out", fleet.BuildOptions{})
		if len(d) != 1 || !strings.HasPrefix(d[0].Pos.String(), "fleet.yaml:6:") {
			t.Errorf("%s: got %s", setting, d)
		}
	}
}

func TestMistakesInTheFile(t *testing.T) {
	for _, c := range []struct{ old, replacement, want string }{
		{"site: fra", "site: ams", "fleet.yaml:9:27: error: the machine classes ams-1-cp and fra-1-cp could claim the same machine"},
		{"provider: other, site: osl", "provider: acme", "the machine classes ams-1-cp and osl-1-cp could claim the same machine"},
		{"name: gpu, role", "name: cp, role", "the machine classes ams-1-cp and ams-1-cp could claim the same machine"},
		{"name: fra-1", "name: ams-1", `fleet.yaml:12:14: error: cluster "ams-1" is listed twice`},
		{"name: fra-1", "name: ../x", `fleet.yaml:12:14: error: "../x" cannot name a cluster`},
		{"deployer: omni", "deployer: omin", `did you mean "omni"?`},
		{"deployer: omni", "podSecurity: basline", `did you mean "baseline"?`},
		{"deployer: omni", "deployer: omni\n    clusterName: x", "ams-1 and fra-1 are both the Omni cluster x"},
		{"site: fra", "bundle.aicr/cluster: x", "always the cluster's name"},
		{"name: fra-1", "name: fra-1, criteria: {labels: {site: x}}", "the label site has two values"},
		{"name: fra-1", "name: fra-1, nodes: 1, criteria: {nodes: 2}", "nodes has two values"},
		{", {name: gpu, role: worker, size: 8, labels: {pool: gpu}}", "", "ams-1 needs a pool with the role worker"},
		{"deployer: omni", "deployer: argocd\n    set: [deployer:destinationServer=https://a.example.com]", "ams-1 and fra-1 would have the same names on the hub"},
		{"role: worker", "role: wroker", `did you mean "worker"?`},
		{"talosVersion", "talosVersoin", `did you mean "talosVersion"?`},
	} {
		newSite(t, strings.Replace(omniSites, c.old, c.replacement, 1))
		if _, d := fleet.Read("fleet.yaml"); !strings.Contains(d.String(), c.want) {
			t.Errorf("want %s, got:\n%s", c.want, d)
		}
	}
}
