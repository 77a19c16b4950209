package settings

import (
	"slices"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/yml"
)

// overDefaults lays a cluster's entry over the fleet's defaults, each setting by its strategy.
func (f *Fleet) overDefaults(own *yml.Node) *yml.Node {
	merged := yml.Merge(f.Defaults, own)
	for _, s := range f.settings {
		inherited := f.Defaults.Get(s.key)
		given := own.Get(s.key)
		if inherited == nil || given == nil {
			continue
		}
		switch s.strategy {
		case "merge":
			merged = f.removeNulls(merged, own, yml.Keys(s.key))
		case "append":
			merged = merged.With(s.key, appendItems(inherited, given))
		case "union":
			union := &yml.Rule{Strategy: yml.Union}
			merged = merged.With(s.key, union.Merge(inherited, given))
		}
	}
	return f.removeNulls(merged, own, yml.Keys("labels"), yml.Keys("criteria", "labels"))
}

// appendItems moves an item that both lists have to its later place, since the last assignment wins.
func appendItems(inherited, given *yml.Node) *yml.Node {
	if !given.Is(yml.List) {
		return given
	}
	var items []*yml.Node
	for _, item := range inherited.List() {
		isRepeated := slices.ContainsFunc(given.Items, func(other *yml.Node) bool { return other.Str() == item.Str() })
		if !isRepeated {
			items = append(items, item)
		}
	}
	return yml.NewList(given.Pos, append(items, given.Items...)...)
}

// removeNulls removes the keys of the defaults that a cluster sets to null, which would otherwise
// decode as an empty value. The paths are the spellings of one map.
func (f *Fleet) removeNulls(merged, own *yml.Node, spellings ...yml.Path) *yml.Node {
	var inherited []string
	for _, path := range spellings {
		inherited = append(inherited, f.Defaults.Lookup(path).Keys()...)
	}
	for _, key := range inherited {
		isNull := func(path yml.Path) bool { return own.Lookup(path).Get(key).Is(yml.Null) }
		if !slices.ContainsFunc(spellings, isNull) {
			continue
		}
		for _, path := range spellings {
			merged = merged.Delete(append(slices.Clip(path), yml.Key(key)))
		}
	}
	return merged
}

// warnMisspeltNulls reports a null that nearly names a key of the defaults. It removes nothing, and adds
// an empty label instead.
func (f *Fleet) warnMisspeltNulls(own *yml.Node, d *diag.List) {
	for _, s := range f.settings {
		if s.strategy != "merge" {
			continue
		}
		inherited := f.Defaults.Get(s.key)
		for _, entry := range own.Get(s.key).Entries() {
			if !entry.Value.Is(yml.Null) || inherited.Get(entry.Key) != nil {
				continue
			}
			if meant := diag.Nearest(entry.Key, inherited.Keys()); meant != "" && own.Get(s.key, meant) == nil {
				d.Warnf(entry.Pos, "this removes nothing: the defaults' %s has no %s", s.key, entry.Key).
					WithHint(`did you mean %q? For a label with an empty value, write ""`, meant)
			}
		}
	}
}
