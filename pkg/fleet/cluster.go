package fleet

import (
	"cmp"
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/bundle"
	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/model/settings"
	"github.com/aicr/aicr/pkg/recipe"
)

// cluster is a member with the defaults applied.
type cluster struct{ *settings.Cluster }

func (f *Fleet) cluster(m member) *cluster {
	c := &cluster{Cluster: f.file.Cluster(m.entry)}
	c.Deployer = cmp.Or(c.Deployer, "helm")
	return c
}

// compile returns the cluster's bundle, or nil. previous is the folder of the one before.
func (c *cluster) compile(
	ctx context.Context, catalog *recipe.Catalog, options Options, previous string,
) (*bundle.Bundle, diag.List) {
	r, d := catalog.Resolve(c.query(options.ToolVersion))
	if r == nil {
		return nil, d
	}
	if options.Sources.LockFile != "" {
		d = d.Without(diag.UnpinnedRange)
	}
	bundleOptions := c.options(options.Sources)
	bundleOptions.Previous = previous
	b, more := bundle.Build(ctx, r, bundleOptions)
	return b, append(d, more...)
}

func (c *cluster) query(toolVersion string) recipe.Query {
	query := c.Query
	query.ToolVersion = toolVersion
	return query
}

// options joins the cluster's settings with the sources that the whole run shares.
func (c *cluster) options(shared bundle.Sources) bundle.Options {
	o := c.Options
	o.Origins = c.Origins.Clone()
	o.Access = withoutProgress(shared.Access)
	o.LockFile = shared.LockFile
	o.ChartMirrors = slices.Concat(shared.ChartMirrors, c.ChartMirrors)
	o.Origins.Prepend("chart-mirror", shared.ChartMirrors)
	c.setDeployerDefaults(&o)
	c.addMachineClasses(&o)
	return o
}

// checkOptions has no lock and no mirrors, which the bundle has had applied.
func (c *cluster) checkOptions(shared bundle.Sources) bundle.CheckOptions {
	o := c.Check
	o.Sources = bundle.Sources{Access: withoutProgress(shared.Access), Origins: c.Origins}
	o.KubeVersion = c.KubeVersion
	o.APIVersions = c.APIVersions
	return o
}

// withoutProgress leaves the progress line to the fleet, which counts clusters and not downloads.
func withoutProgress(access bundle.Access) bundle.Access {
	access.Progress = nil
	return access
}

// setDeployerDefaults tells the clusters apart where an engine would otherwise mix them up.
func (c *cluster) setDeployerDefaults(o *bundle.Options) {
	switch c.Deployer {
	case "argocd", "argocd-helm", "flux":
		o.RepoPath = path.Join(c.RepoPath, c.Name)
	case "sveltos":
		o.ClusterSelector = cmp.Or(c.ClusterSelector, clusterLabel+"="+c.Name)
	}
}

// addMachineClasses names the class of each machine pool.
func (c *cluster) addMachineClasses(o *bundle.Options) {
	var workers []diag.Pos
	for _, pool := range c.MachinePools {
		class := strings.TrimSuffix(c.className(pool)+":"+pool.Size, ":")
		if isControlPlane(pool) {
			o.ControlPlaneClass = class
			o.Origins.Record("control-plane-class", pool.At("size"))
			continue
		}
		o.WorkerClasses = append(o.WorkerClasses, class)
		workers = append(workers, pool.At("size"))
	}
	if workers != nil {
		o.Origins.Record("worker-class", c.At("machinePools"), workers...)
	}
}

// pairs returns labels as KEY, equals and VALUE, sorted by key.
func pairs(labels map[string]string, equals string) []string {
	var list []string
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		list = append(list, key+equals+labels[key])
	}
	return list
}
