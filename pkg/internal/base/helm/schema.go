package helm

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
)

// Violation is a value that a values.schema.json refuses.
type Violation struct {
	// Keys lead to the value. A list index is a key too.
	Keys    []string
	Message string
}

// ErrRemoteSchema says that a schema refers to another document, which is never fetched.
var ErrRemoteSchema = errors.New("its values.schema.json refers to a document outside the chart")

// Violations checks the values against the schemas of the chart and its enabled subcharts.
func (c *Chart) Violations(r Request) ([]Violation, error) {
	if !hasSchema(c.loaded) {
		return nil, nil
	}
	enabled, renderValues, err := c.prepare(r)
	if err != nil {
		return nil, err
	}
	merged, _ := renderValues["Values"].(chartutil.Values)
	return violations(enabled, merged, nil)
}

func hasSchema(c *chart.Chart) bool {
	return c.Schema != nil || slices.ContainsFunc(c.Dependencies(), hasSchema)
}

// violations checks a chart and its subcharts. prefix leads to values in those of the top chart.
func violations(c *chart.Chart, values map[string]any, prefix []string) ([]Violation, error) {
	found, err := validate(c.Schema, values, prefix)
	for _, sub := range c.Dependencies() {
		subValues, ok := values[sub.Name()].(map[string]any)
		if !ok {
			continue
		}
		subFound, subErr := violations(sub, subValues, appendToCopy(prefix, sub.Name()))
		found = append(found, subFound...)
		err = errors.Join(err, subErr)
	}
	return found, err
}

func validate(schemaText []byte, values map[string]any, prefix []string) ([]Violation, error) {
	if schemaText == nil {
		return nil, nil
	}
	schema, err := compileSchema(schemaText)
	if err != nil {
		return nil, err
	}
	failure, failed := errors.AsType[*jsonschema.ValidationError](schema.Validate(values))
	if !failed {
		return nil, nil
	}
	return rootCauses(failure, prefix, message.NewPrinter(language.English)), nil
}

func compileSchema(text []byte) (*jsonschema.Schema, error) {
	const address = "file:///values.schema.json"
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	if err != nil {
		return nil, fmt.Errorf("its values.schema.json is not JSON: %w", err)
	}
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(jsonschema.SchemeURLLoader{}) // it knows no scheme
	if err := compiler.AddResource(address, document); err != nil {
		return nil, err
	}
	schema, err := compiler.Compile(address)
	if _, isRemote := errors.AsType[*jsonschema.LoadURLError](err); isRemote {
		return nil, ErrRemoteSchema
	}
	if err != nil {
		return nil, fmt.Errorf("its values.schema.json is invalid: %w", err)
	}
	return schema, checkReferences(schema)
}

// rootCauses returns the leaves of a tree of errors, with one Violation for each unknown key.
func rootCauses(failure *jsonschema.ValidationError, prefix []string, printer *message.Printer) []Violation {
	var found []Violation
	for _, cause := range failure.Causes {
		found = append(found, rootCauses(cause, prefix, printer)...)
	}
	if found != nil {
		return found
	}
	keys := slices.Concat(prefix, failure.InstanceLocation)
	unknown, ok := failure.ErrorKind.(*kind.AdditionalProperties)
	if !ok {
		return []Violation{{Keys: keys, Message: failure.ErrorKind.LocalizedString(printer)}}
	}
	for _, key := range unknown.Properties {
		found = append(found, Violation{Keys: appendToCopy(keys, key), Message: "there is no such value"})
	}
	return found
}
