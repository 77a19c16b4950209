package admit

import (
	"reflect"
	"regexp/syntax"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"

	"github.com/aicr/aicr/pkg/internal/base/yml"
)

// Kubernetes' extensions of OpenAPI.
const (
	xIntOrString           = "x-kubernetes-int-or-string"
	xEmbeddedResource      = "x-kubernetes-embedded-resource"
	xMapType               = "x-kubernetes-map-type"
	xListType              = "x-kubernetes-list-type"
	xListMapKeys           = "x-kubernetes-list-map-keys"
	xPreserveUnknownFields = "x-kubernetes-preserve-unknown-fields"
	xValidations           = "x-kubernetes-validations"
)

// schemaValidator applies the rules for a structural schema to the versions of one CRD.
type schemaValidator struct {
	*validator
	// Generated schemas repeat their patterns and CEL rules, so equal ones are compiled once.
	patternErrors map[string]error
	compiledRules map[compilationKey][]cel.CompilationResult
	// withRules are the schemas that have CEL rules, in the version at hand.
	withRules []*field
	// inMap is true below additionalProperties, where the API server does not validate defaults.
	inMap bool
	// ruledDefaults are the schemas that have both a sound default and rules.
	ruledDefaults []*field
}

func newSchemaValidator(v *validator) *schemaValidator {
	return &schemaValidator{
		validator:     v,
		patternErrors: map[string]error{},
		compiledRules: map[compilationKey][]cel.CompilationResult{},
	}
}

// validateRoot takes the openAPIV3Schema of one version.
func (s *schemaValidator) validateRoot(root *field, hasStatusSubresource bool) {
	if rootType := root.child("type"); !rootType.IsEmpty() && rootType.Str() != "object" {
		s.fail(rootType, "must be object at the root")
	}
	s.validateRootKeywords(root, hasStatusSubresource)
	s.validateRootMetadata(root)
	s.withRules = nil
	s.ruledDefaults = nil
	s.validateSchema(root)

	// CEL assumes a sound schema, and sound rules before it runs them.
	if !s.isRefused() {
		s.validateRules(root)
	}
	if !s.isRefused() {
		s.validateDefaultsByRules(root)
	}
}

func (s *schemaValidator) isRefused() bool {
	return slices.ContainsFunc(s.faults, func(f *Fault) bool { return f.OnlyHelm == 0 })
}

func (s *schemaValidator) validateRootKeywords(root *field, hasStatusSubresource bool) {
	for _, keyword := range root.setChildren("nullable", "additionalProperties") {
		if hasEffect(keyword) {
			s.fail(keyword, "cannot be at the root")
		}
	}
	if !hasStatusSubresource {
		return
	}
	for _, keyword := range root.setChildren("allOf", "anyOf", "oneOf", "not", "default", "enum",
		"minProperties", "maxProperties", xEmbeddedResource, xIntOrString, xMapType) {
		if hasEffect(keyword) {
			s.fail(keyword, "cannot be at the root of a version that has the status subresource")
		}
	}
}

// hasEffect reports whether a keyword differs from an absent one, once it is decoded.
func hasEffect(keyword *field) bool {
	switch keyword.key() {
	case "default", "not", "items", "additionalProperties", "additionalItems", "dependencies", "$ref",
		xListType, xMapType:
		return keyword.isSet()
	}
	return !keyword.IsEmpty() && !keyword.IsFalse()
}

func (s *schemaValidator) validateRootMetadata(root *field) {
	if !root.Get(xEmbeddedResource).IsTrue() {
		s.validateObjectFields(root)
	}
	metadata := root.child("properties", "metadata")
	allowed := []string{"type", "properties", "default", "example", "externalDocs"}
	for _, keyword := range metadata.children() {
		if !slices.Contains(allowed, keyword.key()) && hasEffect(keyword) && isSchemaKeyword(keyword.key()) {
			s.fail(keyword, "cannot be in the schema of metadata")
		}
	}
	for _, property := range metadata.child("properties").children() {
		if property.key() != "name" && property.key() != "generateName" {
			s.fail(property, "cannot be in a schema: of metadata, only name and generateName can")
		}
	}
	objectFields := root.child("properties").setChildren("apiVersion", "kind", "metadata")
	for _, property := range slices.Concat(objectFields, metadata.child("properties").children()) {
		if value := property.child("default"); value.isSet() {
			s.fail(value, "cannot be set for an object's own apiVersion, kind or metadata")
		}
	}
}

func isSchemaKeyword(key string) bool {
	_, isKnown := jsonFields(reflect.TypeFor[apiextensionsv1.JSONSchemaProps]())[key]
	return isKnown
}

// validateObjectFields takes the schema of a whole Kubernetes object.
func (s *schemaValidator) validateObjectFields(schema *field) {
	for _, property := range schema.child("properties").setChildren("apiVersion", "kind", "metadata") {
		want := "string"
		if property.key() == "metadata" {
			want = "object"
		}
		if property.Get("type").Str() != want {
			s.fail(property.child("type"), "must be %s", want)
		}
	}
}

func (s *schemaValidator) validateSchema(schema *field) {
	s.validateSchemaType(schema)
	for _, entry := range schema.Entries() {
		if entry.Key != "type" && entry.Key != "description" { // most keywords, and not worth a field each
			s.validateKeyword(schema, schema.newChild(yml.Key(entry.Key), entry.Value))
		}
	}
}

func (s *schemaValidator) validateSchemaType(schema *field) {
	switch schema.Get("type").Str() {
	case "object", "string", "integer", "number", "boolean":
	case "array":
		if !schema.Get("items").Is(yml.Map) {
			s.fail(schema.child("items"), "must be one schema, in an array")
		}
	case "":
		if !schema.Get(xIntOrString).IsTrue() && !schema.Get(xPreserveUnknownFields).IsTrue() {
			s.fail(schema.child("type"), "is required in a structural schema").
				withHint("give a type, or x-kubernetes-preserve-unknown-fields: true")
		}
	default:
		s.oneOf(schema.child("type"), "object", "array", "string", "integer", "number", "boolean")
	}
}

func (s *schemaValidator) validateKeyword(schema, keyword *field) {
	switch keyword.key() {
	case "properties":
		for _, property := range keyword.children() {
			s.validateSchema(property)
		}
	case "items":
		if keyword.Is(yml.Map) {
			s.validateSchema(keyword)
		} else if len(keyword.List()) > 0 && schema.Get("type").Str() != "array" {
			s.fail(keyword, "must be one schema")
		}
	case "additionalProperties":
		s.validateAdditionalProperties(schema, keyword)
	case "allOf", "anyOf", "oneOf":
		s.validateBranches(keyword, schema.Node, true)
	case "not":
		s.validateBranch(keyword, schema.Node)
	case "default":
		s.validateDefault(schema)
	case "pattern":
		s.validatePattern(keyword)
	case xListType, xListMapKeys, xMapType, xEmbeddedResource, xIntOrString:
		s.validateExtension(schema, keyword)
	case xValidations:
		if len(keyword.List()) > 0 {
			s.withRules = append(s.withRules, schema)
		}
	default:
		s.validateSupported(keyword)
	}
}

// validateSupported refuses the parts of OpenAPI that a CRD cannot have.
func (s *schemaValidator) validateSupported(keyword *field) {
	switch keyword.key() {
	case "$ref", "$schema", "id", "definitions", "dependencies", "patternProperties", "additionalItems":
		if hasEffect(keyword) {
			s.fail(keyword, "is not supported in a CustomResourceDefinition")
		}
	case "uniqueItems":
		if keyword.IsTrue() {
			s.fail(keyword, "cannot be true").withHint("use x-kubernetes-list-type: set")
		}
	case xPreserveUnknownFields:
		if keyword.IsFalse() {
			s.fail(keyword, "must be true or absent")
		}
	}
}

func (s *schemaValidator) validateAdditionalProperties(schema, additional *field) {
	isRestricted := additional.isSet() && !additional.IsTrue()
	if isRestricted && !schema.Get("properties").IsEmpty() {
		s.fail(additional, "cannot be set together with properties")
		return
	}
	if additional.Is(yml.Map) {
		wasInMap := s.inMap
		s.inMap = true
		s.validateSchema(additional)
		s.inMap = wasInMap
	}
}

func (s *schemaValidator) validatePattern(pattern *field) {
	err, seen := s.patternErrors[pattern.Str()]
	if !seen {
		_, err = syntax.Parse(pattern.Str(), syntax.Perl)
		s.patternErrors[pattern.Str()] = err
	}
	if err != nil {
		s.fail(pattern, "is invalid: %v", err)
	}
}

func isRequired(schema *yml.Node, name string) bool {
	return slices.Contains(stringsOf(schema.Get("required")), name)
}

// validateBranches takes an allOf, anyOf or oneOf, of which schema declares the values.
func (s *schemaValidator) validateBranches(branches *field, schema *yml.Node, allowIntOrString bool) {
	if allowIntOrString && branches.key() == "anyOf" && isIntOrString(branches.Node) {
		return
	}
	for i, branch := range branches.children() {
		if allowIntOrString && branches.key() == "allOf" && i == 0 && isIntOrString(branch.Get("anyOf")) {
			branch.Node = branch.Delete(yml.Keys("anyOf"))
		}
		s.validateBranch(branch, schema)
	}
}

// isIntOrString reports whether the branches of an anyOf are the only ones that may have types.
func isIntOrString(branches *yml.Node) bool {
	isOnly := func(branch *yml.Node, typeName string) bool {
		hasMore := func(keyword *field) bool {
			return keyword.key() != "type" && hasEffect(keyword) && isSchemaKeyword(keyword.key())
		}
		return branch.Get("type").Str() == typeName &&
			(len(branch.Fields) == 1 || !slices.ContainsFunc((&field{Node: branch}).children(), hasMore))
	}
	items := branches.List()
	return len(items) == 2 && isOnly(items[0], "integer") && isOnly(items[1], "string")
}

// validateBranch takes a schema below allOf, anyOf, oneOf or not, which may only validate what schema declares.
func (s *schemaValidator) validateBranch(branch *field, schema *yml.Node) {
	for _, keyword := range branch.children() {
		switch keyword.key() {
		case "type", "description", "title", "default", "nullable", "additionalProperties", xPreserveUnknownFields,
			xEmbeddedResource, xIntOrString, xListType, xListMapKeys, xMapType, xValidations:
			if hasEffect(keyword) || keyword.key() == xPreserveUnknownFields && keyword.IsFalse() {
				s.fail(keyword, "cannot be below allOf, anyOf, oneOf or not in a structural schema")
			}
		case "allOf", "anyOf", "oneOf":
			s.validateBranches(keyword, schema, false)
		case "not":
			s.validateBranch(keyword, schema)
		case "items":
			s.validateInnerBranch(keyword, schema.Get("items"), branch)
		case "properties":
			for _, property := range keyword.children() {
				s.validateInnerBranch(property, schema.Get("properties", property.key()), branch)
			}
		case "pattern":
			s.validatePattern(keyword)
		default:
			s.validateSupported(keyword)
		}
	}
}

// validateInnerBranch takes the items or a property of a branch, and their schema outside the branches.
func (s *schemaValidator) validateInnerBranch(inner *field, schema *yml.Node, branch *field) {
	switch {
	case inner.key() == "metadata":
		s.fail(inner, "cannot be below allOf, anyOf, oneOf or not in a structural schema")
	case inner.isSet() && schema == nil && isAtRoot(branch):
		s.fail(inner, "must also be declared outside of allOf, anyOf, oneOf and not")
	default:
		s.validateBranch(inner, schema)
	}
}

// isAtRoot reports whether a branch belongs to the root of a schema. The API server compares no others with it.
func isAtRoot(branch *field) bool {
	path := branch.path()
	keyword := path[slices.Index(path, yml.Key("openAPIV3Schema"))+1].Key
	return slices.Contains([]string{"allOf", "anyOf", "oneOf", "not"}, keyword)
}
