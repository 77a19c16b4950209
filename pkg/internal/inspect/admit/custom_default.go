package admit

import (
	"maps"
	"slices"

	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"k8s.io/apimachinery/pkg/util/json"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
)

// Default returns a custom resource as it is stored: without what its schema lacks, and with the schema's defaults.
// The values that it had keep their positions. Without a valid schema, it returns o.
func (d *Definition) Default(o kube.Object) kube.Object {
	compiled, err := d.schemaOf(o)
	if err != nil || compiled == nil {
		return o
	}
	if object := compiled.read(o.Node); object != nil {
		o.Node = withValue(o.Node, object, o.Node.Pos)
	}
	return o
}

// read returns an object as the API server reads it from storage. It returns nil for nil.
func (c *compiledSchema) read(stored *yml.Node) map[string]any {
	var object map[string]any
	if stored == nil || json.Unmarshal(stored.SentJSON(), &object) != nil {
		return nil
	}
	pruning.Prune(object, c.structural, true)
	defaulting.PruneNonNullableNullsWithoutDefaults(object, c.structural)
	defaulting.Default(object, c.structural)
	return object
}

// withValue returns value, which is n after pruning and defaulting, as a tree that shares n's scalars.
// A default gets the position of its parent.
func withValue(n *yml.Node, value any, parent diag.Pos) *yml.Node {
	pos := parent
	if n != nil {
		pos = n.Pos
	}
	switch value := value.(type) {
	case map[string]any:
		return yml.NewMap(pos, fieldsWithValues(n, value, pos)...)
	case []any:
		items := make([]*yml.Node, len(value))
		for i, item := range value {
			items[i] = withValue(n.Lookup(yml.Path{yml.Index(i)}), item, pos)
		}
		return yml.NewList(pos, items...)
	}
	if n != nil && (n.Kind != yml.Null || value == nil) {
		return n
	}
	scalar := *yml.From(value)
	scalar.Pos = pos
	return &scalar
}

func fieldsWithValues(n *yml.Node, values map[string]any, pos diag.Pos) []yml.Field {
	fields := make([]yml.Field, 0, len(values))
	added := maps.Clone(values)
	for _, entry := range n.Entries() {
		if value, isKept := added[entry.Key]; isKept {
			delete(added, entry.Key)
			entry.Value = withValue(entry.Value, value, pos)
			fields = append(fields, entry)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(added)) {
		fields = append(fields, yml.Field{Key: key, Pos: pos, Value: withValue(nil, added[key], pos)})
	}
	return fields
}
