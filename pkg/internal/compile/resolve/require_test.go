package resolve

import (
	"strings"
	"testing"

	"github.com/aicr/aicr/pkg/internal/compile/catalog"
	"github.com/aicr/aicr/pkg/internal/model/spec"
	"github.com/aicr/aicr/pkg/internal/testkit/testcatalog"
)

func TestRequires(t *testing.T) {
	for _, c := range []struct{ allowed, intent, hint string }{
		{"Training", "training", ""},
		{"any, training", "", ""},
		{"training", "", "overlay eks needs --intent to be one of: training"},
		{"any, training", "inference", "overlay eks needs --intent to be left out, or one of: training"},
		{"any", "inference", "overlay eks needs --intent to be left out"},
	} {
		t.Run(c.allowed+"/"+c.intent, func(t *testing.T) {
			overlays := "eks criteria: {service: eks}, componentRefs: [{name: db}], requires: [{intent: [" + c.allowed + "], reason: why}]\ntraining criteria: {intent: training}"
			r, d := Resolve(load(t, overlays, "", ""), Query{Criteria: spec.Criteria{Service: "eks", Intent: c.intent}})
			if c.hint == "" {
				testcatalog.Expect(t, d, "")
			} else if r != nil || len(d) != 1 || d[0].Hint != c.hint || d[0].Pos.Line != 2 || !strings.HasSuffix(d[0].Message, ": why") {
				t.Errorf("got %s, want the hint %q", d, c.hint)
			}
		})
	}
}

func TestRegistryEdges(t *testing.T) {
	for refs, want := range map[string]string{
		"{name: a}, {name: w}":                                 "w a",
		"{name: a}, {name: w}, {name: z}":                      "w z a",
		"{name: a, dependencyRefs: [x]}, {name: x}, {name: w}": "w x a",
		"{name: a}": "",
	} {
		t.Run(refs, func(t *testing.T) {
			const helm = `helm: {defaultRepository: "oci://r", defaultVersion: 1.0.0}`
			testcatalog.Write(t, "-- registry.yaml --\ncomponents:\n- {name: a, dependencyRefs: [w], after: [z], "+helm+"}\n- {name: x, "+helm+"}\n- {name: w, "+helm+"}\n- {name: z, "+helm+"}"+
				"\n-- overlays/o.yaml --\n"+documents("eks criteria: {service: eks}, componentRefs: ["+refs+"]"))
			c, d := catalog.Load(catalog.Options{Dirs: []string{"."}, ExternalOnly: true})
			if len(d) > 0 {
				t.Fatal(d)
			}
			r, d := Resolve(c, eks())
			if want == "" {
				if !d.HasErrors() || !strings.HasSuffix(d[0].Pos.File(), "registry.yaml") {
					t.Errorf("got %s, want an error in the registry", d)
				}
			} else if len(d) > 0 || strings.Join(r.DeploymentOrder, " ") != want {
				t.Errorf("got %v %s, want %s", r, d, want)
			}
		})
	}
}
