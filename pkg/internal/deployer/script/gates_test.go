package script

import (
	"strings"
	"testing"
	"time"

	"github.com/aicr/aicr/pkg/internal/model/plan"
	"github.com/aicr/aicr/pkg/internal/model/spec"
)

const oddValue = `it's <(false) "*"`

// gated is the sample with a gate on release a, and with charts that may hold what is settled.
func gated() Bundle {
	b := sample()
	b.Steps[0].Gates = []plan.Gate{{
		APIVersion: "example.com/v1", Kind: "Widget", Name: "main", Namespace: "one",
		JSONPath: "{.status.state}", Value: oddValue, IfNodes: "gpu in (a, b)", Timeout: spec.Duration(time.Second),
	}}
	b.Steps[1].MaySettle = true
	return b
}

func TestGatesHoldBackDependants(t *testing.T) {
	for _, test := range []struct {
		script, nodes, widget string
		status                int
		message, changed      string
	}{
		{"deploy.sh", "node/n", "2,2," + oddValue, 0, "3 of 3", "a b c"},
		{"deploy.sh", "node/n", "2,,other", 1, "gave up after 1s of waiting until Widget/main has", "a"},
		{"deploy.sh", "node/n", "2,1," + oddValue, 1, "has not seen its last change", "a"},
		{"deploy.sh --best-effort", "node/n", "", 1, "it does not exist", "a c"},
		{"deploy.sh", "", "", 0, "3 of 3", "a b c"},
		{"deploy.sh --no-wait", "node/n", "", 0, "3 of 3", "a b c"},
		{"deploy.sh --dry-run", "node/n", "", 0, "Dry run", ""},
	} {
		t.Run(test.script+" "+test.message, func(t *testing.T) {
			d := newDesk(t, "NODES="+test.nodes, "WIDGET="+test.widget)
			d.writeBundle(gated())
			d.want(test.status, test.message, strings.Fields(test.script)...)
			if got := d.releases(); got != test.changed {
				t.Errorf("changed %q, want %q", got, test.changed)
			}
		})
	}
}
