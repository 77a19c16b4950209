package helm

import (
	"fmt"
	"maps"
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// maxSchemasPerValue bounds the schemas that one value is held against, which references can multiply.
const maxSchemasPerValue = 10_000

// checkReferences refuses a schema that would take the validator too long.
func checkReferences(root *jsonschema.Schema) error {
	counts := map[*jsonschema.Schema]int{}
	seen := map[*jsonschema.Schema]bool{}
	for queue := []*jsonschema.Schema{root}; len(queue) > 0; queue = queue[1:] {
		schema := queue[0]
		if schema == nil || seen[schema] {
			continue
		}
		seen[schema] = true
		if countSchemas(schema, counts) > maxSchemasPerValue {
			return fmt.Errorf("its values.schema.json is over the limit of %d schemas a value", maxSchemasPerValue)
		}
		queue = append(queue, forSameValue(schema)...)
		queue = append(queue, forValuesWithin(schema)...)
	}
	return nil
}

// countSchemas returns how many schemas apply to the value that this one does, or just over the limit.
func countSchemas(schema *jsonschema.Schema, counts map[*jsonschema.Schema]int) int {
	if count, known := counts[schema]; known || schema == nil {
		return count
	}
	counts[schema] = 1 // the validator reports a cycle
	count := 1
	for _, other := range forSameValue(schema) {
		count = min(count+countSchemas(other, counts), maxSchemasPerValue+1)
	}
	counts[schema] = count
	return count
}

// forSameValue and forValuesWithin return the schemas that one hands on to. Some are nil.
func forSameValue(s *jsonschema.Schema) []*jsonschema.Schema {
	return slices.Concat([]*jsonschema.Schema{s.Ref, s.Not, s.If, s.Then, s.Else}, s.AllOf, s.AnyOf, s.OneOf)
}

func forValuesWithin(s *jsonschema.Schema) []*jsonschema.Schema {
	additional, _ := s.AdditionalProperties.(*jsonschema.Schema)
	items, _ := s.Items.(*jsonschema.Schema)
	within := []*jsonschema.Schema{additional, items, s.Items2020, s.Contains}
	within = slices.AppendSeq(within, maps.Values(s.Properties))
	return slices.AppendSeq(within, maps.Values(s.PatternProperties))
}
