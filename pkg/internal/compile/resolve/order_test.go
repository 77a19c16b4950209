package resolve

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/model/spec"
)

func randomGraph(random *rand.Rand) *Recipe {
	r := &Recipe{}
	names := []string{"a", "a-b", "a10", "a2", "b", "c", "d", "e"}[:1+random.IntN(8)]
	rank := random.Perm(len(names))
	acyclic := random.IntN(3) > 0
	for i, name := range names {
		ref := &spec.Ref{Name: name, Overrides: yml.From(map[string]bool{"enabled": random.IntN(6) > 0})}
		for range random.IntN(4) {
			if j := random.IntN(len(names)); !acyclic || rank[j] < rank[i] {
				ref.DependencyRefs = append(ref.DependencyRefs, names[j])
			}
		}
		r.ComponentRefs = append(r.ComponentRefs, ref)
	}
	return r
}

// modelOrder takes the first component that waits for nothing, until there is none.
func modelOrder(r *Recipe) (order []string, complete bool) {
	pending := func(name string) bool { return r.Ref(name).Enabled() && !slices.Contains(order, name) }
	for {
		i := slices.IndexFunc(r.ComponentRefs, func(ref *spec.Ref) bool {
			return pending(ref.Name) && !slices.ContainsFunc(ref.DependencyRefs, pending)
		})
		if i < 0 {
			return order, !slices.ContainsFunc(r.Names(), pending)
		}
		order = append(order, r.ComponentRefs[i].Name)
	}
}

func TestOrderProperty(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for range 2000 {
		var d diag.List
		r := randomGraph(random)
		want, complete := modelOrder(r)
		got := r.order(&d)
		if !slices.Equal(got, want) || d.HasErrors() == complete {
			t.Fatalf("got %v, want %v for:\n%s%s", got, want, yml.Marshal(r.Content), d)
		}
		if complete {
			continue
		}
		cycle := strings.Split(strings.TrimPrefix(d[len(d)-1].Message, "dependency cycle: "), " -> ")
		for i, name := range cycle[1:] {
			if !slices.Contains(r.Ref(cycle[i]).DependencyRefs, name) || cycle[0] != cycle[len(cycle)-1] {
				t.Fatalf("%v is no cycle of:\n%s", cycle, yml.Marshal(r.Content))
			}
		}
	}
}
