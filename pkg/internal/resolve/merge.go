package resolve

import (
	"maps"
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/catalog"
	"github.com/aicr/aicr/pkg/internal/values"
)

// contentRule lists the fields that do not merge the way values do. Any other field needs no entry.
func contentRule() *values.Rule {
	union, whole := &values.Rule{Strategy: values.Union}, &values.Rule{Strategy: values.Replace}
	return &values.Rule{Keys: map[string]*values.Rule{
		"constraints": {Strategy: values.ByName, Item: whole},
		"componentRefs": {Strategy: values.ByName, Item: &values.Rule{Keys: map[string]*values.Rule{
			"dependencyRefs": union, "manifestFiles": union, "preManifestFiles": union, "waivers": union,
		}}},
		"machine": {Keys: map[string]*values.Rule{
			"extensions":    {Strategy: values.Union, EmptyClears: true},
			"kernelModules": {Strategy: values.ByName, EmptyClears: true, Item: whole},
		}},
		"validation": {Item: &values.Rule{Keys: map[string]*values.Rule{
			"checks":        {Strategy: values.Union, EmptyClears: true},
			"constraints":   {Strategy: values.ByName, EmptyClears: true, Item: whole},
			"nodeSelection": whole,
		}}},
	}}
}

// merger lays overlays and mixins over each other, as trees.
type merger struct {
	catalog *catalog.Catalog
	rule    *values.Rule
	tree    *values.Node
	// inOverlays holds each component that some overlay names without `optional`.
	inOverlays map[string]bool
	// added holds the first entry without `optional` of each component merged so far.
	added map[string]*catalog.Ref
	// held are optional entries that wait for a mixin to add their component. They then go on top of
	// its entry, which would otherwise undo them.
	held map[string][]heldEntry
	d    *diag.List
}

type heldEntry struct {
	ref *catalog.Ref
	// mixin is nil for an overlay's entry.
	mixin *catalog.Mixin
}

func merge(c *catalog.Catalog, overlays []*catalog.Overlay, mixins []*catalog.Mixin, d *diag.List) *values.Node {
	m := merger{
		catalog: c, rule: contentRule(), d: d,
		inOverlays: map[string]bool{}, added: map[string]*catalog.Ref{}, held: map[string][]heldEntry{},
		tree: values.NewMap(diag.Pos{}).With("componentRefs", values.NewList(diag.Pos{})).With("constraints", values.NewList(diag.Pos{})),
	}
	for _, o := range overlays {
		for i := range o.Spec.ComponentRefs {
			if ref := &o.Spec.ComponentRefs[i]; !ref.Optional {
				m.inOverlays[ref.Name] = true
			}
		}
	}
	for _, o := range overlays {
		m.lay(o.Spec.Node, o.Spec.ComponentRefs, nil)
	}
	for _, mixin := range mixins {
		m.checkMixin(mixin)
		m.lay(mixin.Spec.Node, mixin.Spec.ComponentRefs, mixin)
		m.layHeld(mixin)
	}
	m.warnMisspelt()
	return m.tree
}

// warnMisspelt reports each dropped entry that was most likely meant for a component of the recipe.
func (m *merger) warnMisspelt() {
	for name, entries := range m.held {
		if m.added[name] != nil || m.catalog.Components[name] != nil {
			continue
		}
		if near := diag.Nearest(name, slices.Sorted(maps.Keys(m.added))); near != "" {
			m.d.Warnf(entries[0].ref.At("name"), "the optional entry is dropped: there is no component %q", name).WithHint("did you mean %q?", near)
		}
	}
}

// layHeld merges the optional entries that waited for the components of a mixin.
func (m *merger) layHeld(mixin *catalog.Mixin) {
	for i := range mixin.Spec.ComponentRefs {
		first := &mixin.Spec.ComponentRefs[i]
		if m.added[first.Name] != first {
			continue
		}
		for _, held := range m.held[first.Name] {
			if held.mixin != nil {
				m.checkMixinEntry(held.mixin, held.ref, first)
			}
			at := held.ref.At()
			m.tree = m.rule.Merge(m.tree, values.NewMap(at).With("componentRefs", values.NewList(at, m.effective(held.ref))))
		}
	}
}

// current returns the merged entry of that name in one of the tree's lists, or nil.
func (m *merger) current(list, name string) *values.Node {
	for _, item := range m.tree.Get(list).List() {
		if item.Get("name").Str() == name {
			return item
		}
	}
	return nil
}

func (m *merger) lay(spec *values.Node, refs []catalog.Ref, mixin *catalog.Mixin) {
	var entries []*values.Node
	for i := range refs {
		ref := &refs[i]
		if ref.Optional && !m.inOverlays[ref.Name] && m.added[ref.Name] == nil {
			m.held[ref.Name] = append(m.held[ref.Name], heldEntry{ref, mixin})
			continue
		}
		if !ref.Optional && m.added[ref.Name] == nil {
			m.added[ref.Name] = ref
		}
		entries = append(entries, m.effective(ref))
	}
	layer := values.NewMap(spec.At()).With("componentRefs", values.NewList(spec.At(), entries...))
	if constraints := spec.Get("constraints"); !constraints.IsEmpty() {
		layer = layer.With("constraints", constraints)
	}
	if machine := spec.Get("machine"); !machine.IsEmpty() {
		layer = layer.With("machine", withoutBlanks(machine, 1))
	}
	if validation := spec.Get("validation"); !validation.IsEmpty() {
		layer = layer.With("validation", withoutBlanks(validation, 2))
	}
	m.tree = m.rule.Merge(m.tree, layer)
}

// withoutBlanks drops the nulls and empty texts in the top levels of a map: they inherit.
func withoutBlanks(n *values.Node, levels int) *values.Node {
	for _, f := range n.Fields {
		if f.Value.Kind == values.Null || f.Value.Kind == values.String && f.Value.Text == "" {
			n = n.With(f.Key, nil)
		} else if levels > 1 && f.Value.Kind == values.Map {
			n = n.With(f.Key, withoutBlanks(f.Value, levels-1))
		}
	}
	return n
}

// effective returns an entry without the fields that inherit: empty ones, and a false for a flag
// that stays true once set. It warns where the author will have meant to clear a value.
func (m *merger) effective(ref *catalog.Ref) *values.Node {
	entry := ref.Node.With("optional", nil)
	for _, f := range entry.Fields {
		sticky := f.Key == "cleanup" || f.Key == "healthCheckSkip"
		if !f.Value.IsEmpty() && (!sticky || f.Value.IsTrue()) {
			continue
		}
		entry = entry.With(f.Key, nil)
		if inherited := m.current("componentRefs", ref.Name).Get(f.Key); inherited != nil && f.Value.Kind != values.Map {
			m.d.Warnf(f.Pos, "%s: %s does not clear the inherited value", f.Key, f.Value).
				WithNote(inherited.Pos, "this stays in force").WithHint("remove the line, or change the overlay that sets it")
		}
	}
	return entry
}

// withDefaults fills the empty fields of each component from the registry.
func withDefaults(c *catalog.Catalog, tree *values.Node) *values.Node {
	refs := slices.Clone(tree.Get("componentRefs").Items)
	present := make(map[string]bool, len(refs))
	for _, ref := range refs {
		present[ref.Get("name").Str()] = true
	}
	for i, ref := range refs {
		entry := c.Entry(ref.Get("name").Str())
		fill := func(key string, value *values.Node) {
			if ref.Get(key) == nil && !value.IsEmpty() {
				ref = ref.With(key, value)
			}
		}
		helm, kustomize := entry.Node.Get("helm"), entry.Node.Get("kustomize")
		fill("namespace", helm.Get("defaultNamespace"))
		switch {
		case typeOf(ref, entry) == catalog.TypeKustomize:
			fill("source", kustomize.Get("defaultSource"))
			fill("tag", kustomize.Get("defaultTag"))
			fill("path", kustomize.Get("defaultPath"))
		case strings.HasPrefix(ref.Get("source").Str(), "file://"): // the registry describes another chart
		default:
			chart := entry.Helm.DefaultChart
			fill("source", helm.Get("defaultRepository"))
			fill("version", helm.Get("defaultVersion"))
			fill("chart", values.Text(chart[strings.LastIndexByte(chart, '/')+1:], helm.At("defaultChart")))
		}
		refs[i] = withRegistryEdges(ref, entry, present)
	}
	return tree.With("componentRefs", values.NewList(tree.Pos, refs...))
}

// typeOf returns a component's type in its usual spelling, inferring it if it is absent.
func typeOf(ref *values.Node, entry *catalog.Component) string {
	switch given := ref.Get("type").Str(); {
	case strings.EqualFold(given, catalog.TypeHelm):
		return catalog.TypeHelm
	case strings.EqualFold(given, catalog.TypeKustomize):
		return catalog.TypeKustomize
	case given != "":
		return given
	case entry.Kustomize != catalog.KustomizeDefaults{}:
		return catalog.TypeKustomize
	case !ref.Get("path").IsEmpty() && entry.Helm.DefaultRepository == "" && ref.Get("chart").IsEmpty() && ref.Get("version").IsEmpty():
		return catalog.TypeKustomize
	}
	return catalog.TypeHelm
}
