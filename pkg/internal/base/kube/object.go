package kube

import (
	"strconv"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/yml"
)

// Labels and annotations that aicr reads or writes.
const (
	OwnerLabel           = "bundle.aicr/name"
	HookAnnotation       = "helm.sh/hook"
	HookWeightAnnotation = "helm.sh/hook-weight"
	HookDeleteAnnotation = "helm.sh/hook-delete-policy"
	PolicyAnnotation     = "helm.sh/resource-policy"

	ReleaseNameAnnotation      = "meta.helm.sh/release-name"
	ReleaseNamespaceAnnotation = "meta.helm.sh/release-namespace"
)

// Object is one Kubernetes object.
type Object struct{ Node *yml.Node }

// New returns an object that has only its type and name.
func New(apiVersion, kind, name string, pos diag.Pos) Object {
	n := yml.TextMap(map[string]string{"apiVersion": apiVersion, "kind": kind}, pos)
	return Object{n.Set(yml.Keys("metadata", "name"), yml.Text(name, pos))}
}

// APIVersion returns the object's group and version.
func (o Object) APIVersion() string { return o.Node.Get("apiVersion").Str() }

// Kind returns the object's kind.
func (o Object) Kind() string { return o.Node.Get("kind").Str() }

// Name returns the object's name.
func (o Object) Name() string { return o.Node.Get("metadata", "name").Str() }

// Namespace returns the namespace that the object names, which may be none.
func (o Object) Namespace() string { return o.Node.Get("metadata", "namespace").Str() }

// Annotation returns one annotation, or "".
func (o Object) Annotation(key string) string {
	return o.Node.Get("metadata", "annotations", key).Str()
}

// IsNamespace reports whether the object is a core Namespace.
func (o Object) IsNamespace() bool { return o.Kind() == "Namespace" && o.APIVersion() == "v1" }

// WithAnnotation returns the object with one annotation set.
func (o Object) WithAnnotation(key, value string) Object {
	return Object{o.Node.Set(yml.Keys("metadata", "annotations", key), yml.Text(value, o.Node.Pos))}
}

// WithLabel returns the object with one label set.
func (o Object) WithLabel(key, value string) Object {
	return Object{o.Node.Set(yml.Keys("metadata", "labels", key), yml.Text(value, o.Node.Pos))}
}

// Hooks returns the Helm hook events of the object.
func (o Object) Hooks() []string {
	return strings.FieldsFunc(strings.ToLower(o.Annotation(HookAnnotation)), func(r rune) bool { return r == ',' || r == ' ' })
}

// HookWeight returns the object's place among the hooks of one event.
func (o Object) HookWeight() int {
	weight, _ := strconv.Atoi(o.Annotation(HookWeightAnnotation)) // to Helm, too, anything else is 0
	return weight
}

// Encode returns objects as one YAML stream.
func Encode(objects []Object) []byte {
	nodes := make([]*yml.Node, len(objects))
	for i, o := range objects {
		nodes[i] = o.Node
	}
	return yml.EncodeObjects(nodes...)
}

// ChartObjects is Objects for a chart's output, in which a hook may have a generated name.
func ChartObjects(docs []*yml.Node, d *diag.List) []Object {
	var objects []Object
	for _, doc := range docs {
		if o := (Object{doc}); o.Kind() != "" && o.Name() == "" && len(o.Hooks()) > 0 && doc.Get("metadata", "generateName") != nil {
			objects = append(objects, o)
		} else {
			objects = append(objects, Objects([]*yml.Node{doc}, d)...)
		}
	}
	return objects
}

// Objects returns the objects in YAML documents, with lists flattened, and reports what is not one.
func Objects(docs []*yml.Node, d *diag.List) []Object {
	var objects []Object
	for _, doc := range docs {
		o := Object{doc}
		items := doc.Get("items")
		switch {
		case doc.Kind == yml.Map && len(doc.Fields) == 0:
		case o.Kind() == "" || o.APIVersion() == "":
			d.Errorf(doc.Pos, "this is not a Kubernetes object: it needs apiVersion and kind").
				WithHint("a manifest holds whole objects; chart values belong in valuesFile")
		case o.Kind() == "List" && !items.IsEmpty() && !items.Is(yml.List):
			d.Errorf(items.Pos, "items must be a list, not %s", items.Kind).WithHint("put `- ` before each object")
		case o.Kind()[0] >= 'a':
			d.Errorf(doc.At("kind"), "there is no kind %q", o.Kind()).WithHint("a kind starts with a capital letter")
		case o.Kind() == "List" || strings.HasSuffix(o.Kind(), "List") && items.Is(yml.List) && o.Name() == "":
			objects = append(objects, Objects(items.List(), d)...)
		case o.Name() == "":
			d.Errorf(doc.At("metadata", "name"), "this %s has no metadata.name", o.Kind()).WithHint("Helm tracks objects by name, so generateName is not enough")
		default:
			objects = append(objects, o)
		}
	}
	return objects
}
