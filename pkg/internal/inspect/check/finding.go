package check

import (
	"fmt"
	"slices"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/compile/render"
)

// renderedNote goes with a position in a chart's output, which is no file of the user's.
const renderedNote = "as the chart renders it"

// newError adds an error about a release. subject is an object or a value's path, or empty.
func newError(
	d *diag.List, code string, r *render.Release, subject string, pos diag.Pos, text string,
) *diag.Diagnostic {
	about := r.Name
	if subject != "" {
		about += ", " + subject
	}
	e := d.Errorf(pos, "%s: %s", about, text)
	e.Code = code
	e.Release = r.Name
	e.Subject = subject
	return e
}

// newWarning is newError for a warning.
func newWarning(
	d *diag.List, code string, r *render.Release, subject string, pos diag.Pos, text string,
) *diag.Diagnostic {
	e := newError(d, code, r, subject, pos, text)
	e.Severity = diag.Warning
	return e
}

// releaseError adds an error about a release as a whole.
func (c *cluster) releaseError(
	code string, r *render.Release, pos diag.Pos, format string, args ...any,
) *diag.Diagnostic {
	return newError(&c.findings, code, r, "", pos, fmt.Sprintf(format, args...))
}

// objectError adds an error about the value at path in an object. For a hook that does not run during
// the install, it is a warning. A fault that the real secret values may not have is not added.
func (c *cluster) objectError(
	code string, r *render.Release, o render.Object, path yml.Path, format string, args ...any,
) *diag.Diagnostic {
	pos := closestPos(o.Node, path)
	text := fmt.Sprintf(format, args...)
	if isAboutStandIn(code, r, o, path, text) {
		return &diag.Diagnostic{}
	}
	if mayBeFilledIn(code, r, o, path) {
		c.remarkUndecided(r, subjectOf(o), text)
		return &diag.Diagnostic{}
	}
	e := newError(&c.findings, code, r, subjectOf(o), pos, text)
	if render.IsRendered(pos) && isFromChart(o) {
		e.Pos = sourceValuePos(r, o.Node, path)
		e.WithNote(pos, renderedNote)
		if o.PatchedAt.Source != nil {
			e.WithNote(o.PatchedAt, "the object is patched here")
		}
	}
	if isHook(o) && !c.runsNow(r, o) {
		e.Severity = diag.Warning
		e.Message += "; the " + c.actionOn(r) + " passes, but its " + o.Hooks()[0] + " hook will not"
	}
	return e
}

// onlyUnderHelm limits an error to one major of Helm. Under the other it is a warning.
func (c *cluster) onlyUnderHelm(major int, e *diag.Diagnostic) *diag.Diagnostic {
	if c.Installer == ByArgoCD {
		if major != c.Helm {
			c.withdraw(e)
		}
		return e
	}
	e.Message += fmt.Sprintf(" (fails under Helm %d only)", major)
	if c.Helm != 0 && c.Helm != major {
		e.Severity = diag.Warning
	}
	return e
}

// withdraw takes a finding back.
func (c *cluster) withdraw(e *diag.Diagnostic) {
	c.findings = slices.DeleteFunc(c.findings, func(f *diag.Diagnostic) bool { return f == e })
}

// allowForUnchecked makes an error about something missing a warning, if an unchecked release may create it.
func (c *cluster) allowForUnchecked(e *diag.Diagnostic) {
	if c.firstUnchecked != nil {
		e.Severity = diag.Warning
		e.Message += ", unless " + c.firstUnchecked.Name + ", which could not be checked, makes it"
	}
}

func containsFinding(findings diag.List, f *diag.Diagnostic) bool {
	return slices.ContainsFunc(findings, func(other *diag.Diagnostic) bool {
		return other.Pos == f.Pos && other.Message == f.Message
	})
}

func subjectOf(o render.Object) string { return o.Kind() + "/" + o.Name() }

func isFromChart(o render.Object) bool { return o.File != "" }

func namePath() yml.Path { return yml.Keys("metadata", "name") }

func parentOf(path yml.Path) yml.Path { return path[:len(path)-1] }

func lastStep(path yml.Path) yml.Step { return path[len(path)-1] }

func isIndex(step yml.Step) bool { return step.Index >= 0 }

// closestPos returns the position of the value at path or, if it is absent, of its closest parent.
// For a map or a list under a key, that is the position of the key.
func closestPos(root *yml.Node, path yml.Path) diag.Pos {
	for len(path) > 0 && root.Lookup(path) == nil {
		path = parentOf(path)
	}
	value := root.Lookup(path)
	if len(path) == 0 || isIndex(lastStep(path)) || value.IsScalar() {
		return value.At()
	}
	return root.Lookup(parentOf(path)).KeyAt(lastStep(path).Key)
}

// sourceValuePos returns the position of the one Helm value that a rendered field can be traced to,
// or else that of the release.
func sourceValuePos(r *render.Release, object *yml.Node, path yml.Path) diag.Pos {
	rendered := object.Lookup(path)
	if rendered == nil || len(path) == 0 {
		return r.At()
	}
	var sameKey, sameText []diag.Pos
	r.Request.Values.Walk(func(at yml.Path, n *yml.Node) bool {
		hasSameKey := len(at) > 0 && lastStep(at) == lastStep(path)
		if hasSameKey && n.String() == rendered.String() {
			sameKey = append(sameKey, n.Pos)
		} else if n.Str() != "" && n.Kind != yml.Bool && n.Text == rendered.Str() {
			sameText = append(sameText, n.Pos)
		}
		return true
	})
	if len(sameKey) == 1 {
		return sameKey[0]
	}
	if len(sameText) == 1 {
		return sameText[0]
	}
	return r.At()
}
