package cluster

import (
	"context"
	"strings"
	"time"

	"github.com/fluxcd/pkg/ssa"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
)

// observe returns an object's phase, and the live object if there is one.
func (s *session) observe(ctx context.Context, o desired) (Object, *unstructured.Unstructured, error) {
	found := Object{Entry: *s.inventory.intend(o), Phase: InSync}
	live, err := s.live(ctx, o.id)
	done := found.Hash == o.hash
	found.unsettled = live != nil && found.LastError == notReady
	switch {
	case err != nil:
	case live == nil:
		if !done || o.isImplied() || !o.isOneTime() && !o.isTask() && !cleansUpItself(o) {
			found.Phase = Missing
		}
	case live.GetDeletionTimestamp() != nil && !o.isOneTime() && !o.isTask() && !cleansUpItself(o) && s.stranger(live) == "":
		found.Phase = Missing
		found.Reason = "it is being deleted"
	case o.isOneTime() && (!o.isTask() || found.Hash != ""), o.isImplied():
	case !o.IsNamespace() && !s.mayClaim(live):
		found.Phase = Foreign
		found.Reason = s.stranger(live)
	case o.isTask():
		if !done {
			found.Phase = Drifted
		}
	default:
		err = s.compare(ctx, o, live, &found)
		if len(handEditors(o, live)) > 0 {
			found.Phase = Drifted
			found.Reason = "fields that were added by hand are removed"
		}
	}
	return found, live, err
}

// cleansUpItself reports whether the object is a Job that is meant to vanish once it has run.
func cleansUpItself(o desired) bool {
	return o.isJob() && o.Node.Get("spec", "ttlSecondsAfterFinished") != nil
}

// mayClaim reports whether a live object is ours, or nobody's and to be adopted.
func (s *session) mayClaim(live *unstructured.Unstructured) bool {
	whose := s.stranger(live)
	return whose == "" || s.Adopt && whose == unlabelled
}

// isShared reports whether the object is a Namespace that we may add labels to but not claim.
func (s *session) isShared(o desired, live *unstructured.Unstructured) bool {
	return o.IsNamespace() && live != nil && !s.mayClaim(live)
}

func (s *session) manifest(o desired, live *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	o.Node = s.withoutPlaceholders(o, live)
	if s.isShared(o, live) {
		o.Node = o.Node.Delete(yml.Keys("metadata", "labels", kube.OwnerLabel))
	}
	if o.isTask() {
		o.Object = o.WithAnnotation(hashAnnotation, o.hash)
	}
	return o.unstructured()
}

func (s *session) compare(ctx context.Context, o desired, live *unstructured.Unstructured, found *Object) error {
	wanted, err := s.manifest(o, live)
	if err != nil {
		return err
	}
	change, before, after, err := s.manager.Diff(ctx, wanted, ssa.DiffOptions{Force: o.isJob()})
	if err == nil && o.isJob() && change.Action == ssa.CreatedAction {
		found.replace = true
		err = s.vetReplacement(ctx, wanted)
	}
	if err == nil && change.Action != ssa.UnchangedAction {
		found.Phase = Drifted
		if before != nil && after != nil {
			found.Live = withoutNoise(before)
			found.Wanted = withoutNoise(after)
		}
		if s.isShared(o, live) {
			return s.applyShared(ctx, wanted, client.DryRunAll)
		}
	}
	return err
}

// vetReplacement asks whether the server would take an object, before its predecessor is deleted.
func (s *session) vetReplacement(ctx context.Context, wanted *unstructured.Unstructured) error {
	// A full quota forbids it only for as long as the predecessor is there.
	err := s.client.Create(ctx, wanted.DeepCopy(), client.DryRunAll)
	if apierrors.IsForbidden(err) && strings.Contains(err.Error(), "exceeded quota") {
		return nil
	}
	return client.IgnoreAlreadyExists(err)
}

// withoutNoise leaves out what the server maintains, and an annotation that may hold a whole Secret.
func withoutNoise(u *unstructured.Unstructured) *yml.Node {
	n := yml.From(u.Object).With("status", nil).Delete(yml.Keys("metadata", "annotations", "kubectl.kubernetes.io/last-applied-configuration"))
	for _, key := range []string{"generation", "resourceVersion", "managedFields"} {
		n = n.Delete(yml.Keys("metadata", key))
	}
	return n
}

// applyPatiently tries again while a kind or a webhook that an earlier step brings is still coming up.
func (s *session) applyPatiently(ctx context.Context, o desired) (Object, error) {
	for attempt := 0; ; attempt++ {
		found, err := s.apply(ctx, o)
		transient := err != nil && (meta.IsNoMatchError(err) || apierrors.IsServiceUnavailable(err) || apierrors.IsTooManyRequests(err) ||
			strings.Contains(err.Error(), "failed calling webhook"))
		if !transient || attempt >= o.release.Retries || sleep(ctx, time.Second<<min(attempt, 5)) != nil {
			return found, err
		}
	}
}

func (s *session) apply(ctx context.Context, o desired) (Object, error) {
	found, live, err := s.observe(ctx, o)
	if err != nil || found.Phase == Foreign || found.Phase == InSync {
		return found, err
	}
	if found.Phase == Missing && live != nil {
		if err := s.awaitGone(ctx, o.id, live); err != nil {
			return found, err
		}
		live = nil
		found.Reason = ""
	}
	wanted, err := s.manifest(o, live)
	if err != nil {
		return found, err
	}
	if o.isTask() && live != nil {
		if _, failure := outcome(live); failure == nil && live.GetAnnotations()[hashAnnotation] == o.hash && live.GetDeletionTimestamp() == nil {
			found.Phase = InSync
			found.unsettled = true // an earlier run started it
			return found, nil
		}
		if err := s.vetReplacement(ctx, wanted); err != nil {
			return found, err
		}
		found.replace = true
	}
	if found.replace {
		if err := s.deleteAndWait(ctx, o.id, live); err != nil {
			return found, err
		}
	}
	found.Phase = Updated
	if live == nil {
		found.Phase = Created
	}
	if s.isShared(o, live) {
		return found, s.applyShared(ctx, wanted)
	}
	options := ssa.DefaultApplyOptions()
	options.Cleanup.FieldManagers = handEditors(o, live)
	_, err = s.manager.Apply(ctx, wanted, options)
	return found, err
}

// applyShared does not force, so that a label which the Namespace's owner has set is a conflict.
func (s *session) applyShared(ctx context.Context, wanted *unstructured.Unstructured, options ...client.ApplyOption) error {
	return s.client.Apply(ctx, client.ApplyConfigurationFromUnstructured(wanted), append(options, client.FieldOwner(s.fieldManager()))...)
}

// handEditors returns the tools whose fields an object in full mode takes over, and so loses. A dry
// run does not show those, since they are not ours until then. What was added to a Secret, or to
// a kind that holds data, may exist nowhere else, and undoing a restart would cause another.
func handEditors(o desired, live *unstructured.Unstructured) (editors []ssa.FieldManager) {
	if live == nil || o.id.holdsData() || o.id.Group == "" && o.id.Kind == "Secret" {
		return nil
	}
	for _, entry := range live.GetManagedFields() {
		if (strings.HasPrefix(entry.Manager, "kubectl") && entry.Manager != "kubectl-rollout" || entry.Manager == "helm") && entry.Subresource == "" {
			editors = append(editors, ssa.FieldManager{Name: entry.Manager, ExactMatch: true, OperationType: entry.Operation})
		}
	}
	return editors
}

// remove deletes the very object that was looked at, and no successor of it.
func (s *session) remove(ctx context.Context, live *unstructured.Unstructured) error {
	return client.IgnoreNotFound(s.client.Delete(ctx, live,
		client.Preconditions{UID: new(live.GetUID())}, client.PropagationPolicy(metav1.DeletePropagationBackground)))
}

func (s *session) deleteAndWait(ctx context.Context, id ID, live *unstructured.Unstructured) error {
	if err := s.remove(ctx, live); err != nil {
		return err
	}
	return s.awaitGone(ctx, id, live)
}
