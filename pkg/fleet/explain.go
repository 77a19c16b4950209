package fleet

import (
	"context"
	"slices"

	"github.com/aicr/aicr/pkg/bundle"
	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/recipe"
)

// Explain is bundle.Explain for the cluster of that name. It does not read the options' selector and shard.
func (f *Fleet) Explain(
	ctx context.Context, catalog *recipe.Catalog, name, subject string, options Options,
) (*bundle.Explanation, diag.List) {
	var d diag.List
	names := make([]string, len(f.members))
	for i, m := range f.members {
		names[i] = m.name
	}
	i := slices.Index(names, name)
	if i < 0 {
		d.Errorf(diag.At("--cluster "+name), "the fleet has no such cluster").
			WithChoices(name, names).WithClass(diag.NotFound)
		return nil, d
	}
	c := f.cluster(f.members[i])
	explanation, found := c.explain(ctx, catalog, subject, options)
	for _, e := range found {
		d = append(d, c.locate(*e))
	}
	return explanation, d
}

func (c *cluster) explain(
	ctx context.Context, catalog *recipe.Catalog, subject string, options Options,
) (*bundle.Explanation, diag.List) {
	r, d := c.recipe(catalog, options)
	if r == nil {
		return nil, d
	}
	explanation, more := bundle.Explain(ctx, r, c.options(options.Sources), subject)
	return explanation, append(d, c.vars.holdBackUnread(more)...)
}
