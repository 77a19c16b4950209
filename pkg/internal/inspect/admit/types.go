package admit

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/aicr/aicr/pkg/internal/base/yml"
)

const quoteHint = "put it in quotes"

// validateTypes compares a value with the Go type that the API server decodes it into. Unlike a
// decoder, it goes on after the first fault. podSpec is the path to the Pod's spec, if there is one.
func (v *validator) validateTypes(f *field, goType reflect.Type, podSpec yml.Path) {
	w := typeWalker{validator: v, structFields: map[reflect.Type]map[string]reflect.StructField{}, podSpec: podSpec}
	const roomForSteps = 64
	w.checkValue(f.Node, goType, slices.Grow(f.path(), roomForSteps))
}

// typeWalker visits every node of an object, so its paths share one array. A fault needs a copy.
type typeWalker struct {
	*validator
	structFields map[reflect.Type]map[string]reflect.StructField
	podSpec      yml.Path
	// allowUnknown is set below a value that server-side apply has no schema for.
	allowUnknown bool
}

func (w typeWalker) failType(n *yml.Node, path yml.Path, want string) *Fault {
	found := n.Kind.String()
	if n.IsScalar() {
		found = n.String()
	}
	fault := w.add(WrongType, slices.Clone(path), "must be "+want+", not "+found)
	if want == yml.String.String() && n.IsScalar() {
		fault.withHint(quoteHint)
	}
	return fault
}

// requireKind returns whether the node is of the kind.
func (w typeWalker) requireKind(n *yml.Node, kind yml.Kind, path yml.Path) bool {
	if n.Kind != kind {
		w.failType(n, path, kind.String())
		return false
	}
	return true
}

func (w typeWalker) checkValue(n *yml.Node, t reflect.Type, path yml.Path) {
	if n == nil || n.Kind == yml.Null {
		return
	}
	switch t.Kind() {
	case reflect.Pointer:
		w.checkValue(n, t.Elem(), path)
	case reflect.String:
		w.requireKind(n, yml.String, path)
	case reflect.Bool:
		w.requireKind(n, yml.Bool, path)
	case reflect.Float64:
		w.requireKind(n, yml.Number, path)
	case reflect.Int32, reflect.Int64:
		w.checkInteger(n, t, path)
	case reflect.Map:
		w.checkMap(n, t, path)
	case reflect.Slice:
		w.checkSlice(n, t, path)
	case reflect.Struct:
		w.checkStruct(n, t, path)
	}
}

func (w typeWalker) checkInteger(n *yml.Node, t reflect.Type, path yml.Path) {
	number := numberOf(n)
	if n.Kind != yml.Number || number != math.Trunc(number) {
		w.failType(n, path, "a whole number")
		return
	}
	if math.Abs(number) > math.MaxInt64 {
		w.failType(n, path, "a number that fits in "+t.Kind().String())
	} else if t.Kind() == reflect.Int32 && float64(wrapped(n)) != number {
		fault := w.failType(n, path, "a number that fits in int32").
			withHint(fmt.Sprintf("server-side apply turns it into %d", wrapped(n)))
		fault.OnlyHelm = 3
	}
}

// wrapped returns what server-side apply makes of a whole number in a field of 32 bits.
func wrapped(n *yml.Node) int { return int(int32(int64(numberOf(n)))) }

func (w typeWalker) checkMap(n *yml.Node, t reflect.Type, path yml.Path) {
	if !w.requireKind(n, yml.Map, path) {
		return
	}
	for _, entry := range n.Fields {
		w.checkValue(entry.Value, t.Elem(), append(path, yml.Key(entry.Key)))
	}
}

func (w typeWalker) checkSlice(n *yml.Node, t reflect.Type, path yml.Path) {
	if t.Elem().Kind() == reflect.Uint8 {
		w.checkBytes(n, path)
		return
	}
	if !w.requireKind(n, yml.List, path) {
		return
	}
	for i, item := range n.Items {
		w.checkValue(item, t.Elem(), append(path, yml.Index(i)))
	}
}

// checkBytes never quotes the value, which may be a secret.
func (w typeWalker) checkBytes(n *yml.Node, path yml.Path) {
	if _, err := base64.StdEncoding.DecodeString(n.Text); err != nil || n.Kind != yml.String {
		w.add(WrongType, slices.Clone(path), "must be text in base64").
			withHint("encode it; a Secret takes plain text under stringData")
	}
}

func (w typeWalker) checkStruct(n *yml.Node, t reflect.Type, path yml.Path) {
	schemaType := reflect.TypeFor[apiextensionsv1.JSONSchemaProps]()
	switch t {
	case reflect.TypeFor[resource.Quantity]():
		w.checkDecodes(n, t, path, "a quantity such as 500m or 2Gi")
	case reflect.TypeFor[intstr.IntOrString]():
		w.checkDecodes(n, t, path, "a whole number or text")
	case reflect.TypeFor[metav1.Time](), reflect.TypeFor[metav1.MicroTime]():
		w.checkDecodes(n, t, path, "an RFC 3339 time")
	case reflect.TypeFor[apiextensionsv1.JSONSchemaPropsOrArray](),
		reflect.TypeFor[apiextensionsv1.JSONSchemaPropsOrBool]():
		below := w
		below.allowUnknown = true
		below.checkFields(n, schemaType, path)
	default:
		// Schemas are most of the nodes, so they are spared the search for a method.
		decodesItself := t != schemaType && reflect.PointerTo(t).Implements(reflect.TypeFor[json.Unmarshaler]())
		if !decodesItself && w.requireKind(n, yml.Map, path) {
			w.checkFields(n, t, path)
		}
	}
}

// checkDecodes is for a type with a decoder of its own.
func (w typeWalker) checkDecodes(n *yml.Node, t reflect.Type, path yml.Path, want string) {
	if err := json.Unmarshal(n.SentJSON(), reflect.New(t).Interface()); err != nil {
		w.failType(n, path, want)
	}
}

func (w typeWalker) checkFields(n *yml.Node, t reflect.Type, path yml.Path) {
	if w.structFields[t] == nil {
		w.structFields[t] = jsonFields(t)
	}
	known := w.structFields[t]
	for _, entry := range n.Entries() {
		entryPath := append(path, yml.Key(entry.Key)) //nolint:gocritic // the walk shares one array
		structField, isKnown := known[entry.Key]
		if !isKnown {
			if !w.allowUnknown && len(known) > 0 { // to server-side apply, an empty struct takes any key
				w.addUnknownField(slices.Clone(entryPath), slices.Sorted(maps.Keys(known)))
			}
			continue
		}
		w.checkValue(entry.Value, structField.Type, entryPath)
		if len(entry.Value.List()) > 0 && onlyApplyRefusesRepeats(structField, entryPath) {
			w.checkMergeKeys(entry.Value, structField.Tag.Get("patchMergeKey"), entryPath)
		}
	}
}

// jsonFields returns the fields of a struct by their names in JSON, with those of embedded structs.
func jsonFields(t reflect.Type) map[string]reflect.StructField {
	fields := make(map[string]reflect.StructField, t.NumField())
	for f := range t.Fields() {
		name, _, _ := strings.Cut(f.Tag.Get("json"), ",")
		if name == "" && f.Anonymous {
			maps.Copy(fields, jsonFields(f.Type))
		} else if name != "" && name != "-" {
			fields[name] = f
		}
	}
	return fields
}

// onlyApplyRefusesRepeats reports whether a list is one in which server-side apply refuses items with
// the same key, although validation takes them. Other rules have those that validation refuses too.
func onlyApplyRefusesRepeats(list reflect.StructField, path yml.Path) bool {
	if isSet(list, path) {
		return true
	}
	names := []string{"env", "ports", "imagePullSecrets", "hostAliases", "secrets", "finalizers", "ownerReferences"}
	if !slices.Contains(names, path[len(path)-1].Key) {
		return false
	}
	isMerged := list.Tag.Get("patchStrategy") == "merge"
	isServicePorts := list.Tag.Get("patchMergeKey") == "port"
	isInAtomicList := slices.Contains(path, yml.Key("volumeClaimTemplates"))
	return isMerged && !isServicePorts && !isInAtomicList
}

// isSet knows the lists of scalars that are sets, which only a comment in their Go type says.
func isSet(list reflect.StructField, path yml.Path) bool {
	switch list.Name {
	case "Addresses":
		return path[0].Key == "endpoints"
	case "Verbs", "APIGroups", "Resources", "Namespaces", "NonResourceURLs":
		return path.HasPrefix(yml.Keys("spec", "rules")) // of a FlowSchema
	case "Values":
		return list.Type.Elem().Kind() == reflect.Int32 // exit codes
	default:
		return list.Name == "VolumeLifecycleModes"
	}
}

func (w typeWalker) checkMergeKeys(list *yml.Node, mergeKey string, path yml.Path) {
	code := InvalidObject
	if w.podSpec != nil && path.HasPrefix(w.podSpec) {
		code = InvalidPod
	}
	seen := map[string]bool{}
	for i, item := range list.Items {
		id := cmp.Or(item.Str(), item.Get(mergeKey).Str())
		if id == "" {
			// Of these lists, only a ServiceAccount's secrets have a key that is neither required nor defaulted.
			lacksKey := item.Is(yml.Map) && item.Get(mergeKey) == nil && lastKey(path) == "secrets"
			if lacksKey || mergeKey != "" && item.Is(yml.Null) {
				w.add(code, append(slices.Clone(path), yml.Index(i)), "needs its "+mergeKey).
					onlyServerSide().
					withHint("remove it: server-side apply refuses an entry without its key")
			}
			continue
		}
		if path[len(path)-1].Key == "ports" {
			id += "/" + protocolOf(item)
		}
		if seen[id] {
			w.add(code, append(slices.Clone(path), yml.Index(i)), "repeats "+yml.Text(id, item.Pos).String()).
				onlyServerSide().
				withHint("keep one: server-side apply refuses duplicate entries")
		}
		seen[id] = true
	}
}

func protocolOf(port *yml.Node) string { return cmp.Or(port.Get("protocol").Str(), "TCP") }
