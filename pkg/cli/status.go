package cli

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/aicr/aicr/pkg/bundle"
	"github.com/aicr/aicr/pkg/diag"
)

type statusCmd struct {
	*app
	cluster clusterFlags
	format  string
}

// statusResult counts the objects of a rendered bundle, or the releases of a Helm bundle.
type statusResult struct {
	Total     int                    `json:"total"`
	OutOfSync int                    `json:"outOfSync"`
	Objects   []bundle.ObjectStatus  `json:"objects"`
	Releases  []bundle.ReleaseStatus `json:"releases"`
	Health    string                 `json:"health,omitempty"`
}

func (a *app) statusCommand() *cobra.Command {
	c := &statusCmd{app: a}
	cmd := &cobra.Command{
		Use:     "status BUNDLE",
		Short:   "Compare a cluster with a bundle, and show its health",
		Example: "  aicr status ./bundle --context prod",
		Args:    cobra.ExactArgs(1),
		RunE:    c.run,
	}
	c.cluster.addTargetTo(cmd)
	c.cluster.addStepsTo(cmd)
	addRegistryFlags(cmd, &c.cluster.access)
	formatFlag(cmd, &c.format, "table", "text", "json", "markdown")
	return cmd
}

func (c *statusCmd) run(cmd *cobra.Command, args []string) error {
	if err := c.cluster.complete(c.app, cmd); err != nil {
		return err
	}
	b, err := c.cluster.open(cmd.Context(), c.app, args[0])
	if err != nil {
		return err
	}
	report, d := b.Status(cmd.Context(), c.cluster.options)
	if err := c.check(d); err != nil && (report == nil || c.interruption.happened()) {
		return err
	}
	result, noun := countOutOfSync(report)
	if result.OutOfSync > 0 {
		hint := "`aicr sync` changes only those"
		if report.Rendered {
			hint = "`aicr sync --dry-run` shows how"
		}
		c.diagnostics.Errorf(diag.Pos{}, "%s", outOfSync(result.OutOfSync, result.Total, noun)).
			WithHint("%s", hint)
	}
	switch {
	case c.format == "json":
		return c.printJSON(result)
	case c.format == "markdown":
		return c.print([]byte(printable(report.Markdown())))
	case c.format == "table" && report.Rendered:
		return c.print(objectTable(result))
	}
	return c.print([]byte(printable(report.Text())))
}

func countOutOfSync(report *bundle.Report) (result statusResult, noun string) {
	result = statusResult{Objects: report.Objects, Releases: report.Releases, Health: report.Health()}
	if report.Rendered {
		result.Total = len(report.Objects)
		result.OutOfSync = countIf(report.Objects, bundle.ObjectStatus.OutOfSync)
		return result, "object"
	}
	result.Total = len(report.Releases)
	result.OutOfSync = countIf(report.Releases, bundle.ReleaseStatus.OutOfSync)
	return result, "release"
}

func countIf[T any](items []T, holds func(T) bool) int {
	n := 0
	for _, item := range items {
		if holds(item) {
			n++
		}
	}
	return n
}

// objectTable has health below the columns, which scripts may count on.
func objectTable(result statusResult) []byte {
	rows := [][]string{{"OBJECT", "RELEASE", "PHASE", "MODE", "LAST CHANGE", "LAST ERROR"}}
	var unhealthy []byte
	for _, o := range result.Objects {
		problem := oneLine(cmp.Or(o.LastError, o.Reason))
		rows = append(rows, []string{nameOf(o), o.Release, o.Phase, o.Mode, o.LastChange, problem})
		if !slices.Contains([]string{"", "healthy", "settled"}, o.Health) {
			unhealthy = fmt.Appendf(unhealthy, "Health: %s is %s: %s\n", nameOf(o), o.Health, oneLine(o.HealthMessage))
		}
	}
	text := append(table(rows), unhealthy...)
	return fmt.Appendf(text, "%d out of sync; %s", result.OutOfSync, countPhases(result.Objects))
}

// outOfSync returns a sentence such as "2 of 5 releases are out of sync".
func outOfSync(differing, total int, noun string) string {
	verb := "are"
	if total == 1 {
		verb = "is"
	}
	return fmt.Sprintf("%d of %s %s out of sync", differing, count(total, noun), verb)
}
