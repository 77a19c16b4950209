package catalog

import (
	"maps"
	"path"
	"slices"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/model/spec"
)

// warnMisspeltSwitches reports each entry that disables a component which the catalog does not have, and
// seems meant for one that it has. Any other name may belong to a layer that this run leaves out.
func (c *Catalog) warnMisspeltSwitches(d *diag.List) {
	defined := map[string]bool{}
	for name := range c.Components {
		defined[name] = true
	}
	var switches []*spec.Ref
	for _, ref := range c.allRefs() {
		hasContent := ref.Source != "" || ref.Path != "" || len(ref.ManifestFiles) > 0
		if hasContent {
			defined[ref.Name] = true
		} else if !ref.Optional && !ref.Enabled() {
			switches = append(switches, ref)
		}
	}
	names := slices.Sorted(maps.Keys(defined))
	for _, ref := range switches {
		if defined[ref.Name] {
			continue
		}
		if meant := c.meantComponent(ref.Name, names); meant != "" {
			d.Warnf(ref.At("name"), "this disables nothing: the catalog has no component %q", ref.Name).
				WithHint("did you mean %q?", meant)
		}
	}
}

// meantComponent returns the one of names that word is an alias, the chart or a misspelling of, or "".
func (c *Catalog) meantComponent(word string, names []string) string {
	for _, name := range names {
		entry := c.Entry(name)
		if slices.Contains(entry.ValueOverrideKeys, word) || path.Base(entry.Helm.DefaultChart) == word {
			return name
		}
	}
	return diag.Nearest(word, names)
}

// allRefs returns the entries of every overlay and mixin.
func (c *Catalog) allRefs() []*spec.Ref {
	var all []*spec.Ref
	add := func(refs []spec.Ref) {
		for i := range refs {
			all = append(all, &refs[i])
		}
	}
	for _, overlay := range c.Overlays {
		add(overlay.Spec.ComponentRefs)
	}
	for _, mixin := range c.Mixins {
		add(mixin.Spec.ComponentRefs)
	}
	return all
}
