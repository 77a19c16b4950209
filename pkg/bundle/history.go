package bundle

import (
	"context"
	"time"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/deployer/script"
	"github.com/aicr/aicr/pkg/internal/live/conn"
	"github.com/aicr/aicr/pkg/internal/live/releases"
	"github.com/aicr/aicr/pkg/internal/live/rollout"
	"github.com/aicr/aicr/pkg/internal/model/plan"
)

// Run is a sync or a rollback that changed something, as the cluster records it.
type Run struct {
	Number int `json:"number"`
	// Kind is sync or rollback.
	Kind string `json:"kind"`
	// Status is running, succeeded, failed, interrupted, killed or, for an atomic sync, undone.
	Status string `json:"status"`
	// To is the run whose result a rollback went back to, and nil for a sync.
	To      *int      `json:"to,omitempty"`
	Started time.Time `json:"started"`
	// Ended is zero for a run that is running or was killed.
	Ended   time.Time   `json:"ended,omitzero"`
	Changes []RunChange `json:"changes"`
}

// RunChange is what a Run did to one release.
type RunChange struct {
	Name      string `json:"name"`
	Namespace string `json:"namespace"`
	// Action is as in ReleaseStatus.
	Action string `json:"action"`
	// From and To are Helm's revisions, or 0 where the release is not installed.
	From int `json:"from"`
	To   int `json:"to"`
}

// PreviousRun makes Rollback undo the last run that has not been undone.
const PreviousRun = rollout.Previous

// History returns the recorded runs of the Helm bundle of that name, oldest first. Of the options, it reads
// those that name the cluster.
func History(ctx context.Context, name string, options SyncOptions) ([]Run, diag.List) {
	var d diag.List
	c := connectByName(name, options, &d)
	if c == nil {
		return nil, d
	}
	recorded, d := rollout.History(ctx, c, name, options.InventoryNamespace)
	if d.HasErrors() {
		return nil, d
	}
	runs := make([]Run, len(recorded))
	for i, r := range recorded {
		runs[i] = Run{Number: r.Number, Kind: r.Kind, Status: r.Status, Started: r.Started, Ended: r.Ended}
		if r.Kind == rollout.KindRollback {
			runs[i].To = new(r.To)
		}
		for _, c := range r.Changes {
			change := RunChange{Name: c.Name, Namespace: c.Namespace, Action: c.Action, From: c.From, To: c.To}
			runs[i].Changes = append(runs[i].Changes, change)
		}
	}
	return runs, d
}

// Rollback undoes every run of the Helm bundle of that name after run to, which may be 0 or PreviousRun. It needs
// no bundle, so Only and Skip name releases. It returns a report whenever it got to a release.
func Rollback(ctx context.Context, name string, to int, options SyncOptions) (*Report, diag.List) {
	var d diag.List
	if options.Prune || options.Adopt || options.Atomic || to < PreviousRun {
		d.Errorf(diag.Pos{}, "a rollback takes neither Prune, Adopt, Atomic nor a negative run").WithClass(diag.Usage)
		return nil, d
	}
	c := connectByName(name, options, &d)
	if c == nil {
		return nil, d
	}
	dir, remove := writeTemp(script.Tools(name), &d)
	if dir == "" {
		return nil, d
	}
	defer remove()
	tools := releases.Bundle{Plan: plan.Plan{Name: name}, Dir: dir, Env: options.Env}
	run := &helmRun{conn: c, bundle: tools, path: "."}
	result, d := rollout.Rollback(ctx, c, tools, to, run.rolloutOptions(options))
	return run.report(result, options.DryRun, d), run.cleanAll(d)
}

// connectByName returns nil after an error.
func connectByName(name string, options SyncOptions, d *diag.List) *conn.Conn {
	if !kube.IsLabel(name) {
		d.Errorf(diag.At("--name"), "%q cannot name a bundle", name).
			WithHint("give the --name that the bundle was built with, and not its folder")
		return nil
	}
	return options.connect(name, d)
}
