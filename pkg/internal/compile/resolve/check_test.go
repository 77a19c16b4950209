package resolve

import (
	"testing"
)

func TestComponentMistakes(t *testing.T) {
	const credentials = "36: error: the source of db holds credentials, which would be written into the bundle"
	scenarios := map[string]scenario{}
	// Each diagnostic is given from its column on.
	for refs, want := range map[string]string{
		`{name: A, manifestFiles: [one.yaml]}`:  `24: error: "A" cannot name a Helm release`,
		`{name: db, namespace: a.b}`:            `39: error: "a.b" cannot name a namespace`,
		`{name: db, path: p}`:                   "34: error: db is a Helm component and cannot have path",
		`{name: db, chart: "a "}`:               `35: error: chart "a " has stray white space`,
		`{name: db, version: latest}`:           `37: error: "latest" is not a chart version`,
		`{name: db, source: r.example}`:         `36: error: "r.example" is not a chart repository`,
		`{name: db, source: "file://charts/x"}`: "36: error: the catalog has no charts/x",
		`{name: db, valuesFile: absent.yaml}`:   "40: error: the catalog has no absent.yaml",
		`{name: a, source: "oci://r"}`:          "35: error: a has a source but no version",
		`{name: a, type: kustomize}`:            "24: error: a is a Kustomize component and needs a path",
		`{name: a, path: overlays, tag: v1}`:    "48: error: a has a tag but no source",

		`{name: db, source: "https://u:p@r"}`:                   credentials,
		`{name: db, source: "https://r?ref=a&private_token=x"}`: credentials,
		`{name: db, source: "https://u:p/w@r"}`:                 credentials,

		`{name: db, version: ^1}`: "37: warning: the version of db is a range, " +
			"so two installs of one bundle can differ",
		`{name: wbe}`: `24: error: component "wbe" is not in the registry and has no source or manifestFiles
  hint: did you mean "web"?`,
		`{name: db, dependencyRefs: [cache]}`: `45: error: db depends on "cache", which is not in the recipe
  hint: choose from: db`,
		`{name: db, overrides: {enabled: no}}, {name: web, dependencyRefs: [db]}`: "49: warning: " +
			"db is disabled, but web depends on it\n" +
			"  overlays/o.yaml:2:84: note: the dependency is dropped",
		`{name: db, dependencyRefs: [web]}, {name: web, dependencyRefs: [db]}`: "45: error: " +
			"dependency cycle: db -> web -> db\n" +
			"  overlays/o.yaml:2:81: note: web depends on db",
	} {
		scenarios[refs] = scenario{
			overlays: "eks componentRefs: [" + refs + "], criteria: {service: eks}",
			want:     "overlays/o.yaml:2:" + want,
		}
	}
	run(t, scenarios)
}
