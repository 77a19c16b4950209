package admit_test

import (
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/yml"
)

// runKubeconform returns the files below dir that kubeconform refuses, or nil if it is not installed. Its schemas
// are made from the server's OpenAPI and from the CRDs. Like the server, they refuse unknown fields only for apply.
func (j *judge) runKubeconform(dir string) map[string]bool {
	if _, err := exec.LookPath("kubeconform"); err != nil {
		return nil
	}
	refused := map[string]bool{}
	for _, verb := range []string{create, apply, update} {
		schemas := filepath.Join(dir, "schemas", verb)
		j.writeSchemas(schemas, verb)
		location := schemas + "/{{.Group}}-{{.ResourceKind}}-{{.ResourceAPIVersion}}.json"
		command := exec.Command("kubeconform", "-output", "json", "-schema-location", location, verb)
		command.Dir = dir
		output, err := command.Output()
		if len(output) == 0 {
			j.t.Fatalf("kubeconform: %v", err)
		}
		for _, result := range literal(string(output)).Get("resources").List() {
			if message := result.Get("msg").Str(); strings.Contains(message, "could not find schema") {
				j.leftOut["(by kubeconform alone, and counted as taken) for want of a schema that it can load"]++
				continue
			}
			refused[result.Get("filename").Str()] = true
		}
	}
	return refused
}

func (j *judge) writeSchemas(dir, verb string) {
	isWritten := map[string]bool{}
	for _, tried := range j.trials {
		s := tried.subject
		group, version, hasGroup := strings.Cut(s.APIVersion(), "/")
		if !hasGroup {
			version = group
		}
		name := group + "-" + strings.ToLower(s.Kind()) + "-" + version + ".json"
		if isWritten[name] {
			continue
		}
		isWritten[name] = true
		var schema *yml.Node
		if s.crd != nil {
			schema = schemaOf(s.crd, version)
			for _, key := range []string{"apiVersion", "kind", "metadata"} {
				schema = schema.Set(yml.Keys("properties", key), literal("{}"))
			}
			schema = toJSONSchema(schema, verb == apply)
		} else {
			schema = literal("{}").With("$ref", text("#/components/schemas/"+j.server.definitionName(s.Object)))
			for _, definition := range j.server.schemas(s.APIVersion()).Entries() {
				path := yml.Keys("components", "schemas", definition.Key)
				schema = schema.Set(path, toJSONSchema(definition.Value, verb == apply))
			}
		}
		writeFile(j.t, filepath.Join(dir, name), schema.AppendJSON(nil))
	}
}

// toJSONSchema allows null wherever the server would drop it.
func toJSONSchema(schema *yml.Node, isStrict bool) *yml.Node {
	if !schema.Is(yml.Map) {
		return schema
	}
	schema = schema.Delete(yml.Keys("description"))
	for _, key := range []string{"items", "additionalProperties"} {
		if inner := schema.Get(key); inner != nil {
			schema = schema.With(key, toJSONSchema(inner, isStrict))
		}
	}
	for _, property := range schema.Get("properties").Entries() {
		converted := toJSONSchema(property.Value, isStrict)
		if !slices.Contains(stringsIn(schema.Get("required")), property.Key) {
			converted = literal("{}").With("anyOf", yml.NewList(diag.Pos{}, converted, literal(`{"type": "null"}`)))
		}
		schema = schema.Set(yml.Keys("properties", property.Key), converted)
	}
	isOpen := schema.Get("x-kubernetes-preserve-unknown-fields").IsTrue() || schema.Get("additionalProperties") != nil
	if isStrict && schema.Get("properties") != nil && !isOpen {
		schema = schema.With("additionalProperties", literal("false"))
	}
	return schema
}
