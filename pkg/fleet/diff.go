package fleet

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/aicr/aicr/pkg/bundle"
	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/recipe"
)

// Reach says which clusters a change reaches.
type Reach struct {
	// Groups are the distinct changes, the one that reaches most clusters first.
	Groups []Group
	// Added have no bundle yet, and Dropped have left the file.
	Added, Dropped, Unchanged, Failed []string
}

// Group is the clusters that get one and the same change.
type Group struct {
	Clusters []string
	Changes  *bundle.Changes
}

// Diff compares the bundles in dir with those that Build would write now. The result is nil only
// if nothing was tried.
func (f *Fleet) Diff(ctx context.Context, catalog *recipe.Catalog, dir string, options Options) (*Reach, diag.List) {
	var d diag.List
	members := f.pick(options, &d)
	if _, err := os.Stat(dir); err != nil {
		d.Errorf(diag.At(dir), "there is no fleet here to compare with").WithHint("build it from the catalog as it was").WithClass(diag.NotFound)
	}
	if d.HasErrors() {
		return nil, d
	}
	reach, outcomes := &Reach{Dropped: f.dropped(dir)}, make([]outcome, len(members))
	reach.Failed = f.each(ctx, members, options, &d, func(ctx context.Context, i int, c *cluster) diag.List {
		return outcomes[i].compare(ctx, c, catalog, options, filepath.Join(dir, c.Name))
	})
	groups := map[string]int{}
	for i, o := range outcomes {
		switch name := members[i].name; {
		case o.added:
			reach.Added = append(reach.Added, name)
		case o.same || o.changes != nil && o.changes.Empty():
			reach.Unchanged = append(reach.Unchanged, name)
		case o.changes != nil:
			key := string(o.changes.JSON())
			if _, known := groups[key]; !known {
				groups[key], reach.Groups = len(reach.Groups), append(reach.Groups, Group{Changes: o.changes})
			}
			reach.Groups[groups[key]].Clusters = append(reach.Groups[groups[key]].Clusters, name)
		}
	}
	slices.SortStableFunc(reach.Groups, func(a, b Group) int { return len(b.Clusters) - len(a.Clusters) })
	return reach, d
}

type outcome struct {
	added, same bool
	changes     *bundle.Changes
}

func (o *outcome) compare(ctx context.Context, c *cluster, catalog *recipe.Catalog, options Options, dir string) diag.List {
	after, d := c.compile(ctx, catalog, options, dir)
	if after == nil {
		return d
	}
	// Equal checksums spare reading and rendering the old bundle.
	sums, err := os.ReadFile(filepath.Join(dir, "checksums.txt"))
	if o.added, o.same = os.IsNotExist(err), slices.Equal(sums, after.File("checksums.txt")); o.added || o.same {
		return d
	}
	access := c.options(options.Sources).Access
	before, more := bundle.Open(ctx, dir, access)
	if d.Add(more); before != nil {
		o.changes, more = bundle.Diff(ctx, before, after, bundle.DiffOptions{Access: access, KubeVersion: c.KubeVersion})
		d.Add(more)
	}
	return d
}
