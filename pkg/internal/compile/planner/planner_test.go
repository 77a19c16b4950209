package planner

import (
	"archive/tar"
	"bytes"
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/compile/catalog"
	"github.com/aicr/aicr/pkg/internal/compile/resolve"
	"github.com/aicr/aicr/pkg/internal/model/plan"
	"github.com/aicr/aicr/pkg/internal/model/settings"
	"github.com/aicr/aicr/pkg/internal/model/spec"
	"github.com/aicr/aicr/pkg/internal/store/textfile"
	"github.com/aicr/aicr/pkg/internal/testkit/testcluster"
)

// remote makes a component an upstream chart.
const remote = "source: oci://r.invalid, version: 1.0.0"

// fixture is a catalog and flags, and the outcome that they must have.
type fixture struct {
	name string
	// refs are componentRefs, one on each line. The default is the chart app.
	refs string
	// registry is the registry's text after its kind.
	registry string
	files    testcluster.Files
	flags    settings.Settings
	// want is the diagnostics, and then what the test shows of the plan.
	want string
}

// recipe writes the catalog to dir and resolves it.
func (f fixture) recipe(t testing.TB, dir string) *resolve.Recipe {
	t.Helper()
	refs := "- {" + strings.ReplaceAll(cmp.Or(f.refs, "name: app, "+remote), "\n", "}\n  - {") + "}\n"
	testcluster.Files{
		"registry.yaml":      "kind: ComponentRegistry\n" + cmp.Or(f.registry, "components: []"),
		"overlays/base.yaml": "kind: RecipeMetadata\nmetadata: {name: base}\nspec:\n  componentRefs:\n  " + refs,
		"overlays/gke.yaml":  "{kind: RecipeMetadata, metadata: {name: gke}, spec: {criteria: {service: gke}}}",
		"cm.yaml":            "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}",
		"ns.yaml":            "apiVersion: v1\nkind: Namespace\nmetadata: {name: ops, labels: {a: b}}",
	}.Write(t, dir)
	f.files.Write(t, dir)
	layers := []catalog.Layer{{Dir: dir, FS: os.DirFS(dir)}}
	c, d := catalog.Load(catalog.Options{Layers: layers, ExternalOnly: true})
	if d.HasErrors() {
		t.Fatal(d)
	}
	r, d := resolve.Resolve(c, resolve.Query{Criteria: spec.Criteria{Service: "gke", Nodes: max(0, f.flags.Nodes)}})
	if d.HasErrors() {
		t.Fatal(d)
	}
	return r
}

// makePlan plans a recipe whose remote bases are out of reach.
func makePlan(r *resolve.Recipe, flags settings.Settings) (plan.Plan, plan.Charts, diag.List) {
	noBase := func(ref *spec.Ref, d *diag.List) fs.FS {
		d.Errorf(ref.At("source"), "no base at hand")
		return nil
	}
	return Make(Input{Recipe: r, Settings: flags, Base: noBase, ReadFile: textfile.Read})
}

func run(t *testing.T, show func(plan.Release) string, fixtures []fixture) {
	runWithCharts(t, func(r plan.Release, _ plan.ChartData) string { return show(r) }, fixtures)
}

func runWithCharts(t *testing.T, show func(plan.Release, plan.ChartData) string, fixtures []fixture) {
	for _, f := range fixtures {
		t.Run(f.name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			p, charts, d := makePlan(f.recipe(t, "c"), f.flags)
			got := d.String()
			if !d.HasErrors() {
				for _, r := range p.Releases {
					got += show(r, charts[r.Name]) + "\n"
				}
			}
			if strings.TrimSpace(got) != strings.TrimSpace(f.want) {
				t.Errorf("got:\n%s\nwant:\n%s", got, f.want)
			}
		})
	}
}

// flow returns a tree on one line.
func flow(n *yml.Node) string {
	return strings.NewReplacer("{ ", "{", " }", "}", "[ ", "[", " ]", "]").Replace(strings.Join(strings.Fields(string(yml.EncodeJSON(n))), " "))
}

func TestNamespacesAndNeeds(t *testing.T) {
	run(t, func(r plan.Release) string {
		return fmt.Sprintf("%s in %s create=%t declares=%v needs=%v", r.Folder, r.Namespace, r.CreateNamespace, r.Declares, r.Needs)
	}, []fixture{
		{name: "dependants wait for the last release", refs: "name: db, preManifestFiles: [cm.yaml], manifestFiles: [cm.yaml], " + remote +
			"\nname: app, dependencyRefs: [db], " + remote + "\nname: x.y, " + remote, want: `
001-db-pre in db create=true declares=[] needs=[]
002-db in db create=true declares=[] needs=[db-pre]
003-db-post in db create=true declares=[] needs=[db]
004-app in app create=true declares=[] needs=[db-post]
005-x.y in x-y create=true declares=[] needs=[]`},
		{name: "only folders before the declaration create it", refs: "name: a, namespace: ops, " + remote +
			"\nname: b, namespace: ops, preManifestFiles: [ns.yaml], " + remote + "\nname: c, namespace: ops, " + remote, want: `
001-a in ops create=true declares=[] needs=[]
002-b-pre in ops create=false declares=[ops] needs=[]
003-b in ops create=false declares=[] needs=[b-pre]
004-c in ops create=false declares=[] needs=[b-pre]`},
		{name: "another Namespace in a manifest", refs: "name: a, manifestFiles: [ns.yaml]", want: `001-a in a create=true declares=[ops] needs=[]`},
		{name: "a Namespace of another group", refs: "name: a, preManifestFiles: [m.yaml], " + remote,
			files: testcluster.Files{"m.yaml": "{apiVersion: example.com/v1, kind: Namespace, metadata: {name: other}}"}, want: `
001-a-pre in a create=true declares=[] needs=[]
002-a in a create=true declares=[] needs=[a-pre]`},
		{name: "drift", refs: "name: a, namespace: web, preManifestFiles: [ns.yaml], " + remote, want: `
c/ns.yaml:3:18: error: the pre-manifest declares Namespace ops, but a is installed into web
  3 | metadata: {name: ops, labels: {a: b}}
    |                  ^
  c/overlays/base.yaml:5:26: note: the component's namespace is set here
    5 |   - {name: a, namespace: web, preManifestFiles: [ns.yaml], source: oci://r.invalid, version: 1.0.0}
      |                          ^
  hint: write name: "{{ .Release.Namespace }}", so that the two cannot drift apart`},
		{name: "drift in a rendered list", refs: "name: a, namespace: web, preManifestFiles: [m.yaml], " + remote, files: testcluster.Files{
			"m.yaml": "apiVersion: v1\nkind: List\nitems:\n- {apiVersion: v1, kind: Namespace, metadata: {name: {{ .Release.Name }} }}",
		}, want: `
c/m.yaml:4:54: error: the pre-manifest declares Namespace a-pre, but a is installed into web
  4 | - {apiVersion: v1, kind: Namespace, metadata: {name: {{ .Release.Name }} }}
    |                                                      ^
  c/overlays/base.yaml:5:26: note: the component's namespace is set here
    5 |   - {name: a, namespace: web, preManifestFiles: [m.yaml], source: oci://r.invalid, version: 1.0.0}
      |                          ^
  hint: write name: "{{ .Release.Namespace }}", so that the two cannot drift apart`},
		{name: "two declarations disagree", refs: "name: a, manifestFiles: [ns.yaml]\nname: b, manifestFiles: [m.yaml]",
			files: testcluster.Files{"m.yaml": "apiVersion: v1\nkind: Namespace\nmetadata: {name: ops, labels: {a: c}}"}, want: `
c/m.yaml:3:35: error: Namespace ops is declared twice, with different values for a
  3 | metadata: {name: ops, labels: {a: c}}
    |                                   ^
  c/ns.yaml:3:35: note: the other is here
    3 | metadata: {name: ops, labels: {a: b}}
      |                                   ^
  hint: give each component a namespace of its own, or make the two agree`},
		{name: "a disabled dependency", refs: "name: db, " + remote + "\nname: app, dependencyRefs: [db], " + remote,
			flags: settings.Settings{Set: []string{"db:enabled=false"}}, want: `
--set db:enabled=false: warning: db is disabled, but app depends on it
  c/overlays/base.yaml:6:34: note: the dependency is dropped
    6 |   - {name: app, dependencyRefs: [db], source: oci://r.invalid, version: 1.0.0}
      |                                  ^
  hint: make sure that the cluster already has it
001-app in app create=true declares=[] needs=[]`},
		{name: "name collision", refs: "name: db, manifestFiles: [cm.yaml], " + remote + "\nname: db-post, " + remote, want: `
c/overlays/base.yaml:6:12: error: components db and db-post both need the release name db-post
  6 |   - {name: db-post, source: oci://r.invalid, version: 1.0.0}
    |            ^
  c/overlays/base.yaml:5:12: note: the other is here
    5 |   - {name: db, manifestFiles: [cm.yaml], source: oci://r.invalid, version: 1.0.0}
      |            ^
  hint: rename one; -pre and -post name the releases of a component's manifests`},
		{name: "name too long with its suffix", refs: "name: " + strings.Repeat("a", 50) + ", preManifestFiles: [cm.yaml], " + remote, want: `
c/overlays/base.yaml:5:12: error: the release name aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa-pre has 54 characters, over Helm's limit of 53
  5 |   - {name: aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa, preManifestFiles: [cm.yaml], source: oci://r.invalid, version: 1.0.0}
    |            ^
  hint: shorten the component's name`},
		{name: "bundle name", flags: settings.Settings{Name: "Prod"}, want: `
--name Prod: error: "Prod" cannot name a bundle
  hint: use up to 63 lower-case letters, digits and dashes`},
	})
}

func TestLimitCountsFolders(t *testing.T) {
	var refs []string
	for i := range 333 {
		refs = append(refs, fmt.Sprintf("name: c%03d, preManifestFiles: [cm.yaml], manifestFiles: [cm.yaml], %s", i, remote))
	}
	t.Chdir(t.TempDir())
	r := fixture{refs: strings.Join(refs, "\n") + "\nname: last, " + remote}.recipe(t, "c")
	p, _, d := makePlan(r, settings.Settings{Set: []string{"last:enabled=false"}})
	if len(d) > 0 || p.Releases[998].Folder != "999-c332-post" {
		t.Errorf("999 folders: %s", d)
	}
	const want = `c/overlays/base.yaml:338:12: error: the bundle needs 1000 folders, over the limit of 999
  338 |   - {name: last, source: oci://r.invalid, version: 1.0.0}
      |            ^
  hint: pre and post manifests take a folder each; split the recipe
`
	if _, _, d := makePlan(r, settings.Settings{}); d.String() != want {
		t.Errorf("got:\n%s\nwant:\n%s", d, want)
	}
}

const chartYAML = "apiVersion: v2\nname: demo\nversion: 1.2.0\n"

func TestLocalCharts(t *testing.T) {
	var archive bytes.Buffer
	zipped := gzip.NewWriter(&archive)
	w := tar.NewWriter(zipped)
	if err := errors.Join(w.AddFS(fstest.MapFS{"demo/Chart.yaml": {Data: []byte(chartYAML)}}), w.Close(), zipped.Close()); err != nil {
		t.Fatal(err)
	}
	files := testcluster.Files{
		"demo/Chart.yaml": chartYAML, "demo/.helmignore": "*.bak", "demo/a.bak": "", "demo/templates/a.yaml": "",
		"needy/Chart.yaml": chartYAML + "dependencies: [{name: db}]", "demo.tgz": archive.String(),
	}
	runWithCharts(t, func(r plan.Release, data plan.ChartData) string {
		c, _ := r.Chart()
		held := bytes.Equal(data.Archive, archive.Bytes()) && c.Digest == plan.Digest(data.Archive)
		return fmt.Sprintf("%s %s at %s archive=%t %v", c.Name, c.Version, c.Path, held, slices.Sorted(maps.Keys(data.Files)))
	}, []fixture{
		{name: "folder", refs: "name: app, source: file://demo", files: files, want: `demo 1.2.0 at chart archive=false [.helmignore Chart.yaml templates/a.yaml]`},
		{name: "archive", refs: "name: app, source: file://demo.tgz, version: v1.2.0", files: files, want: `demo 1.2.0 at demo-1.2.0.tgz archive=true []`},
		{name: "another version", refs: "name: app, source: file://demo, version: 2.0.0", files: files, want: `
c/overlays/base.yaml:5:47: error: the chart demo has version 1.2.0, not 2.0.0
  5 |   - {name: app, source: file://demo, version: 2.0.0}
    |                                               ^
  hint: make the two agree`},
		{name: "another name", refs: "name: app, source: file://demo, chart: web", files: files, want: `
c/overlays/base.yaml:5:45: error: the chart demo is named demo, not web
  5 |   - {name: app, source: file://demo, chart: web}
    |                                             ^
  hint: make the two agree`},
		{name: "missing dependency", refs: "name: app, source: file://needy", files: files, want: "c/overlays/base.yaml:5:25: error: cannot use the chart needy: its dependency db is not in its charts/ folder; run `helm dependency build`\n  5 |   - {name: app, source: file://needy}\n    |                         ^\n  hint: file:// names a chart's folder or its .tgz archive"},
		{name: "not an archive", refs: "name: app, source: file://cm.yaml", want: `
c/overlays/base.yaml:5:25: error: cannot use the chart cm.yaml: it is not a gzipped chart archive
  5 |   - {name: app, source: file://cm.yaml}
    |                         ^
  hint: file:// names a chart's folder or its .tgz archive`},
	})
}

func FuzzFlags(f *testing.F) {
	for _, seed := range []string{`app:a\.b[0].c={x,y}`, `app:a={"b":[1,null]}`, "app:l[0]", "app:enabled=false", "a/b=c,d=", "k=v:NoSchedule, *", ":=", "app:a=\xff"} {
		f.Add(seed)
	}
	r := fixture{registry: scheduled, refs: "name: app, overrides: {l: [1], s: x}, " + remote}.recipe(f, f.TempDir())
	f.Fuzz(func(t *testing.T, text string) {
		one := []string{text}
		for _, s := range []settings.Settings{
			{Set: one}, {SetJSON: one}, {Dynamic: one}, {SystemNodeSelector: one}, {SystemNodeTolerations: one}, {WorkloadGate: text},
		} {
			p, _, d := makePlan(r, s)
			if d.HasErrors() {
				continue
			}
			chart, _ := p.Releases[0].Chart()
			for _, n := range []*yml.Node{chart.Values, chart.ClusterValues} {
				var d diag.List
				if back := yml.ParseValues(&diag.Source{Text: string(yml.Encode(n))}, &d); d.HasErrors() || !yml.Equal(n, back) {
					t.Errorf("%+v wrote values that read back differently: %s\n%s", s, d, yml.Encode(n))
				}
			}
		}
	})
}
