package cli

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/aicr/aicr/pkg/bundle"
)

// clusterFlags are what the commands that reach a cluster share.
type clusterFlags struct {
	options bundle.SyncOptions
	access  bundle.Access
	// interval is that of --watch.
	interval time.Duration
}

// addTargetTo adds the flags that name a cluster.
func (f *clusterFlags) addTargetTo(cmd *cobra.Command) {
	f.addKubeconfigTo(cmd)
	stringFlag(cmd, &f.options.Context, "context", "", "kubeconfig context (default: the current one)")
}

func (f *clusterFlags) addKubeconfigTo(cmd *cobra.Command) {
	stringFlag(cmd, &f.options.Kubeconfig, "kubeconfig", "k",
		"kubeconfig `file` (default: KUBECONFIG, else ~/.kube/config)")
	stringFlag(cmd, &f.options.InventoryNamespace, "inventory-namespace", "",
		"`namespace` of the inventories, the history and the Lease (default kube-system)")
}

// addStepsTo adds the flags that choose among a Helm bundle's releases.
func (f *clusterFlags) addStepsTo(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringSliceVar(&f.options.Only, "only", nil,
		"take just these `steps`: releases, components, folders or numbers")
	flags.StringSliceVar(&f.options.Skip, "skip", nil, "leave out these `steps`")
}

func (f *clusterFlags) addParallelTo(cmd *cobra.Command, name string) {
	positiveFlag(cmd, &f.options.Parallel, name, "work on `N` Helm releases at a time (default 4)")
}

// addRunTo adds the flags that a sync and a rollback share.
func (f *clusterFlags) addRunTo(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.BoolVar(&f.options.DryRun, "dry-run", false, "print what would change, with Secrets masked")
	flags.BoolVar(&f.options.NoWait, "no-wait", false, "wait only for Namespaces, CRDs and hooks")
	flags.BoolVar(&f.options.Recover, "recover", false, "take up a release that a killed Helm has left pending")
	flags.DurationVar(&f.options.Timeout, "timeout", 0, "how long each step may take (default: the registry's, or 10m)")
}

// addSyncTo adds the flags that say what a sync may do.
func (f *clusterFlags) addSyncTo(cmd *cobra.Command) {
	f.addRunTo(cmd)
	f.addStepsTo(cmd)
	flags := cmd.Flags()
	flags.BoolVar(&f.options.Prune, "prune", false, "delete this bundle's releases or objects that it no longer holds")
	flags.BoolVar(&f.options.Adopt, "adopt", false, "take over releases or objects that have no bundle label")
	flags.BoolVar(&f.options.Atomic, "atomic", false, "on a failure or an interrupt, undo what this run has changed")
	flags.BoolVar(&f.options.IgnoreDangers, "ignore-dangers", false,
		"go ahead with an upgrade that is predicted to fail, or under --strict to lose something")
	flags.DurationVar(&f.interval, "watch", 0, "read the input and sync again after each `interval`, until interrupted")
}

// complete checks the flags, and adds what the environment says.
func (f *clusterFlags) complete(a *app, cmd *cobra.Command) error {
	if a.offline {
		return errors.New("this command needs the cluster, which --offline forbids")
	}
	if cmd.Flags().Changed("watch") && f.interval < time.Second || f.options.Timeout < 0 {
		return errors.New("--watch needs at least 1s, and --timeout cannot be negative")
	}
	// An unset variable in --only "$STEP" must not come to mean every step.
	if cmd.Flags().Changed("only") && len(f.options.Only) == 0 {
		return errors.New("--only names no step; to take them all, leave it out")
	}
	if f.options.Kubeconfig == "" {
		f.options.Kubeconfig = a.defaultKubeconfig()
	}
	f.options.Env = a.Environ()
	f.options.Strict = a.strict
	f.options.Access = a.completeAccess(f.access)
	f.options.Progress = a.logStep
	return nil
}

// open reads and verifies the bundle at path.
func (f *clusterFlags) open(ctx context.Context, a *app, path string) (*bundle.Bundle, error) {
	b, d := bundle.Open(ctx, path, a.completeAccess(f.access))
	return b, a.check(d)
}

// repeat runs a round that changes the cluster: once, or under --watch until it is interrupted. A round that
// fails is then reported, and the next one tries again.
func (f *clusterFlags) repeat(ctx context.Context, a *app, round func() error) error {
	guarded := func() error {
		a.interruption.syncing.Store(!f.options.DryRun)
		a.interruption.undoes.Store(f.options.Atomic && !f.options.DryRun)
		defer a.interruption.undoes.Store(false)
		return round()
	}
	if f.interval == 0 {
		return guarded()
	}
	a.endsByInterrupt = true
	for {
		if err := guarded(); err != nil && !errors.Is(err, errReported) {
			return err
		}
		a.finish()
		a.diagnostics = nil
		a.verdict = ""
		a.summary = ""
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(f.interval):
		}
	}
}

// targetWords returns the flags that name the cluster as they would be typed, each after a space.
func targetWords(cmd *cobra.Command) string {
	words := ""
	for _, name := range []string{"kubeconfig", "context", "inventory-namespace"} {
		if cmd.Flags().Changed(name) {
			words += " --" + name + " " + shellWord(cmd.Flag(name).Value.String())
		}
	}
	return words
}

// defaultKubeconfig returns what kubectl would read, or "" for the Pod's own account.
func (a *app) defaultKubeconfig() string {
	if files := a.Getenv("KUBECONFIG"); files != "" {
		return files
	}
	home := a.Getenv("HOME")
	if home == "" {
		return ""
	}
	usual := filepath.Join(home, ".kube", "config")
	if _, err := os.Stat(usual); err != nil {
		return ""
	}
	return usual
}
