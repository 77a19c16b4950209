package admit

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	k8sfield "k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
)

// difference is a value that an update changes. old is nil if it is added, and next if it is removed.
type difference struct {
	path      yml.Path
	old, next *yml.Node
}

// findRefusedChange returns the change that an error is about. The server may name all of spec, where some fields
// can change and others cannot, so each difference is tried alone.
func findRefusedChange(kind *servedKind, stored runtime.Object, sent *yml.Node, err *k8sfield.Error) difference {
	const maxTrials = 64
	old, encodeErr := kind.encode(stored)
	next := kind.withDefaults(sent)
	named := parseServerPath(next, err.Field)
	if encodeErr != nil {
		return difference{path: named}
	}
	scope := existingPart(old, named)
	if inNext := existingPart(next, named); len(inNext) > len(scope) {
		scope = inNext
	}
	found := differences(old.Lookup(scope), next.Lookup(scope), scope)
	isSameField := func(other *k8sfield.Error) bool { return other.Field == err.Field }
	for _, d := range found[:min(len(found), maxTrials)] {
		if len(found) == 1 || slices.ContainsFunc(kind.update(d.applyTo(old), stored), isSameField) {
			return d
		}
	}
	if len(found) > 0 && len(scope) == len(named) {
		return found[0]
	}
	return difference{path: named}
}

func (d difference) applyTo(root *yml.Node) *yml.Node {
	if d.next == nil {
		return root.Delete(d.path)
	}
	return root.Put(d.path, d.next)
}

// differences returns the deepest values that differ. A list that changes its length is one difference.
func differences(old, next *yml.Node, path yml.Path) []difference {
	var found []difference
	switch {
	case yml.Equal(old, next):
	case old.Is(yml.Map) && next.Is(yml.Map):
		keys := slices.Concat(old.Keys(), next.Keys())
		slices.Sort(keys)
		for _, key := range slices.Compact(keys) {
			found = append(found, differences(old.Get(key), next.Get(key), slices.Concat(path, yml.Keys(key)))...)
		}
	case old.Is(yml.List) && next.Is(yml.List) && len(old.Items) == len(next.Items):
		for i := range old.Items {
			found = append(found, differences(old.Items[i], next.Items[i], append(slices.Clone(path), yml.Index(i)))...)
		}
	default:
		found = append(found, difference{path: path, old: old, next: next})
	}
	return found
}

func (v *validator) addRefusedChange(next kube.Object, d difference, err *k8sfield.Error) {
	path := d.path
	if len(path) > 0 && path[0] == yml.Key("data") {
		plain := slices.Concat(yml.Keys("stringData"), path[1:])
		if next.Node.Lookup(plain) != nil {
			path = plain
		}
	}
	isKnown := func(f *Fault) bool {
		isLeftOut := f.Code == WrongType && f.OnlyHelm == 0 && f.Path.HasPrefix(path)
		return f.Code == ImmutableField && slices.Equal(f.Path, path) || isLeftOut
	}
	if !slices.ContainsFunc(v.faults, isKnown) {
		v.add(ImmutableField, path, withDetail(d.describe(), reasonOf(err))).
			withHint("keep the old value, or give the object a new name")
	}
}

// describe returns what follows the field's path in a message.
func (d difference) describe() string {
	switch {
	case d.old == nil && d.next != nil:
		return "cannot be added"
	case d.old != nil && d.next == nil:
		return "cannot be removed"
	case d.old.IsScalar() && d.next.IsScalar() && !d.mayBeSecret():
		return "cannot change from " + d.old.String() + " to " + d.next.String()
	default:
		return "cannot change"
	}
}

// mayBeSecret is true of the fields that hold a user's own text.
func (d difference) mayBeSecret() bool {
	isFreeText := func(step yml.Step) bool {
		return slices.Contains([]string{"data", "binaryData", "env", "args", "command"}, step.Key)
	}
	return d.path.NamesSecret() || slices.ContainsFunc(d.path, isFreeText)
}

// reasonOf returns what the server adds to the fact that a field cannot change.
func reasonOf(err *k8sfield.Error) string {
	detail := plainDetail(err.Detail)
	switch {
	case detail == "field is immutable" || detail == "may not change once set":
		return ""
	case strings.HasPrefix(detail, "field is immutable when"):
		return "the object is marked as immutable"
	case strings.HasPrefix(detail, "field can not be less than"):
		return "a claim cannot shrink"
	case strings.HasPrefix(detail, "pod updates may not change"):
		return "of a Pod, little but its images can"
	default:
		return detail
	}
}
