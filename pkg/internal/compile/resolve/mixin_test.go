package resolve

import (
	"testing"
)

func TestMixins(t *testing.T) {
	const base = "base componentRefs: [{name: web, version: 2.0.0}]" + onEKS
	run(t, map[string]scenario{
		"moves, adds and sets open values": {
			overlays: base + "mixins: [m, m]",
			mixins: "m componentRefs: [{name: web, namespace: p, preManifestFiles: [one.yaml], " +
				"overrides: {open: {a: 1}}}, {name: db, version: 3.0.0}]",
			recipe: map[string]string{
				"componentRefs[0].version":          `"3.0.0"`,
				"componentRefs[1].namespace":        `"p"`,
				"componentRefs[1].preManifestFiles": `["one.yaml"]`,
				"componentRefs[1].overrides":        `{"open":{"a":1}}`,
			},
		},
		"guarded fields": {
			overlays: base + "mixins: [m]",
			mixins:   "m componentRefs: [{name: web, version: 3.0.0, overrides: {shut: 1}}]",
			want: `
mixins/m.yaml:2:29: error: mixin m sets version on web, which is already in the recipe
  overlays/o.yaml:2:38: note: overlay base sets it here
mixins/m.yaml:2:63: error: mixin m sets overrides.shut on web, which is already in the recipe
  overlays/o.yaml:2:24: note: overlay base adds it here`,
		},
		"two OS mixins": {
			overlays: base + "mixins: [os-talos, os-ubuntu]",
			mixins: `
			os-talos constraints: [{name: OS.release.ID, value: talos}]
			os-ubuntu constraints: [{name: OS.release.ID, value: ubuntu}]`,
			want: `
mixins/m.yaml:4:22: error: mixin os-ubuntu and mixin os-talos both set the constraint OS.release.ID
  mixins/m.yaml:2:22: note: the other is here`,
		},
		"two moves": {
			overlays: base + "mixins: [a, b]",
			mixins: `
			a componentRefs: [{name: web, namespace: a}]
			b componentRefs: [{name: web, namespace: b}]`,
			want: `
mixins/m.yaml:4:40: error: mixin b and mixin a move web to different namespaces
  mixins/m.yaml:2:40: note: the other is here`,
		},
		"unknown": {
			overlays: base + "mixins: [os-talso]",
			mixins:   "os-talos",
			want: `
overlays/o.yaml:4:36: error: there is no mixin "os-talso"
  hint: did you mean "os-talos"?`,
		},
		"a move that installs": {
			overlays: base + "mixins: [m]",
			mixins:   "m componentRefs: [{name: db, namespace: p}]",
			recipe:   map[string]string{"deploymentOrder": `["db","web"]`},
			want: `
mixins/m.yaml:2:24: warning: mixin m means to move db, which is not in the recipe, and so installs it`,
		},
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
		"absent": {
			overlays: early + onEKS + "mixins: [move]",
			mixins:   mixins,
			recipe:   map[string]string{"componentRefs": "[]"},
		},
		"added by a later overlay": {
			overlays: early + onEKS + "componentRefs: [{name: db}]",
			recipe:   moved,
		},
		"overlay's, added by mixin": {
			overlays: early + onEKS + "mixins: [add]",
			mixins:   mixins,
			recipe:   moved,
		},
		"after the mixin that adds": {
			overlays: onEKS + "mixins: [add, move]",
			mixins:   mixins,
			recipe:   moved,
		},
		"before the mixin that adds": {
			overlays: onEKS + "mixins: [move, add]",
			mixins:   mixins,
			recipe:   moved,
		},
		"guarded after": {
			overlays: onEKS + "mixins: [add, pin]",
			mixins:   mixins,
			want:     refused,
		},
		"guarded before": {
			overlays: onEKS + "mixins: [pin, add]",
			mixins:   mixins,
			want:     refused,
		},
	})
}
