package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/fleet"
	"github.com/aicr/aicr/pkg/recipe"
)

// fleetFlags name a catalog, a folder and some of a fleet's clusters.
type fleetFlags struct {
	input
	from                 sourceFlags
	dir, selector, shard string
}

func (f *fleetFlags) addFlags(cmd *cobra.Command) {
	f.dir = "fleet"
	f.addCatalogFlags(cmd)
	f.from.addFlags(cmd)
	stringFlag(cmd, &f.dir, "output", "o", "the fleet's `folder`")
	stringFlag(cmd, &f.selector, "selector", "l", "label `selector` of the clusters, as in site=ams")
	stringFlag(cmd, &f.shard, "shard", "", "take only part `I/N` of the clusters, as in 3/8")
}

func (f *fleetFlags) open(a *app, name string) (*fleet.Fleet, *recipe.Catalog, fleet.Options, error) {
	options := fleet.Options{Sources: f.from.sources(a), Selector: f.selector, Strict: a.strict, ToolVersion: a.Version, Progress: a.progress("building")}
	if _, err := fmt.Sscanf(f.shard+"\n", "%d/%d\n", &options.Shard, &options.Shards); f.shard != "" && (err != nil || options.Shards < 1) {
		return nil, nil, options, fmt.Errorf("--shard %s: write it as in 3/8", f.shard)
	}
	if f.dir == "" || strings.Contains(f.dir, "://") || strings.HasSuffix(f.dir, ".tar.gz") || strings.HasSuffix(f.dir, ".tgz") {
		return nil, nil, options, fmt.Errorf("--output %q: a fleet needs a folder", f.dir)
	}
	clusters, d := fleet.Read(name)
	catalog, more := recipe.Load(f.layers)
	return clusters, catalog, options, cmp.Or(a.check(append(d, more...)), a.gate())
}

func (a *app) fleetCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "fleet", Short: "Build and compare the bundles of many clusters", Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error {
		return cmd.Help()
	}}
	cmd.AddCommand(a.fleetBuildCommand(), a.fleetDiffCommand())
	return cmd
}

func (a *app) fleetBuildCommand() *cobra.Command {
	var flags fleetFlags
	var options fleet.BuildOptions
	cmd := &cobra.Command{
		Use:     "build FLEET",
		Short:   "Write a bundle for each cluster of a fleet file",
		Example: "  aicr fleet build fleet.yaml --data ./catalog -o clusters --shard 3/8",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			clusters, catalog, chosen, err := flags.open(a, args[0])
			options.Options = chosen
			if err != nil {
				return err
			}
			built, d := clusters.Build(cmd.Context(), catalog, flags.dir, options)
			if built != nil {
				a.verdict = fmt.Sprintf("%s: %d changed, %d unchanged, %d failed.\n", flags.dir, len(built.Changed), len(built.Unchanged), len(built.Failed)) +
					nameList("Changed", built.Changed) + nameList("Pruned", built.Pruned)
				if options.Check {
					a.verdict += fmt.Sprintf("Checked %s.\n", count(built.Checks, "distinct result"))
				}
				reportFailed(&d, built.Failed, "these clusters failed, and keep their old bundles")
			}
			return a.check(d)
		},
	}
	flags.addFlags(cmd)
	cmd.Flags().BoolVar(&options.Check, "check", false, "check each distinct result first, as aicr check does")
	cmd.Flags().BoolVar(&options.Prune, "prune", false, "remove the bundles of clusters that have left the file")
	return cmd
}

func reportFailed(d *diag.List, failed []string, message string) {
	if len(failed) > 0 {
		d.Errorf(diag.Pos{}, "%s: %s", message, strings.Join(failed, ", "))
	}
}

func nameList(title string, names []string) string {
	const most = 20
	switch {
	case len(names) == 0:
		return ""
	case len(names) > most:
		return fmt.Sprintf("%s: %s and %d more\n", title, strings.Join(names[:most], ", "), len(names)-most)
	}
	return title + ": " + strings.Join(names, ", ") + "\n"
}

func (a *app) fleetDiffCommand() *cobra.Command {
	var flags fleetFlags
	var exitCode bool
	format := "text"
	cmd := &cobra.Command{
		Use:     "diff FLEET",
		Short:   "Say which clusters of a built fleet would change, grouped by equal change",
		Example: "  aicr fleet diff fleet.yaml --data ./catalog -o clusters",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			clusters, catalog, options, err := flags.open(a, args[0])
			if err != nil {
				return err
			}
			reach, d := clusters.Diff(cmd.Context(), catalog, flags.dir, options)
			if reach == nil {
				return a.check(d)
			}
			reportFailed(&d, reach.Failed, "these clusters could not be compared")
			if exitCode && len(reach.Groups)+len(reach.Added)+len(reach.Dropped) > 0 {
				a.status = 1
			}
			return cmp.Or(a.print(formatReach(reach, format)), a.check(d), a.gate())
		},
	}
	flags.addFlags(cmd)
	cmd.Flags().BoolVar(&exitCode, "exit-code", false, "exit 1 if any cluster would change")
	choiceFlag(cmd, &format, "format", "t", "output format", "text", "json")
	return cmd
}

type reachResult struct {
	Groups    []reachGroup `json:"groups"`
	Added     []string     `json:"added,omitempty"`
	Dropped   []string     `json:"dropped,omitempty"`
	Unchanged []string     `json:"unchanged,omitempty"`
	Failed    []string     `json:"failed,omitempty"`
}

type reachGroup struct {
	Clusters []string        `json:"clusters"`
	Changes  json.RawMessage `json:"changes"`
	Files    []string        `json:"files,omitempty"`
}

func formatReach(reach *fleet.Reach, format string) []byte {
	result := reachResult{[]reachGroup{}, reach.Added, reach.Dropped, reach.Unchanged, reach.Failed}
	text := ""
	for _, group := range reach.Groups {
		result.Groups = append(result.Groups, reachGroup{group.Clusters, group.Changes.JSON(), group.Files})
		changes := cmp.Or(nameList("No release changes, but these files do", group.Files), group.Changes.Text())
		text += "== " + nameList(count(len(group.Clusters), "cluster"), group.Clusters) + changes + "\n"
	}
	if format == "json" {
		data, _ := json.MarshalIndent(result, "", "  ") // its parts are valid JSON
		return append(data, '\n')
	}
	return fmt.Appendf(nil, "%s%s%s%s; %s unchanged.\n", text, nameList("New", reach.Added), nameList("Dropped", reach.Dropped),
		count(len(reach.Groups), "distinct change"), count(len(reach.Unchanged), "cluster"))
}
