package cluster

import (
	"context"

	"github.com/fluxcd/pkg/ssa"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// observe finds an object's phase, and changes nothing in the cluster.
func (s *session) observe(ctx context.Context, o desired) (observation, error) {
	entry := s.inventory.track(o)
	seen := observation{Object: Object{Entry: *entry}}
	live, err := s.get(ctx, o.id)
	if err != nil {
		return seen, err
	}
	assessed := assess(o, live, entry.Hash, s.us)
	seen.Phase = assessed.phase
	seen.Reason = assessed.reason
	seen.live = live
	seen.unconfirmed = live != nil && entry.LastError == notReady
	if !assessed.needsDiff {
		return seen, nil
	}
	if len(managersToReplace(o.id, live)) > 0 {
		seen.Phase = Drifted
		seen.Reason = "fields that were added by hand are removed"
	}
	err = s.diff(ctx, o, &seen)
	return seen, err
}

// diff adds to an observation what a dry run of the apply would change.
func (s *session) diff(ctx context.Context, o desired, seen *observation) error {
	manifest, err := manifestFor(o, seen.live, s.us)
	if err != nil {
		return err
	}
	// With Force, a change to an immutable field is no error, and is reported as a creation.
	change, before, after, err := s.manager.Diff(ctx, manifest, ssa.DiffOptions{Force: o.isJob()})
	if err != nil {
		return err
	}
	if change.Action == ssa.UnchangedAction {
		return nil
	}
	seen.immutable = o.isJob() && change.Action == ssa.CreatedAction
	if seen.immutable {
		if err := s.checkReplacement(ctx, manifest); err != nil {
			return err
		}
	}
	seen.Phase = Drifted
	if before != nil && after != nil {
		seen.Live = forDisplay(before)
		seen.Wanted = forDisplay(after)
	}
	if s.us.shares(o, seen.live) {
		return s.applyShared(ctx, manifest, client.DryRunAll)
	}
	return nil
}

// checkReplacement asks whether the server would take an object, before its predecessor is deleted.
func (s *session) checkReplacement(ctx context.Context, manifest *unstructured.Unstructured) error {
	if err := s.client.Create(ctx, manifest.DeepCopy(), client.DryRunAll); blocksReplacement(err) {
		return err
	}
	return nil
}
