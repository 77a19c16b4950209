package fleet

import (
	"context"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/recipe"
)

// ChartMirrors returns the mirrors that serve the whole fleet, for bundle.Lock: those of its defaults.
// A cluster's own may be in reach only from its site.
func (f *Fleet) ChartMirrors() []string { return f.file.Cluster(nil).ChartMirrors }

// Recipes returns the recipes of the selected clusters, for bundle.Lock.
func (f *Fleet) Recipes(ctx context.Context, catalog *recipe.Catalog, options Options) ([]*recipe.Recipe, diag.List) {
	var d diag.List
	members := f.selectMembers(options, &d)
	recipes := make([]*recipe.Recipe, len(members))
	f.each(ctx, members, options, &d, func(_ context.Context, i int, c *cluster) diag.List {
		resolved, found := catalog.Resolve(c.query(options.ToolVersion))
		recipes[i] = resolved
		return found
	})
	if d.HasErrors() {
		return nil, d
	}
	return recipes, d
}
