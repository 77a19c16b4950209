package resolve

import (
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/catalog"
	"github.com/aicr/aicr/pkg/internal/values"
)

// checkRequirements refuses a cluster that an applied overlay says makes no sense.
func checkRequirements(applied []*catalog.Overlay, cluster *catalog.Criteria, d *diag.List) {
	for _, o := range applied {
		for _, requirement := range o.Spec.Requires {
			for criterion := range catalog.Named {
				allowed := requirement.Node.Get(criterion.String()).List()
				names := make([]string, len(allowed))
				for i, n := range allowed {
					names[i] = criterion.Canonical(n.Text)
				}
				if len(names) > 0 && !slices.Contains(names, cluster.Get(criterion)) {
					d.Errorf(requirement.At(criterion.String()), "%s makes no sense: %s", cluster, requirement.Reason).
						WithHint("overlay %s needs --%s to be %s", o.Name(), criterion, describeAllowed(names))
				}
			}
		}
	}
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
