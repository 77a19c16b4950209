package admit

import (
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apimachinery/pkg/util/version"
	"k8s.io/kube-openapi/pkg/validation/spec"
)

// numberFormatsMinor is the first version that holds a number to its format, such as int32.
const numberFormatsMinor = 36

// schemaValidator returns a validator that knows just the formats that the server does.
func (s Server) schemaValidator(props *apiextensions.JSONSchemaProps) (validation.SchemaValidator, error) {
	// A server keeps to the formats of the version before it, so that it can be rolled back.
	previous := version.MajorMinor(1, uint(max(s.Minor-1, 0)))
	stripUnknown := validation.StripUnsupportedFormatsPostProcessorForVersion(previous)
	strip := func(schema *spec.Schema) error {
		if s.Minor < numberFormatsMinor && (schema.Type.Contains("integer") || schema.Type.Contains("number")) {
			schema.Format = ""
		}
		return stripUnknown(schema)
	}
	var schema spec.Schema
	if err := validation.ConvertJSONSchemaPropsWithPostProcess(props, &schema, strip); err != nil {
		return nil, err
	}
	return validation.NewSchemaValidatorFromOpenAPI(&schema), nil
}
