package resolve

import (
	"slices"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/compile/catalog"
	"github.com/aicr/aicr/pkg/internal/model/spec"
)

// Example returns a cluster that an overlay with criteria applies to: those, and as few others as
// the catalog demands. If there is none, it returns the overlay's own, which will be refused.
func Example(c *catalog.Catalog, o *spec.Overlay) spec.Criteria {
	if cluster, ok := complete(c, *o.Spec.Criteria); ok {
		return cluster
	}
	return *o.Spec.Criteria
}

func complete(c *catalog.Catalog, cluster spec.Criteria) (spec.Criteria, bool) {
	s := selectOverlays(c, &cluster, &diag.List{})
	criterion := spec.OS
	choices := s.missingOS(c, &cluster)
	for unmet := range unmetRequirements(s.applied, &cluster) {
		criterion = unmet.criterion
		choices = unmet.allowed
		break
	}
	if len(choices) == 0 {
		return cluster, true
	}
	for _, choice := range slices.Compact(slices.Clone(choices)) {
		next := cluster
		if cluster.Get(criterion) == spec.Any && choice != spec.Any {
			*next.Field(criterion) = choice
			if found, ok := complete(c, next); ok {
				return found, true
			}
		}
	}
	return cluster, false
}

// Hydrated returns the recipe as `aicr query` shows it: components by name, each with the values
// that componentValues gives, and no validation.
func (r *Recipe) Hydrated(componentValues func(*spec.Ref) *yml.Node) *yml.Node {
	var components []yml.Field
	for _, ref := range r.ComponentRefs {
		all := yml.From(ref)
		shown := yml.NewMap(ref.At())
		for _, key := range []string{"name", "type", "source", "namespace", "chart", "version", "tag", "path", "dependencyRefs"} {
			shown = shown.With(key, all.Get(key))
		}
		components = append(components, yml.Field{Key: ref.Name, Value: shown.With("values", componentValues(ref))})
	}
	return yml.From(r).With("validation", nil).With("componentRefs", nil).With("components", yml.NewMap(r.At(), components...))
}
