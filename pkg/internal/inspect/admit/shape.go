package admit

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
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

// shape holds nodes to the Go types that the API server decodes them into.
type shape struct {
	*judge
	structs map[reflect.Type]map[string]reflect.StructField
	// pod is the path to the Pod spec, if there is one.
	pod yml.Path
	// opaque is set below a value that server-side apply has no schema for.
	opaque bool
}

func (j *judge) shape(n *yml.Node, t reflect.Type, at, pod yml.Path) {
	s := shape{judge: j, structs: map[reflect.Type]map[string]reflect.StructField{}, pod: pod}
	s.value(n, t, append(make(yml.Path, 0, 64), at...))
}

func (s shape) wrong(n *yml.Node, path yml.Path, want string) {
	found := n.Kind.String()
	if n.IsScalar() {
		found = n.String()
	}
	f := s.add(WrongType, slices.Clone(path), "must be "+want+", not "+found)
	if want == yml.String.String() && n.IsScalar() {
		f.Hint = "put it in quotes"
	}
}

func (s shape) is(n *yml.Node, kind yml.Kind, path yml.Path) bool {
	if n.Kind != kind {
		s.wrong(n, path, kind.String())
	}
	return n.Kind == kind
}

func (s shape) value(n *yml.Node, t reflect.Type, path yml.Path) {
	if n == nil || n.Kind == yml.Null {
		return
	}
	switch t.Kind() {
	case reflect.Pointer:
		s.value(n, t.Elem(), path)
	case reflect.String:
		s.is(n, yml.String, path)
	case reflect.Bool:
		s.is(n, yml.Bool, path)
	case reflect.Float64:
		s.is(n, yml.Number, path)
	case reflect.Int32, reflect.Int64:
		if f := (&place{Node: n}).number(); n.Kind != yml.Number || f != math.Trunc(f) {
			s.wrong(n, path, "a whole number")
		} else if t.Kind() == reflect.Int32 && (f > math.MaxInt32 || f < math.MinInt32) || math.Abs(f) > math.MaxInt64 {
			s.wrong(n, path, "a number that fits in "+t.Kind().String())
		}
	case reflect.Map:
		if s.is(n, yml.Map, path) {
			for _, f := range n.Fields {
				s.value(f.Value, t.Elem(), append(path, yml.Key(f.Key)))
			}
		}
	case reflect.Slice:
		if t.Elem().Kind() == reflect.Uint8 {
			s.bytes(n, path)
		} else if s.is(n, yml.List, path) {
			for i, item := range n.Items {
				s.value(item, t.Elem(), append(path, yml.Index(i)))
			}
		}
	case reflect.Struct:
		if !s.custom(n, t, path) && s.is(n, yml.Map, path) {
			s.object(n, t, path)
		}
	default:
	}
}

// bytes never quotes the value, which may be a secret.
func (s shape) bytes(n *yml.Node, path yml.Path) {
	if _, err := base64.StdEncoding.DecodeString(n.Text); err != nil || n.Kind != yml.String {
		s.add(WrongType, slices.Clone(path), "must be text in base64").Hint = "encode it; a Secret takes plain text under stringData"
	}
}

// custom judges the types that decode themselves, and reports whether t is one.
func (s shape) custom(n *yml.Node, t reflect.Type, path yml.Path) bool {
	var want string
	schema := reflect.TypeFor[apiextensionsv1.JSONSchemaProps]()
	switch t {
	case schema:
		return false
	case reflect.TypeFor[apiextensionsv1.JSONSchemaPropsOrArray](), reflect.TypeFor[apiextensionsv1.JSONSchemaPropsOrBool]():
		s.opaque = true
		if n.Kind == yml.Map {
			s.object(n, schema, path)
		}
		return true
	case reflect.TypeFor[resource.Quantity]():
		want = "a quantity such as 500m or 2Gi"
	case reflect.TypeFor[intstr.IntOrString]():
		want = "a whole number or text"
	case reflect.TypeFor[metav1.Time](), reflect.TypeFor[metav1.MicroTime]():
		want = "an RFC 3339 time"
	default:
		return reflect.PointerTo(t).Implements(reflect.TypeFor[json.Unmarshaler]())
	}
	if json.Unmarshal(n.AppendJSON(nil), reflect.New(t).Interface()) != nil {
		s.wrong(n, path, want)
	}
	return true
}

func (s shape) object(n *yml.Node, t reflect.Type, path yml.Path) {
	fields := s.structs[t]
	if fields == nil {
		fields = jsonFields(t)
		s.structs[t] = fields
	}
	for _, f := range n.Fields {
		at := append(path, yml.Key(f.Key)) //nolint:gocritic // the walk shares one array
		if field, known := fields[f.Key]; known {
			s.value(f.Value, field.Type, at)
			if len(f.Value.List()) > 1 {
				s.listKeys(f.Value, field.Tag, at)
			}
		} else if !s.opaque {
			s.unknown(slices.Clone(at), slices.Sorted(maps.Keys(fields)))
		}
	}
}

func jsonFields(t reflect.Type) map[string]reflect.StructField {
	fields := make(map[string]reflect.StructField, t.NumField())
	for field := range t.Fields() {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name == "" && field.Anonymous {
			maps.Copy(fields, jsonFields(field.Type))
		} else if name != "" && name != "-" {
			fields[name] = field
		}
	}
	return fields
}

// listKeys reports the repeats that only server-side apply refuses. Other rules have those that
// validation refuses too.
func (s shape) listKeys(list *yml.Node, tag reflect.StructTag, path yml.Path) {
	name := path[len(path)-1].Key
	key := tag.Get("patchMergeKey")
	if !slices.Contains([]string{"env", "ports", "imagePullSecrets", "hostAliases", "secrets", "finalizers", "ownerReferences"}, name) ||
		tag.Get("patchStrategy") != "merge" || key == "port" ||
		slices.Contains(path, yml.Key("volumeClaimTemplates")) { // an atomic list
		return
	}
	code := InvalidObject
	if s.pod != nil && path.HasPrefix(s.pod) {
		code = InvalidPod
	}
	seen := map[string]bool{}
	for i, item := range list.Items {
		id := cmp.Or(item.Str(), item.Get(key).Str())
		if id != "" && name == "ports" {
			id += "/" + cmp.Or(item.Get("protocol").Str(), "TCP")
		}
		if id != "" && seen[id] {
			f := s.add(code, append(slices.Clone(path), yml.Index(i)), "repeats "+yml.Text(id, item.Pos).String())
			f.OnlyHelm = 4
			f.Hint = "keep one: server-side apply refuses duplicate entries"
		}
		seen[id] = true
	}
}
