package planner

import (
	"testing"

	"github.com/aicr/aicr/pkg/internal/model/plan"
	"github.com/aicr/aicr/pkg/internal/model/settings"
	"github.com/aicr/aicr/pkg/internal/testkit/testcluster"
)

func TestReferences(t *testing.T) {
	const db = "name: db, namespace: moved, " + remote + "\nname: web, " + remote
	const manifest = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, " +
		"data: {at: '${aicr:components.db.namespace}'}}"
	value := func(text string) string { return db + ", overrides: {a: ['" + text + "']}" }
	run(t, func(r plan.Release) string {
		if manifests, ok := r.Manifests(); ok {
			return flow(manifests.Objects()[0].Node.Get("data"))
		}
		return flow(r.ChartValues())
	}, []fixture{
		{
			name: "namespace and version",
			refs: value("x.${aicr:components.db.namespace}:${aicr:components.db.version}"),
			want: `
{}
{"a": ["x.moved:1.0.0"]}`,
		},
		{
			name: "other text stays",
			refs: value("$${aicr:x} ${HOME} $$ ${aicr}"),
			want: `
{}
{"a": ["${aicr:x} ${HOME} $$ ${aicr}"]}`,
		},
		{
			name:  "by flag, of a disabled component",
			refs:  db,
			flags: settings.Settings{Set: []string{"web:a=${aicr:components.db.namespace}", "db:enabled=false"}},
			want:  `{"a": "moved"}`,
		},
		{
			name:  "manifest",
			refs:  db + ", manifestFiles: [m.yaml]",
			files: testcluster.Files{"m.yaml": manifest},
			want: `
{}
{}
{"at": "moved"}`,
		},
		{
			name:  "raw manifest",
			refs:  db + ", manifestFiles: [m.raw.yaml]",
			files: testcluster.Files{"m.raw.yaml": manifest},
			want: `
c/m.raw.yaml:1:67: warning: ${aicr:components.db.namespace} is not replaced in a raw manifest
  1 | {apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {at: '${aicr:components.db.namespace}'}}
    |                                                                   ^
  hint: write the value itself; references work in values, and in manifests other than *.raw.yaml
{}
{}
{"at": "${aicr:components.db.namespace}"}`,
		},
	})
}

func TestBadReferences(t *testing.T) {
	for overrides, want := range map[string]string{
		"{a: '${aicr:components.ap.namespace}'}": "unknown reference ${aicr:components.ap.namespace}",
		"{a: '${aicr:components.app'}":           "the reference ${aicr:components.app is not closed",
		"{'${aicr:components.app.version}': a}":  "a reference works in a value, not in a key",
	} {
		r := fixture{refs: "name: app, " + remote + ", overrides: " + overrides}.recipe(t, t.TempDir())
		_, _, d := makePlan(r, settings.Settings{})
		if !d.HasErrors() || len(d) != 1 || d[0].Message != want || d[0].Pos.Line != 5 {
			t.Errorf("%s: got %s, want %s at line 5", overrides, d, want)
		}
	}
}
