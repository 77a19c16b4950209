package cluster

import (
	"cmp"
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/model/plan"
	"github.com/aicr/aicr/pkg/internal/model/spec"
)

// pruneTimeout is how long an operator may take to let go of its resources, without --timeout.
const pruneTimeout = 10 * time.Minute

// leftover is an object that is in the inventory and no longer in the bundle.
type leftover struct {
	entry *Entry
	live  *unstructured.Unstructured
}

// pruneOrder has the latest first, but custom resources before all else: one whose operator goes
// first keeps its finalizers for good.
func (inv *inventory) pruneOrder() []*Entry {
	var custom, builtin []*Entry
	for _, e := range slices.Backward(inv.entries) {
		if e.isCustom() {
			custom = append(custom, e)
		} else {
			builtin = append(builtin, e)
		}
	}
	return append(custom, builtin...)
}

// prune deals with the leftovers.
func (s *session) prune(ctx context.Context, steps []step) {
	// Offline, a cluster-wide object of an unknown kind gets a namespace, which does not identify it.
	wanted := map[ID]bool{}
	anywhere := map[ID]bool{}
	for _, step := range steps {
		for _, o := range step.objects {
			wanted[o.id] = true
			anywhere[ID{o.id.Group, o.id.Kind, "", o.id.Name}] = true
		}
	}
	var finalizing []leftover
	deletes := s.Prune && !s.DryRun
	for _, entry := range s.inventory.pruneOrder() {
		if wanted[entry.ID] {
			continue
		}
		if len(finalizing) > 0 && (!entry.isCustom() || entry.Release != finalizing[0].entry.Release) {
			deletes = s.finalize(ctx, finalizing) && deletes
			finalizing = nil
		}
		if slices.ContainsFunc(s.plan.Releases, func(r *plan.Release) bool {
			return r.Name == entry.Release && r.Rendered.SyncMode == spec.SyncOneTime
		}) {
			entry.Mode = spec.SyncOneTime // recorded, since the release may leave the bundle later
		}
		found := Object{Phase: Stale}
		live, err := s.live(ctx, entry.ID)
		if err == nil && (live == nil || anywhere[ID{entry.Group, entry.Kind, live.GetNamespace(), entry.Name}]) {
			s.inventory.forget(entry)
			continue
		} else if err == nil {
			found.Reason = s.reasonToKeep(entry, live)
			if found.Reason == "" {
				found.Reason, err = s.claimsAtStake(ctx, entry.ID, live)
			}
		}
		switch {
		case found.Reason != "":
			found.Phase = Kept
		case err == nil && deletes:
			found.Phase = Pruned
			err = s.remove(ctx, live)
			if err == nil && entry.isCustom() && len(live.GetFinalizers()) > 0 {
				finalizing = append(finalizing, leftover{entry, live})
				continue
			}
		case s.Prune && !s.DryRun:
			found.Reason = "a resource that may need it is still being deleted"
		}
		s.conclude(entry, found, err)
	}
	s.finalize(ctx, finalizing)
}

// finalize waits for resources that were deleted, and reports whether all are gone.
func (s *session) finalize(ctx context.Context, deleted []leftover) bool {
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(s.Timeout, pruneTimeout))
	defer cancel()
	gone := true
	for _, l := range deleted {
		s.Progress("Waiting for the finalizers of " + l.entry.String())
		err := s.awaitGone(ctx, l.entry.ID, l.live)
		s.conclude(l.entry, Object{Phase: Pruned}, err)
		gone = gone && err == nil
	}
	return gone
}

// conclude records what became of a leftover.
func (s *session) conclude(entry *Entry, found Object, err error) {
	if err != nil {
		found.Phase = Failed
		entry.LastError = err.Error()
		s.fail(diag.Pos{}, "cannot prune "+entry.String(), err).WithHint("it stays in the inventory, for the next sync")
	} else if found.Phase != Stale {
		entry.LastError = ""
		if s.Prune {
			s.inventory.forget(entry)
		}
	}
	found.Entry = *entry
	s.objects = append(s.objects, found)
}

// claimsAtStake gives a reason to keep an object whose volume claims would be collected with it.
func (s *session) claimsAtStake(ctx context.Context, id ID, live *unstructured.Unstructured) (string, error) {
	const reason = "deleting it would delete its volume claims"
	if policy, _, _ := unstructured.NestedString(live.Object, "spec", "persistentVolumeClaimRetentionPolicy", "whenDeleted"); policy == "Delete" {
		return reason, nil
	}
	if !id.isCustom() {
		return "", nil // only operators' kinds own claims, and asking takes a further permission
	}
	var claims corev1.PersistentVolumeClaimList
	if err := s.client.List(ctx, &claims, client.InNamespace(live.GetNamespace())); err != nil {
		return "", err
	}
	var dependents []metav1.Object
	for i := range claims.Items {
		dependents = append(dependents, &claims.Items[i])
	}
	if owns, err := s.ownsAny(ctx, live.GetUID(), dependents); !owns {
		return "", err
	}
	return reason, nil
}

// ownsAny reports whether the owner's deletion would collect one of the objects, directly or by
// way of others, as an operator's resource owns a StatefulSet that owns its claims.
func (s *session) ownsAny(ctx context.Context, owner types.UID, objects []metav1.Object) (bool, error) {
	seen := map[types.UID]bool{}
	for ; len(objects) > 0; objects = objects[1:] {
		for _, ref := range objects[0].GetOwnerReferences() {
			if ref.UID == owner {
				return true, nil
			}
			// A claim that a Pod owns is scratch space, which goes with each restart.
			if seen[ref.UID] || ref.APIVersion == "v1" && ref.Kind == "Pod" {
				continue
			}
			seen[ref.UID] = true
			next, err := s.live(ctx, ID{kube.Group(ref.APIVersion), ref.Kind, objects[0].GetNamespace(), ref.Name})
			if err != nil {
				return false, err
			} else if next != nil && next.GetUID() == ref.UID {
				objects = append(objects, next)
			}
		}
	}
	return false, nil
}

func (s *session) reasonToKeep(e *Entry, live *unstructured.Unstructured) string {
	inlines := func(r *plan.Release) bool {
		return r.Rendered.Inlined && (r.Name == e.Release || slices.ContainsFunc(r.Rendered.Objects(), func(o kube.Object) bool { return idOf(o) == e.ID }))
	}
	switch {
	case s.stranger(live) != "":
		return s.stranger(live)
	case e.holdsData():
		return "deleting it would delete data"
	case e.Mode == spec.SyncOneTime:
		return "its mode is one-time"
	case slices.ContainsFunc(s.plan.Releases, inlines):
		return "the machine config has it, or its release, now"
	case live.GetAnnotations()[kube.PolicyAnnotation] == "keep":
		return "it is annotated " + kube.PolicyAnnotation + ": keep"
	}
	return ""
}
