package cluster

import (
	"cmp"
	"context"
	"time"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/live/conn"
)

// status observes every object of the bundle, and what has left it.
func (s *session) status(ctx context.Context) {
	s.predict(ctx)
	s.inventory.trackAll(s.steps)
	var crdsToApply []desired
	for _, o := range objectsOf(s.steps) {
		found := s.preview(ctx, o, crdsToApply)
		if s.reportStop(ctx) {
			return
		}
		if o.IsCRD() && found.Phase != InSync {
			crdsToApply = append(crdsToApply, o)
		}
		s.results = append(s.results, found)
	}
	s.prune(ctx)
	s.reportStop(ctx)
}

// sync applies the bundle while it holds the bundle's Lease.
func (s *session) sync(ctx context.Context) {
	s.conn.WithLease(ctx, s.InventoryNamespace, s.bundle.name, s.Progress, s.d, func(ctx context.Context) {
		err := s.applyAndPrune(ctx)
		if !s.reportStop(ctx) && err != nil {
			s.fail(diag.Pos{}, "cannot record the inventory in namespace "+s.InventoryNamespace, err)
		}
	})
}

// applyAndPrune stops at the first step that reports an error. The error that it returns is the inventory's.
func (s *session) applyAndPrune(ctx context.Context) error {
	// The sync that had the Lease before may have changed it.
	if err := s.loadInventory(ctx); err != nil {
		return err
	}
	s.predict(ctx)
	if s.mustEnd(ctx) {
		return nil
	}
	// The record comes first, so that a run which is killed leaves nothing unaccounted for.
	s.inventory.trackAll(s.steps)
	if err := s.saveInventory(ctx); err != nil {
		return err
	}
	grouped := byRelease(s.steps)
	for _, r := range s.bundle.releases {
		if err := s.runRelease(ctx, r, grouped[r]); err != nil || s.mustEnd(ctx) {
			return err
		}
	}
	s.prune(ctx)
	return s.saveInventory(ctx)
}

// runRelease applies the steps of a release, and waits for its gates. Its error is the inventory's.
func (s *session) runRelease(ctx context.Context, r *release, steps []step) error {
	for i, step := range steps {
		s.runStep(ctx, step)
		if i == len(steps)-1 && !s.mustEnd(ctx) {
			s.inventory.endInstall(steps)
		}
		if err := s.saveInventory(ctx); err != nil || s.mustEnd(ctx) {
			return err
		}
	}
	s.awaitGates(ctx, r)
	return nil
}

func (s *session) mustEnd(ctx context.Context) bool { return s.d.HasErrors() || conn.IsStopped(ctx) }

// runStep applies one step, and waits for it.
func (s *session) runStep(ctx context.Context, step step) {
	s.Progress("==> " + step.file.path)
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(s.Timeout, step.release.timeout))
	defer cancel()

	firstResult := len(s.results)
	var toAwait []desired
	for _, o := range step.objects {
		seen, err := s.applyWithRetries(ctx, o)
		if err != nil && conn.IsStopped(ctx) {
			return
		}
		seen.awaited = step.mustAwait(o, seen, s.NoWait)
		s.recordApply(o, seen, err)
		if err != nil && ctx.Err() != nil {
			return // the rest would fail in the same way
		}
		if seen.awaited {
			toAwait = append(toAwait, o)
		}
	}
	if s.d.HasErrors() {
		return
	}
	s.await(ctx, step, toAwait)
	for i, o := range step.objects {
		s.results[firstResult+i].LastError = s.inventory.byID[o.id].LastError
	}
}

// recordApply puts the outcome of an apply into the inventory, the results and the diagnostics.
func (s *session) recordApply(o desired, seen observation, err error) {
	entry := s.inventory.byID[o.id]
	switch {
	case err != nil:
		seen.Phase = Failed
		seen.Reason = ""
		entry.LastError = err.Error()
		s.fail(o.Node.Pos, "cannot apply "+o.id.String(), err)
	case seen.Phase == Foreign:
		entry.LastError = seen.Reason
		s.d.Errorf(o.Node.Pos, "%s is left alone: %s", o.id, seen.Reason).
			WithHint("--adopt takes over an object that has no bundle label")
	default:
		entry.LastError = errorAfterApply(seen)
		entry.Hash = hashAfterApply(o, seen)
	}
	if seen.Phase == Created || seen.Phase == Updated {
		entry.LastChange = time.Now().UTC().Format(time.RFC3339)
	}
	seen.Entry = *entry
	s.results = append(s.results, seen.Object)
}
