package resolve

import (
	"slices"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/compile/catalog"
	"github.com/aicr/aicr/pkg/internal/model/spec"
)

// Query describes the cluster to resolve a recipe for.
type Query struct {
	// Criteria that are set win over the snapshot's.
	Criteria spec.Criteria
	// Origin is the map that the criteria were read from, if they are not flags.
	Origin *yml.Node
	// Snapshot, if set, supplies criteria and is tested against the constraints.
	Snapshot *Snapshot
	// AllowPartial makes a criterion that no overlay serves a warning.
	AllowPartial bool
	// CriteriaStrict refuses values that only a --data layer declares.
	CriteriaStrict bool
	// AllowAny accepts a query without criteria.
	AllowAny bool
	// Version is recorded as the version of the tool.
	Version string
}

// Resolve returns the recipe for a query, or nil if there is an error.
func Resolve(c *catalog.Catalog, q Query) (*Recipe, diag.List) {
	var d diag.List
	r := &Recipe{
		Recipe: spec.Recipe{
			Header:   spec.Header{APIVersion: spec.RecipeAPIVersion, Kind: spec.KindRecipe},
			Metadata: spec.Provenance{Version: q.Version, Catalog: &c.Use},
			Criteria: q.criteria(c, &d),
		},
		Catalog: c,
	}
	if d.HasErrors() {
		return nil, d
	}
	s := selectOverlays(c, &r.Criteria, &d)
	if d.HasErrors() || !s.checkOS(c, &r.Criteria, &d) {
		return nil, d
	}
	checkRequirements(s.applied, &r.Criteria, &d)
	if d.HasErrors() {
		return nil, d
	}
	q.checkServed(c, &r.Criteria, s.applied, &d)
	if q.Snapshot != nil && len(s.leaves) == 0 && len(d) == 0 && slices.ContainsFunc(c.Overlays, func(o *spec.Overlay) bool { return o != c.Base }) {
		d.Warnf(q.Snapshot.At(), "the snapshot selects no overlay: it reads as %s", &r.Criteria).
			WithHint("add criteria flags; `aicr recipe list` shows what the catalog serves")
	}
	r.Overlays = s.applied
	r.Mixins = mixinsOf(c, s.applied, &d)
	for _, o := range r.Overlays {
		r.Metadata.AppliedOverlays = append(r.Metadata.AppliedOverlays, o.Name())
	}

	merged := merge(c, r.Overlays, r.Mixins, &d)
	s.warnTies(merged, &d)
	yml.Decode(withDefaults(c, merged), &r.Content, &d)
	r.finish(&d)
	r.DeploymentOrder = r.order(&d)
	if q.Snapshot != nil {
		r.Metadata.ConstraintWarnings = q.Snapshot.test(r.Constraints, &d)
	}
	if d.HasErrors() {
		return nil, d
	}
	return r, d
}
