package check

import (
	"encoding/base64"
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/helm"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/compile/render"
	"github.com/aicr/aicr/pkg/internal/inspect/admit"
)

// A release with valuesFrom is rendered with stand-ins. This file keeps their faults from being blamed on the user.

// isAboutStandIn reports whether a fault at a path of an object lies in a stand-in, and so says nothing.
func isAboutStandIn(code string, r *render.Release, o render.Object, path yml.Path, text string) bool {
	if code == admit.UnknownField || len(r.ValuesFrom()) == 0 && o.Encrypted == nil {
		return false
	}
	value := o.Node.Lookup(path)
	if render.HasStandIn(text) || isStandIn(r, value) {
		return true
	}
	found := false
	if code == admit.InvalidCustom { // a rule of a CRD can read any field below its own
		value.Walk(func(_ yml.Path, n *yml.Node) bool {
			found = found || n.Is(yml.String) && isStandIn(r, n)
			return !found
		})
	}
	return found
}

func isStandIn(r *render.Release, value *yml.Node) bool {
	if value.Is(yml.Number) {
		isEqual := func(path yml.Path) bool { return yml.Equal(r.Request.Values.Lookup(path), value) }
		return slices.ContainsFunc(r.StandIns, isEqual)
	}
	decoded, _ := base64.StdEncoding.DecodeString(value.Str())
	return render.HasStandIn(value.Str()) || render.HasStandIn(string(decoded))
}

// mayBeFilledIn reports whether a fault is about a field that a Secret's values file may give its value.
func mayBeFilledIn(code string, r *render.Release, o render.Object, path yml.Path) bool {
	_, unknown := r.UnknownValues()
	isAboutValue := slices.Contains([]string{admit.InvalidObject, admit.InvalidPod, admit.InvalidCustom}, code)
	return unknown && isAboutValue && o.Node.Lookup(path).IsEmpty()
}

// isUndecided reports whether the real values may satisfy a schema that the stand-ins do not.
func isUndecided(r *render.Release, v helm.Violation) bool {
	path := pathIn(r.Request.Values, v.Keys)
	holdsStandIn := slices.ContainsFunc(r.StandIns, func(other yml.Path) bool { return other.HasPrefix(path) })
	if v.Rule == helm.OtherRule && holdsStandIn {
		return true
	}
	if _, unknown := r.UnknownValues(); !unknown || v.Rule == helm.UnknownKey {
		return false
	}
	given := r.Request.Values.Lookup(path)
	return v.Rule == helm.MissingKey || given.IsEmpty() || v.Rule == helm.OtherRule && given.Is(yml.Map)
}

// remarkUndecided says what could not be checked without a release's real values.
func (c *cluster) remarkUndecided(r *render.Release, subject, text string) {
	pos := r.At("valuesFrom")
	what := "the real values of valuesFrom"
	if source, unknown := r.UnknownValues(); unknown {
		pos = source.Pos
		what = "the values in " + source.String()
	}
	text = "not checked, since it depends on " + what + ": " + strings.Join(strings.Fields(text), " ")
	e := newError(&c.findings, SecretValue, r, subject, pos, text)
	e.Severity = diag.Info
}
