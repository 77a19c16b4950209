package helm

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
	helm "helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/aicr/aicr/pkg/internal/base/yml"
)

// MaxReleaseSize is the most that a release's Secret can hold.
const MaxReleaseSize = 1 << 20

// RefusesKube returns the chart's kubeVersion if the given version does not meet it, and otherwise "".
func (c *Chart) RefusesKube(version string) string {
	if want := c.loaded.Metadata.KubeVersion; want != "" && !chartutil.IsCompatibleRange(want, "v"+version) {
		return want
	}
	return ""
}

// Mentions reports whether a template or a default value of the chart or a subchart holds the text.
func (c *Chart) Mentions(text string) bool { return mentions(c.loaded, []byte(text)) }

func mentions(c *helm.Chart, text []byte) bool {
	holds := func(f *helm.File) bool { return bytes.Contains(f.Data, text) }
	return slices.ContainsFunc(c.Raw, holds) || slices.ContainsFunc(c.Dependencies(), func(sub *helm.Chart) bool { return mentions(sub, text) })
}

// Oversize returns the size of the release's Secret if that is over the limit, and otherwise 0.
// Helm stores the output, the values and the files of the top chart.
func (c *Chart) Oversize(given *yml.Node, output []File) int {
	stored := struct {
		Chart    *helm.Chart
		Config   *yml.Node
		Manifest string
	}{Chart: c.loaded, Config: given}
	var manifest strings.Builder
	for _, f := range output {
		manifest.WriteString("---\n# Source: " + f.Name + "\n" + f.Text)
	}
	stored.Manifest = manifest.String()
	text, _ := json.Marshal(stored) // it was all read from YAML
	size := base64.StdEncoding.EncodedLen(len(text))
	// The quick compression settles nearly every case; Helm uses the slow one.
	for _, level := range []int{gzip.BestSpeed, gzip.BestCompression} {
		if size > MaxReleaseSize {
			var packed bytes.Buffer
			w, _ := gzip.NewWriterLevel(&packed, level) // the levels are valid, and a buffer does not fail
			_, _ = w.Write(text)
			_ = w.Close()
			size = base64.StdEncoding.EncodedLen(packed.Len())
		}
	}
	if size <= MaxReleaseSize {
		return 0
	}
	return size
}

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
	enabled, top, err := c.prepare(r)
	if err != nil {
		return nil, err
	}
	merged, _ := top["Values"].(chartutil.Values)
	return violations(enabled, merged, nil)
}

func hasSchema(c *helm.Chart) bool {
	return c.Schema != nil || slices.ContainsFunc(c.Dependencies(), hasSchema)
}

func violations(c *helm.Chart, merged map[string]any, prefix []string) ([]Violation, error) {
	found, err := validate(c.Schema, merged, prefix)
	for _, sub := range c.Dependencies() {
		if own, ok := merged[sub.Name()].(map[string]any); ok {
			more, subErr := violations(sub, own, append(slices.Clip(prefix), sub.Name()))
			found = append(found, more...)
			err = errors.Join(err, subErr)
		}
	}
	return found, err
}

func validate(schemaText []byte, merged map[string]any, prefix []string) ([]Violation, error) {
	if schemaText == nil {
		return nil, nil
	}
	const address = "file:///values.schema.json"
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(schemaText))
	if err != nil {
		return nil, fmt.Errorf("its values.schema.json is not JSON: %w", err)
	}
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(jsonschema.SchemeURLLoader{}) // it knows no scheme
	if err := compiler.AddResource(address, document); err != nil {
		return nil, err
	}
	schema, err := compiler.Compile(address)
	if _, remote := errors.AsType[*jsonschema.LoadURLError](err); remote {
		return nil, ErrRemoteSchema
	} else if err != nil {
		return nil, fmt.Errorf("its values.schema.json is invalid: %w", err)
	}
	if failure, ok := errors.AsType[*jsonschema.ValidationError](schema.Validate(merged)); ok {
		return leaves(failure, prefix, message.NewPrinter(language.English)), nil
	}
	return nil, nil
}

func leaves(failure *jsonschema.ValidationError, prefix []string, printer *message.Printer) []Violation {
	var found []Violation
	for _, cause := range failure.Causes {
		found = append(found, leaves(cause, prefix, printer)...)
	}
	if found != nil {
		return found
	}
	keys := slices.Concat(prefix, failure.InstanceLocation)
	if extra, ok := failure.ErrorKind.(*kind.AdditionalProperties); ok {
		for _, key := range extra.Properties {
			found = append(found, Violation{append(slices.Clip(keys), key), "there is no such value"})
		}
		return found
	}
	return []Violation{{keys, failure.ErrorKind.LocalizedString(printer)}}
}
