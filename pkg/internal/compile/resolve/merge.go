package resolve

import (
	"maps"
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/compile/catalog"
	"github.com/aicr/aicr/pkg/internal/model/spec"
)

// contentRule lists the fields that do not merge the way values do. Any other field needs no entry.
func contentRule() *yml.Rule {
	union := &yml.Rule{Strategy: yml.Union}
	whole := &yml.Rule{Strategy: yml.Replace}
	return &yml.Rule{Keys: map[string]*yml.Rule{
		"constraints": {Strategy: yml.ByName, Item: whole},
		"componentRefs": {Strategy: yml.ByName, Item: &yml.Rule{Keys: map[string]*yml.Rule{
			"dependencyRefs": union, "manifestFiles": union, "preManifestFiles": union, "waivers": union,
		}}},
		"machine": {Keys: map[string]*yml.Rule{
			"extensions":    {Strategy: yml.Union, EmptyClears: true},
			"kernelModules": {Strategy: yml.ByName, EmptyClears: true, Item: whole},
		}},
		"validation": {Item: &yml.Rule{Keys: map[string]*yml.Rule{
			"checks":        {Strategy: yml.Union, EmptyClears: true},
			"constraints":   {Strategy: yml.ByName, EmptyClears: true, Item: whole},
			"nodeSelection": whole,
		}}},
	}}
}

// merger lays overlays and mixins over each other, as trees.
type merger struct {
	catalog *catalog.Catalog
	rule    *yml.Rule
	tree    *yml.Node
	// inOverlays holds each component that some overlay names without `optional`.
	inOverlays map[string]bool
	// added holds the first entry without `optional` of each component merged so far.
	added map[string]*spec.Ref
	// held are optional entries that wait for a mixin to add their component. They then go on top of
	// its entry, which would otherwise undo them.
	held map[string][]heldEntry
	d    *diag.List
}

type heldEntry struct {
	ref *spec.Ref
	// mixin is nil for an overlay's entry.
	mixin *spec.Mixin
}

func merge(c *catalog.Catalog, overlays []*spec.Overlay, mixins []*spec.Mixin, d *diag.List) *yml.Node {
	m := merger{
		catalog: c, rule: contentRule(), d: d,
		inOverlays: map[string]bool{}, added: map[string]*spec.Ref{}, held: map[string][]heldEntry{},
		tree: yml.NewMap(diag.Pos{}).With("componentRefs", yml.NewList(diag.Pos{})).With("constraints", yml.NewList(diag.Pos{})),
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
func (m *merger) layHeld(mixin *spec.Mixin) {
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
			m.tree = m.rule.Merge(m.tree, yml.NewMap(at).With("componentRefs", yml.NewList(at, m.effective(held.ref))))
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

func (m *merger) lay(spec *yml.Node, refs []spec.Ref, mixin *spec.Mixin) {
	var entries []*yml.Node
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
	layer := yml.NewMap(spec.At()).With("componentRefs", yml.NewList(spec.At(), entries...))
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
func withoutBlanks(n *yml.Node, levels int) *yml.Node {
	for _, f := range n.Fields {
		if f.Value.Kind == yml.Null || f.Value.Kind == yml.String && f.Value.Text == "" {
			n = n.With(f.Key, nil)
		} else if levels > 1 && f.Value.Kind == yml.Map {
			n = n.With(f.Key, withoutBlanks(f.Value, levels-1))
		}
	}
	return n
}

// effective returns an entry without the fields that inherit: empty ones, and a false for a flag
// that stays true once set. It warns where the author will have meant to clear a value.
func (m *merger) effective(ref *spec.Ref) *yml.Node {
	entry := ref.Node.With("optional", nil)
	for _, f := range entry.Fields {
		sticky := f.Key == "cleanup" || f.Key == "healthCheckSkip"
		if !f.Value.IsEmpty() && (!sticky || f.Value.IsTrue()) {
			continue
		}
		entry = entry.With(f.Key, nil)
		if inherited := m.current("componentRefs", ref.Name).Get(f.Key); inherited != nil && f.Value.Kind != yml.Map {
			m.d.Warnf(f.Pos, "%s: %s does not clear the inherited value", f.Key, f.Value).
				WithNote(inherited.Pos, "this stays in force").WithHint("remove the line, or change the overlay that sets it")
		}
	}
	return entry
}

// withDefaults fills the empty fields of each component from the registry.
func withDefaults(c *catalog.Catalog, tree *yml.Node) *yml.Node {
	refs := slices.Clone(tree.Get("componentRefs").Items)
	present := make(map[string]bool, len(refs))
	for _, ref := range refs {
		present[ref.Get("name").Str()] = true
	}
	for i, ref := range refs {
		entry := c.Entry(ref.Get("name").Str())
		fill := func(key string, value *yml.Node) {
			if ref.Get(key) == nil && !value.IsEmpty() {
				ref = ref.With(key, value)
			}
		}
		helm := entry.Node.Get("helm")
		kustomize := entry.Node.Get("kustomize")
		fill("namespace", helm.Get("defaultNamespace"))
		switch {
		case typeOf(ref, entry) == spec.TypeKustomize:
			fill("source", kustomize.Get("defaultSource"))
			fill("tag", kustomize.Get("defaultTag"))
			fill("path", kustomize.Get("defaultPath"))
		case strings.HasPrefix(ref.Get("source").Str(), "file://"): // the registry describes another chart
		default:
			chart := entry.Helm.DefaultChart
			fill("source", helm.Get("defaultRepository"))
			fill("version", helm.Get("defaultVersion"))
			fill("chart", yml.Text(chart[strings.LastIndexByte(chart, '/')+1:], helm.At("defaultChart")))
		}
		refs[i] = withRegistryEdges(ref, entry, present)
	}
	return tree.With("componentRefs", yml.NewList(tree.Pos, refs...))
}

// typeOf returns a component's type in its usual spelling, inferring it if it is absent.
func typeOf(ref *yml.Node, entry *spec.Component) string {
	given := ref.Get("type").Str()
	switch {
	case strings.EqualFold(given, spec.TypeHelm):
		return spec.TypeHelm
	case strings.EqualFold(given, spec.TypeKustomize):
		return spec.TypeKustomize
	case given != "":
		return given
	case entry.Kustomize != spec.KustomizeDefaults{}:
		return spec.TypeKustomize
	case !ref.Get("path").IsEmpty() && entry.Helm.DefaultRepository == "" && ref.Get("chart").IsEmpty() && ref.Get("version").IsEmpty():
		return spec.TypeKustomize
	}
	return spec.TypeHelm
}
