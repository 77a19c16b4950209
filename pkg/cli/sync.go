package cli

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/aicr/aicr/pkg/bundle"
	"github.com/aicr/aicr/pkg/diag"
)

type syncCmd struct {
	*app
	cluster  clusterFlags
	interval time.Duration
}

func (a *app) syncCommand() *cobra.Command {
	c := &syncCmd{app: a}
	cmd := &cobra.Command{
		Use:   "sync BUNDLE",
		Short: "Apply a bundle of rendered manifests to a cluster",
		Example: `  aicr sync ./bundle --dry-run
  aicr sync ./bundle --context prod --prune --watch 5m`,
		Args: cobra.ExactArgs(1),
		RunE: c.run,
	}
	c.cluster.addTo(cmd)
	options := &c.cluster.options
	flags := cmd.Flags()
	flags.BoolVar(&options.DryRun, "dry-run", false, "print what would change, with Secrets masked")
	flags.BoolVar(&options.Prune, "prune", false, "delete this bundle's objects that it no longer holds")
	flags.BoolVar(&options.Adopt, "adopt", false, "take over objects that have no bundle label")
	flags.BoolVar(&options.NoWait, "no-wait", false, "wait only for Namespaces, CRDs and hooks")
	flags.DurationVar(&options.Timeout, "timeout", 0, "how long each step may take (default: the registry's, or 10m)")
	flags.DurationVar(&c.interval, "watch", 0,
		"read the bundle and sync again after each `interval`, until interrupted")
	return cmd
}

func (c *syncCmd) run(cmd *cobra.Command, args []string) error {
	watches := cmd.Flags().Changed("watch")
	if watches && c.interval < time.Second || c.cluster.options.Timeout < 0 {
		return errors.New("--watch needs at least 1s, and --timeout cannot be negative")
	}
	c.interruption.syncing.Store(!c.cluster.options.DryRun)
	c.endsByInterrupt = watches
	if watches {
		return c.watch(cmd.Context(), args[0])
	}
	return c.syncOnce(cmd.Context(), args[0])
}

// watch syncs until it is interrupted. A round that fails is reported, and the next one tries again.
func (c *syncCmd) watch(ctx context.Context, path string) error {
	for {
		if err := c.syncOnce(ctx, path); err != nil && !errors.Is(err, errReported) {
			return err
		}
		c.finish()
		c.diagnostics = nil
		c.verdict = ""
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(c.interval):
		}
	}
}

func (c *syncCmd) syncOnce(ctx context.Context, path string) error {
	objects, err := c.cluster.sync(ctx, c.app, path)
	if c.cluster.options.DryRun {
		c.reportRefusals(objects)
	}
	c.verdict = c.describe(objects)
	return err
}

// reportRefusals makes a dry run fail where it has seen that the sync would.
func (c *syncCmd) reportRefusals(objects []bundle.ObjectStatus) {
	for _, o := range objects {
		if o.Phase == "failed" || o.Phase == "foreign" {
			c.diagnostics.Errorf(diag.Pos{}, "the sync would fail at %s: %s", nameOf(o), cmp.Or(o.Reason, o.LastError))
		}
	}
}

// describe lists the objects that are not simply in sync.
func (c *syncCmd) describe(objects []bundle.ObjectStatus) string {
	if len(objects) == 0 {
		return ""
	}
	var text strings.Builder
	for _, o := range objects {
		if o.Phase == "in-sync" && o.LastError == "" && o.Reason == "" {
			continue
		}
		text.WriteString(c.describePhase(o.Phase) + " " + nameOf(o))
		if reason := cmp.Or(o.Reason, o.LastError); reason != "" {
			text.WriteString(": " + reason)
		}
		text.WriteString("\n" + o.Diff)
	}
	return text.String() + countPhases(objects)
}

func (c *syncCmd) describePhase(phase string) string {
	switch {
	case phase == "missing":
		return "would create"
	case phase == "drifted":
		return "would update"
	case phase == "stale" && !c.cluster.options.Prune:
		return "stale (--prune deletes it)"
	case phase == "stale" && c.cluster.options.DryRun:
		return "would prune"
	default:
		return phase
	}
}
