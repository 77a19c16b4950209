package resolve

import (
	"maps"
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/compile/catalog"
	"github.com/aicr/aicr/pkg/internal/model/spec"
)

// shortestDistinctKey is the length from which two keys are not one letter apart by chance, as cpu and gpu are.
const shortestDistinctKey = 4

// warnMisspeltLabels reports each label that an overlay would select on, but for a slip. A label that
// no overlay knows is no mistake: it may be there for a selector or a reference.
func (q *Query) warnMisspeltLabels(c *catalog.Catalog, d *diag.List) {
	labels := q.Criteria.Labels
	for i, key := range slices.Sorted(maps.Keys(labels)) {
		meantKey, meantValue, found := meantLabel(c, labels, key)
		if !found {
			continue
		}
		overlay := c.Labels()[meantKey][meantValue]
		pos := q.Origins.ItemAt("label", i, key+"="+labels[key])
		d.Warnf(pos, "the label %s=%s is not the %s=%s that overlay %s selects on",
			key, labels[key], meantKey, meantValue, overlay.Name()).
			WithNote(overlay.At("spec", "criteria", "labels", meantKey), "the overlay's label").
			WithHint("spell the two alike, letter case included")
	}
}

// meantLabel returns the overlays' label that one of a cluster's labels nearly is.
func meantLabel(c *catalog.Catalog, labels map[string]string, key string) (meantKey, meantValue string, found bool) {
	value := labels[key]
	selectable := c.Labels()
	if selectable[key][value] != nil {
		return "", "", false
	}
	if other, differsInCase := equalButForCase(selectable[key], value); differsInCase {
		return key, other, true
	}
	for _, other := range slices.Sorted(maps.Keys(selectable)) {
		if _, isGiven := labels[other]; isGiven || !diag.IsTypo(key, other) {
			continue
		}
		if otherValue, hasValue := equalButForCase(selectable[other], value); hasValue {
			return other, otherValue, true
		}
		isSlip := len(other) >= shortestDistinctKey || strings.EqualFold(key, other)
		if isSlip && selectable[key] == nil {
			return other, slices.Min(slices.Collect(maps.Keys(selectable[other]))), true
		}
	}
	return "", "", false
}

func equalButForCase(byValue map[string]*spec.Overlay, value string) (string, bool) {
	var equal []string
	for other := range byValue {
		if strings.EqualFold(other, value) {
			equal = append(equal, other)
		}
	}
	if len(equal) == 0 {
		return "", false
	}
	return slices.Min(equal), true
}
