package resolve

import (
	"slices"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/compile/catalog"
	"github.com/aicr/aicr/pkg/internal/model/spec"
)

// stack is a component's overrides and appended items, as far as the overlays have been merged. The items are
// kept apart, since the lists that they extend may lie in a valuesFile, which only the planner reads.
type stack struct {
	overrides *yml.Node
	appended  *yml.Node
}

// override lays values on top. A list that they replace loses what was appended to it.
func (s stack) override(values *yml.Node, d *diag.List) stack {
	return stack{overrides: yml.Merge(s.overrides, values), appended: withoutReplaced(s.appended, values, d)}
}

func withoutReplaced(appended, values *yml.Node, d *diag.List) *yml.Node {
	if appended == nil || values == nil {
		return appended
	}
	if !appended.Is(yml.Map) || !values.Is(yml.Map) {
		if mayBeOmitted(values) || appended.Is(yml.Map) && spec.StartsWithVariable(values) {
			d.Errorf(values.Pos, "a variable cannot decide whether the items of an earlier `append` stay").
				WithNote(appended.Pos, "they are appended here").
				WithHint("append them in this overlay or a later one, or refer to the variable's keys one by one")
		}
		return nil
	}
	for _, field := range appended.Fields {
		appended = appended.With(field.Key, withoutReplaced(field.Value, values.Get(field.Key), d))
	}
	if appended.IsEmpty() {
		return nil
	}
	return appended
}

// concatenate merges two trees of `append`.
func concatenate(earlier, later *yml.Node, d *diag.List) *yml.Node {
	switch {
	case later == nil:
		return earlier
	case earlier == nil:
		return later
	case earlier.Kind != later.Kind:
		d.Errorf(later.Pos, "this is %s, where an earlier `append` has %s", later.Kind, earlier.Kind).
			WithNote(earlier.Pos, "the other is here").
			WithHint("make the two agree")
		return earlier
	case later.Is(yml.List):
		return yml.NewList(later.Pos, slices.Concat(earlier.Items, later.Items)...)
	}
	for _, field := range later.Fields {
		earlier = earlier.With(field.Key, concatenate(earlier.Get(field.Key), field.Value, d))
	}
	return earlier
}

// stacked returns an entry with its valuesFiles, overrides and append laid on the component's earlier ones. Those
// are taken out of the tree, since the entry now holds them.
func (m *merger) stacked(entry *yml.Node) *yml.Node {
	name := entry.Get("name").Str()
	m.appends[name] = m.appends[name] || entry.Get("append") != nil
	if entry.Get("valuesFiles") == nil && !m.appends[name] {
		return entry
	}
	current := m.current("componentRefs", name)
	s := stack{overrides: current.Get("overrides"), appended: current.Get("append")}
	for _, values := range readValuesFiles(m.catalog.Files, entry, m.d) {
		m.namedBy[values.Pos.Source] = entry.Pos.Source
		s = s.override(values, m.d)
	}
	s = s.override(entry.Get("overrides"), m.d)
	s.appended = concatenate(s.appended, entry.Get("append"), m.d)

	if current != nil {
		refs := m.tree.Get("componentRefs")
		items := slices.Clone(refs.Items)
		items[slices.Index(items, current)] = current.With("overrides", nil).With("append", nil)
		m.tree = m.tree.With("componentRefs", yml.NewList(refs.Pos, items...))
	}
	return entry.With("valuesFiles", nil).With("overrides", s.overrides).With("append", s.appended)
}

// readValuesFiles returns the values of each of an entry's valuesFiles that can be read.
func readValuesFiles(files *catalog.Files, entry *yml.Node, d *diag.List) []*yml.Node {
	var all []*yml.Node
	for _, file := range entry.Get("valuesFiles").List() {
		if values := files.Values(file.Text, file.Pos, d); values != nil {
			spec.CheckOverrides(values, d)
			all = append(all, values)
		}
	}
	return all
}

// foldValuesFiles turns the valuesFiles that were written into a recipe file into overrides.
func (r *Recipe) foldValuesFiles(d *diag.List) {
	for _, ref := range r.ComponentRefs {
		for _, values := range slices.Backward(readValuesFiles(r.Catalog.Files, ref.Node, d)) {
			ref.Overrides = yml.Merge(values, ref.Overrides)
		}
		ref.ValuesFiles = nil
	}
}
