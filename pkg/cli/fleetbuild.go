package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/aicr/aicr/pkg/fleet"
)

type fleetBuildCmd struct {
	*app
	flags   fleetFlags
	options fleet.BuildOptions
}

func (a *app) fleetBuildCommand() *cobra.Command {
	c := &fleetBuildCmd{app: a}
	cmd := &cobra.Command{
		Use:     "build FLEET",
		Short:   "Write a bundle for each cluster of a fleet file",
		Example: "  aicr fleet build fleet.yaml --data ./catalog -o clusters --shard 3/8",
		Args:    cobra.ExactArgs(1),
		RunE:    c.run,
	}
	c.flags.addTo(cmd)
	cmd.Flags().BoolVar(&c.options.Check, "check", false, "check each distinct result first, as aicr check does")
	addFromFlag(cmd, &c.options.From,
		"with --check: `folder` of the bundles that the clusters run now; check the upgrades from them")
	_ = cmd.MarkFlagDirname("from") // the flag exists
	cmd.Flags().BoolVar(&c.options.Prune, "prune", false, "remove the bundles of clusters that have left the file")
	return cmd
}

func (c *fleetBuildCmd) run(cmd *cobra.Command, args []string) error {
	if c.options.From != "" && !c.options.Check {
		return errors.New("--from needs --check")
	}
	opened, err := c.flags.open(c.app, args[0])
	if err != nil {
		return err
	}
	c.options.Options = opened.options
	built, d := opened.fleet.Build(cmd.Context(), opened.catalog, c.flags.dir, c.options)
	if built == nil {
		return c.check(d)
	}
	c.verdict = c.describe(built)
	reportFailed(&d, built.Failed, "these clusters failed, and keep their old bundles")
	return c.check(d)
}

func (c *fleetBuildCmd) describe(built *fleet.Built) string {
	text := fmt.Sprintf("%s: %d changed, %d unchanged, %d failed.\n",
		c.flags.dir, len(built.Changed), len(built.Unchanged), len(built.Failed))
	text += nameList("Changed", built.Changed)
	text += nameList("Pruned", built.Pruned)
	if c.options.Check {
		text += fmt.Sprintf("Checked %s.\n", count(built.Checks, "distinct result"))
	}
	return text
}
