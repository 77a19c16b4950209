package cli

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/aicr/aicr/pkg/bundle"
	"github.com/aicr/aicr/pkg/diag"
)

type statusCmd struct {
	*app
	cluster clusterFlags
	format  string
}

type statusResult struct {
	Total     int                   `json:"total"`
	OutOfSync int                   `json:"outOfSync"`
	Objects   []bundle.ObjectStatus `json:"objects"`
}

func (a *app) statusCommand() *cobra.Command {
	c := &statusCmd{app: a}
	cmd := &cobra.Command{
		Use:     "status BUNDLE",
		Short:   "Compare a cluster with a bundle of rendered manifests",
		Example: "  aicr status ./bundle --context prod",
		Args:    cobra.ExactArgs(1),
		RunE:    c.run,
	}
	c.cluster.addTo(cmd)
	formatFlag(cmd, &c.format, "table", "json")
	return cmd
}

func (c *statusCmd) run(cmd *cobra.Command, args []string) error {
	c.cluster.options.DryRun = true
	objects, err := c.cluster.sync(cmd.Context(), c.app, args[0])
	if err != nil && (len(objects) == 0 || c.interruption.happened()) {
		return err
	}
	result := statusResult{Total: len(objects), Objects: objects}
	for _, o := range objects {
		if o.OutOfSync() {
			result.OutOfSync++
		}
	}
	if result.OutOfSync > 0 {
		c.diagnostics.Errorf(diag.Pos{}, "%d of %s are out of sync", result.OutOfSync, count(result.Total, "object")).
			WithHint("`aicr sync --dry-run` shows how")
	}
	if c.format == "json" {
		return c.printJSON(result)
	}
	return c.print(statusTable(result))
}

func statusTable(result statusResult) []byte {
	rows := [][]string{{"OBJECT", "RELEASE", "PHASE", "MODE", "LAST CHANGE", "LAST ERROR"}}
	for _, o := range result.Objects {
		problem := cmp.Or(o.LastError, o.Reason)
		oneLine := strings.Join(strings.Fields(problem), " ")
		rows = append(rows, []string{nameOf(o), o.Release, o.Phase, o.Mode, o.LastChange, oneLine})
	}
	return fmt.Appendf(table(rows), "%d out of sync; %s", result.OutOfSync, countPhases(result.Objects))
}
