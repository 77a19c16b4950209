package fleet

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/aicr/aicr/pkg/bundle"
	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/memo"
	"github.com/aicr/aicr/pkg/recipe"
)

// sharedBytes bounds the charts and renderings that clusters share. A GPU stack has some 50 MiB.
const sharedBytes = 128 << 20

// Options say which clusters are meant, and where their charts come from.
type Options struct {
	// Sources serve all clusters, so there is one lock.
	Sources bundle.Sources
	// Selector picks clusters by their labels and by bundle.aicr/cluster, their name.
	Selector string
	// Shard, from 1, picks one of Shards equal parts of those. Zero Shards is all.
	Shard, Shards int
	// Strict fails a cluster on a warning.
	Strict bool
	// ToolVersion is recorded in the recipes.
	ToolVersion string
	// Progress is told of each finished cluster, one call at a time.
	Progress func(done, total int, name string)
}

func (f *Fleet) pick(options Options, d *diag.List) []member {
	selector, err := labels.Parse(options.Selector)
	at := diag.At("--selector " + options.Selector)
	if err != nil {
		d.Errorf(at, "this is not a label selector: %v", err).WithHint("write it as in site=ams,provider in (acme,other)")
		return nil
	}
	if options.Shards < 0 || options.Shards > 0 && (options.Shard < 1 || options.Shard > options.Shards) {
		d.Errorf(diag.At("--shard"), "there is no shard %d of %d", options.Shard, options.Shards).WithHint("shards count from 1, as in 3/8")
		return nil
	}
	f.warnUnknownKeys(selector, at, d)
	var picked []member
	matches := 0
	for _, m := range f.members {
		if !selector.Empty() && !selector.Matches(labels.Merge(f.cluster(m).Labels, labels.Set{clusterLabel: m.name})) {
			continue
		}
		matches++
		if options.Shards == 0 || (matches-1)%options.Shards == options.Shard-1 {
			picked = append(picked, m)
		}
	}
	if matches == 0 {
		d.Errorf(at, "no cluster has these labels").WithClass(diag.NotFound)
	}
	return picked
}

// warnUnknownKeys catches a misspelt key, with which != and notin pick every cluster.
func (f *Fleet) warnUnknownKeys(selector labels.Selector, at diag.Pos, d *diag.List) {
	terms, _ := selector.Requirements()
	for _, term := range terms {
		key := term.Key()
		if key != clusterLabel && !slices.ContainsFunc(f.members, func(m member) bool { return labels.Set(f.cluster(m).Labels).Has(key) }) {
			d.Warnf(at, "no cluster has the label %s", key)
		}
	}
}

// job is the work for the i-th of the chosen clusters.
type job func(ctx context.Context, i int, c *cluster) diag.List

// each runs work on all cores, and returns the names of the clusters for which it reported an
// error. A diagnostic that several clusters share is kept once, as the first by name has it.
func (f *Fleet) each(ctx context.Context, members []member, options Options, d *diag.List, work job) (failed []string) {
	ctx = memo.With(ctx, memo.New(sharedBytes))
	var mu sync.Mutex
	var workers sync.WaitGroup
	var next atomic.Int64
	done := 0
	seen := reports{}
	// More workers than cores, since each spends part of its time waiting for the disk.
	for range min(2*runtime.GOMAXPROCS(0), len(members)) {
		workers.Go(func() {
			for i := int(next.Add(1)) - 1; i < len(members) && ctx.Err() == nil; i = int(next.Add(1)) - 1 {
				c := f.cluster(members[i])
				found := work(ctx, i, c)
				mu.Lock()
				for _, e := range found {
					seen.add(i, c.locate(*e))
				}
				if found.HasErrors() {
					failed = append(failed, c.Name)
				}
				done++
				if options.Progress != nil {
					options.Progress(done, len(members), c.Name)
				}
				mu.Unlock()
			}
		})
	}
	workers.Wait()
	if ctx.Err() != nil {
		d.Errorf(diag.Pos{}, "stopped after %d of %d clusters: %v", done, len(members), ctx.Err())
	}
	var all diag.List
	for _, r := range seen {
		all = append(all, r.diagnostic)
	}
	d.Add(all.Sorted())
	slices.Sort(failed)
	return failed
}

// reports holds each distinct diagnostic, whichever cluster finishes first.
type reports map[string]report

type report struct {
	member     int
	diagnostic *diag.Diagnostic
}

func (r reports) add(member int, d *diag.Diagnostic) {
	key := fmt.Sprintln(d.Severity, d.Pos.String(), d.Message)
	if old, known := r[key]; !known || member < old.member {
		r[key] = report{member, d}
	}
}

// compile returns a cluster's bundle, or nil. previous is the folder of the one before.
func (c *cluster) compile(ctx context.Context, catalog *recipe.Catalog, options Options, previous string) (*bundle.Bundle, diag.List) {
	r, d := catalog.Resolve(c.query(options.ToolVersion))
	if r == nil {
		return nil, d
	}
	if options.Sources.LockFile != "" {
		d = d.Without(diag.UnpinnedRange)
	}
	settings := c.options(options.Sources)
	settings.Previous = previous
	b, more := bundle.Build(ctx, r, settings)
	return b, append(d, more...)
}

// ChartMirrors returns the mirrors that serve the whole fleet, for bundle.Lock: those of its defaults.
// A cluster's own may be in reach only from its site.
func (f *Fleet) ChartMirrors() []string { return f.cluster(member{}).ChartMirrors }

// Recipes returns the recipes of the chosen clusters, for bundle.Lock.
func (f *Fleet) Recipes(ctx context.Context, catalog *recipe.Catalog, options Options) ([]*recipe.Recipe, diag.List) {
	var d diag.List
	members := f.pick(options, &d)
	recipes := make([]*recipe.Recipe, len(members))
	f.each(ctx, members, options, &d, func(_ context.Context, i int, c *cluster) (found diag.List) {
		recipes[i], found = catalog.Resolve(c.query(options.ToolVersion))
		return found
	})
	if d.HasErrors() {
		return nil, d
	}
	return recipes, d
}
