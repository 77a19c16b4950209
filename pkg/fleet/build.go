package fleet

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/aicr/aicr/pkg/bundle"
	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/fileset"
	"github.com/aicr/aicr/pkg/internal/deployer/layout"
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

// Build writes dir/CLUSTER for each chosen cluster, and dir/_fleet for the engine that rolls them out.
// The result is nil only if nothing was tried.
func (f *Fleet) Build(ctx context.Context, catalog *recipe.Catalog, dir string, options BuildOptions) (*Built, diag.List) {
	var d diag.List
	members := f.pick(options.Options, &d)
	if options.Prune && options.Selector != "" {
		d.Errorf(diag.At("--prune"), "this would reach beyond --selector: a cluster that has left the file has no labels").WithHint("prune without --selector")
	}
	if options.Strict {
		d = d.Strict()
	}
	if d.HasErrors() {
		return nil, d
	}
	built := &Built{}
	written := make([]*bundle.Written, len(members))
	checks := &checker{results: map[string]func() diag.List{}}
	built.Failed = f.each(ctx, members, options.Options, &d, func(ctx context.Context, i int, c *cluster) diag.List {
		b, found := c.compile(ctx, catalog, options.Options, filepath.Join(dir, c.Name))
		if b != nil && options.Check {
			found.Add(checks.check(ctx, c.Name, b, c.checkOptions(options.Sources)))
		}
		if options.Strict {
			found = found.Strict()
		}
		if !found.HasErrors() {
			var more diag.List
			written[i], more = b.WriteDir(filepath.Join(dir, c.Name))
			found.Add(more)
		}
		return found
	})
	for i, w := range written {
		if w != nil && w.Changed+w.Removed > 0 {
			built.Changed = append(built.Changed, members[i].name)
		} else if w != nil {
			built.Unchanged = append(built.Unchanged, members[i].name)
		}
	}
	built.Checks = len(checks.results)
	built.Dropped = f.dropped(dir)
	// After a failure the old _fleet stays, and so must the bundles that it points to.
	root := filepath.Join(dir, rootFolder)
	current := !d.HasErrors() && f.writeRoot(catalog, root, options.Strict, &d)
	if _, err := os.Stat(root); !current && err == nil {
		d.Infof(diag.At(root), "this folder is left as it was until the errors are fixed")
	}
	for _, name := range built.Dropped {
		if options.Prune && !current {
			d.Infof(diag.At(filepath.Join(dir, name)), "cluster %s is not pruned until the errors are fixed", name)
		} else if !options.Prune {
			d.Infof(diag.At(filepath.Join(dir, name)), "cluster %s is no longer in the fleet", name).WithHint("--prune removes its bundle, and leaves the cluster as it is")
		} else if more := bundledir.RemoveDir(filepath.Join(dir, name)); more.HasErrors() {
			d.Add(more)
		} else {
			built.Pruned = append(built.Pruned, name)
		}
	}
	return built, d
}

// checkOptions has no lock and no mirrors, which the bundle has had applied.
func (c *cluster) checkOptions(sources bundle.Sources) bundle.CheckOptions {
	o := bundle.CheckOptions{
		Sources:     bundle.Sources{Access: c.options(sources).Access},
		KubeVersion: c.KubeVersion, PodSecurity: c.PodSecurity, Helm: c.Helm, APIVersions: c.APIVersions, SkipValues: c.SkipValues,
	}
	for _, name := range c.Existing {
		o.Existing = append(o.Existing, c.path(name))
	}
	return o
}

// checker checks each distinct result once.
type checker struct {
	mu      sync.Mutex
	results map[string]func() diag.List
}

func (c *checker) check(ctx context.Context, name string, b *bundle.Bundle, options bundle.CheckOptions) diag.List {
	key := fmt.Sprintf("%s %q %q %d %q %q %t", b.Fingerprint(), options.KubeVersion, options.PodSecurity, options.Helm,
		options.Existing, options.APIVersions, options.SkipValues)
	if len(options.Existing) > 0 { // those objects may be marked as one bundle's
		key += name
	}
	c.mu.Lock()
	if c.results[key] == nil {
		c.results[key] = sync.OnceValue(func() diag.List {
			checked, d := b.Check(ctx, options)
			b = nil
			if checked != nil { // the result outlives the bundle
				d.Add(checked.Findings)
			}
			return d
		})
	}
	result := c.results[key]
	c.mu.Unlock()
	return result()
}

// dropped returns the folders in dir that hold a bundle of their own name, and are no cluster's.
func (f *Fleet) dropped(dir string) []string {
	entries, _ := os.ReadDir(dir) // with no folder, nothing was dropped
	var names []string
	for _, entry := range entries {
		name := entry.Name()
		if _, listed := slices.BinarySearchFunc(f.members, name, func(m member, name string) int { return strings.Compare(m.name, name) }); listed || !entry.IsDir() {
			continue
		}
		data, _ := os.ReadFile(filepath.Join(dir, name, fileset.RecordFile)) // without it the folder is not ours
		if record := (layout.Stored{Files: fileset.Set{fileset.RecordFile: {Data: data}}}).Record(&diag.List{}); record != nil && record.Named && record.Name == name {
			names = append(names, name)
		}
	}
	return names
}
