package template

import (
	"testing"

	"github.com/aicr/aicr/pkg/diag"
)

func TestFirstLineOfABlockScalar(t *testing.T) {
	const head = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: x}\ndata:\n  k: |\n"
	for body, want := range map[string]string{
		`    {{ "a\nb" | nindent 4 }}`:     "a\nb\n",
		`    {{- "a" | nindent 4 }}`:       "a\n",
		"\n    {{ \"a\" }}":                "\na\n",
		"    a\n    {{ nindent 4 \"b\" }}": "a\n\nb\n",
	} {
		var d diag.List
		objects := Render(&diag.Source{Name: "m.yaml", Text: head + body + "\n"}, Context{}, &d)
		if len(objects) != 1 {
			t.Fatalf("%q: %v", body, d)
		}
		if got := objects[0].Node.Get("data", "k").Str(); got != want {
			t.Errorf("%q gives %q, want %q", body, got, want)
		}
	}
}
