package cli

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/aicr/aicr/pkg/bundle"
)

func (a *app) diffCommand() *cobra.Command {
	var from sourceFlags
	var options bundle.DiffOptions
	var exitCode bool
	format := "text"
	cmd := &cobra.Command{
		Use:     "diff OLD NEW",
		Short:   "Say what replacing one bundle with another changes in the cluster",
		Example: "  aicr diff deployed.tar.gz ./bundle --fetch -t markdown",
		Args:    cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			options.Access = from.sources(a).Access
			before, d := bundle.Open(cmd.Context(), args[0], options.Access)
			after, more := bundle.Open(cmd.Context(), args[1], options.Access)
			if err := a.check(append(d, more...)); err != nil {
				return err
			}
			changes, d := bundle.Diff(cmd.Context(), before, after, options)
			if err := cmp.Or(a.check(d), a.gate()); err != nil {
				return err
			}
			if exitCode && !changes.Empty() {
				a.status = 1
			}
			switch format {
			case "json":
				return a.print(changes.JSON())
			case "markdown":
				return a.print([]byte(changes.Markdown()))
			}
			return a.print([]byte(changes.Text()))
		},
	}
	from.addAccessFlags(cmd)
	addRenderFlags(cmd, &options.KubeVersion, &options.APIVersions)
	cmd.Flags().BoolVar(&options.Fetch, "fetch", false, "download the charts that are not at hand, to compare their objects too")
	cmd.Flags().BoolVar(&exitCode, "exit-code", false, "exit 1 if the bundles differ")
	choiceFlag(cmd, &format, "format", "t", "output format", "text", "json", "markdown")
	return cmd
}
