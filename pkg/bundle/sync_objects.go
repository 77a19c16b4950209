package bundle

import (
	"cmp"
	"context"
	"slices"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/inspect/diff"
	"github.com/aicr/aicr/pkg/internal/live/cluster"
	"github.com/aicr/aicr/pkg/internal/live/forecast"
)

// syncObjects syncs a bundle of rendered manifests, or under DryRun compares it.
func (b *Bundle) syncObjects(ctx context.Context, options SyncOptions, withHealth bool) (*Report, diag.List) {
	run := cluster.Sync
	if options.DryRun {
		run = cluster.Status
	}
	var predict forecast.Predictor
	if !withHealth { // which only a status asks for
		predict = b.predictor(options)
	}
	objects, d := run(ctx, b.plan, cluster.Options{
		Predict:            predict,
		Kubeconfig:         options.Kubeconfig,
		Context:            options.Context,
		InventoryNamespace: options.InventoryNamespace,
		DryRun:             options.DryRun,
		Prune:              options.Prune,
		Adopt:              options.Adopt,
		NoWait:             options.NoWait,
		Timeout:            options.Timeout,
		Progress:           options.Progress,
	})
	if len(objects) == 0 && d.HasErrors() {
		return nil, d
	}
	report := &Report{Bundle: b.plan.Name, Rendered: true, DryRun: options.DryRun}
	for _, o := range objects {
		status := ObjectStatus{
			Kind:       o.Kind,
			Namespace:  o.Namespace,
			Name:       o.Name,
			Release:    o.Release,
			Mode:       o.Mode,
			Phase:      o.Phase,
			Reason:     diag.Mask(o.Reason),
			LastError:  diag.Mask(o.LastError),
			LastChange: o.LastChange,
			Diff:       diff.Fields(o.Live, o.Wanted),
		}
		if withHealth {
			status.Health = o.Health
			status.HealthMessage = diag.Mask(o.HealthMessage)
		}
		report.Objects = append(report.Objects, status)
	}
	report.Releases = b.groupByRelease(report.Objects)
	return report, d
}

// groupByRelease keeps the order in which the objects name their releases.
func (b *Bundle) groupByRelease(objects []ObjectStatus) []ReleaseStatus {
	var names []string
	byRelease := map[string][]ObjectStatus{}
	for _, o := range objects {
		if byRelease[o.Release] == nil {
			names = append(names, o.Release)
		}
		byRelease[o.Release] = append(byRelease[o.Release], o)
	}
	var statuses []ReleaseStatus
	for _, name := range names {
		release, isInBundle := b.plan.Release(name)
		status := ReleaseStatus{Name: name, Namespace: release.Namespace, Phase: phaseOf(byRelease[name], isInBundle)}
		for _, o := range byRelease[name] {
			status.Health = lessHealthy(status.Health, o.Health)
			if o.differs() || o.isUnhealthy() {
				status.Objects = append(status.Objects, o)
			}
		}
		statuses = append(statuses, status)
	}
	return statuses
}

// phaseOf returns the phase of a rendered release.
func phaseOf(objects []ObjectStatus, isInBundle bool) string {
	has := func(phases ...string) bool {
		return slices.ContainsFunc(objects, func(o ObjectStatus) bool { return slices.Contains(phases, o.Phase) })
	}
	// Its namespace may well be there before it.
	isInstalled := slices.ContainsFunc(objects, func(o ObjectStatus) bool {
		return o.Phase != cluster.Missing && o.Kind != "Namespace"
	})
	switch {
	case has(cluster.Foreign):
		return cluster.Foreign
	case has(cluster.Failed) || slices.ContainsFunc(objects, func(o ObjectStatus) bool { return o.LastError != "" }):
		return cluster.Failed
	case has(cluster.Missing) && !isInstalled:
		return cluster.Missing
	case has(cluster.Stale) && !isInBundle:
		return cluster.Stale
	case has(cluster.Missing, cluster.Drifted, cluster.Stale):
		return cluster.Drifted
	case has(cluster.Created, cluster.Updated, cluster.Pruned):
		return cluster.Updated
	}
	return cluster.InSync
}

// reportRefusals makes a dry run fail where it has seen that the sync would.
func reportRefusals(objects []ObjectStatus, d *diag.List) {
	for _, o := range objects {
		isPredicted := slices.ContainsFunc(*d, func(f *diag.Diagnostic) bool {
			return forecast.Concerns(f, o.id()) && f.Release == o.Release && forecast.IsFailure(f)
		})
		if !isPredicted && (o.Phase == cluster.Failed || o.Phase == cluster.Foreign) {
			d.Errorf(diag.Pos{}, "the sync would fail at %s: %s", o.id(), cmp.Or(o.Reason, o.LastError))
		}
	}
}

// id lacks the group.
func (o ObjectStatus) id() kube.ID {
	return kube.ID{Kind: o.Kind, Namespace: o.Namespace, Name: o.Name}
}
