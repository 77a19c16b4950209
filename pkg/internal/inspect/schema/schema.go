// Package schema describes the files that users write as JSON Schema, from the types that read them.
package schema

import (
	"encoding"
	"reflect"
	"strings"

	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/compile/resolve"
	"github.com/aicr/aicr/pkg/internal/model/lockfile"
	"github.com/aicr/aicr/pkg/internal/model/settings"
	"github.com/aicr/aicr/pkg/internal/model/spec"
)

// Kind is one kind of file.
type Kind struct {
	// Name is what users call it, and Kind what its kind field says.
	Name, Kind string
	versions   []string
	shape      reflect.Type
}

// Kinds returns each kind of file that users write.
func Kinds() []Kind {
	shared := spec.APIVersions()
	return []Kind{
		{"registry", spec.KindRegistry, shared, reflect.TypeFor[spec.Registry]()},
		{"overlay", spec.KindOverlay, shared, reflect.TypeFor[spec.Overlay]()},
		{"mixin", spec.KindMixin, shared, reflect.TypeFor[spec.Mixin]()},
		{"recipe", spec.KindRecipe, shared, reflect.TypeFor[resolve.Recipe]()},
		{"snapshot", spec.KindSnapshot, shared, reflect.TypeFor[resolve.Snapshot]()},
		{"config", settings.Kind, shared, reflect.TypeFor[settings.File]()},
		{"fleet", settings.KindFleet, []string{spec.OwnAPIVersion}, reflect.TypeFor[settings.Fleet]()},
		{"lock", lockfile.Kind, []string{spec.OwnAPIVersion}, reflect.TypeFor[lockfile.File]()},
	}
}

// Find returns the kind with that name or kind, in any case.
func Find(name string) (Kind, bool) {
	for _, kind := range Kinds() {
		if strings.EqualFold(name, kind.Name) || strings.EqualFold(name, kind.Kind) {
			return kind, true
		}
	}
	return Kind{}, false
}

type schema struct {
	Schema      string             `json:"$schema,omitempty"`
	Title       string             `json:"title,omitempty"`
	Description string             `json:"description,omitempty"`
	Type        []string           `json:"type,omitempty"`
	Enum        []string           `json:"enum,omitempty"`
	Minimum     *int               `json:"minimum,omitempty"`
	Required    []string           `json:"required,omitempty"`
	Properties  map[string]*schema `json:"properties,omitempty"`
	// Others is false or a schema.
	Others any     `json:"additionalProperties,omitempty"`
	Items  *schema `json:"items,omitempty"`
}

// JSON returns the kind's schema, in the draft that yaml-language-server knows best.
func (k Kind) JSON() []byte {
	s := of(k.shape)
	s.Schema = "http://json-schema.org/draft-07/schema#"
	s.Title = "aicr " + k.Name
	s.Type = []string{"object"}
	s.Properties["kind"].Enum = []string{k.Kind}
	s.Properties["apiVersion"].Enum = k.versions
	return yml.MarshalJSON(s)
}

// of follows yml.Decode: any scalar can be text, and a null leaves a field unset.
func of(t reflect.Type) *schema {
	switch {
	case t == reflect.TypeFor[*yml.Node]():
		return &schema{}
	case t.Kind() == reflect.String, reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.TextUnmarshaler]()):
		return &schema{Type: []string{"string", "number", "boolean", "null"}}
	case t.Kind() == reflect.Pointer:
		return of(t.Elem())
	case t.Kind() == reflect.Bool:
		return &schema{Type: []string{"boolean", "null"}}
	case t.Kind() == reflect.Int:
		return &schema{Type: []string{"integer", "null"}, Minimum: new(0)}
	case t.Kind() == reflect.Slice:
		return &schema{Type: []string{"array", "null"}, Items: of(t.Elem())}
	case t.Kind() == reflect.Map:
		return &schema{Type: []string{"object", "null"}, Others: of(t.Elem())}
	}
	s := &schema{Type: []string{"object", "null"}, Properties: map[string]*schema{}, Others: false}
	for _, field := range reflect.VisibleFields(t) {
		if key := yml.FieldName(field); key != "" {
			s.Properties[key] = of(field.Type)
			s.Properties[key].Description = field.Tag.Get("doc")
			if field.Tag.Get("required") != "" {
				s.Required = append(s.Required, key)
			}
		}
	}
	return s
}
