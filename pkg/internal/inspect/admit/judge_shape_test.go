package admit_test

import (
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
)

// shape says what a value can hold. It comes from a Go type or from a schema.
type shape struct {
	// kind is struct, map, array, a scalar type of OpenAPI, or one of the keys of soundValues. It may be unknown.
	kind     string
	fields   map[string]*shape
	required []string
	// element is that of a map or an array.
	element *shape
	// choices are the values of an enum, and words those that the description quotes.
	choices, words []*yml.Node
}

func (s *shape) child(step yml.Step) *shape {
	if s.fields[step.Key] != nil {
		return s.fields[step.Key]
	}
	if s.element != nil {
		return s.element
	}
	return &shape{}
}

func (s *shape) fieldNames() []string { return slices.Sorted(maps.Keys(s.fields)) }

// schemas returns the server's definitions for an API version.
func (s *testServer) schemas(apiVersion string) *yml.Node {
	return s.document("/openapi/v3"+apiPath(apiVersion)).Get("components", "schemas")
}

// shapeOf takes the fields from the Go type, so it has those too that are newer than the server.
func (s *testServer) shapeOf(o kube.Object) *shape {
	goType := scheme.Scheme.AllKnownTypes()[schema.FromAPIVersionAndKind(o.APIVersion(), o.Kind())]
	if o.Kind() == crdKind {
		goType = reflect.TypeFor[apiextensionsv1.CustomResourceDefinition]()
	}
	if goType == nil {
		return shapeOfResource(s.schemas(o.APIVersion()).Get(s.definitionName(o)))
	}
	return (&typeReader{s.schemas(o.APIVersion()), map[reflect.Type]*shape{}}).shape(goType, nil)
}

func (s *testServer) definitionName(o kube.Object) string {
	for _, definition := range s.schemas(o.APIVersion()).Entries() {
		for _, kind := range definition.Value.Get("x-kubernetes-group-version-kind").List() {
			if kind.Get("kind").Str() == o.Kind() && kind.Get("group").Str() == kube.Group(o.APIVersion()) {
				return definition.Key
			}
		}
	}
	return ""
}

type typeReader struct {
	schemas *yml.Node
	structs map[reflect.Type]*shape
}

// shape takes the server's schema of the field, if it has one, for what Go types don't say.
func (r *typeReader) shape(t reflect.Type, published *yml.Node) *shape {
	switch t.Kind() {
	case reflect.Pointer:
		return r.shape(t.Elem(), published)
	case reflect.String:
		choices := slices.Concat(published.Get("enum").List(), published.Get("items", "enum").List())
		return &shape{kind: "string", choices: choices, words: quotedWords(published.Get("description").Str(), t)}
	case reflect.Bool:
		return &shape{kind: "boolean"}
	case reflect.Map:
		return &shape{kind: "map", element: r.shape(t.Elem(), nil)}
	case reflect.Slice:
		if t.Elem().Kind() == reflect.Uint8 {
			return &shape{kind: "byte"}
		}
		return &shape{kind: "array", element: r.shape(t.Elem(), published)}
	case reflect.Struct:
		return r.structShape(t)
	}
	return &shape{kind: "integer"}
}

func (r *typeReader) structShape(t reflect.Type) *shape {
	switch t.Name() {
	case "Quantity", "IntOrString", "Time", "MicroTime":
		return &shape{kind: t.Name()}
	case "JSON", "RawExtension", "FieldsV1", "JSONSchemaPropsOrStringArray":
		return &shape{}
	case "JSONSchemaPropsOrArray", "JSONSchemaPropsOrBool":
		t = reflect.TypeFor[apiextensionsv1.JSONSchemaProps]()
	}
	if r.structs[t] == nil {
		r.structs[t] = &shape{kind: "struct", fields: map[string]*shape{}}
		var published *yml.Node
		if model, isNamed := reflect.Zero(t).Interface().(interface{ OpenAPIModelName() string }); isNamed {
			published = r.schemas.Get(model.OpenAPIModelName())
		}
		r.structs[t].required = stringsIn(published.Get("required"))
		r.addFields(r.structs[t], t, published)
	}
	return r.structs[t]
}

func (r *typeReader) addFields(s *shape, t reflect.Type, published *yml.Node) {
	for f := range t.Fields() {
		name, _, _ := strings.Cut(f.Tag.Get("json"), ",")
		switch {
		case name == "" && f.Anonymous:
			r.addFields(s, f.Type, published)
		case name == "" || name == "-" || name == "status":
		case t.Name() == "JSONSchemaProps" && slices.Contains(unsupportedKeywords(), name):
		case t.Name() != "ObjectMeta" || slices.Contains(writtenMetadata(), name):
			s.fields[name] = r.shape(f.Type, published.Get("properties", name))
		}
	}
}

// unsupportedKeywords returns those that no CRD can have, but for $ref. They would be most of the refusals, and easy.
func unsupportedKeywords() []string {
	return []string{"id", "$schema", "definitions", "dependencies", "patternProperties", "additionalItems"}
}

// writtenMetadata returns the fields of metadata that people write, but for the namespace.
func writtenMetadata() []string { return []string{"name", "labels", "annotations", "finalizers"} }

// quotedWords finds likely values in a description, since many enums are not published as such.
func quotedWords(description string, t reflect.Type) []*yml.Node {
	pattern := "[\"'`]([\\w*/.-]+)[\"'`]"
	if t.Name() != "string" {
		pattern += `|[^.] ([A-Z]\w+)`
	}
	var words []*yml.Node
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(description, -1) {
		words = append(words, text(strings.Join(match[1:], "")))
	}
	return words
}

func shapeOfResource(schema *yml.Node) *shape {
	s := shapeOfSchema(schema)
	texts := &shape{kind: "map", element: &shape{kind: "string"}}
	s.fields["metadata"] = &shape{kind: "struct", fields: map[string]*shape{"labels": texts, "annotations": texts}}
	return s
}

func shapeOfSchema(schema *yml.Node) *shape {
	s := &shape{
		kind: schema.Get("type").Str(), fields: map[string]*shape{},
		required: stringsIn(schema.Get("required")), choices: schema.Get("enum").List(),
	}
	for _, key := range []string{"default", "minimum", "maximum"} {
		if value := schema.Get(key); value != nil {
			s.words = append(s.words, value)
		}
	}
	switch {
	case schema.Get("x-kubernetes-int-or-string").IsTrue():
		s.kind = "IntOrString"
	case schema.Get("format").Str() == "date-time":
		s.kind = "Time"
	case s.kind == "array":
		s.element = shapeOfSchema(schema.Get("items"))
	case schema.Get("additionalProperties").Is(yml.Map):
		s.kind = "map"
		s.element = shapeOfSchema(schema.Get("additionalProperties"))
	case s.kind == "object":
		s.kind = "struct"
		for _, property := range schema.Get("properties").Entries() {
			s.fields[property.Key] = shapeOfSchema(property.Value)
		}
	}
	return s
}

func stringsIn(list *yml.Node) []string {
	var items []string
	for _, item := range list.List() {
		items = append(items, item.Str())
	}
	return items
}
