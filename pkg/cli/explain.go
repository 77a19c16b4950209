package cli

import (
	"github.com/spf13/cobra"

	"github.com/aicr/aicr/pkg/bundle"
)

type explainCmd struct {
	*app
	input   input
	options bundle.Options
	format  string
}

func (a *app) explainCommand() *cobra.Command {
	c := &explainCmd{app: a}
	cmd := &cobra.Command{
		Use:   "explain [COMPONENT[:PATH]]",
		Short: "Say where a value, a component or the whole recipe came from",
		Example: `  aicr explain gpu-operator:driver.enabled --service eks --accelerator h100 --os talos
  aicr explain gpu-operator -r recipe.yaml
  aicr explain --service eks --accelerator h100 --os talos`,
		Args: cobra.MaximumNArgs(1),
		RunE: c.run,
	}
	c.input.addRecipeFlags(a, cmd)
	addSettingFlags(cmd, &c.options.Settings)
	addSettingFlags(cmd, &c.options.Sources, "plain-http", "insecure-tls") // it reaches no server
	a.addConfigFlag(cmd, &c.options.Settings)
	formatFlag(cmd, &c.format, "text", "json")
	return cmd
}

func (c *explainCmd) run(cmd *cobra.Command, args []string) error {
	r, err := c.input.recipe(c.app, cmd)
	if err != nil {
		return err
	}
	subject := ""
	if len(args) > 0 {
		subject = args[0]
	}
	c.options.Nodes = c.input.query.Nodes
	c.options.Sources = c.completeSources(c.options.Sources)
	explanation, d := bundle.Explain(cmd.Context(), r, c.options, subject)
	if err := c.checkAndGate(d); err != nil {
		return err
	}
	if c.format == "json" {
		return c.print(explanation.JSON())
	}
	return c.print([]byte(explanation.Text()))
}
