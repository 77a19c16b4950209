package resolve

import (
	"iter"
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/catalog"
	"github.com/aicr/aicr/pkg/internal/values"
)

// unmet is one criterion of a requirement that a cluster fails.
type unmet struct {
	catalog.Requirement
	overlay   *catalog.Overlay
	criterion catalog.Criterion
	allowed   []string
}

func unmetRequirements(applied []*catalog.Overlay, cluster *catalog.Criteria) iter.Seq[unmet] {
	return func(yield func(unmet) bool) {
		for _, o := range applied {
			for _, requirement := range o.Spec.Requires {
				for criterion := range catalog.Named {
					var allowed []string
					for _, n := range requirement.Node.Get(criterion.String()).List() {
						allowed = append(allowed, criterion.Canonical(n.Text))
					}
					if allowed != nil && !slices.Contains(allowed, cluster.Get(criterion)) && !yield(unmet{requirement, o, criterion, allowed}) {
						return
					}
				}
			}
		}
	}
}

// checkRequirements refuses a cluster that an applied overlay says makes no sense.
func checkRequirements(applied []*catalog.Overlay, cluster *catalog.Criteria, d *diag.List) {
	for u := range unmetRequirements(applied, cluster) {
		d.Errorf(u.At(u.criterion.String()), "%s makes no sense: %s", cluster, u.Reason).
			WithHint("overlay %s needs --%s to be %s", u.overlay.Name(), u.criterion, describeAllowed(u.allowed))
	}
}

// withRegistryEdges adds the dependencies that the registry knows of: all of dependencyRefs, and
// those of after that are in the recipe.
func withRegistryEdges(ref *values.Node, entry *catalog.Component, present map[string]bool) *values.Node {
	after := slices.DeleteFunc(slices.Clone(entry.Node.Get("after").List()), func(name *values.Node) bool { return !present[name.Text] })
	edges := slices.Concat(entry.Node.Get("dependencyRefs").List(), after)
	if len(edges) == 0 {
		return ref
	}
	union := &values.Rule{Strategy: values.Union}
	return ref.With("dependencyRefs", union.Merge(values.NewList(edges[0].Pos, edges...), ref.Get("dependencyRefs")))
}

// describeAllowed spells out any, which would read as if every value were allowed.
func describeAllowed(names []string) string {
	var ways []string
	if slices.Contains(names, catalog.Any) {
		ways = append(ways, "left out")
	}
	if named := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return name == catalog.Any }); len(named) > 0 {
		ways = append(ways, "one of: "+strings.Join(named, ", "))
	}
	return strings.Join(ways, ", or ")
}
