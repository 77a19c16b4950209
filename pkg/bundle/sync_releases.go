package bundle

import (
	"cmp"
	"context"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/fileset"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/deployer/script"
	"github.com/aicr/aicr/pkg/internal/inspect/diff"
	"github.com/aicr/aicr/pkg/internal/live/cluster"
	"github.com/aicr/aicr/pkg/internal/live/conn"
	"github.com/aicr/aicr/pkg/internal/live/releases"
	"github.com/aicr/aicr/pkg/internal/live/rollout"
	"github.com/aicr/aicr/pkg/internal/store/bundledir"
)

// helmRun is a connection, and the scripts that are to run against it.
type helmRun struct {
	conn *conn.Conn
	// bundle lies in a temporary copy, so that nothing can change between its verification and its run.
	bundle releases.Bundle
	// stored is the same bundle in memory, and path is what the user calls that folder.
	stored *Bundle
	path   string
	remove func()
}

// startHelmRun returns nil after an error.
func (b *Bundle) startHelmRun(options SyncOptions, d *diag.List) *helmRun {
	stored := b.asStored(d)
	if stored == nil {
		return nil
	}
	c := options.connect(stored.plan.Name, d)
	if c == nil {
		return nil
	}
	dir, remove := writeTemp(stored.files, d)
	if dir == "" {
		return nil
	}
	onDisk := releases.Bundle{Plan: stored.plan, Charts: stored.charts, Dir: dir, Env: options.Env}
	return &helmRun{conn: c, bundle: onDisk, stored: stored, path: stored.path, remove: remove}
}

// writeTemp returns "" after an error.
func writeTemp(files fileset.Set, d *diag.List) (dir string, remove func()) {
	dir, remove, err := bundledir.Temp(files)
	if err != nil {
		d.Errorf(diag.Pos{}, "cannot write the scripts to a temporary folder: %v", err).
			WithHint("set TMPDIR to a folder that you can write to")
	}
	return dir, remove
}

// clean masks what a script or the cluster has said, and names the user's bundle in place of the copy.
func (r *helmRun) clean(text string) string {
	return diag.Mask(strings.ReplaceAll(text, r.bundle.Dir, r.path))
}

func (r *helmRun) cleanAll(d diag.List) diag.List {
	for _, e := range d {
		e.Message = r.clean(e.Message)
		e.Hint = r.clean(e.Hint)
		for i := range e.Notes {
			e.Notes[i].Message = r.clean(e.Notes[i].Message)
		}
	}
	return d
}

func (r *helmRun) rolloutOptions(o SyncOptions) rollout.Options {
	return rollout.Options{
		InventoryNamespace: o.InventoryNamespace,
		Parallel:           o.Parallel,
		Only:               o.Only,
		Skip:               o.Skip,
		Prune:              o.Prune,
		Adopt:              o.Adopt,
		Recover:            o.Recover,
		Atomic:             o.Atomic,
		NoWait:             o.NoWait,
		DryRun:             o.DryRun,
		Timeout:            o.Timeout,
		Progress:           o.progressByRelease(r.clean),
	}
}

func (b *Bundle) syncReleases(ctx context.Context, options SyncOptions) (*Report, diag.List) {
	var d diag.List
	run := b.startHelmRun(options, &d)
	if run == nil {
		return nil, d
	}
	defer run.remove()
	tools, removeTools := writeTemp(script.Tools(b.plan.Name), &d)
	if tools == "" {
		return nil, d
	}
	defer removeTools()
	o := run.rolloutOptions(options)
	o.Tools = tools
	o.Predict = run.stored.predictor(options)
	result, found := rollout.Sync(ctx, run.conn, run.bundle, o)
	d.Add(run.cleanAll(found))
	return run.report(result, options.DryRun, d), d
}

func (b *Bundle) observeReleases(ctx context.Context, options SyncOptions) (*Report, diag.List) {
	var d diag.List
	chosen := rollout.Chosen(b.plan, options.Only, options.Skip, &d)
	run := b.startHelmRun(options, &d)
	if run == nil {
		return nil, d
	}
	defer run.remove()
	o := releases.Options{Only: chosen, Diff: true, Health: true, Adopt: options.Adopt}
	states, found := releases.Observe(ctx, run.conn, run.bundle, o)
	d.Add(run.cleanAll(found))
	var result rollout.Result
	for _, state := range states {
		result.Releases = append(result.Releases, rollout.Outcome{State: state})
	}
	return run.report(result, true, d), d
}

// report returns nil for a run that failed before it got to a release.
func (r *helmRun) report(result rollout.Result, isDryRun bool, d diag.List) *Report {
	if len(result.Releases) == 0 && d.HasErrors() {
		return nil
	}
	report := &Report{Bundle: r.bundle.Plan.Name, DryRun: isDryRun, Run: result.Run}
	for _, outcome := range result.Releases {
		report.Releases = append(report.Releases, r.releaseStatus(outcome))
	}
	for _, text := range result.Kept {
		report.Kept = append(report.Kept, r.clean(text))
	}
	for _, text := range result.NotUndone {
		report.NotUndone = append(report.NotUndone, r.clean(text))
	}
	return report
}

func (r *helmRun) releaseStatus(o rollout.Outcome) ReleaseStatus {
	status := ReleaseStatus{
		Name:      o.Name,
		Namespace: o.Namespace,
		Phase:     o.Phase,
		Reason:    r.clean(o.Reason),
		Action:    o.Action,
		Revision:  o.Revision,
		Error:     r.clean(cmp.Or(o.Error, o.State.Error)),
	}
	if o.Action == "" && o.Stored != nil {
		status.Revision = o.Stored.Number
	}
	places := map[kube.ID]int{}
	for i, object := range o.Objects {
		places[object.ID] = i
		entry := objectOf(o.Name, object.ID, objectPhase(object.Action, o.Phase))
		entry.Reason = r.clean(object.Reason)
		entry.Diff = diff.Fields(object.Live, object.Wanted)
		status.Objects = append(status.Objects, entry)
	}
	for _, seen := range o.Health {
		status.Health = lessHealthy(status.Health, string(seen.State))
		i, differs := places[seen.ID]
		if !differs && seen.State.IsReady() {
			continue
		}
		if !differs {
			i = len(status.Objects)
			status.Objects = append(status.Objects, objectOf(o.Name, seen.ID, cluster.InSync))
		}
		status.Objects[i].Health = string(seen.State)
		status.Objects[i].HealthMessage = r.clean(seen.Message)
	}
	return status
}

func objectOf(release string, id kube.ID, phase string) ObjectStatus {
	return ObjectStatus{
		Kind: id.Kind, Namespace: id.Namespace, Name: id.Name, Release: release, Mode: "full", Phase: phase,
	}
}

// objectPhase says of an object in a Helm release what a rendered bundle's would say.
func objectPhase(action, releasePhase string) string {
	switch action {
	case releases.Created:
		return cluster.Missing
	case releases.Updated:
		if releasePhase == releases.Drifted {
			return cluster.Drifted
		}
		return releases.Changed
	case releases.Deleted:
		return cluster.Stale
	case releases.Refused:
		return cluster.Failed
	}
	return action
}

// HasStep reports whether a name in SyncOptions.Only or Skip stands for one of the bundle's steps.
func (b *Bundle) HasStep(name string) bool {
	var d diag.List
	rollout.Chosen(b.plan, []string{name}, nil, &d)
	return !d.HasErrors()
}
