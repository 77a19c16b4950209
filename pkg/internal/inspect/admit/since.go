package admit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
)

// NewerField is the code of a field or a value that the cluster's version of Kubernetes does not have yet.
const NewerField = "newer-field"

// addition is a field of a struct, or a value of an enum. testkit/since generates them, in since_table.go.
type addition struct {
	key string
	// since is the first minor version that has it, and on the first in which its gate is on by default.
	// Each is 0 if it is no later than for the type.
	since, on int
	gate      string
	// child is the type of the field, or of its items. For the values of a map it starts with "*".
	child string
	// last is the greatest since or on, here and below.
	last int
}

// NewerFields returns the fields and enum values of a built-in kind that Kubernetes 1.minor does not have,
// or has switched off by default. A minor of 0 stands for the newest.
func NewerFields(o kube.Object, minor int) []Fault {
	if minor == 0 {
		return nil
	}
	w := additionWalker{validator: &validator{code: NewerField}, minor: minor}
	w.inClaimTemplate = o.Kind() == "ResourceClaimTemplate"
	w.walk(&field{Node: o.Node}, o.APIVersion()+"."+o.Kind())
	return w.result()
}

type additionWalker struct {
	*validator
	minor int
	// inClaimTemplate is true where the server stores a field whatever its gate says.
	inClaimTemplate bool
}

func (w additionWalker) walk(f *field, typeName string) {
	element, isMap := strings.CutPrefix(typeName, "*")
	if isMap || f.Is(yml.List) {
		for _, child := range f.children() {
			w.walk(child, element)
		}
		return
	}
	for _, a := range additionsTo(typeName) {
		switch {
		case a.last <= w.minor:
		case f.Is(yml.String) && f.Text == a.key && a.child == "":
			w.checkValue(f, a)
		case f.Get(a.key) != nil:
			w.checkField(f.child(a.key), a)
		}
	}
}

func (w additionWalker) checkValue(f *field, a addition) {
	if w.minor < a.since {
		w.fail(f, "is %q, which came with Kubernetes 1.%d, and the cluster has 1.%d", a.key, a.since, w.minor).
			withHint("use another value, or give the cluster's version with --kube-version")
		return
	}
	w.fail(f, "is %q, which Kubernetes 1.%d refuses unless the feature gate %s is on", a.key, w.minor, a.gate).
		withHint("use another value, or waive " + NewerField + " if the cluster has the gate on").
		Tolerated = true
}

func (w additionWalker) checkField(f *field, a addition) {
	switch {
	case w.minor < a.since:
		w.addUnknown(f, a)
	case w.minor < a.on && !w.inClaimTemplate:
		if !isAsWithoutFeature(f) {
			w.fail(droppedWith(f), "is dropped by Kubernetes 1.%d unless the feature gate %s is on", w.minor, a.gate).
				withHint("remove it, or waive " + NewerField + " if the cluster has the gate on").
				Tolerated = true
		}
	default:
		if strings.HasPrefix(a.key, "volumeClaimTemplate") {
			w.inClaimTemplate = true
		}
		w.walk(f, a.child)
	}
}

func (w additionWalker) addUnknown(f *field, a addition) {
	fault := w.fail(f, "came with Kubernetes 1.%d, and the cluster has 1.%d", a.since, w.minor).
		withHint("remove it, or give the cluster's version with --kube-version")
	// Server-side apply has no schema for these parts of a CRD, so every client loses the field silently.
	isInSchema := slices.Contains(fault.Path, yml.Key("openAPIV3Schema"))
	hasNoSchema := func(step yml.Step) bool { return step.Key == "items" || step.Key == "additionalProperties" }
	if isInSchema && slices.ContainsFunc(fault.Path, hasNoSchema) {
		fault.Message += ", which drops it"
		fault.Tolerated = true
		return
	}
	fault.onlyServerSide()
}

// droppedWith returns all that goes with a gated field: the server does not keep a lifecycle that it has emptied.
func droppedWith(f *field) *field {
	if f.key() == "stopSignal" && len(f.parent.Entries()) == 1 {
		return f.parent
	}
	return f
}

// isAsWithoutFeature reports whether a field asks for what happens anyway, so that nothing is lost with it.
func isAsWithoutFeature(f *field) bool {
	switch fmt.Sprintf("%s: %s", f.key(), f.Text) {
	case "hostUsers: true", "procMount: Default", "supplementalGroupsPolicy: Merge", "recursiveReadOnly: Disabled":
		return true
	}
	return f.IsEmpty()
}
