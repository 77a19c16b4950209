package explain

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/aicr/aicr/pkg/internal/compile/resolve"
	"github.com/aicr/aicr/pkg/internal/model/spec"
)

// Recipe explains which overlays and mixins make up a recipe.
type Recipe struct {
	Criteria spec.Criteria `json:"criteria"`
	Overlays []Reason      `json:"overlays"`
	Mixins   []Reason      `json:"mixins,omitempty"`
	// NearMisses are the overlays that one other criterion would bring in.
	NearMisses []Reason `json:"nearMisses,omitempty"`
}

// Reason says why an overlay or mixin applied, or did not.
type Reason struct {
	Name   string `json:"name"`
	Reason string `json:"reason"`
	Place
}

// OfRecipe explains a recipe.
func OfRecipe(r *resolve.Recipe) *Recipe {
	out := &Recipe{Criteria: r.Criteria}
	var applied []*spec.Overlay
	for _, name := range r.Metadata.AppliedOverlays {
		if o := r.Catalog.Overlay(name); o != nil {
			applied = append(applied, o)
		} else {
			out.Overlays = append(out.Overlays, Reason{Name: name, Reason: "the recipe file lists it, and this catalog does not have it"})
		}
	}
	for _, o := range applied {
		out.Overlays = append(out.Overlays, Reason{o.Name(), whyApplied(r, applied, o), placeOf(o.At("metadata", "name"))})
		for _, name := range o.Spec.Mixins {
			known := slices.ContainsFunc(out.Mixins, func(r Reason) bool { return r.Name == name })
			if mixin := r.Catalog.Mixins[name]; mixin != nil && !known && o != r.Catalog.Base {
				out.Mixins = append(out.Mixins, Reason{name, "overlay " + o.Name() + " lists it", placeOf(mixin.At("metadata", "name"))})
			}
		}
	}
	for _, o := range r.Catalog.Overlays {
		if misses := missesOf(o.Spec.Criteria, &r.Criteria); len(misses) == 1 && !slices.Contains(applied, o) {
			out.NearMisses = append(out.NearMisses, Reason{o.Name(), "it needs " + misses[0], placeOf(o.At("spec", "criteria"))})
		}
	}
	return out
}

func whyApplied(r *resolve.Recipe, applied []*spec.Overlay, o *spec.Overlay) string {
	if o == r.Catalog.Base {
		return "it always applies"
	}
	if child := slices.IndexFunc(applied, func(c *spec.Overlay) bool { return c.Spec.Base == o.Name() }); child >= 0 && !o.Spec.Criteria.Matches(&r.Criteria) {
		return applied[child].Name() + " inherits from it"
	} else if o.Spec.Criteria == nil {
		return "the recipe file lists it"
	}
	return "it matches " + o.Spec.Criteria.String()
}

func missesOf(want, have *spec.Criteria) []string {
	if want == nil {
		return nil
	}
	var misses []string
	for criterion := range spec.Named {
		if value := want.Get(criterion); value != spec.Any && value != have.Get(criterion) {
			misses = append(misses, fmt.Sprintf("%s=%s, not %s", criterion, value, have.Get(criterion)))
		}
	}
	for key, value := range want.Labels {
		if got, labelled := have.Labels[key]; !labelled || got != value {
			misses = append(misses, "the label "+key+"="+value)
		}
	}
	if want.Nodes != 0 && want.Nodes != have.Nodes {
		misses = append(misses, "nodes="+strconv.Itoa(want.Nodes))
	}
	return misses
}

// Text returns the explanation for people.
func (r *Recipe) Text() string {
	var b strings.Builder
	fmt.Fprintf(&b, "Recipe for %s\n", &r.Criteria)
	section := func(title string, reasons []Reason) {
		if len(reasons) > 0 {
			b.WriteString("\n" + title + "\n")
		}
		for _, reason := range reasons {
			reason.Layer = ""
			fmt.Fprintf(&b, "  %s: %s  %s\n", reason.Name, reason.Reason, reason.Place)
		}
	}
	section("Overlays, in merge order:", r.Overlays)
	section("Mixins, applied last:", r.Mixins)
	section("Near misses:", r.NearMisses)
	return b.String()
}
