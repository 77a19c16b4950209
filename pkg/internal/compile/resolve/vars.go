package resolve

import (
	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/secret"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/model/spec"
)

// defaultVars merges the variables of the overlays, in order. Those of the mixins lie below them, since
// a mixin may not replace what an overlay has decided.
func defaultVars(overlays []*spec.Overlay, mixins []*spec.Mixin, d *diag.List) *yml.Node {
	var ofOverlays, ofMixins *yml.Node
	for _, overlay := range overlays {
		ofOverlays = yml.Merge(ofOverlays, varsIn(overlay.Spec.Node, d))
	}
	for _, mixin := range mixins {
		ofMixins = yml.Merge(ofMixins, varsIn(mixin.Spec.Node, d))
	}
	refuseUnsettled(ofMixins, ofOverlays, d)
	return yml.Merge(ofMixins, ofOverlays)
}

// varsIn returns the variables of an overlay's or a mixin's spec, or nil if it has none.
func varsIn(content *yml.Node, d *diag.List) *yml.Node {
	vars := content.Get("vars")
	if vars.IsEmpty() {
		return nil
	}
	spec.CheckVars(vars, d)
	return vars
}

// refuseUnsettled reports each variable on which two mixins disagree, unless an overlay sets it.
func refuseUnsettled(ofMixins, ofOverlays *yml.Node, d *diag.List) {
	ofMixins.Walk(func(path yml.Path, value *yml.Node) bool {
		if settled := ofOverlays.Lookup(path); settled != nil && !settled.Is(yml.Map) {
			return false
		}
		for old := value.Overrode; old != nil; old = old.Overrode {
			if !yml.Equal(value, old) {
				d.Errorf(value.Pos, "%s and %s give the variable %s different defaults",
					value.Pos.Source.Role, old.Pos.Source.Role, path).
					WithNote(old.Pos, "the other is here").
					WithHint("set it in the vars of an overlay, which win over those of mixins")
				break
			}
		}
		return true
	})
}

// WithVars returns the recipe with more variables, which win over those that it has.
func (r *Recipe) WithVars(given *yml.Node) *Recipe {
	if given.IsEmpty() {
		return r
	}
	out := *r
	out.Vars = yml.Merge(r.Vars, given)
	return &out
}

// AllVars returns the variables that were given, over the catalog's defaults. It is nil if there are none.
func (r *Recipe) AllVars() *yml.Node { return yml.Merge(r.DefaultVars, r.Vars) }

// MaskVars hides the credentials among the variables. A message may quote one from a value whose own
// name does not show it to be a credential. A nil recipe has none.
func (r *Recipe) MaskVars(d diag.List) diag.List {
	if r == nil || len(d) == 0 {
		return d
	}
	credentials := r.AllVars().Secrets(secret.Ordinary)
	if len(credentials) == 0 {
		return d
	}
	return d.Masked(credentials...)
}
