package catalog

import (
	"cmp"
	"maps"
	"slices"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/model/spec"
)

// compat holds the rules about single components that NVIDIA AICR's catalogs expect of the tool.
type compat struct {
	Functions  map[string]*spec.When    `json:"functions"`
	Components map[string]spec.Features `json:"components"`
}

func loadCompat(text string, d *diag.List) compat {
	var c compat
	src := &diag.Source{Name: builtinPrefix + "compat.yaml", Role: "compatibility rule", Text: text}
	yml.Decode(yml.ParseValues(src, d), &c, d)
	return c
}

// complete gives a registry entry the features that it does not set itself, and resolves its
// named validations.
func (c compat) complete(entry *spec.Component, d *diag.List) {
	supplied := c.Components[entry.Name]
	spec.CheckChoice(entry.Node, "podSecurity", d, "privileged", "baseline", "restricted")
	entry.PodSecurity = cmp.Or(entry.PodSecurity, supplied.PodSecurity)
	if entry.Creates == nil {
		entry.Creates = supplied.Creates
	}
	if entry.Install == nil {
		entry.Install = supplied.Install
	}
	if entry.VersionAnnotations == nil {
		entry.VersionAnnotations = supplied.VersionAnnotations
	}
	if entry.CIDRLists == nil {
		entry.CIDRLists = supplied.CIDRLists
	}
	for i := range entry.Validations {
		rule := &entry.Validations[i]
		checkConditions(rule.Node.Get("conditions"), d)
		switch {
		case (rule.Function == "") == (rule.When == nil):
			d.Errorf(rule.At(), "a validation needs either function or when")
		case rule.When != nil:
		case c.Functions[rule.Function] == nil:
			d.Errorf(rule.At("function"), "unknown validation function %q", rule.Function).
				WithChoices(rule.Function, slices.Collect(maps.Keys(c.Functions)))
		default:
			rule.When = c.Functions[rule.Function]
		}
	}
}

func checkConditions(conditions *yml.Node, d *diag.List) {
	var names []string
	for criterion := range spec.Named {
		names = append(names, criterion.String())
	}
	for _, f := range conditions.Entries() {
		if !slices.Contains(names, f.Key) {
			d.Errorf(f.Pos, "unknown criterion %q", f.Key).WithChoices(f.Key, names)
		}
	}
}
