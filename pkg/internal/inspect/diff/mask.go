package diff

import (
	"maps"
	"slices"

	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/secret"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/compile/render"
)

const newMaskedText = "(masked, new)"

// maskValues returns the changes to a release's values, with the secret ones masked.
func (s secrets) maskValues(before, after *render.Release) []Change {
	oldValues := valuesOf(before)
	newValues := valuesOf(after)
	found := changes(nil, oldValues, newValues)
	if len(found) == 0 {
		return nil
	}
	s = s.withSecretValues(before, after)
	secretChanged := !slices.EqualFunc(secretData(before), secretData(after), yml.Equal)
	shownBefore := shownOutsideSecrets(before)
	shownAfter := shownOutsideSecrets(after)

	return mask(found, func(c Change) bool {
		if s.isIn(c, oldValues, newValues) || s.containPartOf(c.Old) || s.containPartOf(c.New) {
			return true
		}
		if before.IsStandIn(c.path) || after.IsStandIn(c.path) { // it may be the secret, on its way to valuesFrom
			return true
		}
		// A chart can escape or encode a value on its way into a Secret, so when one changes, a value
		// that shows nowhere else is taken to be in it.
		return secretChanged && (hasUnseenScalar(c.Old, shownBefore) || hasUnseenScalar(c.New, shownAfter))
	})
}

// maskFields masks the secret ones among the changed fields of an object.
func (s secrets) maskFields(before, after kube.Object, fields []Change) []Change {
	return s.maskTree(before.Node, after.Node, fields)
}

// maskTree masks the secret ones among the changes between two documents.
func (s secrets) maskTree(before, after *yml.Node, found []Change) []Change {
	if (kube.Object{Node: after}).IsCRD() {
		return found // a schema names secrets, and holds none
	}
	found = withoutCiphertext(before, after, found)
	for i, c := range found {
		isOrdinary := !placeOf(c, before, after).IsSecret()
		if c.hasLines() && isOrdinary && s.isIn(c, before, after) {
			found[i].Lines = s.maskedLineChanges(c)
		}
	}
	return mask(found, func(c Change) bool { return s.isIn(c, before, after) })
}

// maskedLineChanges returns the lines that differ, so that one password does not hide all changes to a file.
func (s secrets) maskedLineChanges(c Change) []Change {
	oldLines := splitLines(c.Old)
	newLines := splitLines(c.New)
	isSecret := s.secretLines(c.Old.Text, oldLines)
	maps.Copy(isSecret, s.secretLines(c.New.Text, newLines))
	return mask(lineChanges(oldLines, newLines), func(line Change) bool {
		return isSecret[line.Old] || isSecret[line.New] || s.appearIn(line.Old) || s.appearIn(line.New) ||
			s.containPartOf(line.Old) || s.containPartOf(line.New)
	})
}

// secretLines returns those lines of a text that a credential touches.
func (s secrets) secretLines(text string, lines []*yml.Node) map[*yml.Node]bool {
	spans := secret.Merge(secret.InFile(text), s.stored.In(text), s.given.In(text))
	found := map[*yml.Node]bool{}
	start := 0
	for _, line := range lines {
		for len(spans) > 0 && spans[0].End <= start {
			spans = spans[1:]
		}
		end := start + len(line.Text)
		found[line] = len(spans) > 0 && spans[0].Start < end
		start = end + len("\n")
	}
	return found
}

// placeOf returns the place of a change. Where a variable is renamed, one side's name speaks for both values.
func placeOf(c Change, before, after *yml.Node) secret.Place {
	return max(before.PlaceOf(c.path), after.PlaceOf(c.path))
}

// isIn reports whether a change between two trees shows a credential: a known one, or one by its place or looks.
func (s secrets) isIn(c Change, before, after *yml.Node) bool {
	place := placeOf(c, before, after)
	return len(c.Old.Secrets(place))+len(c.New.Secrets(place)) > 0 || s.appearIn(c.Old) || s.appearIn(c.New)
}

func mask(changes []Change, isSecret func(Change) bool) []Change {
	for i, c := range changes {
		if !isSecret(c) {
			continue
		}
		if c.Old != nil && !isPlaceholder(c.Old) {
			changes[i].Old = yml.Text(secret.Placeholder, c.Old.Pos)
		}
		if c.New != nil && !isPlaceholder(c.New) {
			changes[i].New = yml.Text(newMaskedText, c.New.Pos)
		}
	}
	return changes
}

// hasUnseenScalar reports whether a tree has a text or number that is not among those shown.
func hasUnseenScalar(root *yml.Node, shown *textIndex) bool {
	return anyScalar(root, func(_ yml.Path, text string) bool { return !shown.reveals(text) })
}

// shownOutsideSecrets indexes the texts and numbers of a release's other objects.
func shownOutsideSecrets(r *render.Release) *textIndex {
	return newTextIndex(func() []string {
		var texts []string
		collect := func(_ yml.Path, n *yml.Node) bool {
			if n.Is(yml.String) || n.Is(yml.Number) {
				texts = append(texts, n.Text)
			}
			return true
		}
		for _, o := range r.Objects {
			if !isSecret(o.Object) {
				o.Node.Walk(collect)
			}
		}
		return texts
	})
}
