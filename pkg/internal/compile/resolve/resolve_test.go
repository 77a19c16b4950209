package resolve

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/compile/catalog"
	"github.com/aicr/aicr/pkg/internal/model/spec"
	"github.com/aicr/aicr/pkg/internal/testkit/testcatalog"
)

const registry = `
-- registry.yaml --
components:
  - {name: db, helm: {defaultRepository: "oci://r", defaultVersion: 1.0.0}}
  - name: web
    helm: {defaultRepository: "oci://r", defaultVersion: 1.0.0, defaultChart: repo/site, defaultNamespace: www}
    mixinSafeOverridePaths: [open]
-- one.yaml --
-- two.yaml --
`

// documents turns each line `NAME SPEC` into a document whose spec starts in column 1 of line 2, 4, 6...
func documents(lines string) string {
	var b strings.Builder
	for line := range strings.Lines(strings.TrimSpace(lines)) {
		name, spec, _ := strings.Cut(strings.TrimSpace(line), " ")
		fmt.Fprintf(&b, "--- {metadata: {name: %s}, spec: {\n%s}}\n", name, spec)
	}
	return b.String()
}

func load(t *testing.T, overlays, mixins, files string) *catalog.Catalog {
	t.Helper()
	testcatalog.Write(t, registry+"-- overlays/o.yaml --\n"+documents(overlays)+"-- mixins/m.yaml --\n"+documents(mixins)+files)
	c, d := catalog.Load(catalog.Options{Dirs: []string{"."}, ExternalOnly: true})
	if len(d) > 0 {
		t.Fatal(d)
	}
	return c
}

func eks() Query { return Query{Criteria: spec.Criteria{Service: "eks"}} }

// scenario is a catalog, a query, and the diagnostics and parts of the recipe that they give.
type scenario struct {
	overlays, mixins string
	// query is eks() if it is zero.
	query Query
	want  string
	// recipe maps paths in the recipe to their JSON.
	recipe map[string]string
}

func run(t *testing.T, scenarios map[string]scenario) {
	t.Helper()
	for name, s := range scenarios {
		t.Run(name, func(t *testing.T) {
			if reflect.ValueOf(s.query).IsZero() {
				s.query = eks()
			}
			r, d := Resolve(load(t, s.overlays, s.mixins, ""), s.query)
			s.check(t, r, d)
		})
	}
}

func (s scenario) check(t *testing.T, r *Recipe, d diag.List) {
	t.Helper()
	testcatalog.Expect(t, d, s.want)
	if (r == nil) != d.HasErrors() {
		t.Errorf("the recipe is %v", r)
	}
	for key, want := range s.recipe {
		path, err := yml.ParsePath(key)
		if got := string(yml.From(r).Lookup(path).AppendJSON(nil)); got != want || err != nil {
			t.Errorf("%s is %s, want %s (%v)", key, got, want, err)
		}
	}
}

func TestSelection(t *testing.T) {
	const tree = `
		base componentRefs: [{name: db}]
		parent base: base
		z-eks criteria: {service: EKS}, base: parent
		eks-talos criteria: {service: eks, os: talos}, base: z-eks
		h100 criteria: {accelerator: h100}, base: parent
		always criteria: {}
		big criteria: {service: eks, nodes: 8}
		own criteria: {service: own, os: ubuntu}`
	ask := func(c spec.Criteria) Query { return Query{Criteria: c} }
	applied := func(names string) map[string]string {
		return map[string]string{"metadata.appliedOverlays": yml.From(strings.Fields(names)).String()}
	}
	run(t, map[string]scenario{
		"ancestors first": {overlays: tree, recipe: applied("base always parent z-eks")},
		"leaves by rank, then name": {
			overlays: tree, query: ask(spec.Criteria{Service: " Eks", OS: "talos", Accelerator: "h100", Nodes: 8}),
			recipe: applied("base always parent h100 big z-eks eks-talos"),
		},
		"declared value": {overlays: tree, query: ask(spec.Criteria{Service: "own", OS: "ubuntu"}), recipe: applied("base always own")},
		"strict": {overlays: tree, query: Query{Criteria: spec.Criteria{Service: "own"}, CriteriaStrict: true},
			want: `--service own: error: unknown service "own"`},
		"unknown value": {overlays: tree, query: ask(spec.Criteria{OS: "plan9", Nodes: -1}), want: `
--nodes -1: error: the number of nodes cannot be negative
--os plan9: error: unknown os "plan9"
  hint: choose from: talos, ubuntu`},
		"no criteria": {overlays: tree, query: ask(spec.Criteria{Service: "vanilla"}), want: ": error: no criteria are given"},
		"OS required": {overlays: tree, query: ask(spec.Criteria{Service: "own"}), want: `
: error: an OS is required for service=own
  hint: add --os and choose from: ubuntu`},
		"not served": {overlays: tree, query: ask(spec.Criteria{Service: "eks", OS: "ubuntu"}), want: `
--os ubuntu: error: no overlay serves os=ubuntu for service=eks os=ubuntu
  overlays/o.yaml:16:11: note: the nearest overlay that serves it needs service=own os=ubuntu
  hint: choose from: talos; --allow-partial goes on without it`},
		"partial": {overlays: tree, query: Query{Criteria: spec.Criteria{Intent: "training"}, AllowPartial: true}, recipe: applied("base always"),
			want: "--intent training: warning: no overlay serves intent=training for intent=training"},
		"missing parent": {overlays: "eks base: clod, criteria: {}\ncloud", want: `
overlays/o.yaml:2:7: error: overlay "eks" inherits from "clod", which does not exist
  hint: did you mean "cloud"?`},
		"loop": {overlays: "a base: b, criteria: {}\nb base: a", want: "overlays/o.yaml:4:7: error: overlays inherit from each other: a -> b -> a"},
		"mixins on the base": {overlays: "base mixins: [m]\neks criteria: {service: eks}",
			want: "overlays/o.yaml:2:1: warning: mixins have no effect on the base overlay"},
	})
}

func TestTies(t *testing.T) {
	sets := func(name, head string, value int) string {
		return fmt.Sprintf("%s componentRefs: [{name: db, overrides: {x: %d}}], %s\n", name, value, head)
	}
	const match = "criteria: {service: eks}"
	two := map[string]string{"componentRefs[0].overrides.x": "2"}
	run(t, map[string]scenario{
		"disagree": {overlays: sets("b", match, 2) + sets("a", match, 1), recipe: two, want: `
overlays/o.yaml:2:43: warning: overlays "a" and "b" rank equally and disagree; "b" wins by its name
  overlays/o.yaml:4:43: note: this is overridden`},
		"one of three disagrees": {overlays: sets("a", match, 1) + sets("b", match, 2) + sets("c", match, 2), recipe: two, want: `
overlays/o.yaml:6:43: warning: overlays "a" and "c" rank equally and disagree; "c" wins by its name
  overlays/o.yaml:2:43: note: this is overridden`},
		"only a parent disagrees": {overlays: sets("p", "", 1) + sets("a", match+", base: p", 2) + sets("b", match, 2), recipe: two},
		"ranks differ":            {overlays: sets("z", "criteria: {}", 1) + sets("a", match, 2), recipe: two},
	})
}

func TestComponentMistakes(t *testing.T) {
	scenarios := map[string]scenario{}
	for refs, want := range map[string]string{
		"{name: wbe}": "24: error: component \"wbe\" is not in the registry and has no source or manifestFiles\n  hint: did you mean \"web\"?",

		`{name: A, manifestFiles: [one.yaml]}`:                  `24: error: "A" cannot name a Helm release`,
		`{name: db, namespace: a.b}`:                            `39: error: "a.b" cannot name a namespace`,
		`{name: db, path: p}`:                                   "34: error: db is a Helm component and cannot have path",
		`{name: db, chart: "a "}`:                               `35: error: chart "a " has stray white space`,
		`{name: db, version: latest}`:                           `37: error: "latest" is not a chart version`,
		`{name: db, version: ^1}`:                               "37: warning: the version of db is a range, so two installs of one bundle can differ",
		`{name: db, source: r.example}`:                         `36: error: "r.example" is not a chart repository`,
		`{name: db, source: "https://u:p@r"}`:                   "36: error: the source of db holds credentials, which would be written into the bundle",
		`{name: db, source: "https://r?ref=a&private_token=x"}`: "36: error: the source of db holds credentials, which would be written into the bundle",
		`{name: db, source: "https://u:p/w@r"}`:                 "36: error: the source of db holds credentials, which would be written into the bundle",
		`{name: db, source: "file://charts/x"}`:                 "36: error: the catalog has no charts/x",
		`{name: db, valuesFile: absent.yaml}`:                   "40: error: the catalog has no absent.yaml",
		`{name: a, source: "oci://r"}`:                          "35: error: a has a source but no version",
		`{name: a, type: kustomize}`:                            "24: error: a is a Kustomize component and needs a path",
		`{name: a, path: overlays, tag: v1}`:                    "48: error: a has a tag but no source",
		`{name: db, dependencyRefs: [cache]}`:                   "45: error: db depends on \"cache\", which is not in the recipe\n  hint: choose from: db",

		`{name: db, overrides: {enabled: no}}, {name: web, dependencyRefs: [db]}`: `49: warning: db is disabled, but web depends on it
  overlays/o.yaml:2:84: note: the dependency is dropped`,
		`{name: db, dependencyRefs: [web]}, {name: web, dependencyRefs: [db]}`: `45: error: dependency cycle: db -> web -> db
  overlays/o.yaml:2:81: note: web depends on db`,
	} {
		scenarios[refs] = scenario{overlays: "eks componentRefs: [" + refs + "], criteria: {service: eks}", want: "overlays/o.yaml:2:" + want}
	}
	run(t, scenarios)
}
