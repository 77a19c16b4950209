package admit

import "github.com/aicr/aicr/pkg/internal/base/yml"

// validateExtension takes one of Kubernetes' keywords that say how values are merged and stored.
func (s *schemaValidator) validateExtension(schema, keyword *field) {
	if !hasEffect(keyword) {
		return
	}
	switch keyword.key() {
	case xListType:
		s.requireType(schema, keyword, "array")
		s.validateListType(schema)
	case xListMapKeys:
		if schema.Get(xListType).Str() != "map" {
			s.fail(keyword, "needs %s: map", xListType)
		}
	case xMapType:
		s.requireType(schema, keyword, "object")
		s.requireOneOf(keyword, "atomic", "granular")
	case xEmbeddedResource:
		s.requireType(schema, keyword, "object")
		s.validateEmbeddedResource(schema)
	case xIntOrString:
		for _, other := range schema.setChildren(xPreserveUnknownFields, xEmbeddedResource) {
			if other.IsTrue() {
				s.fail(other, "cannot be set together with %s", xIntOrString)
			}
		}
	}
}

func (s *schemaValidator) requireType(schema, keyword *field, typeName string) {
	if schema.Get("type").Str() != typeName {
		s.fail(keyword, "needs type: %s", typeName)
	}
}

func (s *schemaValidator) validateEmbeddedResource(schema *field) {
	s.validateObjectFields(schema)
	if additional := schema.child("additionalProperties"); additional.isSet() {
		s.fail(additional, "cannot be set together with %s", xEmbeddedResource)
	}
	if schema.Get("properties").IsEmpty() && !schema.Get(xPreserveUnknownFields).IsTrue() {
		s.fail(schema.child(xEmbeddedResource), "needs properties, or %s: true", xPreserveUnknownFields)
	}
}

func (s *schemaValidator) validateListType(list *field) {
	listType := list.child(xListType)
	s.requireOneOf(listType, "atomic", "set", "map")
	items := list.child("items")
	switch listType.Str() {
	case "set":
		s.validateSetItems(items)
	case "map":
		s.validateMapKeys(list.child(xListMapKeys), items)
	default:
		return
	}
	if nullable := items.child("nullable"); nullable.IsTrue() {
		s.fail(nullable, "cannot be true in a list of type %s", listType.Str())
	}
}

func (s *schemaValidator) validateSetItems(items *field) {
	switch items.Get("type").Str() {
	case "object":
		if mapType := items.child(xMapType); mapType.Str() != "atomic" {
			s.fail(mapType, "must be atomic in a list of type set")
		}
	case "array":
		if listType := items.child(xListType); listType.isSet() && listType.Str() != "atomic" {
			s.fail(listType, "must be atomic in a list of type set")
		}
	}
}

func (s *schemaValidator) validateMapKeys(keys, items *field) {
	s.require(keys)
	s.uniqueItems(keys)
	if items.Is(yml.Map) && items.Get("type").Str() != "object" {
		s.fail(items.child("type"), "must be object in a list of type map")
		return
	}
	for _, key := range keys.children() {
		property := items.child("properties", key.Str())
		isAlwaysSet := property.child("default").isSet() || isRequired(items.Node, key.Str())
		typeName := property.Get("type").Str()
		switch {
		case property.Node == nil || !isAlwaysSet:
			s.fail(key, "is %q, which must be a property of the items that is required or has a default", key.Str())
		case typeName == "array" || typeName == "object" || property.Get("nullable").IsTrue():
			s.fail(key, "is %q, which must be a scalar that is not nullable", key.Str())
		}
	}
}
