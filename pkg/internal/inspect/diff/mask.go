package diff

import (
	"slices"

	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/compile/render"
)

// maskValues returns the changes to a release's values, with the secret ones masked.
func (s secrets) maskValues(before, after *render.Release) []Change {
	oldValues := valuesOf(before)
	newValues := valuesOf(after)
	secretChanged := !slices.EqualFunc(secretData(before), secretData(after), yml.Equal)

	return mask(changes(nil, oldValues, newValues), func(c Change) bool {
		switch {
		case hasSecretKey(c.path) && !c.isBoolean():
			return true
		case isSecretField(oldValues, c.path), isSecretField(newValues, c.path):
			return true
		case s.appearIn(c.Old), s.appearIn(c.New), s.containPartOf(c.Old), s.containPartOf(c.New):
			return true
		}
		// A chart can escape or encode a value on its way into a Secret, so when one changes, a value
		// that shows nowhere else is taken to be in it.
		return secretChanged && (hasUnseenScalar(c.Old, before) || hasUnseenScalar(c.New, after))
	})
}

// maskFields masks the secret ones among the changed fields of an object.
func (s secrets) maskFields(before, after kube.Object, fields []Change) []Change {
	if after.IsCRD() {
		return fields // a schema names secrets, and holds none
	}
	return mask(fields, func(c Change) bool {
		switch {
		case endsInSecretKey(c.path) && !c.isBoolean():
			return true
		case isSecretField(before.Node, c.path), isSecretField(after.Node, c.path):
			return true
		}
		return s.appearIn(c.Old) || s.appearIn(c.New)
	})
}

func mask(changes []Change, isSecret func(Change) bool) []Change {
	for i, c := range changes {
		if !isSecret(c) {
			continue
		}
		if c.Old != nil {
			changes[i].Old = yml.Text("(masked)", c.Old.Pos)
		}
		if c.New != nil {
			changes[i].New = yml.Text("(masked, new)", c.New.Pos)
		}
	}
	return changes
}

func (c Change) isBoolean() bool {
	return (c.Old == nil || c.Old.Is(yml.Bool)) && (c.New == nil || c.New.Is(yml.Bool))
}

// hasUnseenScalar reports whether a tree has a text or number that the release shows only in Secrets, if at all.
func hasUnseenScalar(root *yml.Node, r *render.Release) bool {
	return anyScalar(root, func(_ yml.Path, text string) bool { return !showsOutsideSecrets(r, text) })
}

func showsOutsideSecrets(r *render.Release, text string) bool {
	showsText := func(_ yml.Path, shown string) bool { return reveals(shown, text) }
	for _, o := range r.Objects {
		if !isSecret(o.Object) && anyScalar(o.Node, showsText) {
			return true
		}
	}
	return false
}
