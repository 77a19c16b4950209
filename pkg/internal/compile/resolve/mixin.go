package resolve

import (
	"maps"
	"slices"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/compile/catalog"
	"github.com/aicr/aicr/pkg/internal/model/spec"
)

// mixinsOf returns the mixins that the overlays list, each once, in first-seen order.
func mixinsOf(c *catalog.Catalog, overlays []*spec.Overlay, d *diag.List) []*spec.Mixin {
	var mixins []*spec.Mixin
	for _, o := range overlays {
		if o == c.Base {
			continue
		}
		for _, name := range o.Spec.Node.Get("mixins").List() {
			mixin := c.Mixins[name.Text]
			if mixin == nil {
				d.Errorf(name.Pos, "there is no mixin %q", name.Text).WithClass(diag.NotFound).
					WithChoices(name.Text, slices.Collect(maps.Keys(c.Mixins)))
			} else if !slices.Contains(mixins, mixin) {
				mixins = append(mixins, mixin)
			}
		}
	}
	return mixins
}

// checkMixin keeps a mixin from silently replacing what is already decided.
func (m *merger) checkMixin(mixin *spec.Mixin) {
	for _, constraint := range mixin.Spec.Constraints {
		if earlier := m.current("constraints", constraint.Name); earlier != nil {
			m.d.Errorf(constraint.At("name"), "mixin %s and %s both set the constraint %s", mixin.Name(), earlier.Pos.Source.Role, constraint.Name).
				WithNote(earlier.At("name"), "the other is here").WithHint("a recipe can use only one of the two")
		}
	}
	for i := range mixin.Spec.ComponentRefs {
		ref := &mixin.Spec.ComponentRefs[i]
		first := m.added[ref.Name]
		switch {
		case first != nil:
			m.checkMixinEntry(mixin, ref, first)
		case !ref.Optional && ref.Namespace != "" && len(guardedFields(ref)) == 0 && m.catalog.Components[ref.Name] != nil:
			m.d.Warnf(ref.At("name"), "mixin %s means to move %s, which is not in the recipe, and so installs it", mixin.Name(), ref.Name).
				WithHint("add `optional: true` to the entry")
		}
	}
}

// guardedFields returns the fields of an entry that a mixin may set only on a component that it adds.
func guardedFields(ref *spec.Ref) []yml.Field {
	return slices.DeleteFunc(slices.Clone(ref.Node.Fields), func(f yml.Field) bool {
		return f.Value.IsEmpty() || slices.Contains([]string{"name", "optional", "namespace", "manifestFiles", "preManifestFiles"}, f.Key)
	})
}

func (m *merger) checkMixinEntry(mixin *spec.Mixin, ref, first *spec.Ref) {
	current := m.current("componentRefs", ref.Name)
	refuse := func(pos diag.Pos, path yml.Path) {
		e := m.d.Errorf(pos, "mixin %s sets %s on %s, which is already in the recipe", mixin.Name(), path, ref.Name)
		if earlier := current.Lookup(path); earlier != nil {
			e.WithNote(earlier.Pos, "%s sets it here", earlier.Pos.Source.Role)
		} else {
			e.WithNote(first.At("name"), "%s adds it here", first.At().Source.Role)
		}
		e.WithHint("a mixin may set only namespace, manifestFiles, preManifestFiles and the registry's mixinSafeOverridePaths; set this in an overlay")
	}
	open := m.catalog.Entry(ref.Name).MixinSafeOverridePaths
	for _, f := range guardedFields(ref) {
		if f.Key != "overrides" {
			refuse(f.Pos, yml.Keys(f.Key))
			continue
		}
		f.Value.Walk(func(path yml.Path, n *yml.Node) bool {
			if slices.ContainsFunc(open, path.HasPrefix) {
				return false
			}
			if len(n.Fields) == 0 {
				refuse(n.Pos, append(yml.Keys(f.Key), path...))
			}
			return len(n.Fields) > 0
		})
	}
	if earlier := current.Get("namespace"); ref.Namespace != "" && earlier != nil && earlier.Text != ref.Namespace && m.movedByMixin(earlier.Pos) {
		m.d.Errorf(ref.At("namespace"), "mixin %s and %s move %s to different namespaces", mixin.Name(), earlier.Pos.Source.Role, ref.Name).
			WithNote(earlier.Pos, "the other is here").WithHint("a recipe can use only one of the two")
	}
}

// movedByMixin reports whether pos is in a mixin's entry that moved a component, rather than added it.
func (m *merger) movedByMixin(pos diag.Pos) bool {
	for _, mixin := range m.catalog.Mixins {
		for i := range mixin.Spec.ComponentRefs {
			if ref := &mixin.Spec.ComponentRefs[i]; ref.At("namespace") == pos {
				return m.added[ref.Name] != ref
			}
		}
	}
	return false
}
