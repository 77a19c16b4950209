package admit

import (
	"slices"
	"testing"

	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/testkit/testcluster"
)

// The API server is sent the table of TestFaults, by the request that each Helm major sends.
func TestServerAgrees(t *testing.T) {
	shell := testcluster.Start(t, testcluster.Options{}).Shell(t, testcluster.Helm4)
	kubectl := func(n *yml.Node, args ...string) testcluster.Result {
		testcluster.Files{"object.json": string(n.AppendJSON(nil))}.Write(t, shell.Dir)
		return shell.Try("kubectl", append(args, "-f", "object.json")...)
	}
	if r := kubectl(parse(t, crd).Node, "create"); r.Status != 0 {
		t.Fatal(r.Stderr)
	}
	shell.AwaitCRDs("-f", "object.json")
	for _, c := range changes() {
		o := c.object(t)
		// The definition itself exists by now.
		if o.Name() == "widgets.example.com" {
			o.Node = o.Node.Set(yml.Keys("metadata", "name"), yml.Text("others.example.com", o.Node.Pos)).
				Set(yml.Keys("spec", "names", "plural"), yml.Text("others", o.Node.Pos))
		}
		faults := validate(t, o)
		for major, verb := range map[int][]string{3: {"create"}, 4: {"apply", "--server-side"}} {
			r := kubectl(o.Node, append(verb, "--dry-run=server", "--validate=warn")...)
			serverRefuses := r.Status != 0
			if failsUnder(major, faults) != serverRefuses {
				t.Errorf("Helm %d, %s: %.80s\nfaults: %v\nserver: %.300s", major, c.path, c.value, faults, r.Stderr)
			}
		}
	}
}

func failsUnder(helm int, faults []Fault) bool {
	return slices.ContainsFunc(faults, func(f Fault) bool {
		return !f.Tolerated && (f.OnlyHelm == 0 || f.OnlyHelm == helm)
	})
}
