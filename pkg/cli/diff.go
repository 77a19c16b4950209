package cli

import (
	"github.com/spf13/cobra"

	"github.com/aicr/aicr/pkg/bundle"
)

// exitDiffers is the exit code under --exit-code, as with diff(1).
const exitDiffers = 1

type diffCmd struct {
	*app
	options  bundle.DiffOptions
	exitCode bool
	format   string
}

func (a *app) diffCommand() *cobra.Command {
	c := &diffCmd{app: a}
	cmd := &cobra.Command{
		Use:     "diff OLD NEW",
		Short:   "Say what replacing one bundle with another changes in the cluster",
		Example: "  aicr diff deployed.tar.gz ./bundle --fetch -t markdown",
		Args:    cobra.ExactArgs(2),
		RunE:    c.run,
	}
	addSettingFlags(cmd, &c.options.Access)
	addRenderFlags(cmd, &c.options.KubeVersion, &c.options.APIVersions)
	cmd.Flags().BoolVar(&c.options.Fetch, "fetch", false,
		"download the charts that are not at hand, to compare their objects too")
	cmd.Flags().BoolVar(&c.options.WithSync, "with-sync", false,
		"name the dangers of upgrading a helm bundle with aicr sync, not with deploy.sh")
	cmd.Flags().BoolVar(&c.exitCode, "exit-code", false, "exit 1 if the bundles differ")
	formatFlag(cmd, &c.format, "text", "json", "markdown")
	return cmd
}

func (c *diffCmd) run(cmd *cobra.Command, args []string) error {
	c.options.Access = c.completeAccess(c.options.Access)
	before, d := bundle.Open(cmd.Context(), args[0], c.options.Access)
	after, more := bundle.Open(cmd.Context(), args[1], c.options.Access)
	if err := c.check(append(d, more...)); err != nil {
		return err
	}
	changes, d := bundle.Diff(cmd.Context(), before, after, c.options)
	if err := c.checkAndGate(d); err != nil {
		return err
	}
	if c.exitCode && !changes.Empty() {
		c.status = exitDiffers
	}
	switch c.format {
	case "json":
		return c.print(changes.JSON())
	case "markdown":
		return c.print([]byte(changes.Markdown()))
	default:
		return c.print([]byte(changes.Text()))
	}
}
