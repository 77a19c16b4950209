package cli

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/aicr/aicr/pkg/fleet"
)

type fleetListCmd struct {
	*app
	flags  fleetFlags
	format string
}

func (a *app) fleetListCommand() *cobra.Command {
	c := &fleetListCmd{app: a}
	cmd := &cobra.Command{
		Use:     "list FLEET",
		Short:   "List the clusters of a fleet file, in the order of a sync",
		Example: "  aicr fleet list fleet.yaml --selector site=ams",
		Args:    cobra.ExactArgs(1),
		RunE:    c.run,
	}
	c.flags.addSelectionTo(cmd)
	formatFlag(cmd, &c.format, "text", "json")
	return cmd
}

func (c *fleetListCmd) run(_ *cobra.Command, args []string) error {
	shard, shards, err := parseShard(c.flags.shard)
	if err != nil {
		return err
	}
	file, d := fleet.Read(args[0])
	if err := c.check(d); err != nil {
		return err
	}
	clusters, d := file.Clusters(fleet.Options{Selector: c.flags.selector, Shard: shard, Shards: shards})
	if err := c.checkAndGate(d); err != nil {
		return err
	}
	if c.format == "json" {
		return c.printJSON(clusters)
	}
	rows := [][]string{{"CLUSTER", "WAVE", "CONTEXT", "DEPLOYER", "CRITERIA", "LABELS"}}
	for _, m := range clusters {
		wave := strconv.Itoa(m.Wave)
		rows = append(rows, []string{m.Name, wave, oneLine(m.Context), m.Deployer, pairs(m.Criteria), pairs(m.Labels)})
	}
	return c.print(table(rows))
}

// pairs returns a map as in "a=1,b=2".
func pairs(values map[string]string) string {
	var parts []string
	for _, key := range slices.Sorted(maps.Keys(values)) {
		parts = append(parts, key+"="+values[key])
	}
	return oneLine(strings.Join(parts, ","))
}
