package cli

import (
	"cmp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/aicr/aicr/pkg/bundle"
	"github.com/aicr/aicr/pkg/internal/model/settings"
)

func (a *app) explainCommand() *cobra.Command {
	var in input
	var from sourceFlags
	var options bundle.Options
	format := "text"
	cmd := &cobra.Command{
		Use:   "explain [COMPONENT[:PATH]]",
		Short: "Say where a value, a component or the whole recipe came from",
		Example: `  aicr explain gpu-operator:driver.enabled --service eks --accelerator h100 --os talos
  aicr explain gpu-operator -r recipe.yaml
  aicr explain --service eks --accelerator h100 --os talos`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			r, err := in.recipe(a, cmd)
			if err != nil {
				return err
			}
			options.Nodes = in.query.Nodes
			options.Sources = from.sources(a)
			explanation, d := bundle.Explain(cmd.Context(), r, options, strings.Join(args, ""))
			if err := cmp.Or(a.check(d), a.gate()); err != nil {
				return err
			}
			if format == "json" {
				return a.print(explanation.JSON())
			}
			return a.print([]byte(explanation.Text()))
		},
	}
	in.addRecipeFlags(a, cmd)
	addSettingsFlags(cmd, &options.Settings)
	from.addOfflineFlags(cmd)
	a.addConfigFlag(cmd, settings.ValueFlags)
	choiceFlag(cmd, &format, "format", "t", "output format", "text", "json")
	return cmd
}
