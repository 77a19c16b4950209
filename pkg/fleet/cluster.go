package fleet

import (
	"context"
	"slices"

	"github.com/aicr/aicr/pkg/bundle"
	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/deployer"
	"github.com/aicr/aicr/pkg/internal/deployer/all"
	"github.com/aicr/aicr/pkg/internal/model/settings"
	"github.com/aicr/aicr/pkg/recipe"
)

// cluster is a member with the defaults applied.
type cluster struct {
	*settings.Cluster
	vars clusterVars
}

func (f *Fleet) cluster(m member) *cluster {
	vars := clusterVars{defaults: f.defaultVars, section: f.file.Vars(m.entry)}
	return &cluster{Cluster: f.file.Cluster(m.entry), vars: vars}
}

// compile returns the cluster's bundle, or nil. previous is the folder of the one before.
func (c *cluster) compile(
	ctx context.Context, catalog *recipe.Catalog, options Options, previous string,
) (*bundle.Bundle, diag.List) {
	r, d := c.recipe(catalog, options)
	if r == nil {
		return nil, d
	}
	bundleOptions := c.options(options.Sources)
	bundleOptions.Previous = previous
	b, more := bundle.Build(ctx, r, bundleOptions)
	if b != nil {
		more = c.vars.holdBackUnread(more)
	} else {
		more = more.Without(diag.UnreadVariable)
	}
	return b, append(d, more...)
}

// recipe returns the cluster's recipe with its variables, or nil.
func (c *cluster) recipe(catalog *recipe.Catalog, options Options) (*recipe.Recipe, diag.List) {
	r, d := catalog.Resolve(c.query(options.ToolVersion))
	if r == nil {
		return nil, d
	}
	r = c.vars.addTo(r, &d)
	if options.Sources.LockFile != "" {
		d = d.Without(diag.UnpinnedRange)
	}
	return r, d
}

func (c *cluster) query(toolVersion string) recipe.Query {
	query := settings.Convert[recipe.Query](c.Query)
	query.ToolVersion = toolVersion
	return query
}

// options joins the cluster's settings with the sources that the whole run shares.
func (c *cluster) options(shared bundle.Sources) bundle.Options {
	own := c.Options
	if format, _ := all.Find(c.Deployer); format.Fleet.Options != nil {
		own = format.Fleet.Options(c.forDeployer())
	}
	o := settings.Convert[bundle.Options](own)
	o.Existing = c.Check.Existing
	o.Origins = o.Origins.Clone()
	o.Access = withoutProgress(shared.Access)
	o.LockFile = shared.LockFile
	o.ChartMirrors = slices.Concat(shared.ChartMirrors, c.ChartMirrors)
	o.Origins.Prepend("chart-mirror", shared.ChartMirrors)
	return o
}

// checkOptions has no lock and no mirrors, which the bundle has had applied.
func (c *cluster) checkOptions(shared bundle.Sources) bundle.CheckOptions {
	o := settings.Convert[bundle.CheckOptions](c.Check)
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

// forDeployer returns what deployers know of the cluster.
func (c *cluster) forDeployer() deployer.Cluster {
	return deployer.Cluster{Origin: c.Origin, Name: c.Name, Labels: c.Labels, Pools: c.MachinePools, Options: c.Options}
}
