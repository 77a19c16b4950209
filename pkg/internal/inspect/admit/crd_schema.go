package admit

import (
	"regexp/syntax"
	"slices"
	"strings"

	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"

	"github.com/aicr/aicr/pkg/internal/base/yml"
)

// Kubernetes' extensions of OpenAPI.
const (
	xIntOrString           = "x-kubernetes-int-or-string"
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
}

func newSchemaValidator(v *validator) *schemaValidator {
	return &schemaValidator{
		validator:     v,
		patternErrors: map[string]error{},
		compiledRules: map[compilationKey][]cel.CompilationResult{},
	}
}

// validateRoot takes the openAPIV3Schema of one version.
func (s *schemaValidator) validateRoot(root *field) {
	if rootType := root.child("type"); !rootType.IsEmpty() && rootType.Str() != "object" {
		s.fail(rootType, "must be object at the root")
	}
	for _, property := range root.child("properties", "metadata", "properties").children() {
		if property.key() != "name" && property.key() != "generateName" {
			s.fail(property, "cannot be in a schema: of metadata, only name and generateName can")
		}
	}
	s.withRules = nil
	s.validateSchema(root)

	// CEL assumes a sound schema.
	isRefused := slices.ContainsFunc(s.faults, func(f *Fault) bool { return f.OnlyHelm == 0 })
	if !isRefused {
		s.validateRules(root)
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
		}
	case "additionalProperties":
		s.validateAdditionalProperties(schema, keyword)
	case "allOf", "anyOf", "oneOf":
		for _, branch := range keyword.children() {
			s.validateBranch(branch, schema.Get(xIntOrString).IsTrue())
		}
	case "not":
		s.validateBranch(keyword, false)
	case "default":
		s.validateDefault(schema)
	case "pattern":
		s.validatePattern(keyword)
	case xListType:
		s.validateListType(schema)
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
		if !keyword.IsEmpty() {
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
		s.validateSchema(additional)
	}
}

// validateDefault validates a default against its own schema, CEL rules aside. If the schema itself
// is at fault, other rules say so.
func (s *schemaValidator) validateDefault(schema *field) {
	props, err := decodeSchema(schema.Node)
	if err != nil || props.Default == nil {
		return
	}
	if _, err := structuralschema.NewStructural(props); err != nil { // the validator panics on a $ref
		return
	}
	openAPI, _, err := validation.NewSchemaValidator(props)
	if err != nil {
		return
	}
	var reasons []string
	for _, e := range openAPI.Validate(any(*props.Default)).Errors {
		reasons = append(reasons, strings.TrimSpace(strings.Replace(e.Error(), " in body", "", 1)))
	}
	if len(reasons) > 0 {
		slices.Sort(reasons)
		s.fail(schema.child("default"), "does not fit its own schema: %s", strings.Join(reasons, "; "))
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

func (s *schemaValidator) validateListType(list *field) {
	listType := list.child(xListType)
	s.oneOf(listType, "atomic", "set", "map")
	if listType.Str() != "map" {
		return
	}
	keys := list.child(xListMapKeys)
	s.require(keys)
	for _, key := range keys.children() {
		if !alwaysHasProperty(list.Get("items"), key.Str()) {
			s.fail(key, "is %q, which must be a property of the items that is required or has a default", key.Str())
		}
	}
}

func alwaysHasProperty(schema *yml.Node, name string) bool {
	property := schema.Get("properties", name)
	if property == nil {
		return false
	}
	return property.Get("default") != nil || isRequired(schema, name)
}

func isRequired(schema *yml.Node, name string) bool {
	return slices.Contains(stringsOf(schema.Get("required")), name)
}

// validateBranch takes a schema below allOf, anyOf, oneOf or not, which may only validate. The one
// exception is the types of an int-or-string.
func (s *schemaValidator) validateBranch(branch *field, inIntOrString bool) {
	for _, keyword := range branch.children() {
		switch keyword.key() {
		case "type", "description", "title", "default", "nullable":
			if !isAllowedInBranch(keyword, inIntOrString) {
				s.fail(keyword, "cannot be below allOf, anyOf, oneOf or not in a structural schema")
			}
		case "properties", "allOf", "anyOf", "oneOf":
			for _, inner := range keyword.children() {
				s.validateBranch(inner, inIntOrString)
			}
		case "items", "not":
			s.validateBranch(keyword, false)
		}
	}
}

func isAllowedInBranch(keyword *field, inIntOrString bool) bool {
	if keyword.IsEmpty() || keyword.IsFalse() {
		return true
	}
	if keyword.key() != "type" || keyword.Str() != "integer" && keyword.Str() != "string" {
		return false
	}
	branches := keyword.parent.parent
	return inIntOrString || branches.key() == "anyOf" && branches.String() == `[{"type":"integer"},{"type":"string"}]`
}
