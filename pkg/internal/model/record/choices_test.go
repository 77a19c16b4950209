package record

import (
	"strings"
	"testing"

	"github.com/aicr/aicr/pkg/diag"
)

func TestAnUnknownWordIsRefused(t *testing.T) {
	const text = `{deployer: manifests, name: a, releases: [{name: a, folder: 001-a, component: a, namespace: a,
  phase: post, podSecurity: baseline, rendered: {syncMode: full, steps: [{file: a.yaml, kind: crds}]}}]}`
	for _, word := range []string{"post", "baseline", "full", "crds"} {
		var d diag.List
		_, ok := Parse(&diag.Source{Name: "bundle.yaml", Text: strings.Replace(text, word, "other", 1)}, &d)
		if ok || len(d) != 1 || !strings.HasSuffix(d[0].Message, `"other"`) {
			t.Errorf("in place of %s: got %s", word, d)
		}
	}
}
