package schema

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"os"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/testkit/need"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func parseJSON(text []byte) any { return must(jsonschema.UnmarshalJSON(bytes.NewReader(text))) }

// validator returns a function that checks each document of a YAML text against a kind's schema.
func validator(t *testing.T, name string) func(text string) error {
	kind, _ := Find(name)
	compiler := jsonschema.NewCompiler()
	if err := compiler.AddResource("schema.json", parseJSON(kind.JSON())); err != nil {
		t.Fatal(err)
	}
	compiled := must(compiler.Compile("schema.json"))
	return func(text string) error {
		var d diag.List
		documents := yml.Parse(&diag.Source{Name: name, Text: text}, &d)
		if d.HasErrors() || len(documents) == 0 {
			t.Fatalf("cannot parse:\n%s", text)
		}
		for _, document := range documents {
			if err := compiled.Validate(parseJSON(document.AppendJSON(nil))); err != nil {
				return err
			}
		}
		return nil
	}
}

// yamlFiles returns the YAML files at or below root, which need not exist.
func yamlFiles(files fs.FS, root string) []string {
	var names []string
	_ = fs.WalkDir(files, root, func(name string, _ fs.DirEntry, err error) error { // it returns no error
		if err == nil && strings.HasSuffix(name, ".yaml") {
			names = append(names, name)
		}
		return nil
	})
	return names
}

func TestSchemasAcceptCatalogs(t *testing.T) {
	kindOf := map[string]string{"registry.yaml": "registry", "overlays": "overlay", "mixins": "mixin"}
	const reference = "corpus/catalog"
	for _, dir := range []string{"../../../../recipes", "../starter/files", reference} {
		t.Run(dir, func(t *testing.T) {
			if dir == reference {
				dir = need.SharedData(t, reference)
			}
			files := os.DirFS(dir)
			seen := 0
			for root, kind := range kindOf {
				validate := validator(t, kind)
				for _, name := range yamlFiles(files, root) {
					seen++
					text := must(fs.ReadFile(files, name))
					if err := validate(string(text)); err != nil {
						t.Errorf("%s: %v", name, err)
					}
				}
			}
			if seen < 2 {
				t.Errorf("found %d files", seen)
			}
		})
	}
}

func TestSchemaRejectsMisspellings(t *testing.T) {
	const sound = "{apiVersion: aicr.run/v1alpha2, kind: RecipeMetadata, metadata: {name: a}, " +
		"spec: {criteria: {service: x}, componentRefs: [{name: app, namespace: x, overrides: {a: 1}}]}}"
	validate := validator(t, "overlay")
	if err := validate(sound); err != nil {
		t.Fatal(err)
	}
	for right, wrong := range map[string]string{
		"overrides":      "overides",
		"namespace":      "namspace",
		"service":        "servce",
		"RecipeMetadata": "RecipeMetdata",
		"v1alpha2":       "v9",
	} {
		if validate(strings.Replace(sound, right, wrong, 1)) == nil {
			t.Errorf("%s is accepted", wrong)
		}
	}
}

func TestEveryPropertyIsDescribed(t *testing.T) {
	var walk func(path string, text json.RawMessage)
	walk = func(path string, text json.RawMessage) {
		var s struct {
			Properties                  map[string]json.RawMessage
			Items, AdditionalProperties json.RawMessage
		}
		if json.Unmarshal(text, &s) != nil {
			return // absent, or false
		}
		for key, property := range s.Properties {
			var p struct{ Description string }
			if json.Unmarshal(property, &p) != nil || p.Description == "" {
				t.Errorf("%s.%s has no description; comment its field, and list its file in gofiles.go", path, key)
			}
			walk(path+"."+key, property)
		}
		walk(path, s.Items)
		walk(path, s.AdditionalProperties)
	}
	for _, kind := range Kinds() {
		validator(t, kind.Name)
		walk(kind.Name, kind.JSON())
	}
}
