package bundle

import (
	"context"
	"strings"
	"sync"
	"time"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/deployer"
	"github.com/aicr/aicr/pkg/internal/live/conn"
	"github.com/aicr/aicr/pkg/internal/live/rollout"
)

// SyncOptions say which cluster is meant, and what may be done to it.
type SyncOptions struct {
	// Kubeconfig is a file, or several as in KUBECONFIG. Without it, the Pod's own account is used.
	Kubeconfig string
	Context    string
	// InventoryNamespace holds the inventories, the history and the Lease. The default is "kube-system".
	InventoryNamespace string
	// DryRun only compares.
	DryRun bool
	// Prune deletes what has left the bundle, and Adopt takes over what has no bundle label.
	Prune bool
	Adopt bool
	// NoWait waits only for Namespaces, CRDs and hooks. Timeout replaces the releases' own, for each step.
	NoWait  bool
	Timeout time.Duration
	// Strict refuses an upgrade that is predicted to lose something, as one that is predicted to fail always is.
	// IgnoreDangers only warns of both.
	Strict        bool
	IgnoreDangers bool
	// Access finds a chart, which is needed only to trace a danger to the value that has caused it.
	Access Access
	// Progress is told of each step, one call at a time. A line about a Helm release starts with its name.
	Progress func(message string)

	// Env is the environment of a Helm bundle's scripts, as NAME=VALUE. Its PATH must lead to bash, Helm and
	// kubectl. The fields below are for Helm bundles too, and a rendered one refuses them.
	Env []string
	// Parallel is how many releases are worked on at a time. The default is 4.
	Parallel int
	// Only and Skip choose steps as deploy.sh does: by release, component, folder or number.
	Only, Skip []string
	// Recover takes up a release that a killed Helm has left pending.
	Recover bool
	// Atomic undoes the run's changes if it fails, or if its context is cancelled.
	Atomic bool
}

// Sync is Apply for a caller that wants only the objects: all of a rendered bundle, or those of a
// Helm bundle that differed. It returns the objects that it got to, also when it then failed.
func (b *Bundle) Sync(ctx context.Context, options SyncOptions) ([]ObjectStatus, diag.List) {
	report, d := b.apply(ctx, options)
	if report == nil {
		return nil, d
	}
	objects := report.Objects
	if !report.Rendered {
		for _, release := range report.Releases {
			objects = append(objects, release.Objects...)
		}
	}
	return objects, d
}

// Apply makes a cluster match a bundle of the helm deployer, or one of rendered manifests. It returns
// a report whenever it got to a release, also when it then failed. A dry run fails where the sync would.
func (b *Bundle) Apply(ctx context.Context, options SyncOptions) (*Report, diag.List) {
	report, d := b.apply(ctx, options)
	if report != nil && report.Rendered && options.DryRun {
		reportRefusals(report.Objects, &d)
	}
	return report, d
}

func (b *Bundle) apply(ctx context.Context, options SyncOptions) (*Report, diag.List) {
	if d := b.CheckSync(options); d.HasErrors() {
		return nil, d
	}
	if b.IsRendered() {
		return b.syncObjects(ctx, options, false)
	}
	return b.syncReleases(ctx, options)
}

// Status compares a cluster with the bundle, looks at its health, and changes nothing. A difference is
// no error. The report is nil if nothing could be compared.
func (b *Bundle) Status(ctx context.Context, options SyncOptions) (*Report, diag.List) {
	options.DryRun = true
	if d := b.CheckSync(options); d.HasErrors() {
		return nil, d
	}
	if b.IsRendered() {
		return b.syncObjects(ctx, options, true)
	}
	return b.observeReleases(ctx, options)
}

// IsRendered reports whether a sync applies the bundle's objects itself, without Helm.
func (b *Bundle) IsRendered() bool { return b.deployer.Installer == deployer.ServerSideApply }

// CheckSync returns what a sync with these options refuses before it asks the cluster.
func (b *Bundle) CheckSync(options SyncOptions) diag.List {
	var d diag.List
	switch {
	case b.IsRendered():
		b.refuseHelmOptions(options, &d)
	case !b.hasInstallScripts():
		d.Errorf(diag.At(b.path), "a bundle of the %s deployer cannot be synced", b.deployer.Name).
			WithHint("hand it to its own tool, as its README.md says, or build it with --deployer helm or manifests")
		return d
	default:
		rollout.Chosen(b.plan, options.Only, options.Skip, &d)
	}
	if options.Prune && !b.plan.Named {
		const message = "pruning needs a bundle built with --name, other than default: " +
			"two unnamed bundles cannot be told apart"
		d.Errorf(diag.At("--prune"), message)
	}
	return d
}

// hasInstallScripts reports whether deploy.sh is what installs the bundle.
func (b *Bundle) hasInstallScripts() bool {
	_, found := b.files["deploy.sh"]
	return found && b.deployer.Installer == deployer.Helm
}

func (b *Bundle) refuseHelmOptions(options SyncOptions, d *diag.List) {
	const whole = "a rendered bundle is applied whole, one step after another; leave the flag out"
	for _, option := range []struct {
		flag, hint string
		isGiven    bool
	}{
		{"--atomic", "to go back, sync the old bundle", options.Atomic},
		{"--recover", "it has no Helm release to recover; just sync again", options.Recover},
		{"--parallel", whole, options.Parallel != 0},
		{"--only", whole, len(options.Only) > 0},
		{"--skip", whole, len(options.Skip) > 0},
	} {
		if option.isGiven {
			const message = "this is for bundles of the helm deployer, not of the %s deployer"
			d.Errorf(diag.At(option.flag), message, b.deployer.Name).WithHint("%s", option.hint)
		}
	}
}

// connect returns nil after an error. It tells Progress which server is meant.
func (o SyncOptions) connect(name string, d *diag.List) *conn.Conn {
	c, err := conn.Open(conn.Target{Kubeconfig: o.Kubeconfig, Context: o.Context})
	if err != nil {
		d.Errorf(diag.At(o.Kubeconfig), "cannot use the kubeconfig: %v", err).
			WithHint("name it with --kubeconfig or KUBECONFIG")
		return nil
	}
	if o.Progress != nil {
		o.Progress(diag.Mask("Bundle " + name + ", server " + c.Config.Host))
	}
	return c
}

// progressByRelease returns a function for parallel work, which starts each line with its release.
func (o SyncOptions) progressByRelease(clean func(string) string) func(release, message string) {
	var mu sync.Mutex
	return func(release, message string) {
		if o.Progress == nil {
			return
		}
		prefix := ""
		if release != "" {
			prefix = release + ": "
		}
		mu.Lock()
		defer mu.Unlock()
		for line := range strings.Lines(clean(message)) {
			o.Progress(prefix + strings.TrimRight(line, "\n"))
		}
	}
}
