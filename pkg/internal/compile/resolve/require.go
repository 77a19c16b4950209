package resolve

import (
	"iter"
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/model/spec"
)

// unmet is one criterion of a requirement that a cluster fails.
type unmet struct {
	spec.Requirement
	overlay   *spec.Overlay
	criterion spec.Criterion
	allowed   []string
}

func unmetRequirements(applied []*spec.Overlay, cluster *spec.Criteria) iter.Seq[unmet] {
	return func(yield func(unmet) bool) {
		for _, o := range applied {
			for _, requirement := range o.Spec.Requires {
				for criterion := range spec.Named {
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
func checkRequirements(applied []*spec.Overlay, cluster *spec.Criteria, d *diag.List) {
	for u := range unmetRequirements(applied, cluster) {
		d.Errorf(u.At(u.criterion.String()), "%s makes no sense: %s", cluster, u.Reason).
			WithHint("overlay %s needs --%s to be %s", u.overlay.Name(), u.criterion, describeAllowed(u.allowed))
	}
}

// withRegistryEdges adds the dependencies that the registry knows of: all of dependencyRefs, and
// those of after that are in the recipe.
func withRegistryEdges(ref *yml.Node, entry *spec.Component, present map[string]bool) *yml.Node {
	after := slices.DeleteFunc(slices.Clone(entry.Node.Get("after").List()), func(name *yml.Node) bool { return !present[name.Text] })
	edges := slices.Concat(entry.Node.Get("dependencyRefs").List(), after)
	if len(edges) == 0 {
		return ref
	}
	union := &yml.Rule{Strategy: yml.Union}
	return ref.With("dependencyRefs", union.Merge(yml.NewList(edges[0].Pos, edges...), ref.Get("dependencyRefs")))
}

// describeAllowed spells out any, which would read as if every value were allowed.
func describeAllowed(names []string) string {
	var ways []string
	if slices.Contains(names, spec.Any) {
		ways = append(ways, "left out")
	}
	if named := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return name == spec.Any }); len(named) > 0 {
		ways = append(ways, "one of: "+strings.Join(named, ", "))
	}
	return strings.Join(ways, ", or ")
}
