package resolve

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/compile/catalog"
	"github.com/aicr/aicr/pkg/internal/model/spec"
)

func (q *Query) at(criterion spec.Criterion) diag.Pos {
	if n := q.Origin.Get(criterion.String()); n.Str() == q.Criteria.Get(criterion) && n != nil {
		return n.Pos
	}
	return diag.At("--" + criterion.String() + " " + q.Criteria.Get(criterion))
}

// declared returns the values that overlays give a criterion, with repeats.
func declared(overlays []*spec.Overlay, criterion spec.Criterion, keep func(*spec.Overlay) bool) []string {
	var found []string
	for _, o := range overlays {
		if criteria := o.Spec.Criteria; criteria != nil && criteria.Get(criterion) != spec.Any && keep(o) {
			found = append(found, criteria.Get(criterion))
		}
	}
	return found
}

// criteria returns the query's criteria over the snapshot's.
func (q *Query) criteria(c *catalog.Catalog, d *diag.List) spec.Criteria {
	out := q.Snapshot.criteria()
	visible := func(o *spec.Overlay) bool { return o.Builtin || !q.CriteriaStrict }
	for criterion := range spec.Named {
		field := out.Field(criterion)
		given := strings.TrimSpace(q.Criteria.Get(criterion))
		if given != "" {
			*field = criterion.Canonical(given)
		}
		if *field == spec.Any || slices.Contains(criterion.WellKnown(), *field) {
			continue
		}
		choices := declared(c.Overlays, criterion, visible)
		switch {
		case slices.Contains(choices, *field):
		case given == "":
			*field = spec.Any
		default:
			d.Errorf(q.at(criterion), "unknown %s %q", criterion, *field).WithHint("%s", offer(criterion, *field, choices))
		}
	}
	out.Labels = maps.Clone(q.Criteria.Labels)
	for key, value := range out.Labels {
		if !kube.IsLabelKey(key) || !kube.IsLabelValue(value) {
			d.Errorf(diag.At("--label "+key+"="+value), "this is not a label").WithHint("use letters, digits, dashes, dots and underscores, as in site=ams")
		}
	}
	if q.Criteria.Nodes < 0 {
		d.Errorf(diag.At("--nodes "+strconv.Itoa(q.Criteria.Nodes)), "the number of nodes cannot be negative")
	} else if q.Criteria.Nodes > 0 {
		out.Nodes = q.Criteria.Nodes
	}
	if q.Snapshot == nil && !q.AllowAny && out.Specificity() == 0 && !d.HasErrors() {
		d.Errorf(q.Origin.At(), "no criteria are given").
			WithHint("describe the cluster with --service, --accelerator, --os, --intent or --platform, or give a --snapshot")
	}
	return out
}

// offer lists what a catalog has in place of value.
func offer(criterion spec.Criterion, value string, choices []string) string {
	if len(choices) == 0 {
		return "no overlay of this catalog selects on " + criterion.String()
	}
	hint := (&diag.Diagnostic{}).WithChoices("", choices).Hint
	if near := diag.Nearest(value, choices); near != "" && near != value {
		return "did you mean " + near + "? Otherwise " + hint
	}
	return hint
}

// checkServed reports each criterion that was asked for and that no applied overlay selects on.
func (q *Query) checkServed(c *catalog.Catalog, cluster *spec.Criteria, applied []*spec.Overlay, d *diag.List) {
	all := func(*spec.Overlay) bool { return true }
	for criterion := range spec.Named {
		value := criterion.Canonical(q.Criteria.Get(criterion))
		if value == spec.Any || slices.Contains(declared(applied, criterion, all), value) {
			continue
		}
		report := d.Errorf
		cure := "; --allow-partial goes on without it"
		if q.AllowPartial {
			report = d.Warnf
			cure = ""
		}
		e := report(q.at(criterion), "no overlay serves %s=%s for %s", criterion, value, cluster)
		choices := declared(c.Overlays, criterion, func(o *spec.Overlay) bool {
			other := *cluster
			*other.Field(criterion) = o.Spec.Criteria.Get(criterion)
			return o.Spec.Criteria.Matches(&other)
		})
		if len(choices) == 0 {
			choices = declared(c.Overlays, criterion, all)
		}
		e.WithHint("%s%s", offer(criterion, value, choices), cure)
		if near := nearestServing(c, cluster, criterion); near != nil {
			e.WithNote(near.At("spec", "criteria"), "the nearest overlay that serves it needs %s", near.Spec.Criteria)
		}
	}
}

// nearestServing returns the overlay that has the cluster's value of a criterion and misses it on
// the fewest others.
func nearestServing(c *catalog.Catalog, cluster *spec.Criteria, wanted spec.Criterion) *spec.Overlay {
	var best *spec.Overlay
	fewest := int(spec.Named) + 1
	for _, o := range c.Overlays {
		if o.Spec.Criteria == nil || o.Spec.Criteria.Get(wanted) != cluster.Get(wanted) {
			continue
		}
		misses := 0
		for criterion := range spec.Named {
			if value := o.Spec.Criteria.Get(criterion); value != spec.Any && value != cluster.Get(criterion) {
				misses++
			}
		}
		if misses < fewest {
			best = o
			fewest = misses
		}
	}
	return best
}
