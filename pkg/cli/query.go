package cli

import (
	"cmp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/compile/resolve"
	"github.com/aicr/aicr/pkg/internal/model/plan"
	"github.com/aicr/aicr/pkg/internal/model/spec"
)

func (a *app) queryCommand() *cobra.Command {
	var in input
	var selector string
	format := "yaml"
	cmd := &cobra.Command{
		Use:     "query --selector PATH",
		Short:   "Print one part of a recipe, with its components' values",
		Example: "  aicr query -r recipe.yaml --selector components.gpu-operator.values.driver",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			wrapped, err := in.recipe(a, cmd)
			if err != nil {
				return err
			}
			var d diag.List
			r := resolve.Handle(*wrapped).Open()
			references := plan.ReferencesOf(r, plan.DefaultName)
			found := selectNode(r.Hydrated(func(ref *spec.Ref) *yml.Node {
				return references.Expand(plan.CatalogValues(r.Catalog.Files, ref, &d), &d)
			}), selector, &d)
			err = cmp.Or(a.check(d), a.gate())
			switch {
			case err != nil:
				return err
			case format == "json":
				return a.print(yml.EncodeJSON(found))
			case found.Kind == yml.String:
				return a.print([]byte(strings.TrimSuffix(found.Text, "\n") + "\n"))
			}
			return a.print(yml.Encode(found))
		},
	}
	in.addRecipeFlags(a, cmd)
	a.addConfigFlag(cmd)
	stringFlag(cmd, &selector, "selector", "", "dotted `path` to print; . is everything")
	_ = cmd.MarkFlagRequired("selector") // the flag exists
	choiceFlag(cmd, &format, "format", "t", "output format", "yaml", "json")
	return cmd
}

func selectNode(root *yml.Node, selector string, d *diag.List) *yml.Node {
	pos := diag.At("--selector " + selector)
	var path yml.Path
	if text := strings.TrimPrefix(selector, "."); text != "" {
		if err := path.UnmarshalText([]byte(text)); err != nil {
			d.Errorf(pos, "%v", err)
		}
	}
	for i, step := range path {
		if root.Lookup(path[:i+1]) != nil {
			continue
		}
		e := d.Errorf(pos, "the recipe has no %s", path[:i+1]).WithClass(diag.NotFound)
		parent := root.Lookup(path[:i])
		dotted := slices.IndexFunc(parent.Keys(), func(key string) bool { return strings.HasPrefix(key, step.Key+".") })
		switch {
		case parent.Kind == yml.List:
			e.WithHint("%s is a list of length %d, whose items are written [0], [1] and so on", path[:i], len(parent.Items))
		case parent.Kind != yml.Map:
			e.WithHint("%s is %s", path[:i], parent.Kind)
		case dotted >= 0:
			e.WithHint("a key with a dot is written %s, in single quotes for the shell", yml.Keys(parent.Keys()[dotted]))
		default:
			e.WithChoices(step.Key, parent.Keys())
		}
		break
	}
	return root.Lookup(path)
}
