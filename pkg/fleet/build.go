package fleet

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/aicr/aicr/pkg/bundle"
	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/store/bundledir"
	"github.com/aicr/aicr/pkg/recipe"
)

// BuildOptions say what Build does besides writing bundles.
type BuildOptions struct {
	Options
	// Check writes only the bundles that would install. Equal ones are checked once.
	Check bool
	// Prune removes the bundles of clusters that have left the file.
	Prune bool
}

// Built names the clusters by what became of them. A Failed one keeps its old bundle.
type Built struct {
	Changed, Unchanged, Failed []string
	// Dropped have left the file, and Pruned are those of them that were removed.
	Dropped, Pruned []string
	// Checks counts the distinct results that were checked.
	Checks int
}

// Build writes dir/CLUSTER for each selected cluster, and dir/_fleet for the engine that rolls them out.
// The result is nil only if nothing was tried.
func (f *Fleet) Build(
	ctx context.Context, catalog *recipe.Catalog, dir string, options BuildOptions,
) (*Built, diag.List) {
	var d diag.List
	members := f.selectMembers(options.Options, &d)
	if options.Prune && options.Selector != "" {
		d.Errorf(diag.At("--prune"),
			"this would reach beyond --selector: a cluster that has left the file has no labels").
			WithHint("prune without --selector")
	}
	if options.Strict {
		d = d.Strict()
	}
	if d.HasErrors() {
		return nil, d
	}

	b := &builder{fleet: f, catalog: catalog, dir: dir, options: options, checker: newChecker()}
	built := b.writeBundles(ctx, members, &d)
	built.Dropped = f.dropped(dir)
	rootIsCurrent := b.updateRoot(ctx, &d)
	switch {
	case !options.Prune:
		reportDropped(dir, built.Dropped, &d)
	case rootIsCurrent:
		built.Pruned = prune(dir, built.Dropped, &d)
	default: // the old _fleet stays, and so must the bundles that it points to
		reportNotPruned(dir, built.Dropped, &d)
	}
	return built, d
}

// builder is one run of Build.
type builder struct {
	fleet   *Fleet
	catalog *recipe.Catalog
	dir     string
	options BuildOptions
	checker *checker
}

func (b *builder) writeBundles(ctx context.Context, members []member, d *diag.List) *Built {
	written := make([]*bundle.Written, len(members))
	failed := b.fleet.each(ctx, members, b.options.Options, d, func(ctx context.Context, i int, c *cluster) diag.List {
		result, found := b.writeBundle(ctx, c)
		written[i] = result
		return found
	})
	built := &Built{Failed: failed, Checks: len(b.checker.results)}
	for i, files := range written {
		if files == nil {
			continue
		}
		if files.Changed+files.Removed > 0 {
			built.Changed = append(built.Changed, members[i].name)
		} else {
			built.Unchanged = append(built.Unchanged, members[i].name)
		}
	}
	return built
}

func (b *builder) writeBundle(ctx context.Context, c *cluster) (*bundle.Written, diag.List) {
	dir := filepath.Join(b.dir, c.Name)
	compiled, d := c.compile(ctx, b.catalog, b.options.Options, dir)
	if compiled != nil && b.options.Check {
		d.Add(b.checker.check(ctx, compiled, c.checkOptions(b.options.Sources)))
	}
	if !b.options.Check && !slices.Contains([]int{0, 3, 4}, c.Check.Helm) {
		d.Warnf(c.Origins.At("helm", ""), "Helm's major version is 3 or 4, so a check will refuse %d", c.Check.Helm)
	}
	if b.options.Strict {
		d = d.Strict()
	}
	if d.HasErrors() {
		return nil, d
	}
	written, more := compiled.WriteDir(dir)
	return written, append(d, more...)
}

// updateRoot writes dir/_fleet unless there has been an error, and reports whether it is up to date.
func (b *builder) updateRoot(ctx context.Context, d *diag.List) bool {
	root := filepath.Join(b.dir, rootFolder)
	if !d.HasErrors() && b.fleet.writeRoot(ctx, b.catalog, root, b.options.Options, d) {
		return true
	}
	if bundledir.Exists(root) {
		d.Infof(diag.At(root), "this folder is left as it was until the errors are fixed")
	}
	return false
}
