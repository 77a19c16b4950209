package cluster

import (
	"context"
	"time"

	"github.com/fluxcd/pkg/ssa"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/aicr/aicr/pkg/internal/base/kube"
)

// applyWithRetries tries again after a transient error, as often as the release allows.
func (s *session) applyWithRetries(ctx context.Context, o desired) (seen observation, err error) {
	delays := wait.Backoff{Duration: time.Second, Factor: 2, Steps: 5}.DelayFunc() // it stays at 32 seconds
	attempts := 0
	// If time runs out, the last attempt's error says more than the context's.
	_ = delays.Until(ctx, true, true, func(ctx context.Context) (done bool, _ error) {
		seen, err = s.apply(ctx, o)
		attempts++
		return !isTransient(err) || attempts > o.release.retries, nil
	})
	return seen, err
}

// apply brings one object in sync. The phase that it returns says what was done.
func (s *session) apply(ctx context.Context, o desired) (observation, error) {
	seen, err := s.observe(ctx, o)
	if err != nil {
		return seen, err
	}
	next := actionFor(o, seen)
	switch next {
	case leaveAlone:
		return seen, nil
	case resumeHook:
		seen.Phase = InSync
		seen.Reason = ""
		seen.unconfirmed = true
		return seen, nil
	case recreate:
		if err := s.awaitGone(ctx, o.id, seen.live); err != nil {
			return seen, err
		}
		seen.live = nil
		seen.Reason = ""
	}
	seen.Phase = Updated
	if seen.live == nil {
		seen.Phase = Created
	}
	return seen, s.write(ctx, o, seen.live, next)
}

// write sends an object's manifest, having deleted the live object if the action needs that.
func (s *session) write(ctx context.Context, o desired, live *unstructured.Unstructured, next action) error {
	manifest, err := manifestFor(o, live, s.us)
	if err != nil {
		return err
	}
	if err := s.clearHash(ctx, o, next); err != nil {
		return err
	}
	if next.deletesFirst() {
		if err := s.deleteAndWait(ctx, o.id, live); err != nil {
			return err
		}
	}
	if s.us.shares(o, live) {
		return s.applyShared(ctx, manifest)
	}
	options := ssa.DefaultApplyOptions()
	options.Cleanup.FieldManagers = managersToReplace(o.id, live)
	_, err = s.manager.Apply(ctx, manifest, options)
	return err
}

// clearHash records that an object is about to be written, if mustClearHash says so. A manifest that
// the server refuses leaves the record as it is, so that going back to the old one repeats nothing.
func (s *session) clearHash(ctx context.Context, o desired, next action) error {
	entry := s.inventory.byID[o.id]
	if !mustClearHash(o, *entry) {
		return nil
	}
	if next == create { // any other action has had its dry run
		if err := s.checkCreation(ctx, o); err != nil {
			return err
		}
	}
	entry.Hash = ""
	return s.saveInventory(ctx)
}

// applyShared does not force, so that a label which the Namespace's owner has set is a conflict.
func (s *session) applyShared(ctx context.Context, u *unstructured.Unstructured, options ...client.ApplyOption) error {
	options = append(options, client.FieldOwner(s.us.fieldManager()))
	return s.client.Apply(ctx, client.ApplyConfigurationFromUnstructured(u), options...)
}

func (s *session) deleteAndWait(ctx context.Context, id kube.ID, live *unstructured.Unstructured) error {
	if err := s.delete(ctx, live); err != nil {
		return err
	}
	return s.awaitGone(ctx, id, live)
}
