package lint

import (
	"maps"
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/compile/catalog"
	"github.com/aicr/aicr/pkg/internal/compile/resolve"
	"github.com/aicr/aicr/pkg/internal/model/spec"
)

// reportShadowed reports the registry's settings that something else always hides.
func reportShadowed(c *catalog.Catalog, recipes []*resolve.Recipe, d *diag.List) {
	for _, name := range slices.Sorted(maps.Keys(c.Components)) {
		entry := c.Components[name]
		reportLostFields(entry, d)
		if isEditable(c, entry.At()) {
			reportShadowedAliases(c, entry, d)
			reportOverriddenDefaults(entry, recipes, d)
		}
	}
}

// reportLostFields reports what an earlier layer's entry sets, and the entry that replaces it does not.
func reportLostFields(entry *spec.Component, d *diag.List) {
	if entry.Replaces == nil {
		return
	}
	var lost []string
	for _, key := range entry.Replaces.Node.Keys() {
		if entry.Node.Get(key) == nil && key != "displayName" && key != "merge" {
			lost = append(lost, key)
		}
	}
	// An entry that was copied whole before the built-in one had gates loses nothing that it ever had.
	lacksOnlyGates := slices.Equal(lost, []string{"waitFor"}) && catalog.IsBuiltin(entry.Replaces.At().File())
	if len(lost) == 0 || lacksOnlyGates {
		return
	}
	warn(d, ShadowedSetting, entry.At("name"),
		"this entry replaces an earlier one whole, so %s loses: %s", entry.Name, strings.Join(lost, ", ")).
		WithNote(entry.Replaces.At("name"), "the earlier entry").
		WithHint("add `merge: true` to keep them")
}

func reportShadowedAliases(c *catalog.Catalog, entry *spec.Component, d *diag.List) {
	for _, alias := range entry.Node.Get("valueOverrideKeys").List() {
		if alias.Text != entry.Name && c.Components[alias.Text] != nil {
			warn(d, ShadowedSetting, alias.Pos,
				"the alias %s is the name of another component, which wins", alias.Text).
				WithHint("remove the alias")
		}
	}
}

func reportOverriddenDefaults(entry *spec.Component, recipes []*resolve.Recipe, d *diag.List) {
	defaultKeys := map[string]string{
		"source":    "defaultRepository",
		"version":   "defaultVersion",
		"namespace": "defaultNamespace",
	}
	for field, key := range defaultKeys {
		setting := entry.Node.Get("helm", key)
		if setting.IsEmpty() {
			continue
		}
		if winner := alwaysOverridden(recipes, entry.Name, field, setting); winner != nil {
			warn(d, ShadowedSetting, setting.Pos,
				"%s of %s has no effect: every recipe sets another %s", key, entry.Name, field).
				WithNote(winner.Pos, "such as here").
				WithHint("keep the value in one place")
		}
	}
}

// alwaysOverridden returns a value that wins over setting, if one does in each recipe with the component.
func alwaysOverridden(recipes []*resolve.Recipe, name, field string, setting *yml.Node) *yml.Node {
	var winner *yml.Node
	for _, r := range recipes {
		ref := r.Ref(name)
		if ref == nil {
			continue
		}
		winner = ref.Node.Get(field)
		if winner.Str() == setting.Text {
			return nil
		}
	}
	return winner
}
