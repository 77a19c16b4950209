// Package admit judges single objects as the API server would, with its libraries where it has them.
package admit

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
)

// The codes of faults.
const (
	UnknownField  = "unknown-field"
	WrongType     = "wrong-type"
	InvalidObject = "invalid-object"
	InvalidPod    = "invalid-pod"
	InvalidCRD    = "invalid-crd"
	InvalidCustom = "invalid-resource"
	PodSecurity   = "pod-security"
)

// Fault is one reason for which an object is refused.
type Fault struct {
	Code string
	// Path leads to the value at fault, or to where it is missing.
	Path          yml.Path
	Message, Hint string
	// OnlyHelm is 3 or 4 if just that major fails on it, and otherwise 0.
	OnlyHelm int
	// Tolerated is true if the object is taken all the same.
	Tolerated bool
}

// place is a value, which may be absent, and the way to it.
type place struct {
	*yml.Node
	parent *place
	step   yml.Step
}

func (p *place) child(step yml.Step, n *yml.Node) *place { return &place{n, p, step} }

func (p *place) in(keys ...string) *place {
	for _, key := range keys {
		p = p.child(yml.Key(key), p.Get(key))
	}
	return p
}

// each returns the items of a list, or the values of a map.
func (p *place) each() []*place {
	children := make([]*place, 0, len(p.List())+len(p.Entries()))
	for i, item := range p.List() {
		children = append(children, p.child(yml.Index(i), item))
	}
	for _, f := range p.Entries() {
		children = append(children, p.child(yml.Key(f.Key), f.Value))
	}
	return children
}

func (p *place) path() yml.Path {
	if p.parent == nil {
		return nil
	}
	return append(p.parent.path(), p.step)
}

func (p *place) isSet() bool { return p.Node != nil && p.Kind != yml.Null }

// number returns 0 for anything but a number, as an absent field decodes to.
func (p *place) number() float64 {
	if !p.Is(yml.Number) {
		return 0
	}
	f, _ := strconv.ParseFloat(string(p.AppendJSON(nil)), 64) // out of range gives an infinity
	return f
}

// judge collects the faults of one object.
type judge struct {
	faults []*Fault
	// code is that of the rules being applied.
	code string
}

// fail adds a fault whose message starts with the path.
func (j *judge) fail(p *place, format string, args ...any) *Fault {
	return j.add(j.code, p.path(), fmt.Sprintf(format, args...))
}

func (j *judge) add(code string, path yml.Path, message string) *Fault {
	if len(path) > 0 {
		message = path.String() + " " + message
	}
	f := &Fault{Code: code, Path: path, Message: message}
	j.faults = append(j.faults, f)
	return f
}

func (j *judge) unknown(path yml.Path, known []string) {
	f := j.add(UnknownField, path, "is not a known field")
	f.OnlyHelm = 4
	f.Hint = "remove it, or check its indentation; Helm 3 drops it with a warning"
	if len(path) > 0 {
		f.suggest(path[len(path)-1].Key, known)
	}
}

func (f *Fault) suggest(word string, choices []string) {
	if nearest := diag.Nearest(word, choices); nearest != "" {
		f.Hint = fmt.Sprintf("did you mean %q?", nearest)
	}
}

// result leaves out what merely follows from a value of the wrong type.
func (j *judge) result() []Fault {
	var faults []Fault
	var mistyped []yml.Path
	for _, f := range j.faults {
		if f.Code == WrongType {
			mistyped = append(mistyped, f.Path)
		}
	}
	for _, f := range j.faults {
		if f.Code == WrongType || !slices.ContainsFunc(mistyped, f.Path.HasPrefix) {
			faults = append(faults, *f)
		}
	}
	return faults
}

func (j *judge) require(p *place) bool {
	if p.IsEmpty() {
		j.fail(p, "is required")
	}
	return !p.IsEmpty()
}

// oneOf accepts an empty value, which takes its default.
func (j *judge) oneOf(p *place, choices ...string) {
	if word := p.Str(); word != "" && !slices.Contains(choices, word) {
		j.fail(p, "is %q, and must be one of %s", word, strings.Join(choices, ", ")).suggest(word, choices)
	}
}

func (j *judge) requireOneOf(p *place, choices ...string) {
	if j.require(p) {
		j.oneOf(p, choices...)
	}
}

func (j *judge) notNegative(p *place, keys ...string) {
	for _, key := range keys {
		if n := p.in(key); n.number() < 0 {
			j.fail(n, "is %s, and must not be negative", n.Text)
		}
	}
}

const maxInt32 = math.MaxInt32

// between accepts an absent value.
func (j *judge) between(p *place, low, high float64) {
	if n := p.number(); p.Is(yml.Number) && n < low {
		j.fail(p, "is %s, and must be at least %.0f", p.Text, low)
	} else if p.Is(yml.Number) && n > high {
		j.fail(p, "is %s, and can be at most %.0f", p.Text, high)
	}
}

func (j *judge) requireBetween(p *place, low, high float64) {
	if j.require(p) {
		j.between(p, low, high)
	}
}

// distinct reports items that repeat the value of key, and returns all its values.
func (j *judge) distinct(items []*place, key string) []string {
	var seen []string
	for _, item := range items {
		if p := item.in(key); slices.Contains(seen, p.Str()) {
			j.fail(p, "repeats %q", p.Str())
		} else if p.Str() != "" {
			seen = append(seen, p.Str())
		}
	}
	return seen
}

func groupOf(o kube.Object) string {
	if group, _, found := strings.Cut(o.APIVersion(), "/"); found {
		return group
	}
	return ""
}

// kindOf returns the kind with its group, as in "apps/Deployment" and "/Pod".
func kindOf(o kube.Object) string { return groupOf(o) + "/" + o.Kind() }
