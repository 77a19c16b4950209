package fleet

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/bundle"
	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/fileset"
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
	// Files are those that change although no release does, as with a new repository or Talos version.
	Files []string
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
	reach := &Reach{Dropped: f.dropped(dir)}
	outcomes := make([]outcome, len(members))
	reach.Failed = f.each(ctx, members, options, &d, func(ctx context.Context, i int, c *cluster) diag.List {
		return outcomes[i].compare(ctx, c, catalog, options, filepath.Join(dir, c.Name))
	})
	groups := map[string]int{}
	for i, o := range outcomes {
		name := members[i].name
		switch {
		case o.added:
			reach.Added = append(reach.Added, name)
		case o.same || o.changes != nil && o.changes.Empty() && len(o.files) == 0:
			reach.Unchanged = append(reach.Unchanged, name)
		case o.changes != nil:
			key := fmt.Sprintf("%s %q", o.changes.JSON(), o.files)
			if _, known := groups[key]; !known {
				groups[key] = len(reach.Groups)
				reach.Groups = append(reach.Groups, Group{Changes: o.changes, Files: o.files})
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
	files       []string
}

func (o *outcome) compare(ctx context.Context, c *cluster, catalog *recipe.Catalog, options Options, dir string) diag.List {
	after, d := c.compile(ctx, catalog, options, dir)
	if after == nil {
		return d
	}
	// Equal checksums spare reading and rendering the old bundle.
	sums, err := os.ReadFile(filepath.Join(dir, fileset.ChecksumsFile))
	o.added = os.IsNotExist(err)
	o.same = slices.Equal(sums, after.File(fileset.ChecksumsFile))
	if o.added || o.same {
		return d
	}
	access := c.options(options.Sources).Access
	before, more := bundle.Open(ctx, dir, access)
	d.Add(more)
	if before == nil {
		return d
	}
	o.changes, more = bundle.Diff(ctx, before, after, bundle.DiffOptions{Access: access, KubeVersion: c.KubeVersion, APIVersions: c.APIVersions})
	d.Add(more)
	if o.changes != nil && o.changes.Empty() {
		o.files = changedFiles(sums, after.File(fileset.ChecksumsFile))
	}
	return d
}

// changedFiles compares two checksum lists, but for the recipe, which nothing installs.
func changedFiles(before, after []byte) []string {
	lists := map[string]int{}
	for line := range strings.Lines(string(before) + string(after)) {
		lists[strings.TrimSpace(line)]++
	}
	var names []string
	for line, n := range lists {
		if _, name, found := strings.Cut(line, "  "); found && n == 1 && name != "recipe.yaml" {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
