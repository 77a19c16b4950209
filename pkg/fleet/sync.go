package fleet

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/aicr/aicr/pkg/bundle"
	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/parallel"
	"github.com/aicr/aicr/pkg/recipe"
)

const defaultParallel = 4

// SyncOptions say which clusters are meant, and what may be done to them.
type SyncOptions struct {
	Options
	// Each applies to each cluster, with the cluster's own Context. A name in Only or Skip need be a step
	// of just one of them. Progress gets one call at a time, and a line about a cluster starts with its name.
	Each bundle.SyncOptions
	// Parallel is how many clusters are worked on at a time. The default is 4.
	Parallel int
	// Check first checks each distinct result, as Build does.
	Check bool
}

// The states of a ClusterStatus.
const (
	InSync    = "in-sync"
	OutOfSync = "out-of-sync"
	// Synced is the state after a real sync that has succeeded.
	Synced = "synced"
	Failed = "failed"
	// Unreachable has not answered a status or a dry run.
	Unreachable = "unreachable"
	// NotStarted comes after a failed wave or an interrupt.
	NotStarted = "not-started"
	// Skipped has none of the steps that were asked for.
	Skipped = "skipped"
)

// ClusterStatus is what a run found in one cluster, or did to it.
type ClusterStatus struct {
	Name    string `json:"name"`
	Context string `json:"context"`
	Wave    int    `json:"wave"`
	State   string `json:"state"`
	// Error is the first of the cluster's errors. The diagnostics have them all.
	Error string `json:"error,omitempty"`
	// Report is nil if the run got to none of its releases.
	Report *bundle.Report `json:"report,omitempty"`
}

// Status compares each selected cluster with the bundle that Build would write into dir, and writes nothing.
// A cluster that cannot be compared does not keep the others from it. The result is nil only if none was tried.
func (f *Fleet) Status(
	ctx context.Context, catalog *recipe.Catalog, dir string, options SyncOptions,
) ([]ClusterStatus, diag.List) {
	var d diag.List
	targets := f.prepare(ctx, catalog, dir, options, &d)
	if targets == nil {
		return nil, d
	}
	options.Each.DryRun = true
	newRollout(options, (*bundle.Bundle).Status).visit(ctx, targets, &d)
	return statusesOf(targets), d
}

// Sync applies to each selected cluster the bundle that Build would write into dir, and writes nothing there.
// It changes no cluster unless all have a bundle and a context. It finishes a wave in which a cluster fails, and
// starts no later one, except in a dry run. The result is nil only if no cluster was tried.
func (f *Fleet) Sync(
	ctx context.Context, catalog *recipe.Catalog, dir string, options SyncOptions,
) ([]ClusterStatus, diag.List) {
	var d diag.List
	targets := f.prepare(ctx, catalog, dir, options, &d)
	if d.HasErrors() {
		return nil, d
	}
	r := newRollout(options, (*bundle.Bundle).Apply)
	if options.Each.DryRun {
		r.visit(ctx, targets, &d)
		return statusesOf(targets), d
	}
	for _, wave := range waves(targets) {
		if d.HasErrors() || ctx.Err() != nil {
			break
		}
		r.say(fmt.Sprintf("==> Wave %d", wave[0].status.Wave))
		r.visit(ctx, wave, &d)
	}
	return statusesOf(targets), d
}

// waves splits targets that are in wave order.
func waves(targets []*target) [][]*target {
	var all [][]*target
	for i, t := range targets {
		if i == 0 || t.status.Wave != targets[i-1].status.Wave {
			all = append(all, nil)
		}
		all[len(all)-1] = append(all[len(all)-1], t)
	}
	return all
}

func statusesOf(targets []*target) []ClusterStatus {
	statuses := make([]ClusterStatus, len(targets))
	for i, t := range targets {
		statuses[i] = t.status
	}
	return statuses
}

// operation is Bundle.Status or Bundle.Apply.
type operation func(*bundle.Bundle, context.Context, bundle.SyncOptions) (*bundle.Report, diag.List)

// rollout runs one operation on many clusters.
type rollout struct {
	options SyncOptions
	run     operation
	saying  sync.Mutex
}

func newRollout(options SyncOptions, run operation) *rollout {
	return &rollout{options: options, run: run}
}

func (r *rollout) say(message string) {
	if r.options.Each.Progress == nil {
		return
	}
	r.saying.Lock()
	defer r.saying.Unlock()
	r.options.Each.Progress(message)
}

func (r *rollout) visit(ctx context.Context, targets []*target, d *diag.List) {
	found := make([]diag.List, len(targets))
	parallel.Each(len(targets), cmp.Or(r.options.Parallel, defaultParallel), func(i int) {
		if targets[i].status.State == NotStarted && ctx.Err() == nil {
			found[i] = r.visitOne(ctx, targets[i])
		}
	})
	d.Add(slices.Concat(found...))
	if ctx.Err() != nil && !d.HasErrors() {
		d.Errorf(diag.Pos{}, "stopped: %v", context.Cause(ctx)).WithClass(diag.Interrupted)
	}
}

func (r *rollout) visitOne(ctx context.Context, t *target) diag.List {
	options := t.options
	options.DryRun = r.options.Each.DryRun
	options.Progress = func(message string) { r.say(t.status.Name + ": " + message) }
	report, found := r.run(t.bundle, ctx, options)
	t.status.Report = report
	switch {
	case found.HasErrors():
		t.fail(found)
		// Under a real sync, a Lease that is held has that class too.
		if options.DryRun && report == nil && slices.ContainsFunc(found, isSilence) {
			t.status.State = Unreachable
		}
	case !options.DryRun:
		t.status.State = Synced
	case slices.ContainsFunc(report.Releases, bundle.ReleaseStatus.OutOfSync):
		t.status.State = OutOfSync
	default:
		t.status.State = InSync
	}
	// Clusters share the lines of a catalog, so a position does not tell whose diagnostic this is.
	for _, e := range found {
		e.Message = "cluster " + t.status.Name + ": " + e.Message
	}
	return found
}

func isSilence(e *diag.Diagnostic) bool {
	return e.Class == diag.Unavailable || e.Class == diag.Timeout
}
