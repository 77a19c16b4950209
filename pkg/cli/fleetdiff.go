package cli

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/aicr/aicr/pkg/fleet"
)

type fleetDiffCmd struct {
	*app
	flags    fleetFlags
	exitCode bool
	format   string
}

func (a *app) fleetDiffCommand() *cobra.Command {
	c := &fleetDiffCmd{app: a}
	cmd := &cobra.Command{
		Use:     "diff FLEET",
		Short:   "Say which clusters of a built fleet would change, grouped by equal change",
		Example: "  aicr fleet diff fleet.yaml --data ./catalog -o clusters",
		Args:    cobra.ExactArgs(1),
		RunE:    c.run,
	}
	c.flags.addTo(cmd)
	cmd.Flags().BoolVar(&c.exitCode, "exit-code", false, "exit 1 if any cluster would change")
	formatFlag(cmd, &c.format, "text", "json", "markdown")
	return cmd
}

func (c *fleetDiffCmd) run(cmd *cobra.Command, args []string) error {
	opened, err := c.flags.open(c.app, args[0])
	if err != nil {
		return err
	}
	reach, d := opened.fleet.Diff(cmd.Context(), opened.catalog, c.flags.dir, opened.options)
	if reach == nil {
		return c.check(d)
	}
	reportFailed(&d, reach.Failed, "these clusters could not be compared")
	differs := len(reach.Groups)+len(reach.Added)+len(reach.Dropped)+len(reach.Root) > 0
	if c.exitCode && differs {
		c.status = exitDiffers
	}
	// The clusters that could be compared are printed even if others failed.
	failure := c.checkAndGate(d)
	if err := c.print(c.formatReach(reach)); err != nil {
		return err
	}
	return failure
}

func (c *fleetDiffCmd) formatReach(reach *fleet.Reach) []byte {
	switch c.format {
	case "json":
		return reachAsJSON(reach)
	case "markdown":
		return []byte(reach.Markdown())
	default:
		return []byte(reachAsText(reach))
	}
}

type reachResult struct {
	Groups    []reachGroup       `json:"groups"`
	Added     []string           `json:"added,omitempty"`
	Dropped   []string           `json:"dropped,omitempty"`
	Unchanged []string           `json:"unchanged,omitempty"`
	Failed    []string           `json:"failed,omitempty"`
	Root      []fleet.RootChange `json:"root,omitempty"`
}

type reachGroup struct {
	Clusters []string        `json:"clusters"`
	Changes  json.RawMessage `json:"changes"`
	Files    []string        `json:"files,omitempty"`
}

func reachAsJSON(reach *fleet.Reach) []byte {
	result := reachResult{
		Groups:    make([]reachGroup, len(reach.Groups)),
		Added:     reach.Added,
		Dropped:   reach.Dropped,
		Unchanged: reach.Unchanged,
		Failed:    reach.Failed,
		Root:      reach.Root,
	}
	for i, group := range reach.Groups {
		result.Groups[i] = reachGroup{Clusters: group.Clusters, Changes: group.Changes.JSON(), Files: group.Files}
	}
	data, _ := json.MarshalIndent(result, "", "  ") // its parts are valid JSON
	return append(data, '\n')
}

func reachAsText(reach *fleet.Reach) string {
	var text strings.Builder
	for _, group := range reach.Groups {
		text.WriteString("== " + nameList(count(len(group.Clusters), "cluster"), group.Clusters))
		if len(group.Files) > 0 {
			text.WriteString(nameList("No release changes, but these files do", group.Files))
		}
		if len(group.Files) == 0 || group.Changes.Dangerous() {
			text.WriteString(group.Changes.Text())
		}
		text.WriteString("\n")
	}
	if len(reach.Root) > 0 {
		text.WriteString("== The fleet's entry points\n")
		for _, file := range reach.Root {
			text.WriteString(file.Diff)
		}
		text.WriteString("\n")
	}
	text.WriteString(nameList("New", reach.Added))
	text.WriteString(nameList("Dropped", reach.Dropped))
	distinct := len(reach.Groups) + min(len(reach.Root), 1)
	fmt.Fprintf(&text, "%s; %s unchanged.\n",
		count(distinct, "distinct change"), count(len(reach.Unchanged), "cluster"))
	return text.String()
}
