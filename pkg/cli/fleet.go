package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/aicr/aicr/pkg/bundle"
	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/fleet"
	"github.com/aicr/aicr/pkg/recipe"
)

func (a *app) fleetCommand() *cobra.Command {
	return commandGroup("fleet", "Build, compare and sync the bundles of many clusters",
		a.fleetBuildCommand(), a.fleetDiffCommand(), a.fleetListCommand(), a.fleetStatusCommand(), a.fleetSyncCommand())
}

// fleetFlags name a catalog, a folder and some of a fleet's clusters.
type fleetFlags struct {
	layers   recipe.Layers
	sources  bundle.Sources
	dir      string
	selector string
	shard    string
}

func (f *fleetFlags) addTo(cmd *cobra.Command) {
	f.dir = "fleet"
	addSettingFlags(cmd, &f.layers)
	addSettingFlags(cmd, &f.sources)
	stringFlag(cmd, &f.dir, "output", "o", "the fleet's `folder`")
	f.addSelectionTo(cmd)
}

func (f *fleetFlags) addSelectionTo(cmd *cobra.Command) {
	stringFlag(cmd, &f.selector, "selector", "l", "label `selector` of the clusters, as in site=ams")
	stringFlag(cmd, &f.shard, "shard", "", "take only part `I/N` of the clusters, as in 3/8")
}

// openedFleet is what the flags name.
type openedFleet struct {
	fleet   *fleet.Fleet
	catalog *recipe.Catalog
	options fleet.Options
}

func (f *fleetFlags) open(a *app, path string) (*openedFleet, error) {
	shard, shards, err := parseShard(f.shard)
	if err != nil {
		return nil, err
	}
	if f.dir == "" || f.dir == "-" || strings.Contains(f.dir, "://") || isAnyArchive(f.dir) {
		return nil, fmt.Errorf("--output %q: a fleet needs a folder", f.dir)
	}
	if err := a.checkFileName("output", f.dir); err != nil {
		return nil, err
	}
	options := fleet.Options{
		Sources:     a.completeSources(f.sources),
		Selector:    f.selector,
		Shard:       shard,
		Shards:      shards,
		Strict:      a.strict,
		ToolVersion: a.Version,
		Progress:    a.progress("building"),
	}
	clusters, d := fleet.Read(path)
	catalog, more := recipe.Load(f.layers)
	if err := a.checkAndGate(append(d, more...)); err != nil {
		return nil, err
	}
	return &openedFleet{fleet: clusters, catalog: catalog, options: options}, nil
}

func parseShard(argument string) (shard, shards int, err error) {
	if argument == "" {
		return 0, 0, nil
	}
	_, err = fmt.Sscanf(argument+"\n", "%d/%d\n", &shard, &shards) // the line end refuses trailing text
	if err != nil || shards < 1 {
		return 0, 0, fmt.Errorf("--shard %s: write it as in 3/8", argument)
	}
	return shard, shards, nil
}

func reportFailed(d *diag.List, failed []string, message string) {
	if len(failed) > 0 {
		d.Errorf(diag.Pos{}, "%s: %s", message, strings.Join(failed, ", "))
	}
}

// nameList returns a line with a title and the first few names, or "" if there are none.
func nameList(title string, names []string) string {
	const mostListed = 20
	if len(names) == 0 {
		return ""
	}
	line := title + ": " + strings.Join(names[:min(len(names), mostListed)], ", ")
	if len(names) > mostListed {
		line += fmt.Sprintf(" and %d more", len(names)-mostListed)
	}
	return line + "\n"
}
