package catalog

import (
	"maps"
	"slices"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/model/spec"
	"github.com/aicr/aicr/recipes"
)

// compat holds the rules about single components that NVIDIA AICR's catalogs expect of the tool.
type compat struct {
	Functions  map[string]*spec.When    `json:"functions"`
	Components map[string]spec.Features `json:"components"`
}

func loadCompat(d *diag.List) compat {
	var c compat
	src := &diag.Source{Name: builtinPrefix + "compat.yaml", Role: "compatibility rule", Text: recipes.Compat()}
	yml.Decode(yml.ParseValues(src, d), &c, d)
	return c
}

// fillFeatures gives a registry entry the features that it does not set itself.
func (c compat) fillFeatures(entry *spec.Component) {
	defaults := c.Components[entry.Name]
	if entry.PodSecurity == "" {
		entry.PodSecurity = defaults.PodSecurity
	}
	if entry.Creates == nil {
		entry.Creates = defaults.Creates
	}
	if entry.Install == nil {
		entry.Install = defaults.Install
	}
	if entry.VersionAnnotations == nil {
		entry.VersionAnnotations = defaults.VersionAnnotations
	}
	if entry.CIDRLists == nil {
		entry.CIDRLists = defaults.CIDRLists
	}
}

// resolveRule checks a validation. If it names a function, it gets that function's condition.
func (c compat) resolveRule(rule *spec.Rule, d *diag.List) {
	checkConditions(rule.Node.Get("conditions"), d)
	hasFunction := rule.Function != ""
	hasWhen := rule.When != nil
	if hasFunction == hasWhen {
		d.Errorf(rule.At(), "a validation needs either function or when")
		return
	}
	if hasWhen {
		return
	}
	rule.When = c.Functions[rule.Function]
	if rule.When == nil {
		d.Errorf(rule.At("function"), "unknown validation function %q", rule.Function).
			WithChoices(rule.Function, slices.Collect(maps.Keys(c.Functions)))
	}
}

func checkConditions(conditions *yml.Node, d *diag.List) {
	names := spec.CriterionNames()
	for _, condition := range conditions.Entries() {
		if !slices.Contains(names, condition.Key) {
			d.Errorf(condition.Pos, "unknown criterion %q", condition.Key).WithChoices(condition.Key, names)
		}
	}
}
