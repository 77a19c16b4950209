package resolve

import (
	"maps"
	"slices"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/compile/catalog"
	"github.com/aicr/aicr/pkg/internal/model/spec"
)

// contentRule lists the fields that do not merge the way values do. Any other field needs no entry.
func contentRule() *yml.Rule {
	whole := &yml.Rule{Strategy: yml.Replace}
	union := &yml.Rule{Strategy: yml.Union}
	clearableUnion := &yml.Rule{Strategy: yml.Union, EmptyClears: true}
	clearableByName := &yml.Rule{Strategy: yml.ByName, EmptyClears: true, Item: whole}

	ref := &yml.Rule{Keys: map[string]*yml.Rule{
		"dependencyRefs":   union,
		"manifestFiles":    union,
		"preManifestFiles": union,
		"valuesFrom":       union,
		"waitFor":          union,
		"waivers":          union,
	}}
	machine := &yml.Rule{Keys: map[string]*yml.Rule{
		"extensions":    clearableUnion,
		"kernelModules": clearableByName,
	}}
	phase := &yml.Rule{Keys: map[string]*yml.Rule{
		"checks":        clearableUnion,
		"constraints":   clearableByName,
		"nodeSelection": whole,
	}}
	return &yml.Rule{Keys: map[string]*yml.Rule{
		"constraints":   {Strategy: yml.ByName, Item: whole},
		"componentRefs": {Strategy: yml.ByName, Item: ref},
		"machine":       machine,
		"validation":    {Item: phase},
	}}
}

// merger lays overlays and mixins over each other, as trees.
type merger struct {
	catalog *catalog.Catalog
	rule    *yml.Rule
	// tree is the spec.Content that has been merged so far.
	tree *yml.Node
	// inOverlays holds each component that some overlay names without `optional`.
	inOverlays map[string]bool
	// added holds the first entry without `optional` of each component merged so far.
	added map[string]*spec.Ref
	// pending are optional entries that wait for a mixin to add their component. They then go on top of
	// its entry, which would otherwise undo them.
	pending map[string][]pendingEntry
	// appends holds each component that an entry so far has appended to.
	appends map[string]bool
	// namedBy holds the overlay or mixin that lists each of the valuesFiles.
	namedBy map[*diag.Source]*diag.Source
	d       *diag.List
}

type pendingEntry struct {
	ref *spec.Ref
	// mixin is nil for an overlay's entry.
	mixin *spec.Mixin
}

// merge returns the tree of a spec.Content: the overlays in order, and then the mixins.
func merge(c *catalog.Catalog, selected selection, mixins []*spec.Mixin, d *diag.List) *yml.Node {
	overlays := selected.applied
	emptyList := yml.NewList(diag.Pos{})
	m := merger{
		catalog:    c,
		rule:       contentRule(),
		tree:       yml.NewMap(diag.Pos{}).With("componentRefs", emptyList).With("constraints", emptyList),
		inOverlays: componentsIn(overlays),
		added:      map[string]*spec.Ref{},
		pending:    map[string][]pendingEntry{},
		appends:    map[string]bool{},
		namedBy:    selected.namedBy,
		d:          d,
	}
	for _, overlay := range overlays {
		m.apply(overlay.Spec.Node, m.entries(overlay.Spec.ComponentRefs, nil))
	}
	for _, mixin := range mixins {
		m.checkMixin(mixin)
		m.apply(mixin.Spec.Node, m.entries(mixin.Spec.ComponentRefs, mixin))
		m.applyPending(mixin)
	}
	m.warnMisspelt()
	return m.tree
}

// componentsIn returns the components that the overlays name without `optional`.
func componentsIn(overlays []*spec.Overlay) map[string]bool {
	names := map[string]bool{}
	for _, overlay := range overlays {
		for i := range overlay.Spec.ComponentRefs {
			if ref := &overlay.Spec.ComponentRefs[i]; !ref.Optional {
				names[ref.Name] = true
			}
		}
	}
	return names
}

// entries returns the refs of an overlay or a mixin that can be merged now, and keeps the rest pending.
func (m *merger) entries(refs []spec.Ref, mixin *spec.Mixin) []*yml.Node {
	var entries []*yml.Node
	for i := range refs {
		ref := &refs[i]
		isAdded := m.added[ref.Name] != nil
		if ref.Optional && !isAdded && !m.inOverlays[ref.Name] {
			m.pending[ref.Name] = append(m.pending[ref.Name], pendingEntry{ref: ref, mixin: mixin})
			continue
		}
		if !ref.Optional && !isAdded {
			m.added[ref.Name] = ref
		}
		entries = append(entries, m.stacked(m.withoutInherited(ref)))
	}
	return entries
}

// apply merges the spec of an overlay or a mixin, with entries in place of its componentRefs.
func (m *merger) apply(content *yml.Node, entries []*yml.Node) {
	layer := refsLayer(content.At(), entries...)
	if constraints := content.Get("constraints"); !constraints.IsEmpty() {
		layer = layer.With("constraints", constraints)
	}
	if machine := content.Get("machine"); !machine.IsEmpty() {
		layer = layer.With("machine", withoutBlanks(machine, 1))
	}
	if validation := content.Get("validation"); !validation.IsEmpty() {
		layer = layer.With("validation", withoutBlanks(validation, 2))
	}
	m.tree = m.rule.Merge(m.tree, layer)
}

func refsLayer(pos diag.Pos, entries ...*yml.Node) *yml.Node {
	return yml.NewMap(pos).With("componentRefs", yml.NewList(pos, entries...))
}

// applyPending merges the optional entries that waited for the components that a mixin has added.
func (m *merger) applyPending(mixin *spec.Mixin) {
	for i := range mixin.Spec.ComponentRefs {
		first := &mixin.Spec.ComponentRefs[i]
		if m.added[first.Name] != first {
			continue
		}
		for _, entry := range m.pending[first.Name] {
			if entry.mixin != nil {
				m.checkMixinEntry(entry.mixin, entry.ref)
			}
			layer := refsLayer(entry.ref.At(), m.stacked(m.withoutInherited(entry.ref)))
			m.tree = m.rule.Merge(m.tree, layer)
		}
	}
}

// warnMisspelt reports each dropped entry that was most likely meant for a component of the recipe.
func (m *merger) warnMisspelt() {
	for _, name := range slices.Sorted(maps.Keys(m.pending)) {
		if m.added[name] != nil || m.catalog.Components[name] != nil {
			continue
		}
		if near := diag.Nearest(name, slices.Sorted(maps.Keys(m.added))); near != "" {
			pos := m.pending[name][0].ref.At("name")
			m.d.Warnf(pos, "the optional entry is dropped: there is no component %q", name).
				WithHint("did you mean %q?", near)
		}
	}
}

// current returns the merged entry of that name in one of the tree's lists, or nil.
func (m *merger) current(list, name string) *yml.Node {
	for _, item := range m.tree.Get(list).List() {
		if item.Get("name").Str() == name {
			return item
		}
	}
	return nil
}

// withoutBlanks drops the nulls and empty texts in the top levels of a map: they inherit.
func withoutBlanks(n *yml.Node, levels int) *yml.Node {
	for _, field := range n.Fields {
		value := field.Value
		isBlank := value.Is(yml.Null) || value.Is(yml.String) && value.Text == ""
		if isBlank {
			n = n.With(field.Key, nil)
		} else if levels > 1 && value.Is(yml.Map) {
			n = n.With(field.Key, withoutBlanks(value, levels-1))
		}
	}
	return n
}

// withoutInherited returns an entry without the fields that inherit. It warns where the author will
// have meant to clear a value.
func (m *merger) withoutInherited(ref *spec.Ref) *yml.Node {
	entry := ref.Node.With("optional", nil)
	for _, field := range entry.Fields {
		if !inherits(field) {
			continue
		}
		entry = entry.With(field.Key, nil)
		inherited := m.current("componentRefs", ref.Name).Get(field.Key)
		if inherited != nil && !field.Value.Is(yml.Map) {
			m.d.Warnf(field.Pos, "%s: %s does not clear the inherited value", field.Key, field.Value).
				WithNote(inherited.Pos, "this stays in force").
				WithHint("remove the line, or change the overlay that sets it")
		}
	}
	return entry
}

// inherits reports whether a ref's field leaves the earlier value in force.
func inherits(field yml.Field) bool {
	staysTrueOnceSet := field.Key == "cleanup" || field.Key == "healthCheckSkip"
	if staysTrueOnceSet {
		return !field.Value.IsTrue()
	}
	return field.Value.IsEmpty()
}
