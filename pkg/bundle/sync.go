package bundle

import (
	"context"
	"time"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/deployer"
	"github.com/aicr/aicr/pkg/internal/deployer/all"
	"github.com/aicr/aicr/pkg/internal/inspect/diff"
	"github.com/aicr/aicr/pkg/internal/live/cluster"
)

// SyncOptions say which cluster is meant, and what may be done to it.
type SyncOptions struct {
	// Kubeconfig is a file, or several as in KUBECONFIG. Without it, the Pod's own account is used.
	Kubeconfig string
	Context    string
	// InventoryNamespace holds the inventories and the Lease. The default is "kube-system".
	InventoryNamespace string
	// DryRun only compares.
	DryRun bool
	// Prune deletes what has left the bundle, and Adopt takes over objects without a bundle label.
	Prune bool
	Adopt bool
	// NoWait waits only for Namespaces, CRDs and hooks. Timeout replaces the releases' own, for each step.
	NoWait  bool
	Timeout time.Duration
	// Progress is told of each step.
	Progress func(message string)
}

// ObjectStatus is one object as a sync found or left it.
type ObjectStatus struct {
	Kind      string `json:"kind"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
	Release   string `json:"release"`
	// Mode is "full" or "one-time".
	Mode string `json:"mode"`
	// Phase is in-sync, missing, drifted, foreign, stale, kept or failed; after a real sync also
	// created, updated or pruned. Reason explains foreign, kept, and what Diff does not show.
	Phase      string `json:"phase"`
	Reason     string `json:"reason,omitempty"`
	LastError  string `json:"lastError,omitempty"`
	LastChange string `json:"lastChange,omitempty"`
	// Diff has a line for each field that has drifted, with Secrets' values masked.
	Diff string `json:"diff,omitempty"`
}

// OutOfSync reports whether the object is not as the bundle wants it.
func (o ObjectStatus) OutOfSync() bool {
	switch o.Phase {
	case cluster.Missing, cluster.Drifted, cluster.Foreign, cluster.Stale, cluster.Failed:
		return true
	}
	return o.LastError != ""
}

// Sync applies a bundle of rendered manifests to a cluster. It returns the objects that it got to,
// also when it then failed.
func (b *Bundle) Sync(ctx context.Context, options SyncOptions) ([]ObjectStatus, diag.List) {
	var d diag.List
	canSync := func(candidate deployer.Deployer) bool { return candidate.Installer == deployer.ServerSideApply }
	if !canSync(b.deployer) {
		d.Errorf(diag.At(b.path), "a bundle of the %s deployer cannot be synced", b.deployer.Name).
			WithHint("build it with --deployer %s", all.Names(canSync)[0])
	} else if options.Prune && !b.plan.Named {
		const message = "pruning needs a bundle built with --name, other than default: " +
			"two unnamed bundles cannot be told apart"
		d.Errorf(diag.At("--prune"), message)
	}
	if d.HasErrors() {
		return nil, d
	}
	run := cluster.Sync
	if options.DryRun {
		run = cluster.Status
	}
	objects, d := run(ctx, b.plan, cluster.Options(options))
	statuses := make([]ObjectStatus, len(objects))
	for i, o := range objects {
		statuses[i] = ObjectStatus{
			Kind:       o.Kind,
			Namespace:  o.Namespace,
			Name:       o.Name,
			Release:    o.Release,
			Mode:       o.Mode,
			Phase:      o.Phase,
			Reason:     diag.Mask(o.Reason),
			LastError:  diag.Mask(o.LastError),
			LastChange: o.LastChange,
			Diff:       diff.Fields(o.Live, o.Wanted),
		}
	}
	return statuses, d
}
