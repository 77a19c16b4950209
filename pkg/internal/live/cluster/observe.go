package cluster

import (
	"context"
	"fmt"

	"github.com/fluxcd/pkg/ssa"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/aicr/aicr/pkg/internal/live/conn"
)

// preview returns what a sync would do to an object, once it has applied the given CRDs.
func (s *session) preview(ctx context.Context, o desired, crdsToApply []desired) Object {
	seen, err := s.observe(ctx, o)
	if err == nil && actionFor(o, seen) == create {
		err = s.checkCreation(ctx, o)
	}
	if seen.live != nil {
		report := s.health.LookAt(ctx, []*unstructured.Unstructured{seen.live})[0]
		seen.Health = string(report.State)
		seen.HealthMessage = report.Message
	}
	return previewOf(seen, err, isDefinedBy(o, crdsToApply))
}

// observe finds an object's phase, and changes nothing in the cluster.
func (s *session) observe(ctx context.Context, o desired) (observation, error) {
	entry := s.inventory.track(o)
	seen := observation{Object: Object{Entry: *entry}}
	live, err := s.conn.Get(ctx, o.id)
	if err != nil {
		return seen, err
	}
	assessed := assess(o, live, entry.Hash, s.us)
	seen.Phase = assessed.phase
	seen.Reason = assessed.reason
	seen.live = live
	seen.unconfirmed = isUnconfirmed(*entry, live, s.us)
	if assessed.needsDiff {
		if err := s.diff(ctx, o, &seen); err != nil {
			return seen, err
		}
	}
	next := actionFor(o, seen)
	seen.addReason(next.reason())
	if next.deletesFirst() {
		err = s.checkReplacement(ctx, o, &seen)
	}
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
	seen.immutable = o.isJob() && change.Action == ssa.CreatedAction
	if !seen.immutable && len(managersToReplace(o.id, seen.live)) > 0 {
		seen.addReason("fields that were added by hand are removed")
		before = seen.live
		after, err = s.dryRunTakeover(ctx, manifest, seen.live)
		if err != nil {
			return err
		}
	} else if change.Action == ssa.UnchangedAction {
		return nil
	}
	seen.Phase = Drifted
	if before != nil && after != nil {
		seen.Live = conn.ForDisplay(before)
		seen.Wanted = conn.ForDisplay(after)
		if !s.isPredicted(o.id) { // it may be the repair of drift
			seen.addReason(lossByUpdate(before, after))
		}
	}
	if s.us.shares(o, seen.live) {
		return s.applyShared(ctx, manifest, client.DryRunAll)
	}
	return nil
}

// dryRunTakeover returns an object as it will be once it has lost the fields of managersToReplace.
// That takes two writes, and a dry run of the second would not see the first.
func (s *session) dryRunTakeover(
	ctx context.Context, manifest, live *unstructured.Unstructured,
) (*unstructured.Unstructured, error) {
	applied := manifest.DeepCopy()
	options := []client.ApplyOption{client.DryRunAll, client.ForceOwnership, client.FieldOwner(s.us.fieldManager())}
	if err := s.client.Apply(ctx, client.ApplyConfigurationFromUnstructured(applied), options...); err != nil {
		return nil, err
	}
	reduced, err := withoutManualFields(applied)
	if err != nil {
		return nil, fmt.Errorf("its managedFields: %w", err)
	}
	// The server puts its defaults back. If it objects, the real apply has the last word.
	defaulted := reduced.DeepCopy()
	defaulted.SetManagedFields(live.GetManagedFields())
	defaulted.SetResourceVersion(live.GetResourceVersion())
	if s.client.Patch(ctx, defaulted, client.MergeFrom(live), client.DryRunAll) == nil {
		return defaulted, nil
	}
	return reduced, nil
}

// checkCreation returns the server's refusal of a new object, unless an earlier step might cure it.
func (s *session) checkCreation(ctx context.Context, o desired) error {
	manifest, err := manifestFor(o, nil, s.us)
	if err != nil {
		return err
	}
	if _, _, _, err := s.manager.Diff(ctx, manifest, ssa.DiffOptions{}); conn.IsInvalid(err) {
		return err
	}
	return nil
}

// checkReplacement asks whether the server would take an object, and whether data would go with its
// predecessor, before that is deleted.
func (s *session) checkReplacement(ctx context.Context, o desired, seen *observation) error {
	manifest, err := manifestFor(o, seen.live, s.us)
	if err != nil {
		return err
	}
	err = s.client.Create(ctx, manifest, client.DryRunAll)
	// In a dry run, a hook may need what an earlier step has yet to bring.
	isUncertain := s.DryRun && o.isHookRun() && !conn.IsInvalid(err)
	if blocksReplacement(err) && !isUncertain {
		return err
	}
	owned, err := newDataFinder(s).ownedBy(ctx, o.id, seen.live)
	if owned.found != "" {
		const refusal = "it must be replaced, but %s; remove their ownerReferences, or delete it yourself"
		return fmt.Errorf(refusal, owned.found)
	}
	seen.addReason(owned.unchecked)
	return err
}
