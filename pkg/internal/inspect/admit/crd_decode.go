package admit

import (
	"slices"
	"strings"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apimachinery/pkg/util/json"

	"github.com/aicr/aicr/pkg/internal/base/yml"
)

// decodeSchema returns a schema in the form that the API server's libraries take.
func decodeSchema(schema *yml.Node) (*apiextensions.JSONSchemaProps, error) {
	var v1 apiextensionsv1.JSONSchemaProps
	if err := json.Unmarshal(withoutDescriptions(schema).SentJSON(), &v1); err != nil {
		return nil, err
	}
	var props apiextensions.JSONSchemaProps
	err := apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(&v1, &props, nil)
	return &props, err
}

// decodeStructural returns nil twice for a schema that does not decode, or uses what a CRD cannot.
func decodeStructural(schema *yml.Node) (*apiextensions.JSONSchemaProps, *structuralschema.Structural) {
	if !schema.Is(yml.Map) {
		return nil, nil
	}
	props, err := decodeSchema(schema)
	if err != nil {
		return nil, nil
	}
	structural, err := structuralschema.NewStructural(props)
	if err != nil {
		return nil, nil
	}
	return props, structural
}

// withoutDescriptions drops most of a schema's bytes.
func withoutDescriptions(schema *yml.Node) *yml.Node {
	filter := schemaFilter{
		dropKeywords: []string{"description"},
		keepProperty: func(*yml.Node, string) bool { return true },
	}
	return filter.apply(schema)
}

// trimForRules returns the part of a schema that decides how the rules in a text compile. A rule on
// a Pod template would otherwise pay for all of it.
func trimForRules(schema *yml.Node, rules string) *yml.Node {
	keepProperty := func(parent *yml.Node, name string) bool {
		// CEL spells these characters of a name in another way.
		mayBeNamed := strings.Contains(rules, name) || strings.ContainsAny(name, "_-./")
		// Required properties bound how many items fit a request.
		return mayBeNamed || isRequired(parent, name)
	}
	filter := schemaFilter{dropKeywords: []string{"description", xValidations}, keepProperty: keepProperty}
	return filter.apply(schema)
}

// schemaFilter leaves keywords and properties out of a schema, at every depth.
type schemaFilter struct {
	dropKeywords []string
	keepProperty func(parent *yml.Node, name string) bool
}

func (f schemaFilter) apply(schema *yml.Node) *yml.Node {
	if !schema.Is(yml.Map) {
		return schema
	}
	kept := make([]yml.Field, 0, len(schema.Fields))
	for _, keyword := range schema.Fields {
		if slices.Contains(f.dropKeywords, keyword.Key) {
			continue
		}
		switch keyword.Key {
		case "items", "additionalProperties":
			keyword.Value = f.apply(keyword.Value)
		case "properties":
			keyword.Value = yml.NewMap(keyword.Pos, f.applyToProperties(schema)...)
		}
		kept = append(kept, keyword)
	}
	return yml.NewMap(schema.Pos, kept...)
}

func (f schemaFilter) applyToProperties(schema *yml.Node) []yml.Field {
	var kept []yml.Field
	for _, property := range schema.Get("properties").Entries() {
		if f.keepProperty(schema, property.Key) {
			property.Value = f.apply(property.Value)
			kept = append(kept, property)
		}
	}
	return kept
}
