package admit

import (
	"slices"
	"strings"
	"unicode"

	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
)

func (v *validator) validateColumn(column *field) {
	v.require(column.child("name"))
	v.requirePathBelow(column.child("jsonPath"), ".")
	v.requireOneOf(column.child("type"), "string", "integer", "number", "boolean", "date")
	v.oneOf(column.child("format"), "int32", "int64", "float", "double", "byte", "date", "date-time", "password")
}

// requirePathBelow takes a JSON path.
func (v *validator) requirePathBelow(path *field, prefixes ...string) {
	hasPrefix := func(prefix string) bool { return strings.HasPrefix(path.Str(), prefix) }
	if v.require(path) && !slices.ContainsFunc(prefixes, hasPrefix) {
		v.fail(path, `is %q, and must start with "%s"`, path.Str(), strings.Join(prefixes, `" or "`))
	}
}

func (v *validator) validateDeprecation(version *field) {
	const maxBytes = 256
	warning := version.child("deprecationWarning")
	isUnprintable := func(r rune) bool { return !unicode.IsPrint(r) }
	switch {
	case !warning.isSet():
	case !version.Get("deprecated").IsTrue():
		v.fail(warning, "needs deprecated: true")
	case warning.IsEmpty() || len(warning.Str()) > maxBytes || strings.ContainsFunc(warning.Str(), isUnprintable):
		v.fail(warning, "must be one line of 1 to %d bytes", maxBytes)
	}
}

func (v *validator) validateScale(scale *field) {
	if !scale.isSet() {
		return
	}
	v.requirePathBelow(scale.child("specReplicasPath"), ".spec.")
	v.requirePathBelow(scale.child("statusReplicasPath"), ".status.")
	if selector := scale.child("labelSelectorPath"); !selector.IsEmpty() {
		v.requirePathBelow(selector, ".spec.", ".status.")
	}
}

func (v *validator) validateSelectableFields(version *field) {
	const maxFields = 8
	fields := version.child("selectableFields")
	if fields.IsEmpty() {
		return
	}
	paths := v.unique(fields.children(), "jsonPath")
	if len(paths) > maxFields {
		v.fail(fields, "has %d items, and can have at most %d", len(paths), maxFields)
	}
	_, structural := decodeStructural(trimForRules(version.Get("schema", "openAPIV3Schema"), strings.Join(paths, " ")))
	for _, selectable := range fields.children() {
		if path := selectable.child("jsonPath"); v.require(path) && structural != nil {
			v.validateSelectablePath(path, structural)
		}
	}
}

func (v *validator) validateSelectablePath(path *field, root *schema.Structural) {
	parsed, found, err := cel.ValidFieldPath(path.Str(), root, cel.WithFieldPathAllowArrayNotation(false))
	switch {
	case err != nil:
		v.fail(path, "does not lead to a field of the schema")
	case parsed.Root().String() == "metadata":
		v.fail(path, "cannot lead into metadata")
	case found == nil || !slices.Contains([]string{"string", "boolean", "integer"}, found.Type):
		v.fail(path, "must lead to a string, a boolean or an integer")
	}
}

func (v *validator) validateConversion(conversion *field) {
	if !conversion.isSet() {
		return
	}
	v.requireOneOf(conversion.child("strategy"), "None", "Webhook")
	client := conversion.child("webhook", "clientConfig")
	versions := conversion.child("webhook", "conversionReviewVersions")
	if conversion.Get("strategy").Str() != "Webhook" {
		if client.isSet() || !versions.IsEmpty() {
			v.fail(conversion.child("webhook"), "needs strategy: Webhook")
		}
		return
	}
	v.validateReviewVersions(versions)
	v.validateWebhookClient(client)
}
