package lint

import (
	"maps"
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/compile/catalog"
	"github.com/aicr/aicr/pkg/internal/compile/resolve"
)

// reportShadowed reports the registry's settings that something else always hides.
func reportShadowed(c *catalog.Catalog, recipes []*resolve.Recipe, d *diag.List) {
	for _, name := range slices.Sorted(maps.Keys(c.Components)) {
		entry := c.Components[name]
		if old := entry.Replaces; old != nil {
			lost := slices.DeleteFunc(old.Node.Keys(), func(key string) bool { return entry.Node.Get(key) != nil || key == "displayName" })
			if len(lost) > 0 {
				warn(d, ShadowedSetting, entry.At("name"), "this entry replaces an earlier one whole, so %s loses: %s", name, strings.Join(lost, ", ")).
					WithNote(old.At("name"), "the earlier entry").WithHint("repeat those fields here, or set version and namespace in an overlay instead")
			}
		}
		if !isOwn(c, entry.At()) {
			continue
		}
		for _, alias := range entry.Node.Get("valueOverrideKeys").List() {
			if alias.Text != name && c.Components[alias.Text] != nil {
				warn(d, ShadowedSetting, alias.Pos, "the alias %s is the name of another component, which wins", alias.Text).WithHint("remove the alias")
			}
		}
		for field, key := range map[string]string{"source": "defaultRepository", "version": "defaultVersion", "namespace": "defaultNamespace"} {
			if setting := entry.Node.Get("helm", key); !setting.IsEmpty() {
				if winner := alwaysOverridden(recipes, name, field, setting); winner != nil {
					warn(d, ShadowedSetting, setting.Pos, "%s of %s has no effect: every recipe sets another %s", key, name, field).
						WithNote(winner.Pos, "such as here").WithHint("keep the value in one place")
				}
			}
		}
	}
}

// alwaysOverridden returns a value that wins over setting, if one does in each recipe with the component.
func alwaysOverridden(recipes []*resolve.Recipe, name, field string, setting *yml.Node) *yml.Node {
	var winner *yml.Node
	for _, r := range recipes {
		if ref := r.Ref(name); ref != nil {
			winner = ref.Node.Get(field)
			if winner.Str() == setting.Text {
				return nil
			}
		}
	}
	return winner
}
