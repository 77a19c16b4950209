package resolve

import (
	"fmt"
	"strings"
	"testing"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/model/spec"
	"github.com/aicr/aicr/pkg/internal/testkit/testcatalog"
)

func TestRequires(t *testing.T) {
	const overlays = `
		eks criteria: {service: eks}, componentRefs: [{name: db}], requires: [{intent: [%s], reason: why}]
		training criteria: {intent: training}`
	const needs = "overlay eks needs --intent to be "
	for _, c := range []struct{ allowed, intent, hint string }{
		{allowed: "Training", intent: "training"},
		{allowed: "any, training"},
		{allowed: "training", hint: needs + "one of: training"},
		{allowed: "any, training", intent: "inference", hint: needs + "left out, or one of: training"},
		{allowed: "any", intent: "inference", hint: needs + "left out"},
	} {
		t.Run(c.allowed+"/"+c.intent, func(t *testing.T) {
			query := Query{Criteria: spec.Criteria{Service: "eks", Intent: c.intent}}
			r, d := Resolve(load(t, fmt.Sprintf(overlays, c.allowed), ""), query)
			if c.hint == "" {
				testcatalog.Expect(t, d, "")
				return
			}
			if r != nil || len(d) != 1 {
				t.Fatalf("got %v and %s, want one error", r, d)
			}
			if d[0].Hint != c.hint || d[0].Pos.Line != 2 || !strings.HasSuffix(d[0].Message, ": why") {
				t.Errorf("got %s, want the hint %q", d, c.hint)
			}
		})
	}
}

func TestRegistryDependencies(t *testing.T) {
	const files = `
-- registry.yaml --
components:
  - {name: x, helm: &helm {defaultRepository: "oci://r", defaultVersion: 1.0.0}}
  - {name: w, helm: *helm}
  - {name: z, helm: *helm}
  - {name: a, helm: *helm, dependencyRefs: [w], after: [z]}
-- overlays/o.yaml --
`
	resolveRefs := func(t *testing.T, refs string) (*Recipe, diag.List) {
		overlay := documents("eks criteria: {service: eks}, componentRefs: [" + refs + "]")
		return Resolve(loadArchive(t, files+overlay), eks())
	}
	for refs, want := range map[string]string{
		"{name: a}, {name: w}":                                 "w a",
		"{name: a}, {name: w}, {name: z}":                      "w z a",
		"{name: a, dependencyRefs: [x]}, {name: x}, {name: w}": "w x a",
	} {
		t.Run(refs, func(t *testing.T) {
			r, d := resolveRefs(t, refs)
			if len(d) > 0 {
				t.Fatal(d)
			}
			testcatalog.Equal(t, strings.Join(r.DeploymentOrder, " "), want)
		})
	}
	t.Run("a dependency is missing", func(t *testing.T) {
		_, d := resolveRefs(t, "{name: a}")
		if !d.HasErrors() || d[0].Pos.File() != "registry.yaml" {
			t.Errorf("got %s, want an error in the registry", d)
		}
	})
}
