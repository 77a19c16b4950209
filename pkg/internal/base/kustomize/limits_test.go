package kustomize

import (
	"strings"
	"testing"
)

func TestWhatIsTooMuchForKustomizeIsWithheld(t *testing.T) {
	aliases := "{a: &a " + strings.Repeat("x", 100_000) + ", b: [" + strings.Repeat("*a, ", 1000) + "]}"
	for _, c := range []struct{ kustomization, other, want string }{
		{"resources: [other.yaml]", aliases, "app/other.yaml:1"},
		{"patches: [{patch: '" + aliases + "'}]", "", "app/kustomization.yaml:1"},
		{"resources: [other.yaml]", strings.Repeat("---\n"+configMap+"\n", maxDocuments), "3000 documents"},
	} {
		_, d := build(c.kustomization, c.other)
		if got := d.String(); !strings.Contains(got, c.want) || !strings.Contains(got, "over the limit") {
			t.Errorf("got %.500s, want a limit and %q", got, c.want)
		}
	}
}
