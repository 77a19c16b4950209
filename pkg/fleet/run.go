package fleet

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/memo"
	"github.com/aicr/aicr/pkg/internal/base/parallel"
)

// sharedBytes bounds the charts and renderings that clusters share. A GPU stack has some 50 MiB.
const sharedBytes = 128 << 20

// job is the work for the i-th of the selected clusters.
type job func(ctx context.Context, i int, c *cluster) diag.List

// each runs work on all cores, and returns the names of the clusters for which it reported an error.
func (f *Fleet) each(ctx context.Context, members []member, options Options, d *diag.List, work job) []string {
	ctx = memo.With(ctx, memo.New(sharedBytes))
	results := &results{total: len(members), progress: options.Progress, reports: map[string]report{}}
	unread := make([]*unreadVars, len(members))
	// More workers than cores, since each spends part of its time waiting for the disk.
	parallel.Each(len(members), 2*runtime.GOMAXPROCS(0), func(i int) {
		if ctx.Err() != nil {
			return
		}
		c := f.cluster(members[i])
		results.add(i, c, work(ctx, i, c))
		unread[i] = c.vars.unread
	})
	if ctx.Err() != nil {
		d.Errorf(diag.Pos{}, "stopped after %d of %d clusters: %v", results.done, results.total, ctx.Err())
	}
	d.Add(results.diagnostics())
	if len(members) == len(f.members) {
		warnings := unreadByAll(unread)
		if options.Strict {
			warnings = warnings.Strict()
		}
		d.Add(warnings)
	}
	slices.Sort(results.failed)
	return results.failed
}

// results collects what the clusters' jobs report.
type results struct {
	total    int
	progress func(done, total int, name string)

	mu     sync.Mutex
	done   int
	failed []string
	// reports holds a diagnostic that several clusters share once, as the first by name has it, so
	// that the order in which they finish does not show.
	reports map[string]report
}

type report struct {
	member     int
	diagnostic *diag.Diagnostic
	// clusters names all that have it.
	clusters []string
}

func (r *results) add(member int, c *cluster, found diag.List) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, original := range found {
		located := c.locate(*original)
		key := fmt.Sprintln(located.Severity, located.Pos.String(), located.Message)
		shared, known := r.reports[key]
		if !known || member < shared.member {
			shared.member = member
			shared.diagnostic = located
		}
		shared.clusters = append(shared.clusters, c.Name)
		r.reports[key] = shared
	}
	if found.HasErrors() {
		r.failed = append(r.failed, c.Name)
	}
	r.done++
	if r.progress != nil {
		r.progress(r.done, r.total, c.Name)
	}
}

func (r *results) diagnostics() diag.List {
	var all diag.List
	for _, report := range r.reports {
		// A check's finding may ask for a command to be run, and its line does not say where.
		if report.diagnostic.Release != "" && len(report.clusters) < r.total {
			report.diagnostic.Message += " (in " + someOf(report.clusters) + ")"
		}
		all = append(all, report.diagnostic)
	}
	return all.Sorted()
}

// someOf names the first few of some clusters, and counts the rest.
func someOf(clusters []string) string {
	const mostNamed = 10
	names := slices.Compact(slices.Sorted(slices.Values(clusters)))
	if len(names) <= mostNamed {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:mostNamed], ", "), len(names)-mostNamed)
}
