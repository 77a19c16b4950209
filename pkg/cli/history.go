package cli

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/aicr/aicr/pkg/bundle"
)

type historyCmd struct {
	*app
	cluster clusterFlags
	name    string
	format  string
}

func (a *app) historyCommand() *cobra.Command {
	c := &historyCmd{app: a}
	cmd := &cobra.Command{
		Use:     "history --name NAME",
		Short:   "List the syncs and rollbacks of a Helm bundle that a cluster records",
		Example: "  aicr history --name prod --context prod",
		Args:    cobra.NoArgs,
		RunE:    c.run,
	}
	addBundleNameFlag(cmd, &c.name)
	c.cluster.addTargetTo(cmd)
	formatFlag(cmd, &c.format, "text", "json")
	return cmd
}

func (c *historyCmd) run(cmd *cobra.Command, _ []string) error {
	if err := c.cluster.complete(c.app, cmd); err != nil {
		return err
	}
	runs, d := bundle.History(cmd.Context(), c.name, c.cluster.options)
	if err := c.checkAndGate(d); err != nil {
		return err
	}
	if c.format == "json" {
		return c.printJSON(runs)
	}
	rows := [][]string{{"RUN", "STARTED", "KIND", "STATUS", "CHANGES"}}
	for _, run := range runs {
		kind := run.Kind
		if run.To != nil {
			kind += fmt.Sprintf(" to %d", *run.To)
		}
		started := run.Started.UTC().Format(time.RFC3339)
		rows = append(rows, []string{strconv.Itoa(run.Number), started, kind, run.Status, describeChanges(run.Changes)})
	}
	return c.print([]byte(printable(string(table(rows)))))
}

// describeChanges returns a cell such as "app upgraded (1 -> 2), db installed".
func describeChanges(changes []bundle.RunChange) string {
	const mostListed = 4
	var parts []string
	for _, change := range changes[:min(len(changes), mostListed)] {
		part := change.Name + " " + change.Action
		if change.From > 0 && change.To > change.From {
			part += fmt.Sprintf(" (%d -> %d)", change.From, change.To)
		}
		parts = append(parts, part)
	}
	if len(changes) > mostListed {
		parts = append(parts, fmt.Sprintf("and %d more", len(changes)-mostListed))
	}
	return strings.Join(parts, ", ")
}
