package admit

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	k8sfield "k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
)

// decodable returns an object without the values that have the wrong type, so that the rest can be judged, and
// without the newer fields that the server drops.
func (v *validator) decodable(n *yml.Node) *yml.Node {
	for _, fault := range v.faults {
		isDropped := fault.Code == NewerField && (fault.Tolerated || fault.OnlyHelm != 0)
		if fault.Code != WrongType && !isDropped || len(fault.Path) == 0 {
			continue
		}
		if fault.Hint == quoteHint {
			n = n.Put(fault.Path, yml.Text(n.Lookup(fault.Path).Text, n.Pos))
		} else if fault.Code == WrongType && fault.OnlyHelm == 3 {
			n = n.Put(fault.Path, yml.Int(wrapped(n.Lookup(fault.Path)), n.Pos))
		} else if last := fault.Path[len(fault.Path)-1]; last == yml.Key(last.Key) {
			n = n.Delete(fault.Path)
		} else {
			n = n.Put(fault.Path, &yml.Node{})
		}
	}
	return n
}

// addServerErrors turns the errors of Kubernetes' validation into faults: one for each field, in the order of their
// paths, since the validation walks maps in any order.
func (v *validator) addServerErrors(o kube.Object, errs errorList) {
	var faults []*Fault
	for _, err := range errs {
		path := locate(o.Node, err)
		if v.isExplained(path, err) || awaitsLookup(o.Node, path) || isEcho(o, path, err, errs) {
			continue
		}
		fault := &Fault{Code: InvalidObject, Path: path, Message: describe(o.Node, path, err)}
		if podSpec := PodSpec(o); podSpec != nil && path.HasPrefix(podSpec) {
			fault.Code = InvalidPod
		}
		addHint(fault, o, err)
		faults = append(faults, fault)
	}
	faults = withoutDefaulted(o.Node, faults)
	slices.SortStableFunc(faults, func(a, b *Fault) int { return cmp.Compare(a.Path.String(), b.Path.String()) })
	isRepeat := func(a, b *Fault) bool {
		isAboutParts := !o.Node.Lookup(a.Path).IsEmpty() && !o.Node.Lookup(a.Path).IsScalar()
		return slices.Equal(a.Path, b.Path) && (a.Message == b.Message || !isAboutParts)
	}
	v.faults = append(v.faults, slices.CompactFunc(faults, isRepeat)...)
}

// withoutDefaulted drops the faults of an entry that the server copied from one at fault, as a request from its limit.
func withoutDefaulted(root *yml.Node, faults []*Fault) []*Fault {
	return slices.DeleteFunc(slices.Clone(faults), func(copied *Fault) bool {
		depth := len(copied.Path) - 2
		isOriginal := func(f *Fault) bool {
			return len(f.Path) == len(copied.Path) && f.Path.HasPrefix(copied.Path[:depth]) &&
				lastKey(f.Path) == lastKey(copied.Path) && root.Lookup(f.Path) != nil
		}
		isInMap := depth >= 0 && copied.Path[depth].Key != ""
		return isInMap && root.Lookup(copied.Path) == nil && slices.ContainsFunc(faults, isOriginal)
	})
}

// isExplained reports whether an error only follows from a fault that was found in the tree.
func (v *validator) isExplained(path yml.Path, err *k8sfield.Error) bool {
	return slices.ContainsFunc(v.faults, func(f *Fault) bool {
		switch {
		case f.OnlyHelm != 0 || f.Tolerated:
			return false
		case f.Code == WrongType: // the value was left out
			return f.Path.HasPrefix(path) || err.Type == k8sfield.ErrorTypeNotFound && f.Hint != quoteHint
		default:
			return path.HasPrefix(f.Path)
		}
	})
}

// awaitsLookup is true of an owner's empty uid. A template can only get one from lookup, which finds nothing here.
func awaitsLookup(root *yml.Node, path yml.Path) bool {
	uid := root.Lookup(path)
	return path.HasPrefix(yml.Keys("metadata", "ownerReferences")) && lastKey(path) == "uid" &&
		uid != nil && uid.IsEmpty()
}

// isEcho is true of an error in the labels that a Job's template gets from its name, beside the one at the name.
func isEcho(o kube.Object, path yml.Path, err *k8sfield.Error, errs errorList) bool {
	isAtName := func(other *k8sfield.Error) bool { return other.Field == "metadata.name" }
	return o.Kind() == "Job" && !isAtName(err) && textOf(err.BadValue) == o.Name() &&
		o.Node.Lookup(path).Str() == o.Name() && slices.ContainsFunc(errs, isAtName)
}

// lastKey returns the last key of a path, before any indexes.
func lastKey(path yml.Path) string {
	for _, step := range slices.Backward(path) {
		if step.Key != "" {
			return step.Key
		}
	}
	return ""
}

// textOf returns an error's value if that is text or a number, and otherwise "".
func textOf(value any) string {
	if text, prints := value.(fmt.Stringer); prints && reflect.Indirect(reflect.ValueOf(value)).IsValid() {
		if printed := text.String(); !strings.ContainsAny(printed, "{") {
			return printed
		}
	}
	scalar := reflect.Indirect(reflect.ValueOf(value))
	switch {
	case scalar.Kind() == reflect.String:
		return scalar.String()
	case scalar.CanInt():
		return strconv.FormatInt(scalar.Int(), 10)
	default:
		return ""
	}
}

// describe returns the message for an error at path.
func describe(root *yml.Node, path yml.Path, err *k8sfield.Error) string {
	subject := cmp.Or(path.String(), "the object")
	value := textOf(err.BadValue)
	detail := plainDetail(err.Detail)
	switch err.Type {
	case k8sfield.ErrorTypeRequired:
		if root.Lookup(path).IsEmpty() {
			return withDetail(subject+" is required", detail)
		}
		return withDetail(subject+" is incomplete", detail)
	case k8sfield.ErrorTypeDuplicate:
		if value == "" {
			return withDetail(subject+" repeats an earlier entry", detail)
		}
		return fmt.Sprintf("%s repeats %q", subject, value)
	case k8sfield.ErrorTypeNotFound:
		return withDetail(fmt.Sprintf("%s is %q, which is not defined", subject, value), detail)
	case k8sfield.ErrorTypeNotSupported:
		detail = "must be one of " + strings.Join(choicesOf(err), ", ")
		if len(choicesOf(err)) == 1 {
			detail = "must be " + choicesOf(err)[0]
		}
	case k8sfield.ErrorTypeInternal:
		return "the API server cannot read the object: " + detail
	}
	if !isPredicate(detail) {
		return withDetail(subject+" is invalid", detail)
	}
	return subject + describeValue(root.Lookup(path), path, value) + detail
}

// describeValue returns what stands between a field's path and the rule that it breaks.
func describeValue(n *yml.Node, path yml.Path, value string) string {
	const longestQuoted = 300
	switch {
	case value == "" || len(value) > longestQuoted:
		return " "
	case n.Str() == value:
		return " is " + n.String() + ", and "
	case len(path) > 0 && path[len(path)-1].Key == value:
		return " has an invalid key: it "
	default:
		return " "
	}
}

// isPredicate reports whether a detail continues a sentence that starts with the field.
func isPredicate(detail string) bool {
	verb, _, _ := strings.Cut(detail, " ")
	return slices.Contains([]string{"must", "may", "can", "cannot", "should", "is", "needs", "does"}, verb)
}

func withDetail(message, detail string) string {
	if detail == "" {
		return message
	}
	return message + ": " + detail
}

// plainDetail rewrites the details that quote a regular expression, a diff, or a character of a Secret.
func plainDetail(detail string) string {
	for _, rewrite := range []struct{ phrase, plain string }{
		{"name part must", "must be " + labelKey().description},
		{"a qualified name must", "must be " + labelKey().description},
		{"a valid label key must", "must be " + labelKey().description},
		{"prefix part ", "must be " + labelKey().description},
		{"a valid label must", "must be " + labelValue().description},
		{"a lowercase RFC 1123 label must", "must be " + dnsLabel().description},
		{"a lowercase RFC 1123 subdomain must", "must be " + dnsSubdomain().description},
		{"a DNS-1035 label must", "must be " + dns1035Label().description},
		{"a valid config key must", "must be up to 253 letters, digits and -_."},
		{"a valid percent string must", "must be a number, or a percentage such as 25%"},
		{"invalid character ", "must hold JSON"},
		{"unexpected end of JSON", "must hold JSON"},
		{selectorMismatch, "does not match the labels of the Pod template"},
	} {
		if strings.HasPrefix(detail, rewrite.phrase) {
			return rewrite.plain
		}
	}
	detail, _, _ = strings.Cut(detail, "\n")
	if strings.Contains(detail, "regex used for validation") {
		detail, _, _ = strings.Cut(detail, " (e.g. ")
	}
	return strings.ReplaceAll(detail, "`", "")
}

// choicesOf returns the values that an error of the type NotSupported lists.
func choicesOf(err *k8sfield.Error) []string {
	list := strings.TrimPrefix(err.Detail, "supported values: ")
	choices := strings.Split(strings.ReplaceAll(list, `"`, ""), ", ")
	return slices.DeleteFunc(choices, func(choice string) bool { return choice == "" })
}
