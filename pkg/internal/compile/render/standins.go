package render

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/aicr/aicr/pkg/internal/base/helm"
	"github.com/aicr/aicr/pkg/internal/base/sops"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/model/plan"
)

// ErrNeedsSecrets is part of the Err of a release whose chart fails with stand-ins, and may not with its real values.
var ErrNeedsSecrets = errors.New("its chart does not render without the real values of valuesFrom")

// NeedsSecretsHint goes with ErrNeedsSecrets.
const NeedsSecretsHint = "keep the values that shape the chart's output in plain values, and only secrets in valuesFrom"

// HasStandIn reports whether a text holds the stand-in for a secret value, which a chart may have cut short.
func HasStandIn(text string) bool {
	const recognisable = len("standinfor")
	return strings.Contains(strings.ToLower(text), sops.StandInText[:recognisable])
}

// UnknownValues returns a source of the release that is a whole values file, of which not even the keys are known.
func (r *Release) UnknownValues() (source plan.ValueSource, found bool) {
	for _, source := range r.ValuesFrom() {
		if source.Kind != plan.FromSOPS && source.Path == nil {
			return source, true
		}
	}
	return plan.ValueSource{}, false
}

// IsStandIn reports whether the value at a path of the request stands in for a secret one.
func (r *Release) IsStandIn(path yml.Path) bool {
	return slices.ContainsFunc(r.StandIns, func(other yml.Path) bool { return slices.Equal(other, path) })
}

// valuesWithStandIns lays the shape of each reference over the release's values.
func (r *Release) valuesWithStandIns() (values *yml.Node, standIns []yml.Path) {
	values = r.ChartValues()
	for i, source := range r.ValuesFrom() {
		switch {
		case source.Path != nil:
			pos := source.Pos
			if written := r.Fields.Get("valuesFrom").Lookup(yml.Path{yml.Index(i), yml.Key("path")}); written != nil {
				pos = written.Pos
			}
			values = values.Set(source.Path, yml.Text(sops.StandInText, pos))
			standIns = append(standIns, source.Path)
		case len(source.File.Documents) > 0:
			shape, paths := r.shapeOf(source.File.Documents[0], values)
			values = yml.Merge(values, shape)
			standIns = append(standIns, paths...)
		}
	}
	return values, standIns
}

// shapeOf returns the stand-in for a SOPS file, and the paths of its encrypted values. A number or a switch is
// taken to be what lies under it, since the chart is known to work with that.
func (r *Release) shapeOf(encrypted, under *yml.Node) (shape *yml.Node, paths []yml.Path) {
	shape = sops.StandIn(encrypted)
	effective, _ := r.Loaded.Values(under) // rendering takes the same step, and reports its error
	shape.Walk(func(path yml.Path, n *yml.Node) bool {
		if !n.IsScalar() || yml.Equal(n, encrypted.Lookup(path)) {
			return true
		}
		paths = append(paths, slices.Clone(path))
		known := effective.Lookup(path)
		switch {
		case n.Is(yml.Bool):
			shape = shape.Put(path, &yml.Node{Kind: yml.Bool, Text: strconv.FormatBool(known.IsTrue()), Pos: n.Pos})
		case n.Is(yml.Number) && known.Is(yml.Number):
			shape = shape.Put(path, &yml.Node{Kind: yml.Number, Text: known.Text, Pos: n.Pos})
		}
		return true
	})
	return shape, paths
}

// renderTemplates runs the chart. Where it fails for want of the real secrets, it is run again without its own
// guards, so that the rest of its output can still be judged.
func (r *Release) renderTemplates() rendering {
	strict := r.chart.templates(r.Request)
	if !r.mayOweToStandIns(strict) {
		return strict
	}
	r.Request.IgnoreFail = true
	if _, unknown := r.UnknownValues(); unknown {
		r.Request.ForMissing = sops.StandInText
	}
	lenient := r.chart.templates(r.Request)
	if lenient.err == nil {
		r.Excused = r.masked(strict.err)
	} else if r.mayOweToStandIns(lenient) {
		lenient.err = needsSecretsError{cause: lenient.err}
	}
	return lenient
}

// mayOweToStandIns reports whether a rendering has failed in a way that the real values might cure.
func (r *Release) mayOweToStandIns(failed rendering) bool {
	stop, isStop := errors.AsType[*helm.StopError](failed.err)
	isBadOutput := failed.err != nil && failed.output != nil
	if len(r.ValuesFrom()) == 0 || !isStop && !isBadOutput {
		return false
	}
	if _, unknown := r.UnknownValues(); unknown {
		return true
	}
	if isStop && !stop.LacksValue && r.namesStandIn(stop.Error()+stop.Context) {
		return true
	}
	// The same failure with other stand-ins is the chart's own.
	probe := r.Request
	probe.Values = r.withOtherStandIns()
	probe.IgnoreFail = !isStop || !stop.CalledFail
	other := r.chart.templates(probe)
	return other.err == nil || other.err.Error() != failed.err.Error()
}

func (r *Release) withOtherStandIns() *yml.Node {
	values := r.Request.Values
	for _, path := range r.StandIns {
		n := r.Request.Values.Lookup(path)
		switch {
		case n.Is(yml.Bool):
			values = values.Put(path, yml.From(!n.IsTrue()))
		case n.Is(yml.Number):
			values = values.Put(path, yml.From(n.Float()+2))
		case n.Is(yml.String):
			values = values.Put(path, yml.Text("0", n.Pos))
		}
	}
	return values
}

// namesStandIn reports whether a text has the key of a stand-in, as apiKey or as "API key".
func (r *Release) namesStandIn(text string) bool {
	letters := lettersOf(text)
	return slices.ContainsFunc(r.StandIns, func(path yml.Path) bool {
		keys := keysOf(path)
		return strings.Contains(letters, lettersOf(keys[len(keys)-1]))
	})
}

func lettersOf(text string) string {
	return strings.Map(func(c rune) rune {
		if !unicode.IsLetter(c) {
			return -1
		}
		return unicode.ToLower(c)
	}, text)
}

type needsSecretsError struct{ cause error }

func (e needsSecretsError) Error() string { return ErrNeedsSecrets.Error() + ": " + e.cause.Error() }

func (e needsSecretsError) Unwrap() error { return ErrNeedsSecrets }

// encryptedSecrets returns the shapes of a release's encrypted Secrets.
func encryptedSecrets(manifests plan.Manifests) []Object {
	var objects []Object
	for _, file := range manifests.Encrypted {
		for _, secret := range file.Secrets() {
			o := Object{Encrypted: secret.Node}
			o.Node = sops.StandIn(secret.Node)
			objects = append(objects, o)
		}
	}
	return objects
}
