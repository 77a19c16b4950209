package check

import (
	"fmt"
	"slices"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/compile/render"
)

// This file finds the user's line behind a finding about an upgrade.

// maxProbes bounds how often a chart is rendered to find the value behind one finding.
const maxProbes = 12

// changedValue is a Helm value that differs between an old release and its successor.
type changedValue struct {
	path yml.Path
	// reverted is the new release with just this value as it was. It is nil until it is needed.
	reverted *render.Release
}

// upgradeError adds an error about a change at a path of an object. Without a path, the change is that the release
// has gained or lost the object.
func (c *cluster) upgradeError(
	code string, r *render.Release, o render.Object, path yml.Path, format string, args ...any,
) *diag.Diagnostic {
	e := newError(&c.findings, code, r, subjectOf(o), r.At(), fmt.Sprintf(format, args...))
	c.pointAtCause(e, r, o, path)
	return e
}

// upgradeWarning is upgradeError for a warning.
func (c *cluster) upgradeWarning(
	code string, r *render.Release, o render.Object, path yml.Path, format string, args ...any,
) *diag.Diagnostic {
	e := c.upgradeError(code, r, o, path, format, args...)
	e.Severity = diag.Warning
	return e
}

// pointAtCause moves a finding to the object's own line, if the user has written that, or else to what has made the
// chart render it differently.
func (c *cluster) pointAtCause(e *diag.Diagnostic, r *render.Release, o render.Object, path yml.Path) {
	shown := path
	if len(path) == 0 || isSecret(o.Object) { // the line of a Secret's value would be printed
		shown = namePath()
	}
	pos := closestPos(o.Node, shown)
	e.Notes = nil
	if !render.IsRendered(pos) {
		e.Pos = pos
		return
	}
	e.Pos = c.causeOf(r, o, path)
	if !isSecret(o.Object) {
		e.WithNote(pos, renderedNote)
	}
}

func isSecret(o kube.Object) bool { return o.Kind() == "Secret" && o.APIVersion() == "v1" }

// causeOf returns the position of the value whose change has changed an object, or else that of the chart's version.
func (c *cluster) causeOf(r *render.Release, o render.Object, path yml.Path) diag.Pos {
	old := c.past.of(r)
	if old == nil || r.Loaded == nil {
		return r.At("namespace")
	}
	id := c.idOf(r, o)
	isUndone := c.undoneTest(old, r, id, path)
	suspects := slices.Clone(old.changedValues(r))
	slices.SortStableFunc(suspects, func(a, b *changedValue) int {
		return likeness(r, b, o, path) - likeness(r, a, o, path)
	})
	for _, value := range suspects[:min(len(suspects), maxProbes)] {
		if other := value.revert(old, r); other.Err == nil && isUndone(other) {
			return valuePos(r, value.path, isSecret(o.Object))
		}
	}
	if !hasSameChart(old.Release, r) {
		return r.At("version")
	}
	if len(r.Patches())+len(old.Patches()) > 0 && len(suspects) == 0 {
		return r.At("patches")
	}
	return r.At()
}

// undoneTest returns a test of whether another rendering of r has one change to an object undone.
func (c *cluster) undoneTest(old *oldRelease, r *render.Release, id kube.ID, path yml.Path) func(*render.Release) bool {
	before, _ := c.find(old.Release, id)
	after, _ := c.find(r, id)
	if before.Node == nil || after.Node == nil {
		return func(other *render.Release) bool {
			_, has := c.find(other, id)
			return has != (after.Node != nil)
		}
	}
	for len(path) > 0 && yml.Equal(before.Node.Lookup(path), after.Node.Lookup(path)) {
		path = parentOf(path) // the fault lies in a default, and the change beside it
	}
	return func(other *render.Release) bool {
		o, has := c.find(other, id)
		return has && yml.Equal(o.Node.Lookup(path), before.Node.Lookup(path))
	}
}

// likeness is higher for a value that looks more like a field of an object.
func likeness(r *render.Release, value *changedValue, o render.Object, path yml.Path) int {
	score := 0
	if slices.Contains(path, lastStep(value.path)) {
		score++
	}
	if given := r.Request.Values.Lookup(value.path); given != nil && given.Str() == o.Node.Lookup(path).Str() {
		score++
	}
	return score
}

// valuePos returns the place of a value, or of the map that has lost it. The line of a value that goes into a Secret
// is never shown, so that gives the place of the release.
func valuePos(r *render.Release, path yml.Path, isSecret bool) diag.Pos {
	if isSecret || r.Request.Values.Lookup(path[:1]) == nil {
		return r.At()
	}
	return closestPos(r.Request.Values, path)
}

func (old *oldRelease) changedValues(r *render.Release) []*changedValue {
	if old.causes == nil {
		old.causes = changesBelow(nil, old.values(), r.Request.Values)
	}
	return old.causes
}

// values returns what the release's chart was given, with any stand-ins.
func (old *oldRelease) values() *yml.Node {
	if old.Request.Values != nil {
		return old.Request.Values
	}
	return old.ChartValues()
}

// changesBelow returns the scalars and lists that differ between two trees of values.
func changesBelow(path yml.Path, before, after *yml.Node) []*changedValue {
	if yml.Equal(before, after) {
		return nil
	}
	keys := slices.Concat(before.Keys(), after.Keys())
	if len(keys) == 0 && len(path) > 0 {
		return []*changedValue{{path: path}}
	}
	slices.Sort(keys)
	var changes []*changedValue
	for _, key := range slices.Compact(keys) {
		changes = append(changes, changesBelow(slices.Concat(path, yml.Keys(key)), before.Get(key), after.Get(key))...)
	}
	return changes
}

func (v *changedValue) revert(old *oldRelease, r *render.Release) *render.Release {
	if v.reverted != nil {
		return v.reverted
	}
	request := r.Request
	if before := old.values().Lookup(v.path); before != nil {
		request.Values = request.Values.Put(v.path, before)
	} else {
		request.Values = request.Values.Delete(v.path)
	}
	v.reverted = r.With(request)
	return v.reverted
}
