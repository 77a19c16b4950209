package resolve

import (
	"slices"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/compile/catalog"
	"github.com/aicr/aicr/pkg/internal/model/spec"
)

// Example returns a cluster that an overlay with criteria applies to: those, and as few others as
// the catalog demands. If there is none, it returns the overlay's own, which will be refused.
func Example(c *catalog.Catalog, overlay *spec.Overlay) spec.Criteria {
	if cluster, found := complete(c, *overlay.Spec.Criteria); found {
		return cluster
	}
	return *overlay.Spec.Criteria
}

// complete fills in the criteria that the catalog demands, trying each choice in turn.
func complete(c *catalog.Catalog, cluster spec.Criteria) (spec.Criteria, bool) {
	criterion, choices := firstDemand(c, &cluster)
	if len(choices) == 0 {
		return cluster, true
	}
	if cluster.Get(criterion) != spec.Any {
		return cluster, false
	}
	for _, choice := range slices.Compact(choices) {
		if choice == spec.Any {
			continue
		}
		next := cluster
		*next.Field(criterion) = choice
		if completed, found := complete(c, next); found {
			return completed, true
		}
	}
	return cluster, false
}

// firstDemand returns a criterion that the cluster would be refused for, and the values that would do.
// There are none if it would be accepted.
func firstDemand(c *catalog.Catalog, cluster *spec.Criteria) (spec.Criterion, []string) {
	var ignored diag.List // Resolve reports them
	selected := selectOverlays(c, cluster, &ignored)
	if found := violations(selected.applied, cluster); len(found) > 0 {
		return found[0].criterion, found[0].allowed
	}
	return spec.OS, selected.missingOS(c, cluster)
}
