package resolve

import (
	"reflect"
	"testing"

	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/compile/catalog"
	"github.com/aicr/aicr/pkg/internal/model/spec"
	"github.com/aicr/aicr/pkg/internal/testkit/testcatalog"
)

const onEKS = "\neks criteria: {service: eks}, "

func TestMergeRules(t *testing.T) {
	run(t, map[string]scenario{
		"components": {
			overlays: "base componentRefs: [{name: web, manifestFiles: [two.yaml], overrides: {a: {b: 1, c: 2}, l: [1], t: true}}]" + onEKS +
				"componentRefs: [{name: web, version: 1.10, manifestFiles: [one.yaml, two.yaml], overrides: {a: {b: null}, l: [], t: false}}]",
			recipe: map[string]string{"componentRefs": `[{"chart":"site","manifestFiles":["two.yaml","one.yaml"],"name":"web","namespace":"www",` +
				`"overrides":{"a":{"b":null,"c":2},"l":[],"t":false},"source":"oci://r","type":"Helm","version":"1.10"}]`},
			want: "overlays/o.yaml:4:64: warning: the version of web is a range, so two installs of one bundle can differ",
		},
		"empty fields inherit": {
			overlays: "base componentRefs: [{name: db, namespace: a, cleanup: true}]" + onEKS + `componentRefs: [{name: db, namespace: "", cleanup: false}]`,
			recipe:   map[string]string{"componentRefs[0].namespace": `"a"`, "componentRefs[0].cleanup": "true"},
			want: `
overlays/o.yaml:4:54: warning: namespace: "" does not clear the inherited value
  overlays/o.yaml:2:39: note: this stays in force
overlays/o.yaml:4:69: warning: cleanup: false does not clear the inherited value
  overlays/o.yaml:2:51: note: this stays in force`,
		},
		"constraints": {
			overlays: "base constraints: [{name: OS.b.c, value: a, unit: u}]" + onEKS + "constraints: [{name: OS.b.c, value: b}, {name: OS.a.c, value: c}]",
			recipe:   map[string]string{"constraints": `[{"name":"OS.a.c","value":"c"},{"name":"OS.b.c","value":"b"}]`},
		},
		"validation": {
			overlays: "base validation: {readiness: {checks: [a]}, deployment: {timeout: 1m, checks: [b], nodeSelection: {maxNodes: 1}}}" + onEKS +
				`validation: {readiness: {checks: []}, deployment: {timeout: "", checks: [a, b], nodeSelection: {excludeNodes: [x]}}}`,
			recipe: map[string]string{"validation": `{"deployment":{"checks":["b","a"],"nodeSelection":{"excludeNodes":["x"]},"timeout":"1m"},"readiness":{}}`},
		},
	})
}

func TestEveryRefFieldSurvives(t *testing.T) {
	c := load(t, "base componentRefs: [{name: db}, {name: k}]"+onEKS+"componentRefs: ["+
		`{name: db, type: Helm, namespace: ns, source: "https://r", chart: c, version: 2.0.0, valuesFile: one.yaml, overrides: {a: 1}, `+
		"dependencyRefs: [k], preManifestFiles: [one.yaml], manifestFiles: [two.yaml], expectedResources: [{kind: Pod, name: p, namespace: ns}], "+
		"cleanup: true, healthCheckAsserts: text, healthCheckSkip: true, syncMode: one-time, bootstrap: true, hooks: keep, waivers: [{code: lookup, reason: r}]}, "+
		`{name: k, type: Kustomize, source: "https://g", tag: v1, path: p, patches: [one.yaml]}]`+
		"\nlast base: eks, criteria: {service: eks}, componentRefs: [{name: db}, {name: k}]", "", "")
	r, d := Resolve(c, eks())
	if len(d) > 0 {
		t.Fatal(d)
	}
	var all *yml.Node
	for _, given := range c.Overlay("eks").Spec.ComponentRefs {
		testcatalog.Equal(t, string(yml.Encode(yml.From(r.Ref(given.Name)))), string(yml.Encode(given.Node)))
		all = yml.Merge(all, given.Node)
	}
	for _, field := range reflect.VisibleFields(reflect.TypeFor[spec.Ref]()) {
		if key := yml.FieldName(field); key != "" && key != "optional" && all.Get(key) == nil {
			t.Errorf("the overlay of this test does not set %s", key)
		}
	}
}

func TestMixins(t *testing.T) {
	const base = "base componentRefs: [{name: web, version: 2.0.0}]" + onEKS
	run(t, map[string]scenario{
		"moves, adds and sets open values": {
			overlays: base + "mixins: [m, m]",
			mixins:   "m componentRefs: [{name: web, namespace: p, preManifestFiles: [one.yaml], overrides: {open: {a: 1}}}, {name: db, version: 3.0.0}]",
			recipe: map[string]string{
				"componentRefs[0].version": `"3.0.0"`, "componentRefs[1].namespace": `"p"`,
				"componentRefs[1].preManifestFiles": `["one.yaml"]`, "componentRefs[1].overrides": `{"open":{"a":1}}`,
			},
		},
		"guarded fields": {overlays: base + "mixins: [m]", mixins: "m componentRefs: [{name: web, version: 3.0.0, overrides: {shut: 1}}]", want: `
mixins/m.yaml:2:29: error: mixin m sets version on web, which is already in the recipe
  overlays/o.yaml:2:38: note: overlay base sets it here
mixins/m.yaml:2:63: error: mixin m sets overrides.shut on web, which is already in the recipe
  overlays/o.yaml:2:24: note: overlay base adds it here`},
		"two OS mixins": {overlays: base + "mixins: [os-talos, os-ubuntu]", mixins: `
			os-talos constraints: [{name: OS.release.ID, value: talos}]
			os-ubuntu constraints: [{name: OS.release.ID, value: ubuntu}]`, want: `
mixins/m.yaml:4:22: error: mixin os-ubuntu and mixin os-talos both set the constraint OS.release.ID
  mixins/m.yaml:2:22: note: the other is here`},
		"two moves": {overlays: base + "mixins: [a, b]", mixins: `
			a componentRefs: [{name: web, namespace: a}]
			b componentRefs: [{name: web, namespace: b}]`, want: `
mixins/m.yaml:4:40: error: mixin b and mixin a move web to different namespaces
  mixins/m.yaml:2:40: note: the other is here`},
		"unknown": {overlays: base + "mixins: [os-talso]", mixins: "os-talos", want: `
overlays/o.yaml:4:36: error: there is no mixin "os-talso"
  hint: did you mean "os-talos"?`},
		"a move that installs": {overlays: base + "mixins: [m]", mixins: "m componentRefs: [{name: db, namespace: p}]",
			recipe: map[string]string{"deploymentOrder": `["db","web"]`},
			want:   "mixins/m.yaml:2:24: warning: mixin m means to move db, which is not in the recipe, and so installs it"},
	})
}

func TestOptionalEntries(t *testing.T) {
	const mixins = `
		add componentRefs: [{name: db, namespace: own, version: 2.0.0}]
		move componentRefs: [{name: db, namespace: moved, optional: true}]
		pin componentRefs: [{name: db, version: 3.0.0, optional: true}]`
	const early = "base componentRefs: [{name: db, namespace: moved, optional: true}]"
	const refused = `
mixins/m.yaml:6:28: error: mixin pin sets version on db, which is already in the recipe
  mixins/m.yaml:2:53: note: mixin add sets it here`
	moved := map[string]string{"componentRefs[0].namespace": `"moved"`, "componentRefs[0].optional": "null"}
	run(t, map[string]scenario{
		"absent":                     {overlays: early + onEKS + "mixins: [move]", mixins: mixins, recipe: map[string]string{"componentRefs": "[]"}},
		"added by a later overlay":   {overlays: early + onEKS + "componentRefs: [{name: db}]", recipe: moved},
		"overlay's, added by mixin":  {overlays: early + onEKS + "mixins: [add]", mixins: mixins, recipe: moved},
		"after the mixin that adds":  {overlays: onEKS + "mixins: [add, move]", mixins: mixins, recipe: moved},
		"before the mixin that adds": {overlays: onEKS + "mixins: [move, add]", mixins: mixins, recipe: moved},
		"guarded after":              {overlays: onEKS + "mixins: [add, pin]", mixins: mixins, want: refused},
		"guarded before":             {overlays: onEKS + "mixins: [pin, add]", mixins: mixins, want: refused},
	})
}

func TestResolvingLeavesTheCatalogAlone(t *testing.T) {
	fresh := func() *catalog.Catalog {
		return load(t, "base componentRefs: [{name: db}, {name: web, manifestFiles: [one.yaml], overrides: {a: &a {k: 1}, b: *a}}]"+
			onEKS+"mixins: [m], componentRefs: [{name: web, dependencyRefs: [db], overrides: {a: {k: 2}}}]"+
			"\ngke criteria: {service: gke}, componentRefs: [{name: web, overrides: {b: {j: 3}}}]",
			"m componentRefs: [{name: web, namespace: p, manifestFiles: [two.yaml]}]", "")
	}
	outcome := func(c *catalog.Catalog, service string) string {
		r, d := Resolve(c, Query{Criteria: spec.Criteria{Service: service}})
		if len(d) > 0 {
			t.Fatal(d)
		}
		return string(yml.Encode(yml.From(r)))
	}
	shared := fresh()
	for _, service := range []string{"eks", "gke", "eks"} {
		testcatalog.Equal(t, outcome(shared, service), outcome(fresh(), service))
	}
}
