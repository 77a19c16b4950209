package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/aicr/aicr/pkg/bundle"
)

type rollbackCmd struct {
	*app
	cluster clusterFlags
	name    string
	to      int
	format  string
}

func (a *app) rollbackCommand() *cobra.Command {
	c := &rollbackCmd{app: a}
	cmd := &cobra.Command{
		Use:   "rollback --name NAME",
		Short: "Undo the last sync of a Helm bundle, or go back to an earlier one",
		Example: `  aicr rollback --name prod --dry-run
  aicr rollback --name prod --to 3`,
		Args: cobra.NoArgs,
		RunE: c.run,
	}
	addBundleNameFlag(cmd, &c.name)
	cmd.Flags().Var(&singleInt{value: &c.to}, "to",
		"go back to how run `N` left the releases, or with 0 to before the first (default: undo the last run)")
	cmd.Flags().StringSliceVar(&c.cluster.options.Only, "only", nil, "take just these `releases`")
	cmd.Flags().StringSliceVar(&c.cluster.options.Skip, "skip", nil, "leave out these `releases`")
	c.cluster.addTargetTo(cmd)
	c.cluster.addRunTo(cmd)
	c.cluster.addParallelTo(cmd, "parallel")
	formatFlag(cmd, &c.format, "text", "json", "markdown")
	return cmd
}

func (c *rollbackCmd) run(cmd *cobra.Command, _ []string) error {
	if err := c.cluster.complete(c.app, cmd); err != nil {
		return err
	}
	if c.to < 0 {
		return errors.New("--to cannot be negative; `aicr history` lists the runs")
	}
	if !cmd.Flags().Changed("to") {
		c.to = bundle.PreviousRun
	}
	c.interruption.syncing.Store(!c.cluster.options.DryRun)
	report, d := bundle.Rollback(cmd.Context(), c.name, c.to, c.cluster.options)
	c.verdict = formatRun(report, c.format, false)
	if report != nil && report.Run > 0 && c.format == "text" {
		c.summarize("Recorded as run %d. The next sync of the newer bundle would bring its changes back.", report.Run)
		c.summarize("Next: aicr history --name %s%s", shellWord(c.name), targetWords(cmd))
	}
	return c.check(d)
}

// addBundleNameFlag is for the commands that find all they need in the cluster.
func addBundleNameFlag(cmd *cobra.Command, name *string) {
	cmd.Flags().Var(&singleString{value: name, once: once{nonEmpty: true}}, "name",
		"the `name` that the bundle was built with; default for one that was built without")
	_ = cmd.MarkFlagRequired("name") // the flag exists
}
