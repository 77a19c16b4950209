package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/aicr/aicr/pkg/bundle"
	"github.com/aicr/aicr/pkg/diag"
)

// syncFlags name a cluster, and say how a bundle is read.
type syncFlags struct {
	bundle.SyncOptions
	from sourceFlags
}

func (s *syncFlags) addFlags(cmd *cobra.Command) {
	stringFlag(cmd, &s.Kubeconfig, "kubeconfig", "k", "kubeconfig `file` (default: KUBECONFIG, else ~/.kube/config)")
	stringFlag(cmd, &s.Context, "context", "", "kubeconfig context (default: the current one)")
	stringFlag(cmd, &s.InventoryNamespace, "inventory-namespace", "", "`namespace` of the inventories and the Lease (default kube-system)")
	s.from.addRegistryFlags(cmd)
}

func (s *syncFlags) run(ctx context.Context, a *app, path string) ([]bundle.ObjectStatus, error) {
	if a.offline {
		return nil, errors.New("this command needs the cluster, which --offline forbids")
	}
	b, d := bundle.Open(ctx, path, s.from.sources(a).Access)
	if err := a.check(d); err != nil {
		return nil, err
	}
	options := s.SyncOptions
	options.Kubeconfig = cmp.Or(s.Kubeconfig, a.Getenv("KUBECONFIG"))
	usual := filepath.Join(a.Getenv("HOME"), ".kube", "config")
	if options.Kubeconfig == "" && a.Getenv("HOME") != "" {
		if _, err := os.Stat(usual); err == nil {
			options.Kubeconfig = usual
		}
	}
	options.Progress = func(message string) {
		if a.logJSON {
			a.logLine(jsonDiagnostic{Level: "info", Message: message})
		} else {
			a.log(message + "\n")
		}
	}
	objects, d := b.Sync(ctx, options)
	return objects, a.check(d)
}

func (a *app) syncCommand() *cobra.Command {
	var flags syncFlags
	var every time.Duration
	cmd := &cobra.Command{
		Use:   "sync BUNDLE",
		Short: "Apply a bundle of rendered manifests to a cluster",
		Example: `  aicr sync ./bundle --dry-run
  aicr sync ./bundle --context prod --prune --watch 5m`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if cmd.Flags().Changed("watch") && every < time.Second || flags.Timeout < 0 {
				return errors.New("--watch needs at least 1s, and --timeout cannot be negative")
			}
			ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
			defer stop()
			for {
				objects, err := flags.run(ctx, a, args[0])
				if flags.DryRun {
					a.reportRefusals(objects)
				}
				a.verdict = describeSync(objects, flags.SyncOptions)
				if every == 0 || err != nil && !errors.Is(err, errReported) {
					return err
				}
				// A round that fails is reported, and the next one tries again.
				a.finish()
				a.diagnostics = nil
				a.verdict = ""
				select {
				case <-ctx.Done():
					return nil
				case <-time.After(every):
				}
			}
		},
	}
	flags.addFlags(cmd)
	cmd.Flags().BoolVar(&flags.DryRun, "dry-run", false, "print what would change, with Secrets masked")
	cmd.Flags().BoolVar(&flags.Prune, "prune", false, "delete this bundle's objects that it no longer holds")
	cmd.Flags().BoolVar(&flags.Adopt, "adopt", false, "take over objects that have no bundle label")
	cmd.Flags().BoolVar(&flags.NoWait, "no-wait", false, "wait only for Namespaces, CRDs and hooks")
	cmd.Flags().DurationVar(&flags.Timeout, "timeout", 0, "how long each step may take (default: the registry's, or 10m)")
	cmd.Flags().DurationVar(&every, "watch", 0, "read the bundle and sync again after each `interval`, until interrupted")
	return cmd
}

// reportRefusals makes a dry run fail where it has seen that the sync would.
func (a *app) reportRefusals(objects []bundle.ObjectStatus) {
	for _, o := range objects {
		if o.Phase == "failed" || o.Phase == "foreign" {
			a.diagnostics.Errorf(diag.Pos{}, "the sync would fail at %s: %s", nameOf(o), cmp.Or(o.Reason, o.LastError))
		}
	}
}

func nameOf(o bundle.ObjectStatus) string {
	return o.Kind + "/" + strings.TrimPrefix(o.Namespace+"/"+o.Name, "/")
}

func countPhases(objects []bundle.ObjectStatus) string {
	counts := map[string]int{}
	for _, o := range objects {
		counts[o.Phase]++
	}
	var parts []string
	for _, phase := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, fmt.Sprintf("%d %s", counts[phase], phase))
	}
	return count(len(objects), "object") + ": " + cmp.Or(strings.Join(parts, ", "), "none") + ".\n"
}

func describeSync(objects []bundle.ObjectStatus, options bundle.SyncOptions) string {
	if len(objects) == 0 {
		return ""
	}
	verbs := map[string]string{"missing": "would create", "drifted": "would update", "stale": "stale (--prune deletes it)"}
	if options.Prune {
		verbs["stale"] = "would prune"
	}
	var b strings.Builder
	for _, o := range objects {
		if o.Phase != "in-sync" || o.LastError != "" {
			b.WriteString(strings.TrimSuffix(cmp.Or(verbs[o.Phase], o.Phase)+" "+nameOf(o)+": "+cmp.Or(o.Reason, o.LastError), ": ") + "\n" + o.Diff)
		}
	}
	return b.String() + countPhases(objects)
}

type statusResult struct {
	Total     int                   `json:"total"`
	OutOfSync int                   `json:"outOfSync"`
	Objects   []bundle.ObjectStatus `json:"objects"`
}

func (a *app) statusCommand() *cobra.Command {
	flags := syncFlags{SyncOptions: bundle.SyncOptions{DryRun: true}}
	format := "table"
	cmd := &cobra.Command{
		Use:     "status BUNDLE",
		Short:   "Compare a cluster with a bundle of rendered manifests",
		Example: "  aicr status ./bundle --context prod",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			objects, err := flags.run(cmd.Context(), a, args[0])
			if len(objects) == 0 && err != nil {
				return err
			}
			result := statusResult{Total: len(objects), Objects: objects}
			rows := [][]string{{"OBJECT", "RELEASE", "PHASE", "MODE", "LAST CHANGE", "LAST ERROR"}}
			for _, o := range objects {
				rows = append(rows, []string{nameOf(o), o.Release, o.Phase, o.Mode, o.LastChange, strings.Join(strings.Fields(cmp.Or(o.LastError, o.Reason)), " ")})
				if o.OutOfSync() {
					result.OutOfSync++
				}
			}
			if result.OutOfSync > 0 {
				a.diagnostics.Errorf(diag.Pos{}, "%d of %s are out of sync", result.OutOfSync, count(result.Total, "object")).
					WithHint("`aicr sync --dry-run` shows how")
			}
			if format == "json" {
				return a.printJSON(result)
			}
			return a.print(fmt.Appendf(table(rows), "%d out of sync; %s", result.OutOfSync, countPhases(objects)))
		},
	}
	flags.addFlags(cmd)
	choiceFlag(cmd, &format, "format", "t", "output format", "table", "json")
	return cmd
}
