package admit

import (
	"net/url"
	"regexp/syntax"
	"slices"
	"strings"

	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"

	"github.com/aicr/aicr/pkg/internal/base/yml"
)

func (j *judge) crd(root *place) {
	spec := root.in("spec")
	group := spec.in("group")
	names := spec.in("names")
	j.requireName(group, subdomain())
	if !group.IsEmpty() && !strings.Contains(group.Str(), ".") {
		j.fail(group, "must be a domain with at least one dot")
	}
	j.requireName(names.in("plural"), letterLabel())
	j.name(names.in("singular"), letterLabel())
	for _, short := range names.in("shortNames").each() {
		j.name(short, letterLabel())
	}
	j.require(names.in("kind"))
	j.requireOneOf(spec.in("scope"), "Namespaced", "Cluster")
	name := root.in("metadata", "name")
	want := names.Get("plural").Str() + "." + group.Str()
	if name.Str() != want {
		j.fail(name, "must be the plural and the group: %q", want)
	}
	if preserve := spec.in("preserveUnknownFields"); preserve.IsTrue() {
		j.fail(preserve, "cannot be true").Hint = "set x-kubernetes-preserve-unknown-fields in the schema"
	}
	if dotted := "." + group.Str(); strings.HasSuffix(dotted, ".k8s.io") || strings.HasSuffix(dotted, ".kubernetes.io") {
		approval := root.in("metadata", "annotations", "api-approved.kubernetes.io")
		if u, err := url.ParseRequestURI(approval.Str()); !strings.HasPrefix(approval.Str(), "unapproved") && (err != nil || u.Host == "") {
			j.fail(approval, "must be a URL, or start with \"unapproved\", in the protected group %s", group.Str())
		}
	}
	if conversion := spec.in("conversion"); conversion.Get("strategy").Str() == "Webhook" {
		j.require(conversion.in("webhook", "conversionReviewVersions"))
		j.webhookClient(conversion.in("webhook", "clientConfig"))
	}
	j.crdVersions(spec.in("versions"))
}

func (j *judge) crdVersions(versions *place) {
	j.distinct(versions.each(), "name")
	stored := 0
	s := structure{judge: j, patterns: map[string]error{}, compiled: map[ruleSite][]cel.CompilationResult{}}
	for _, version := range versions.each() {
		j.requireName(version.in("name"), letterLabel())
		for _, column := range version.in("additionalPrinterColumns").each() {
			j.require(column.in("name"))
			j.require(column.in("jsonPath"))
			j.requireOneOf(column.in("type"), "string", "integer", "number", "boolean", "date")
		}
		if version.Get("storage").IsTrue() {
			stored++
		}
		if schema := version.in("schema", "openAPIV3Schema"); j.require(schema) {
			s.root(schema)
		}
	}
	if stored != 1 {
		j.fail(versions, "must have exactly one storage version, not %d", stored)
	}
}

// structure applies the rules for a structural schema to the nodes, since converting megabytes of
// schemas for the API server's library would cost more than all other rules together.
type structure struct {
	*judge
	patterns map[string]error
	compiled map[ruleSite][]cel.CompilationResult
	// sites are the schemas with CEL rules in the version at hand.
	sites []*place
}

func (s *structure) root(schema *place) {
	if kind := schema.in("type"); !kind.IsEmpty() && kind.Str() != "object" {
		s.fail(kind, "must be object at the root")
	}
	for _, field := range schema.in("properties", "metadata", "properties").each() {
		if key := field.step.Key; key != "name" && key != "generateName" {
			s.fail(field, "cannot be in a schema: of metadata, only name and generateName can")
		}
	}
	s.sites = nil
	s.schema(schema)
	if !slices.ContainsFunc(s.faults, func(f *Fault) bool { return f.OnlyHelm == 0 }) {
		s.rules(schema, s.sites)
	}
}

func (s *structure) schema(p *place) {
	kind := p.Get("type").Str()
	switch kind {
	case "object", "string", "integer", "number", "boolean":
	case "array":
		if !p.Get("items").Is(yml.Map) {
			s.fail(p.in("items"), "must be one schema, in an array")
		}
	case "":
		if !p.Get("x-kubernetes-int-or-string").IsTrue() && !p.Get("x-kubernetes-preserve-unknown-fields").IsTrue() {
			s.fail(p.in("type"), "is required in a structural schema").Hint = "give a type, or x-kubernetes-preserve-unknown-fields: true"
		}
	default:
		s.oneOf(p.in("type"), "object", "array", "string", "integer", "number", "boolean")
	}
	for _, f := range p.Entries() {
		if f.Key != "type" && f.Key != "description" {
			s.keyword(p.child(yml.Key(f.Key), f.Value))
		}
	}
}

func (s *structure) keyword(p *place) {
	switch p.step.Key {
	case "properties":
		for _, property := range p.each() {
			s.schema(property)
		}
	case "items", "additionalProperties":
		if p.step.Key != "items" && p.isSet() && !p.IsTrue() && !p.parent.Get("properties").IsEmpty() {
			s.fail(p, "cannot be set together with properties")
		} else if p.Is(yml.Map) {
			s.schema(p)
		}
	case "$ref", "$schema", "id", "definitions", "dependencies", "patternProperties", "additionalItems":
		if !p.IsEmpty() {
			s.fail(p, "is not supported in a CustomResourceDefinition")
		}
	case "default":
		if reason := refusesDefault(p.parent.Node); reason != "" {
			s.fail(p, "does not fit its own schema: %s", reason)
		}
	case rulesKey:
		if len(p.List()) > 0 {
			s.sites = append(s.sites, p.parent)
		}
	case "uniqueItems":
		if p.IsTrue() {
			s.fail(p, "cannot be true").Hint = "use x-kubernetes-list-type: set"
		}
	case "x-kubernetes-preserve-unknown-fields":
		if p.IsFalse() {
			s.fail(p, "must be true or absent")
		}
	case "x-kubernetes-list-type":
		s.oneOf(p, "atomic", "set", "map")
		if p.Str() == "map" {
			s.listMap(p.parent)
		}
	case "pattern":
		err, seen := s.patterns[p.Str()]
		if !seen {
			_, err = syntax.Parse(p.Str(), syntax.Perl)
			s.patterns[p.Str()] = err
		}
		if err != nil {
			s.fail(p, "is invalid: %v", err)
		}
	case "allOf", "anyOf", "oneOf":
		for _, branch := range p.each() {
			s.branch(branch, p.parent.Get("x-kubernetes-int-or-string").IsTrue())
		}
	case "not":
		s.branch(p, false)
	}
}

func (s *structure) listMap(list *place) {
	keys := list.in("x-kubernetes-list-map-keys")
	items := list.Get("items")
	s.require(keys)
	for _, key := range keys.each() {
		property := items.Get("properties", key.Str())
		if property == nil || property.Get("default") == nil && !slices.Contains(texts(items.Get("required")), key.Str()) {
			s.fail(key, "is %q, which must be a property of the items that is required or has a default", key.Str())
		}
	}
}

// branch judges a schema below allOf, anyOf, oneOf or not, which may only validate.
func (s *structure) branch(p *place, intOrString bool) {
	for _, keyword := range p.each() {
		key := keyword.step.Key
		switch key {
		case "type", "description", "title", "default", "nullable":
			numberOrText := key == "type" && (keyword.Str() == "integer" || keyword.Str() == "string")
			if !keyword.IsEmpty() && !keyword.IsFalse() && (!numberOrText || !intOrString && !isIntOrString(p.parent)) {
				s.fail(keyword, "cannot be below allOf, anyOf, oneOf or not in a structural schema")
			}
		case "properties", "allOf", "anyOf", "oneOf":
			for _, inner := range keyword.each() {
				s.branch(inner, intOrString)
			}
		case "items", "not":
			s.branch(keyword, false)
		}
	}
}

func isIntOrString(p *place) bool {
	return p.step.Key == "anyOf" && p.String() == `[{"type":"integer"},{"type":"string"}]`
}
