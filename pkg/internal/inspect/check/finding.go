package check

import (
	"fmt"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/compile/render"
	"github.com/aicr/aicr/pkg/internal/inspect/admit"
)

// newFinding adds a finding about a release. subject is an object or a value's path, or empty.
func newFinding(d *diag.List, severity diag.Severity, code string, r *render.Release, subject string, pos diag.Pos, message string) *diag.Diagnostic {
	e := d.Errorf(pos, "%s: %s", strings.TrimSuffix(r.Name+", "+subject, ", "), message)
	e.Severity = severity
	e.Code = code
	e.Release = r.Name
	e.Subject = subject
	return e
}

func subjectOf(o render.Object) string { return o.Kind() + "/" + o.Name() }

// aboutRelease adds an error about a release as a whole.
func (m *model) aboutRelease(code string, r *render.Release, pos diag.Pos, format string, args ...any) *diag.Diagnostic {
	return newFinding(&m.findings, diag.Error, code, r, "", pos, fmt.Sprintf(format, args...))
}

// about adds an error about the value at path in an object.
func (m *model) about(code string, r *render.Release, o render.Object, path yml.Path, format string, args ...any) *diag.Diagnostic {
	at := nearest(o.Node, path)
	e := newFinding(&m.findings, diag.Error, code, r, subjectOf(o), at, fmt.Sprintf(format, args...))
	if o.File != "" {
		e.WithNote(at, "as the chart renders it").Pos = cause(r, o.Node, path)
	}
	if hooks := o.Hooks(); len(hooks) > 0 && !runsAt(o, "pre-install") && !runsAt(o, "post-install") {
		e.Severity = diag.Warning
		e.Message = e.Message + "; the install passes, but its " + hooks[0] + " hook will not"
	}
	return e
}

// nearest returns the position of the value at path or, if it is absent, of its closest parent.
func nearest(root *yml.Node, path yml.Path) diag.Pos {
	for root.Lookup(path) == nil && len(path) > 0 {
		path = path[:len(path)-1]
	}
	if len(path) > 0 && path[len(path)-1].Index < 0 && !root.Lookup(path).IsScalar() {
		return root.Lookup(path[:len(path)-1]).KeyAt(path[len(path)-1].Key)
	}
	return root.Lookup(path).At()
}

// cause returns the one value of the release that a rendered value can be traced to, or else the release.
func cause(r *render.Release, object *yml.Node, path yml.Path) diag.Pos {
	rendered := object.Lookup(path)
	if rendered == nil || len(path) == 0 {
		return r.At()
	}
	var sameKey, sameText []diag.Pos
	r.Request.Values.Walk(func(at yml.Path, n *yml.Node) bool {
		if len(at) > 0 && at[len(at)-1] == path[len(path)-1] && n.String() == rendered.String() {
			sameKey = append(sameKey, n.Pos)
		} else if n.Str() != "" && n.Kind != yml.Bool && n.Text == rendered.Str() {
			sameText = append(sameText, n.Pos)
		}
		return true
	})
	if len(sameKey) == 1 {
		return sameKey[0]
	} else if len(sameText) == 1 {
		return sameText[0]
	}
	return r.At()
}

// under limits an error to one major of Helm. Under the other it is a warning.
func (m *model) under(helm int, e *diag.Diagnostic) *diag.Diagnostic {
	if helm != 0 {
		e.Message += fmt.Sprintf(" (fails under Helm %d only)", helm)
		if m.Helm != 0 && m.Helm != helm {
			e.Severity = diag.Warning
		}
	}
	return e
}

// unlessBlind makes an error about something absent a warning if an unchecked release may provide it.
func (m *model) unlessBlind(e *diag.Diagnostic) *diag.Diagnostic {
	if m.blind != nil {
		e.Severity = diag.Warning
		e.Message = e.Message + ", unless " + m.blind.Name + ", which could not be checked, makes it"
	}
	return e
}

func (m *model) report(r *render.Release, o render.Object, faults []admit.Fault) {
	for _, f := range faults {
		e := m.under(f.OnlyHelm, m.about(f.Code, r, o, f.Path, "%s", f.Message))
		e.Hint = f.Hint
		if f.Tolerated {
			e.Severity = diag.Warning
		}
	}
}
