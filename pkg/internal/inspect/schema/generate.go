package schema

import (
	"cmp"
	"encoding"
	"path"
	"reflect"

	"github.com/aicr/aicr/pkg/internal/base/fielddoc"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/model/lockfile"
	"github.com/aicr/aicr/pkg/internal/model/settings"
	"github.com/aicr/aicr/pkg/internal/model/spec"
)

// schema is the part of JSON Schema that the files need.
type schema struct {
	Schema      string             `json:"$schema,omitempty"`
	Title       string             `json:"title,omitempty"`
	Description string             `json:"description,omitempty"`
	Type        []string           `json:"type,omitempty"`
	Enum        []string           `json:"enum,omitempty"`
	Minimum     *int               `json:"minimum,omitempty"`
	Required    []string           `json:"required,omitempty"`
	Properties  map[string]*schema `json:"properties,omitempty"`
	// AdditionalProperties is false or a schema.
	AdditionalProperties any     `json:"additionalProperties,omitempty"`
	Items                *schema `json:"items,omitempty"`
}

// generator turns Go types into schemas.
type generator struct {
	// comments holds the field comments of each package, by its name.
	comments map[string]fielddoc.Comments
}

func newGenerator() generator {
	return generator{comments: map[string]fielddoc.Comments{
		"spec":     fielddoc.Read(spec.GoFiles()),
		"lockfile": fielddoc.Read(lockfile.GoFiles()),
		"settings": fielddoc.Read(settings.GoFiles()),
	}}
}

// owner is a struct, or a field that holds one, as fielddoc names it.
type owner struct {
	pkg  string
	name string
}

// schemaOf follows yml.Decode: any scalar can be text, and a null leaves a field unset. holder is the
// field that has the type.
func (g generator) schemaOf(t reflect.Type, holder owner) *schema {
	if t == reflect.TypeFor[*yml.Node]() {
		return &schema{}
	}
	readsText := reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.TextUnmarshaler]())
	if readsText || t.Kind() == reflect.String {
		return &schema{Type: []string{"string", "number", "boolean", "null"}}
	}
	switch t.Kind() {
	case reflect.Pointer:
		return g.schemaOf(t.Elem(), holder)
	case reflect.Bool:
		return &schema{Type: []string{"boolean", "null"}}
	case reflect.Int:
		return &schema{Type: []string{"integer", "null"}, Minimum: new(0)}
	case reflect.Slice:
		return &schema{Type: []string{"array", "null"}, Items: g.schemaOf(t.Elem(), holder)}
	case reflect.Map:
		return &schema{Type: []string{"object", "null"}, AdditionalProperties: g.schemaOf(t.Elem(), holder)}
	}
	object := &schema{Type: []string{"object", "null"}, Properties: map[string]*schema{}, AdditionalProperties: false}
	g.addProperties(object, t, holder)
	return object
}

// addProperties adds the fields of a struct to an object, with those of the structs that it embeds.
func (g generator) addProperties(object *schema, t reflect.Type, holder owner) {
	declaring := holder
	if t.Name() != "" {
		declaring = owner{pkg: path.Base(t.PkgPath()), name: t.Name()}
	}
	for field := range t.Fields() {
		if field.Anonymous {
			g.addProperties(object, field.Type, declaring)
			continue
		}
		key := yml.FieldName(field)
		if key == "" {
			continue
		}
		self := owner{pkg: declaring.pkg, name: declaring.name + "." + field.Name}
		property := g.schemaOf(field.Type, self)
		// A struct that settings puts together has no source, so its descriptions are tags.
		property.Description = cmp.Or(field.Tag.Get("doc"), g.comments[self.pkg][self.name])
		object.Properties[key] = property
		if field.Tag.Get("required") != "" {
			object.Required = append(object.Required, key)
		}
	}
}
