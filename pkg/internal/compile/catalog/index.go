package catalog

import (
	"maps"
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/internal/model/spec"
)

// index finds overlays by their criteria, so that a query need not look at every one. That counts
// where one catalog serves many: in a fleet, and in `aicr recipe validate`.
type index struct {
	// byValue holds, for each criterion, the overlays that give it each value other than Any.
	byValue [spec.Named]map[string][]*spec.Overlay
	// general are the overlays with criteria that are in no list of byValue.
	general []*spec.Overlay
	// byLabel holds, for each key and value of a label, the first overlay that selects on it.
	byLabel map[string]map[string]*spec.Overlay
}

func newIndex(overlays []*spec.Overlay) index {
	x := index{byLabel: map[string]map[string]*spec.Overlay{}}
	for criterion := range spec.Named {
		x.byValue[criterion] = map[string][]*spec.Overlay{}
	}
	for _, overlay := range overlays {
		if overlay.Spec.Criteria != nil {
			x.add(overlay)
			x.addLabels(overlay)
		}
	}
	return x
}

func (x *index) add(overlay *spec.Overlay) {
	isGeneral := true
	for criterion := range spec.Named {
		if value := overlay.Spec.Criteria.Get(criterion); value != spec.Any {
			x.byValue[criterion][value] = append(x.byValue[criterion][value], overlay)
			isGeneral = false
		}
	}
	if isGeneral {
		x.general = append(x.general, overlay)
	}
}

func (x *index) addLabels(overlay *spec.Overlay) {
	for key, value := range overlay.Spec.Criteria.Labels {
		if x.byLabel[key] == nil {
			x.byLabel[key] = map[string]*spec.Overlay{}
		}
		if x.byLabel[key][value] == nil {
			x.byLabel[key][value] = overlay
		}
	}
}

// Labels returns, for each key and value of a label, an overlay that selects on it. The maps are shared.
func (c *Catalog) Labels() map[string]map[string]*spec.Overlay { return c.index.byLabel }

// Values returns the values that overlays give a criterion, sorted.
func (c *Catalog) Values(criterion spec.Criterion) []string {
	return slices.Sorted(maps.Keys(c.index.byValue[criterion]))
}

// WithValue returns the overlays that give a criterion that value, sorted by name. The list is shared.
func (c *Catalog) WithValue(criterion spec.Criterion, value string) []*spec.Overlay {
	return c.index.byValue[criterion][value]
}

// Matching returns the overlays whose criteria match a cluster, sorted by name.
func (c *Catalog) Matching(cluster *spec.Criteria) []*spec.Overlay {
	candidates := slices.Clone(c.index.general)
	for criterion := range spec.Named {
		candidates = append(candidates, c.WithValue(criterion, cluster.Get(criterion))...)
	}
	matches := slices.DeleteFunc(candidates, func(overlay *spec.Overlay) bool {
		return !overlay.Spec.Criteria.Matches(cluster)
	})
	slices.SortFunc(matches, compareNames)
	return slices.Compact(matches)
}

func compareNames(a, b *spec.Overlay) int { return strings.Compare(a.Name(), b.Name()) }
