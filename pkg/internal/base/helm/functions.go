package helm

import (
	"encoding/json"
	"fmt"
	"strings"
	"text/template"

	"github.com/BurntSushi/toml"
	"github.com/Masterminds/sprig/v3"
	yamlv3 "go.yaml.in/yaml/v3"
	kubejson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	"github.com/aicr/aicr/pkg/internal/base/meter"
)

// chartError is a message that a chart gives to fail or required.
type chartError string

func (e chartError) Error() string { return string(e) }

// functions returns Helm's template functions, but for those that bind adds.
func (e *execution) functions() template.FuncMap {
	funcs := sprig.TxtFuncMap()
	delete(funcs, "env")
	delete(funcs, "expandenv")
	unmarshalYAML := func(data []byte, into any) error { return yaml.Unmarshal(data, into) }
	funcs["fromYaml"] = mapDecoder(unmarshalYAML)
	funcs["fromJson"] = mapDecoder(json.Unmarshal)
	funcs["fromToml"] = mapDecoder(toml.Unmarshal)
	funcs["fromYamlArray"] = listDecoder(unmarshalYAML)
	funcs["fromJsonArray"] = listDecoder(json.Unmarshal)
	funcs["toYaml"] = encoder(yaml.Marshal)
	funcs["toYamlPretty"] = encoder(marshalPrettyYAML)
	funcs["toJson"] = encoder(json.Marshal)
	funcs["toToml"] = toTOML
	funcs["required"] = e.required
	funcs["fail"] = e.fail
	funcs["lookup"] = e.lookup
	funcs["getHostByName"] = func(string) string { return "" }
	return funcs
}

// bind gives a set of templates the functions that run others of that set.
func (e *execution) bind(set *template.Template) {
	set.Option("missingkey=zero").Funcs(template.FuncMap{
		"include": func(name string, dot any) (string, error) { return e.include(set, name, dot) },
		"tpl":     func(text string, dot any) (string, error) { return e.tpl(set, text, dot) },
	})
}

func (e *execution) include(set *template.Template, name string, dot any) (string, error) {
	const helmsLimit = 1000
	if e.including[name] > helmsLimit {
		return "", chartError("rendering template has a nested reference name: " + name)
	}
	out := e.meter.NewBuffer()
	e.including[name]++
	err := set.ExecuteTemplate(out, name, dot)
	e.including[name]--
	if limit := e.meter.Err(); limit != nil {
		return "", limit // without the places of thousands of callers
	}
	return out.String(), err
}

// tpl runs a text in a copy of the set, so that what it defines is seen only from within it.
func (e *execution) tpl(set *template.Template, text string, dot any) (string, error) {
	const stepsPerCopy, stepsPerAction = 300, 30
	if !strings.Contains(text, "{{") {
		e.meter.Spend(len(text) / 64)
		return withoutNoValue(text), nil
	}
	e.meter.Spend(stepsPerCopy + 2*len(set.Templates()) + len(text)/4 + stepsPerAction*strings.Count(text, "{{"))
	if err := meter.CheckSource(text); err != nil {
		return "", err
	}
	own, err := set.Clone()
	if err != nil {
		return "", err
	}
	e.bind(own)
	parsed, err := own.New(set.Name()).Parse(text)
	if err != nil {
		return "", fmt.Errorf("cannot parse template %q: %w", text, err)
	}
	e.meter.Instrument(parsed)
	out := e.meter.NewBuffer()
	err = parsed.Execute(out, dot)
	if limit := e.meter.Err(); limit != nil {
		return "", limit
	}
	if err != nil {
		return "", fmt.Errorf("error during tpl function execution for %q: %w", text, err)
	}
	return withoutNoValue(out.String()), nil
}

// lookup notes what it was asked. Without a cluster it finds nothing.
func (e *execution) lookup(apiVersion, kind, namespace, name string) map[string]any {
	e.lookupAPIs = append(e.lookupAPIs, apiVersion)
	e.lookupKinds = append(e.lookupKinds, kind)
	found := map[string]any{}
	if e.cluster == nil {
		return found
	}
	if object := e.cluster(apiVersion, kind, namespace, name); object != nil {
		// As in Helm, integers are int64. The text is JSON that was just written, so it cannot fail.
		_ = kubejson.Unmarshal(object.AppendJSON(nil), &found)
	}
	return found
}

// mapDecoder returns a function that gives its failure under the key Error.
func mapDecoder(unmarshal func([]byte, any) error) func(string) map[string]any {
	return func(text string) map[string]any {
		decoded := map[string]any{}
		if err := unmarshal([]byte(text), &decoded); err != nil {
			decoded["Error"] = err.Error()
		}
		return decoded
	}
}

// listDecoder returns a function that gives its failure as the only item.
func listDecoder(unmarshal func([]byte, any) error) func(string) []any {
	return func(text string) []any {
		decoded := []any{}
		if err := unmarshal([]byte(text), &decoded); err != nil {
			return []any{err.Error()}
		}
		return decoded
	}
}

// encoder returns a function that gives "" if it fails.
func encoder(marshal func(any) ([]byte, error)) func(any) string {
	return func(value any) string {
		data, err := marshal(value)
		if err != nil {
			return ""
		}
		return strings.TrimSuffix(string(data), "\n")
	}
}

func marshalPrettyYAML(value any) ([]byte, error) {
	var out strings.Builder
	e := yamlv3.NewEncoder(&out)
	e.SetIndent(2)
	err := e.Encode(value)
	return []byte(out.String()), err
}

func toTOML(value any) string {
	data, err := toml.Marshal(value)
	if err != nil {
		return err.Error()
	}
	return string(data)
}
