package resolve

import (
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/model/spec"
)

// overriddenIn returns the Overridden of a recipe with these components. Until the variables are known, it is
// open whether a reference replaces the earlier value, merges with it or gives way to it.
func overriddenIn(refs []*spec.Ref) map[string][]*yml.Node {
	var overridden map[string][]*yml.Node
	for _, ref := range refs {
		if !hasOpenMerge(ref.Overrides) {
			continue
		}
		if overridden == nil {
			overridden = map[string][]*yml.Node{}
		}
		layers := layersOf(ref.Overrides)
		overridden[ref.Name] = layers[:len(layers)-1]
	}
	return overridden
}

func hasOpenMerge(n *yml.Node) bool {
	isInField := func(field yml.Field) bool { return hasOpenMerge(field.Value) }
	return n != nil && (dependsOnEarlier(n) || slices.ContainsFunc(n.Fields, isInField))
}

// layersOf returns trees that, merged in order, give n with the earlier values that it depends on.
func layersOf(n *yml.Node) []*yml.Node {
	top := *n
	top.Overrode = nil
	var layers []*yml.Node // from the top down
	for _, field := range n.Fields {
		below := layersOf(field.Value)
		slices.Reverse(below)
		for i, value := range below {
			if i == len(layers) {
				layers = append(layers, yml.NewMap(n.Pos))
			}
			layers[i].Fields = append(layers[i].Fields, yml.Field{Key: field.Key, Pos: field.Pos, Value: value})
		}
	}
	if layers == nil {
		layers = append(layers, &top)
	}
	slices.Reverse(layers)
	if dependsOnEarlier(n) {
		return append(layersOf(n.Overrode), layers...)
	}
	return layers
}

// dependsOnEarlier reports whether the variables decide what remains of the value that n overrode.
func dependsOnEarlier(n *yml.Node) bool {
	mayBeMap := func(value *yml.Node) bool { return value.Is(yml.Map) || spec.StartsWithVariable(value) }
	return n.Overrode != nil && (mayBeMap(n) && mayBeMap(n.Overrode) || mayBeOmitted(n))
}

func mayBeOmitted(n *yml.Node) bool {
	if n.Is(yml.String) {
		return strings.Contains(n.Text, spec.VariableStart) && strings.Contains(n.Text, ":omit")
	}
	children := slices.Clone(n.Items)
	for _, field := range n.Fields {
		children = append(children, field.Value)
	}
	isKept := func(child *yml.Node) bool { return !mayBeOmitted(child) }
	return len(children) > 0 && !slices.ContainsFunc(children, isKept)
}

// foldOverridden puts a recipe file's earlier values back under the overrides of their components.
func (r *Recipe) foldOverridden(d *diag.List) {
	for _, entry := range r.Node.Get("overridden").Entries() {
		i := slices.IndexFunc(r.ComponentRefs, func(ref *spec.Ref) bool { return ref.Name == entry.Key })
		if i < 0 {
			d.Errorf(entry.Pos, "overridden lists %q, which is not in componentRefs", entry.Key).
				WithChoices(entry.Key, r.Names())
			continue
		}
		var earlier *yml.Node
		for _, layer := range entry.Value.List() {
			spec.CheckOverrides(layer, d)
			if layer.Is(yml.Map) {
				earlier = yml.Merge(earlier, layer)
			}
		}
		r.ComponentRefs[i].Overrides = yml.Merge(earlier, r.ComponentRefs[i].Overrides)
	}
}
