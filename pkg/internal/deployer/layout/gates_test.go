package layout

import (
	"testing"

	"github.com/google/cel-go/cel"
	"sigs.k8s.io/yaml"

	"github.com/aicr/aicr/pkg/internal/model/plan"
)

// evaluate runs an expression as Flux does: unchecked, with each key of variables as a variable.
func evaluate(t *testing.T, expression string, variables map[string]any) bool {
	t.Helper()
	env, err := cel.NewEnv()
	if err != nil {
		t.Fatal(err)
	}
	parsed, issues := env.Parse(expression)
	if issues.Err() != nil {
		t.Fatal(issues.Err())
	}
	program, err := env.Program(parsed)
	if err != nil {
		t.Fatal(err)
	}
	result, _, err := program.Eval(variables)
	if err != nil {
		t.Fatalf("%s: %v", expression, err)
	}
	return result.Value() == true
}

func TestGatesInCEL(t *testing.T) {
	var object map[string]any
	const text = `
metadata: {name: main, namespace: ops, labels: {a.b/c: 'it"s \ é'}}
status:
  count: 2
  done: true
  conditions: [{type: Odd}, {type: Ready, status: "True"}, {type: Synced, status: "False"}]`
	if err := yaml.Unmarshal([]byte(text), &object); err != nil {
		t.Fatal(err)
	}
	for _, test := range []struct {
		gate plan.Gate
		open bool
	}{
		{plan.Gate{Condition: "Ready"}, true},
		{plan.Gate{Condition: "Synced"}, false},
		{plan.Gate{Condition: "Odd"}, false},
		{plan.Gate{JSONPath: "{.status.count}", Value: "2"}, true},
		{plan.Gate{JSONPath: "{.status.done}", Value: "true"}, true},
		{plan.Gate{JSONPath: "{.status.absent.deeper}", Value: "x"}, false},
		{plan.Gate{JSONPath: "{.status.conditions[1].type}", Value: "Ready"}, true},
		{plan.Gate{JSONPath: "{.status.conditions[9].type}", Value: "Ready"}, false},
		{plan.Gate{JSONPath: `{.metadata.labels.a\.b/c}`, Value: `it"s \ é`}, true},
	} {
		g := test.gate
		g.Name = "main"
		g.Namespace = "ops"
		forFlux := evaluate(t, GateCEL(g, ""), object)
		forSveltos := evaluate(t, GateCEL(g, "resource"), map[string]any{"resource": object})
		if forFlux != test.open || forSveltos != test.open {
			t.Errorf("%s: open is %t and %t, want %t", g, forFlux, forSveltos, test.open)
		}
		g.Namespace = "other"
		if !evaluate(t, GateCEL(g, ""), object) {
			t.Errorf("%s holds back an object of another namespace", g)
		}
	}
	for _, path := range []string{"{.items[*].a}", "{..a}", "{.a[?(@.b>1)].c}", "{.a[-1]}", "{.a[0:2]}"} {
		if CELLimit(plan.Gate{JSONPath: path, Value: "x"}) == nil {
			t.Errorf("%s is taken", path)
		}
	}
}
