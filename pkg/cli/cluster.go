package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/aicr/aicr/pkg/bundle"
)

// clusterFlags are what sync and status share: they name a cluster, and say how a bundle is read.
type clusterFlags struct {
	options bundle.SyncOptions
	access  bundle.Access
}

func (f *clusterFlags) addTo(cmd *cobra.Command) {
	stringFlag(cmd, &f.options.Kubeconfig, "kubeconfig", "k",
		"kubeconfig `file` (default: KUBECONFIG, else ~/.kube/config)")
	stringFlag(cmd, &f.options.Context, "context", "", "kubeconfig context (default: the current one)")
	stringFlag(cmd, &f.options.InventoryNamespace, "inventory-namespace", "",
		"`namespace` of the inventories and the Lease (default kube-system)")
	addRegistryFlags(cmd, &f.access)
}

// sync reads the bundle at path and syncs it. After an error it returns the objects that it got to.
func (f *clusterFlags) sync(ctx context.Context, a *app, path string) ([]bundle.ObjectStatus, error) {
	if a.offline {
		return nil, errors.New("this command needs the cluster, which --offline forbids")
	}
	b, d := bundle.Open(ctx, path, a.completeAccess(f.access))
	if err := a.check(d); err != nil {
		return nil, err
	}
	options := f.options
	if options.Kubeconfig == "" {
		options.Kubeconfig = a.defaultKubeconfig()
	}
	options.Progress = a.logStep
	objects, d := b.Sync(ctx, options)
	return objects, a.check(d)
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

func nameOf(o bundle.ObjectStatus) string {
	if o.Namespace == "" {
		return o.Kind + "/" + o.Name
	}
	return o.Kind + "/" + o.Namespace + "/" + o.Name
}

// countPhases returns a line such as "3 objects: 1 drifted, 2 in-sync."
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
