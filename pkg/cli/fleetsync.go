package cli

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/aicr/aicr/pkg/bundle"
	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/fleet"
)

// fleetSyncCmd is fleet sync or fleet status.
type fleetSyncCmd struct {
	*app
	flags   fleetFlags
	cluster clusterFlags
	options fleet.SyncOptions
	format  string
}

func (a *app) fleetSyncCommand() *cobra.Command {
	c := &fleetSyncCmd{app: a}
	cmd := &cobra.Command{
		Use:   "sync FLEET",
		Short: "Sync the clusters of a fleet file, wave by wave",
		Example: `  aicr fleet sync fleet.yaml --data ./catalog --dry-run
  aicr fleet sync fleet.yaml --data ./catalog --atomic --selector site=ams`,
		Args: cobra.ExactArgs(1),
		RunE: c.runSync,
	}
	c.addSharedFlags(cmd)
	c.cluster.addSyncTo(cmd)
	c.cluster.addParallelTo(cmd, "parallel-releases")
	cmd.Flags().BoolVar(&c.options.Check, "check", false, "check each distinct result first, as aicr check does")
	return cmd
}

func (a *app) fleetStatusCommand() *cobra.Command {
	c := &fleetSyncCmd{app: a}
	cmd := &cobra.Command{
		Use:     "status FLEET",
		Short:   "Compare each cluster of a fleet file with its bundle",
		Example: "  aicr fleet status fleet.yaml --data ./catalog",
		Args:    cobra.ExactArgs(1),
		RunE:    c.runStatus,
	}
	c.addSharedFlags(cmd)
	c.cluster.addStepsTo(cmd)
	return cmd
}

func (c *fleetSyncCmd) addSharedFlags(cmd *cobra.Command) {
	c.flags.addTo(cmd)
	c.cluster.addKubeconfigTo(cmd)
	positiveFlag(cmd, &c.options.Parallel, "parallel", "work on `N` clusters at a time (default 4)")
	formatFlag(cmd, &c.format, "text", "json")
	refuseFlags(cmd, "each cluster names its own in the fleet file; pick clusters with --selector", "context")
}

func (c *fleetSyncCmd) open(path string) (*openedFleet, error) {
	opened, err := c.flags.open(c.app, path)
	if err != nil {
		return nil, err
	}
	c.options.Options = opened.options
	c.options.Each = c.cluster.options
	return opened, nil
}

func (c *fleetSyncCmd) runStatus(cmd *cobra.Command, args []string) error {
	if err := c.cluster.complete(c.app, cmd); err != nil {
		return err
	}
	c.cluster.options.Progress = nil // the table says it all
	opened, err := c.open(args[0])
	if err != nil {
		return err
	}
	statuses, d := opened.fleet.Status(cmd.Context(), opened.catalog, c.flags.dir, c.options)
	if statuses == nil {
		return c.check(d)
	}
	differing := countIf(statuses, func(s fleet.ClusterStatus) bool { return s.State == fleet.OutOfSync })
	if differing > 0 {
		d.Errorf(diag.Pos{}, "%s", outOfSync(differing, len(statuses), "cluster")).
			WithHint("`aicr fleet sync --dry-run` shows how")
	}
	c.verdict = c.formatStatuses(statuses, nil)
	return c.check(d)
}

func (c *fleetSyncCmd) runSync(cmd *cobra.Command, args []string) error {
	if err := c.cluster.complete(c.app, cmd); err != nil {
		return err
	}
	return c.cluster.repeat(cmd.Context(), c.app, func() error { return c.syncOnce(cmd, args[0]) })
}

func (c *fleetSyncCmd) syncOnce(cmd *cobra.Command, path string) error {
	opened, err := c.open(path)
	if err != nil {
		return err
	}
	statuses, d := opened.fleet.Sync(cmd.Context(), opened.catalog, c.flags.dir, c.options)
	if statuses == nil {
		return c.check(d)
	}
	c.keepsErrors = true
	c.verdict = c.formatStatuses(statuses, func(s fleet.ClusterStatus) string {
		hasChanged := s.Report != nil && s.Report.Run > 0
		if !hasChanged && s.State != fleet.OutOfSync && s.State != fleet.Failed {
			return ""
		}
		return formatRun(s.Report, "text", c.cluster.options.Prune)
	})
	if d.HasErrors() && !c.cluster.options.DryRun && c.format == "text" {
		c.verdict += adviseAfterFailure(statuses, c.cluster.options.Atomic, targetWords(cmd))
	}
	return c.check(d)
}

// adviseAfterFailure names the clusters that have a run to undo. On any other, a rollback would undo the
// last good one.
func adviseAfterFailure(statuses []fleet.ClusterStatus, isAtomic bool, target string) string {
	advice := "Next: fix the cause and sync again.\n"
	for _, s := range statuses {
		if s.Report == nil || s.Report.Run == 0 || isAtomic && s.State != fleet.Synced {
			continue
		}
		advice += fmt.Sprintf("To undo this run in %s: aicr rollback --name %s --context %s%s\n",
			s.Name, shellWord(s.Report.Bundle), shellWord(s.Context), target)
	}
	return advice
}

// formatStatuses returns one table, after the details of each cluster that has some. details may be nil.
func (c *fleetSyncCmd) formatStatuses(statuses []fleet.ClusterStatus, details func(fleet.ClusterStatus) string) string {
	if c.format == "json" {
		return string(bundle.EncodeJSON(statuses))
	}
	var text strings.Builder
	rows := [][]string{{"CLUSTER", "WAVE", "CONTEXT", "STATE", "HEALTH", "DETAIL"}}
	for _, s := range statuses {
		if details != nil && details(s) != "" {
			fmt.Fprintf(&text, "== %s\n%s\n", s.Name, details(s))
		}
		health := ""
		detail := s.Error
		if s.Report != nil {
			health = s.Report.Health()
			detail = strings.TrimSpace(s.Report.Summary() + " " + detail)
		}
		wave := strconv.Itoa(s.Wave)
		rows = append(rows, []string{s.Name, wave, oneLine(s.Context), s.State, health, oneLine(detail)})
	}
	return text.String() + string(table(rows))
}
