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
	Rule    Rule
	// Undecided is true if the caller has said that the real value may pass.
	Undecided bool
}

// Rule is the sort of demand that a value fails.
type Rule int

// The rules. All but OtherRule are about the shape of the values.
const (
	OtherRule Rule = iota
	WrongType
	UnknownKey
	MissingKey
)

// judge turns a schema's errors into violations. isUndecided may be nil.
type judge struct {
	isUndecided func(Violation) bool
	printer     *message.Printer
}

// ErrRemoteSchema says that a schema refers to another document, which is never fetched.
var ErrRemoteSchema = errors.New("its values.schema.json refers to a document outside the chart")

// Violations checks the values against the schemas of the chart and its enabled subcharts.
// isUndecided, if given, tells the violations that come of not knowing a value.
func (c *Chart) Violations(r Request, isUndecided func(Violation) bool) ([]Violation, error) {
	if !hasSchema(c.loaded) {
		return nil, nil
	}
	enabled, renderValues, err := c.prepare(r)
	if err != nil {
		return nil, err
	}
	merged, _ := renderValues["Values"].(chartutil.Values)
	j := judge{isUndecided: isUndecided, printer: message.NewPrinter(language.English)}
	return j.violations(enabled, merged, nil)
}

func hasSchema(c *chart.Chart) bool {
	return c.Schema != nil || slices.ContainsFunc(c.Dependencies(), hasSchema)
}

// violations checks a chart and its subcharts. prefix leads to values in those of the top chart.
func (j judge) violations(c *chart.Chart, values map[string]any, prefix []string) ([]Violation, error) {
	found, err := j.validate(c.Schema, values, prefix)
	for _, sub := range c.Dependencies() {
		subValues, ok := values[sub.Name()].(map[string]any)
		if !ok {
			continue
		}
		subFound, subErr := j.violations(sub, subValues, appendToCopy(prefix, sub.Name()))
		found = append(found, subFound...)
		err = errors.Join(err, subErr)
	}
	return found, err
}

func (j judge) validate(schemaText []byte, values map[string]any, prefix []string) ([]Violation, error) {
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
	return j.rootCauses(failure, prefix), nil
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
func (j judge) rootCauses(failure *jsonschema.ValidationError, prefix []string) []Violation {
	var found, open []Violation
	for _, cause := range failure.Causes {
		branch := j.rootCauses(cause, prefix)
		mayPass := !slices.ContainsFunc(branch, func(v Violation) bool { return !v.Undecided })
		if mayPass && isChoice(failure) && (open == nil || open[0].Rule == WrongType) {
			open = branch
		}
		found = append(found, branch...)
	}
	if open != nil {
		return open
	}
	if found != nil {
		return found
	}
	keys := slices.Concat(prefix, failure.InstanceLocation)
	unknown, ok := failure.ErrorKind.(*kind.AdditionalProperties)
	if !ok {
		v := Violation{Keys: keys, Message: failure.ErrorKind.LocalizedString(j.printer), Rule: ruleOf(failure)}
		v.Undecided = j.isUndecided != nil && j.isUndecided(v)
		return []Violation{v}
	}
	for _, key := range unknown.Properties {
		v := Violation{Keys: appendToCopy(keys, key), Message: "there is no such value", Rule: UnknownKey}
		found = append(found, v)
	}
	return found
}

// isChoice reports whether one of an error's causes going away would be enough.
func isChoice(failure *jsonschema.ValidationError) bool {
	switch failure.ErrorKind.(type) {
	case *kind.AnyOf, *kind.OneOf, *kind.Contains:
		return true
	}
	return false
}

func ruleOf(failure *jsonschema.ValidationError) Rule {
	switch failure.ErrorKind.(type) {
	case *kind.Type:
		return WrongType
	case *kind.Required, *kind.Dependency, *kind.DependentRequired, *kind.MinProperties:
		return MissingKey
	}
	return OtherRule
}
