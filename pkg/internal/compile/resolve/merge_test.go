package resolve

import (
	"reflect"
	"testing"

	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/compile/catalog"
	"github.com/aicr/aicr/pkg/internal/model/spec"
	"github.com/aicr/aicr/pkg/internal/testkit/testcatalog"
)

// onEKS starts the line of an overlay that the default query selects.
const onEKS = "\neks criteria: {service: eks}, "

func TestMergeRules(t *testing.T) {
	run(t, map[string]scenario{
		"components": {
			overlays: "base componentRefs: [{name: web, manifestFiles: [two.yaml], " +
				"overrides: {a: {b: 1, c: 2}, l: [1], t: true}}]" +
				onEKS + "componentRefs: [{name: web, version: 1.10, manifestFiles: [one.yaml, two.yaml], " +
				"overrides: {a: {b: null}, l: [], t: false}}]",
			recipe: map[string]string{
				"componentRefs": `[{"chart":"site","manifestFiles":["two.yaml","one.yaml"],"name":"web",` +
					`"namespace":"www","overrides":{"a":{"b":null,"c":2},"l":[],"t":false},` +
					`"source":"oci://r","type":"Helm","version":"1.10"}]`,
			},
			want: `
overlays/o.yaml:4:64: warning: the version of web is a range, so two installs of one bundle can differ`,
		},
		"empty fields inherit": {
			overlays: "base componentRefs: [{name: db, namespace: a, cleanup: true}]" +
				onEKS + `componentRefs: [{name: db, namespace: "", cleanup: false}]`,
			recipe: map[string]string{"componentRefs[0].namespace": `"a"`, "componentRefs[0].cleanup": "true"},
			want: `
overlays/o.yaml:4:54: warning: namespace: "" does not clear the inherited value
  overlays/o.yaml:2:39: note: this stays in force
overlays/o.yaml:4:69: warning: cleanup: false does not clear the inherited value
  overlays/o.yaml:2:51: note: this stays in force`,
		},
		"constraints": {
			overlays: "base constraints: [{name: OS.b.c, value: a, unit: u}]" +
				onEKS + "constraints: [{name: OS.b.c, value: b}, {name: OS.a.c, value: c}]",
			recipe: map[string]string{"constraints": `[{"name":"OS.a.c","value":"c"},{"name":"OS.b.c","value":"b"}]`},
		},
		"validation": {
			overlays: "base validation: {readiness: {checks: [a]}, " +
				"deployment: {timeout: 1m, checks: [b], nodeSelection: {maxNodes: 1}}}" +
				onEKS + `validation: {readiness: {checks: []}, ` +
				`deployment: {timeout: "", checks: [a, b], nodeSelection: {excludeNodes: [x]}}}`,
			recipe: map[string]string{
				"validation": `{"deployment":{"checks":["b","a"],"nodeSelection":{"excludeNodes":["x"]},` +
					`"timeout":"1m"},"readiness":{}}`,
			},
		},
	})
}

func TestEveryRefFieldSurvives(t *testing.T) {
	const helm = `{name: db, type: Helm, namespace: ns, source: "https://r", chart: c, version: 2.0.0, ` +
		"valuesFile: one.yaml, overrides: {a: 1}, dependencyRefs: [k], " +
		"append: {l: [1]}, valuesFrom: [{env: A, path: b}], install: {wait: false}, " +
		"waitFor: [{apiVersion: v1, kind: Pod, name: p, condition: Ready}], " +
		"preManifestFiles: [one.yaml], manifestFiles: [two.yaml], " +
		"expectedResources: [{kind: Pod, name: p, namespace: ns}], " +
		"cleanup: true, healthCheckAsserts: text, healthCheckSkip: true, " +
		"syncMode: one-time, bootstrap: true, hooks: keep, waivers: [{code: lookup, reason: r}]}"
	const kustomize = `{name: k, type: Kustomize, source: "https://g", tag: v1, path: p, patches: [one.yaml]}`
	const overlays = `
		base componentRefs: [{name: db}, {name: k}]
		eks criteria: {service: eks}, componentRefs: [` + helm + ", " + kustomize + `]
		last base: eks, criteria: {service: eks}, componentRefs: [{name: db}, {name: k}]`
	c := load(t, overlays, "")
	r, d := Resolve(c, eks())
	if len(d) > 0 {
		t.Fatal(d)
	}
	var all *yml.Node
	for _, given := range c.Overlay("eks").Spec.ComponentRefs {
		resolved := yml.From(r.Ref(given.Name))
		testcatalog.Equal(t, string(yml.Encode(resolved)), string(yml.Encode(given.Node)))
		all = yml.Merge(all, given.Node)
	}
	for _, field := range reflect.VisibleFields(reflect.TypeFor[spec.Ref]()) {
		key := yml.FieldName(field)
		isUsedUp := key == "optional" || key == "valuesFiles"
		if key != "" && !isUsedUp && all.Get(key) == nil {
			t.Errorf("the overlay of this test does not set %s", key)
		}
	}
}

func TestResolvingLeavesTheCatalogAlone(t *testing.T) {
	const overlays = "base componentRefs: [{name: db}, " +
		"{name: web, manifestFiles: [one.yaml], overrides: {a: &a {k: 1}, b: *a}}]" +
		onEKS + "mixins: [m], componentRefs: [{name: web, dependencyRefs: [db], overrides: {a: {k: 2}}}]" +
		"\ngke criteria: {service: gke}, componentRefs: [{name: web, overrides: {b: {j: 3}}}]"
	const mixins = "m componentRefs: [{name: web, namespace: p, manifestFiles: [two.yaml]}]"
	outcome := func(c *catalog.Catalog, service string) string {
		r, d := Resolve(c, Query{Criteria: spec.Criteria{Service: service}})
		if len(d) > 0 {
			t.Fatal(d)
		}
		return string(yml.Encode(yml.From(r)))
	}
	shared := load(t, overlays, mixins)
	for _, service := range []string{"eks", "gke", "eks"} {
		testcatalog.Equal(t, outcome(shared, service), outcome(load(t, overlays, mixins), service))
	}
}
