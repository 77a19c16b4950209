package catalog

import (
	"maps"
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/model/spec"
)

// warnUnreadFields reports the fields of a registry entry that no bundle reads as they are written.
func warnUnreadFields(entry *spec.Component, d *diag.List) {
	if paths := entry.Node.Get("nodeScheduling", "system", "taintStrPaths"); !paths.IsEmpty() {
		d.Warnf(paths.Pos, "no flag writes to the taintStrPaths of system").
			WithHint("--workload-gate writes to those of accelerated")
	}
	for _, key := range []string{"defaultChart", "defaultVersion"} {
		value := entry.Node.Get("helm", key)
		if !value.IsEmpty() && entry.Kustomize != (spec.KustomizeDefaults{}) {
			d.Warnf(value.Pos, "%s has no effect on a Kustomize component", key).
				WithHint("remove it; kustomize.defaultTag is the revision")
		}
	}
	for _, rule := range entry.Validations {
		if !strings.EqualFold(rule.Severity, "error") && diag.IsTypo(rule.Severity, "error") {
			d.Warnf(rule.At("severity"), "severity %q counts as warning", rule.Severity).
				WithHint(`did you mean "error"?`)
		}
	}
}

// warnMisspeltComponents reports names in the registry that are allowed to be absent, and nearly are a component's.
func (c *Catalog) warnMisspeltComponents(d *diag.List) {
	known := c.componentNames()
	for _, entry := range c.Components {
		for _, name := range optionalNames(entry) {
			if _, isKnown := slices.BinarySearch(known, name.Str()); isKnown {
				continue
			}
			i := slices.IndexFunc(known, func(other string) bool { return diag.IsTypo(name.Str(), other) })
			if i >= 0 && known[i] != entry.Name {
				d.Warnf(name.Pos, "this has no effect: the catalog has no component %q", name.Text).
					WithHint("did you mean %q?", known[i])
			}
		}
	}
}

// optionalNames returns the components that an entry names without needing them in the recipe.
func optionalNames(entry *spec.Component) []*yml.Node {
	names := slices.Clone(entry.Node.Get("after").List())
	for _, annotation := range entry.Node.Get("versionAnnotations").List() {
		names = append(names, annotation.Get("component"))
	}
	for _, rule := range entry.Node.Get("validations").List() {
		names = append(names, rule.Get("when", "componentDisabled"))
	}
	return slices.DeleteFunc(names, (*yml.Node).IsEmpty)
}

// componentNames returns those of the registry, the overlays and the mixins, sorted.
func (c *Catalog) componentNames() []string {
	names := slices.Collect(maps.Keys(c.Components))
	for _, ref := range c.allRefs() {
		if c.Components[ref.Name] == nil {
			names = append(names, ref.Name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
