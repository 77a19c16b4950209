package cluster

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/model/spec"
)

const deletesClaims = "deleting it would delete its volume claims"

// staleEntries returns the entries whose objects have left the bundle, in the order in which they are
// pruned. That is the latest first, but custom resources before all else: one whose operator goes
// first keeps its finalizers for good.
func staleEntries(entries []*Entry, wanted []desired) []*Entry {
	isWanted := map[kube.ID]bool{}
	for _, o := range wanted {
		isWanted[o.id] = true
	}
	var custom, builtin []*Entry
	for _, e := range slices.Backward(entries) {
		switch {
		case isWanted[e.ID]:
			continue
		case isCustom(e.ID):
			custom = append(custom, e)
		default:
			builtin = append(builtin, e)
		}
	}
	return append(custom, builtin...)
}

// deletedTogether reports whether next may be deleted while a custom resource still has its finalizers.
func deletedTogether(finalizing, next *Entry) bool {
	return isCustom(next.ID) && next.Release == finalizing.Release
}

// isStillWanted reports whether a stale entry is for an object that the bundle has under another
// namespace. Offline, a cluster-wide object of an unknown kind gets one, which does not identify it.
func isStillWanted(stale kube.ID, live *unstructured.Unstructured, wanted []desired) bool {
	if live.GetNamespace() != "" {
		return false
	}
	return slices.ContainsFunc(wanted, func(o desired) bool {
		return o.id.Group == stale.Group && o.id.Kind == stale.Kind && o.id.Name == stale.Name
	})
}

// modeOf returns the mode of a stale entry. One whose release has become one-time is so too.
func (b bundle) modeOf(stale *Entry) string {
	for _, r := range b.releases {
		if r.name == stale.Release && r.mode == spec.SyncOneTime {
			return spec.SyncOneTime
		}
	}
	return stale.Mode
}

// reasonToKeep says why a stale object is never pruned, or returns "". A custom resource must also
// pass ownsAny.
func (b bundle) reasonToKeep(stale *Entry, live *unstructured.Unstructured) string {
	switch {
	case bundleLabel(live) != b.name:
		return whyForeign(live)
	case holdsData(stale.ID):
		return "deleting it would delete data"
	case stale.Mode == spec.SyncOneTime:
		return "its mode is one-time"
	case b.isInlined(stale):
		return "the machine config has it, or its release, now"
	case live.GetAnnotations()[kube.PolicyAnnotation] == "keep":
		return "it is annotated " + kube.PolicyAnnotation + ": keep"
	case claimRetentionPolicy(live) == "Delete":
		return deletesClaims
	}
	return ""
}

// isInlined reports whether an object, or its release, has moved into the Talos machine config.
func (b bundle) isInlined(e *Entry) bool {
	return slices.ContainsFunc(b.releases, func(r *release) bool {
		return r.inlined && (r.name == e.Release || r.has(e.ID))
	})
}

func (r *release) has(id kube.ID) bool {
	for _, file := range r.files {
		if slices.ContainsFunc(file.objects, func(o kube.Object) bool { return o.ID() == id }) {
			return true
		}
	}
	return false
}

// claimRetentionPolicy returns what becomes of a StatefulSet's volume claims when it is deleted.
func claimRetentionPolicy(live *unstructured.Unstructured) string {
	field := []string{"spec", "persistentVolumeClaimRetentionPolicy", "whenDeleted"}
	policy, _, _ := unstructured.NestedString(live.Object, field...)
	return policy
}

// getter returns a live object, or nil if there is none.
type getter func(kube.ID) (*unstructured.Unstructured, error)

// ownsAny reports whether the deletion of an object would collect one of the dependents, directly or
// by way of others, as an operator's resource owns a StatefulSet that owns its claims.
func ownsAny(uid types.UID, dependents []metav1.Object, get getter) (bool, error) {
	queue := slices.Clone(dependents)
	seen := map[types.UID]bool{}
	for len(queue) > 0 {
		dependent := queue[0]
		queue = queue[1:]
		for _, ref := range dependent.GetOwnerReferences() {
			if ref.UID == uid {
				return true, nil
			}
			id := ownerID(dependent, ref)
			// A claim that a Pod owns is scratch space, which goes with each restart.
			if seen[ref.UID] || isCore(id, "Pod") {
				continue
			}
			seen[ref.UID] = true
			parent, err := get(id)
			if err != nil {
				return false, err
			}
			if parent != nil && parent.GetUID() == ref.UID {
				queue = append(queue, parent)
			}
		}
	}
	return false, nil
}

func ownerID(dependent metav1.Object, ref metav1.OwnerReference) kube.ID {
	return kube.ID{
		Group:     kube.Group(ref.APIVersion),
		Kind:      ref.Kind,
		Namespace: dependent.GetNamespace(),
		Name:      ref.Name,
	}
}
