package cluster

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/compile/render"
	"github.com/aicr/aicr/pkg/internal/deployer/layout"
	"github.com/aicr/aicr/pkg/internal/model/plan"
)

// step is the objects of one plan.Step.
type step struct {
	plan.Step
	release *plan.Release
	objects []desired
}

// stepsOf returns what is to be applied. Of two equal Namespaces or CRDs, the first release has it.
func stepsOf(p *plan.Plan, d *diag.List) []step {
	var steps []step
	seen := map[ID]desired{}
	for _, r := range p.Releases {
		for _, planned := range r.Rendered.Steps {
			next := step{Step: planned, release: r}
			for _, object := range planned.Objects {
				o := desire(r, object)
				first, twice := seen[o.id]
				switch {
				case r.Rendered.Inlined:
				case !twice:
					seen[o.id] = o
					next.objects = append(next.objects, o)
				case o.IsNamespace():
					mergeInto(steps, o)
				case !o.IsCRD() && !layout.Alike(first.Object, o.Object):
					d.Errorf(o.Node.Pos, "%s is in the bundle twice, and differs", o.id).WithNote(first.Node.Pos, "the other is here").WithHint("keep it in one place")
				}
			}
			if len(next.objects) > 0 {
				steps = append(steps, next)
			}
		}
	}
	return steps
}

// mergeInto adds a later declaration of a Namespace to the first, since the two would undo each other.
func mergeInto(steps []step, later desired) {
	for _, s := range steps {
		for i, o := range s.objects {
			if o.id == later.id {
				merged, _ := plan.MergeNamespaces([]kube.Object{o.Object, later.Object})
				merged[0].Node = merged[0].Node.Delete(yml.Keys("metadata", "annotations", render.ImpliedAnnotation))
				if o.isOneTime() && !later.isOneTime() { // or the later labels would never arrive
					o.release = later.release
				}
				s.objects[i] = desire(o.release, merged[0])
			}
		}
	}
}

// begin returns no session after an error. A bundle that cannot be applied reaches no cluster.
func begin(ctx context.Context, p *plan.Plan, options Options, d *diag.List) (*session, []step) {
	steps := stepsOf(p, d)
	if d.HasErrors() {
		return nil, nil
	}
	return connect(ctx, p, options, d), steps
}

// Status compares the cluster with the plan, and changes nothing. The result is nil if it could not.
func Status(ctx context.Context, p *plan.Plan, options Options) ([]Object, diag.List) {
	var d diag.List
	s, steps := begin(ctx, p, options, &d)
	if s == nil {
		return nil, d
	}
	for _, step := range steps {
		for _, o := range step.objects {
			found, _, err := s.observe(ctx, o)
			if err != nil {
				found.Phase = Failed
				found.LastError = err.Error()
			}
			s.objects = append(s.objects, found)
		}
	}
	s.DryRun = true
	s.prune(ctx, steps)
	return s.objects, d
}

// Sync applies the plan step by step. It returns what it did, also when it then failed.
func Sync(ctx context.Context, p *plan.Plan, options Options) ([]Object, diag.List) {
	var d diag.List
	s, steps := begin(ctx, p, options, &d)
	if s == nil {
		return nil, d
	}
	held, unlock, err := s.lock(ctx)
	if err != nil {
		e := s.fail(diag.Pos{}, "cannot start", err)
		if errors.Is(err, errBusy) {
			e.WithClass(diag.Unavailable).WithHint("try again when it has finished")
		}
		return nil, d
	}
	defer unlock()
	// The record comes first, so that a run which is killed leaves nothing unaccounted for.
	s.inventory, err = s.loadInventory(held)
	if err == nil {
		for _, step := range steps {
			for _, o := range step.objects {
				s.inventory.intend(o)
			}
		}
		err = s.saveInventory(held)
	}
	for i := 0; i < len(steps) && err == nil && !d.HasErrors(); i++ {
		s.run(held, steps[i])
		err = s.saveInventory(context.WithoutCancel(held))
	}
	if err == nil && !d.HasErrors() {
		s.prune(held, steps)
		err = s.saveInventory(context.WithoutCancel(held))
	}
	if err != nil {
		s.fail(diag.Pos{}, "cannot record the inventory in namespace "+s.InventoryNamespace, err)
	}
	return s.objects, d
}

// run applies one step, and waits for it.
func (s *session) run(ctx context.Context, step step) {
	s.Progress("==> " + step.release.Folder + "/" + step.File)
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(s.Timeout, time.Duration(step.release.Timeout)))
	defer cancel()
	var awaited []desired
	for _, o := range step.objects {
		entry := s.inventory.byID[o.id]
		found, err := s.applyPatiently(ctx, o)
		switch {
		case err != nil:
			found.Phase = Failed
			entry.LastError = err.Error()
			s.fail(o.Node.Pos, "cannot apply "+o.id.String(), err)
		case found.Phase == Foreign:
			entry.LastError = found.Reason
			s.d.Errorf(o.Node.Pos, "%s is left alone: %s", o.id, found.Reason).WithHint("--adopt takes over an object that has no bundle label")
		case (found.Phase != InSync || found.unsettled) && o.isTask(): // it counts as done only once it has succeeded
			entry.LastError = ""
			entry.Hash = ""
			awaited = append(awaited, o)
		default:
			entry.LastError = ""
			entry.Hash = o.hash
			if !o.isTask() && (found.Phase != InSync || found.unsettled || !o.isOneTime()) {
				awaited = append(awaited, o)
			}
		}
		if found.Phase == Created || found.Phase == Updated {
			entry.LastChange = time.Now().UTC().Format(time.RFC3339)
		}
		found.Entry = *entry
		s.objects = append(s.objects, found)
		if err != nil && ctx.Err() != nil {
			return // the rest would fail in the same way
		}
	}
	if step.Kind == plan.ObjectStep && (s.NoWait || !step.release.Wait) {
		awaited = slices.DeleteFunc(awaited, func(o desired) bool { return !o.IsCRD() })
	}
	if !s.d.HasErrors() {
		s.await(ctx, step, awaited)
	}
	for i := len(s.objects) - len(step.objects); i < len(s.objects); i++ {
		s.objects[i].LastError = s.inventory.byID[s.objects[i].ID].LastError
	}
}
