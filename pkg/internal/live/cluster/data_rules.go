package cluster

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/aicr/aicr/pkg/internal/base/kube"
)

const (
	claimKind     = "PersistentVolumeClaim"
	deletesClaims = "deleting it would delete its volume claims"
)

// holdsData reports whether deleting an object would take users' data with it.
func holdsData(id kube.ID) bool {
	isProject := id.Group == "project.openshift.io" && id.Kind == "Project" // another name for a Namespace
	return isProject || id.Kind == crdKind().Kind || isCore(id, "Namespace", claimKind, "PersistentVolume")
}

// dataKind is a kind that holds data, and that is collected when its owner is deleted.
type dataKind struct {
	schema.GroupVersionKind
	plural string
}

// dataKindsOwnableBy returns the kinds that a live object can own. Only one without a namespace can
// own cluster-wide objects.
func dataKindsOwnableBy(live *unstructured.Unstructured) []dataKind {
	core := corev1.SchemeGroupVersion
	kinds := []dataKind{{GroupVersionKind: core.WithKind(claimKind), plural: "volume claims"}}
	if live.GetNamespace() != "" {
		return kinds
	}
	return append(kinds,
		dataKind{GroupVersionKind: core.WithKind("PersistentVolume"), plural: "volumes"},
		dataKind{GroupVersionKind: core.WithKind("Namespace"), plural: "Namespaces"},
		dataKind{GroupVersionKind: crdKind(), plural: "CRDs"},
	)
}

// mayGoUnchecked reports whether an object may be deleted, with a remark, after the search for one
// kind of its data has failed. A narrow account can still prune, but for operators' resources, which
// often own claims.
func mayGoUnchecked(id kube.ID, kind dataKind, err error) bool {
	return apierrors.IsForbidden(err) && (!isCustom(id) || kind.Kind != claimKind)
}

// claimRetention returns what becomes of a StatefulSet's volume claims at whenDeleted or whenScaled.
func claimRetention(live *unstructured.Unstructured, event string) string {
	return stringAt(live, "spec", "persistentVolumeClaimRetentionPolicy", event)
}

// lossByUpdate says which volume claims Kubernetes deletes after an update, or returns "".
func lossByUpdate(before, after *unstructured.Unstructured) string {
	templates, _, _ := unstructured.NestedSlice(after.Object, "spec", "volumeClaimTemplates")
	if len(templates) == 0 || claimRetention(after, "whenScaled") != "Delete" {
		return ""
	}
	oldFirst, oldEnd := ordinals(before)
	newFirst, newEnd := ordinals(after)
	remaining := max(0, min(oldEnd, newEnd)-max(oldFirst, newFirst))
	lost := oldEnd - oldFirst - remaining
	if lost == 0 {
		return ""
	}
	return fmt.Sprintf("this deletes the volume claims of %d of its Pods (whenScaled: Delete)", lost)
}

// ordinals returns the number of a StatefulSet's first Pod, and the one after its last.
func ordinals(set *unstructured.Unstructured) (first, end int64) {
	first, _, _ = unstructured.NestedInt64(set.Object, "spec", "ordinals", "start")
	replicas, _, _ := unstructured.NestedInt64(set.Object, "spec", "replicas")
	return first, first + replicas
}

// getter returns a live object, or nil if there is none.
type getter func(kube.ID) (*unstructured.Unstructured, error)

// ownsAny reports whether the deletion of an object would collect one of the dependents, directly or
// by way of others, as an operator's resource owns a StatefulSet that owns its claims. If it finds
// none, the error is that of an owner which it could not read.
func ownsAny(uid types.UID, dependents []metav1.Object, get getter) (bool, error) {
	queue := slices.Clone(dependents)
	seen := map[types.UID]bool{}
	var unread error
	for len(queue) > 0 {
		dependent := queue[0]
		queue = queue[1:]
		for _, ref := range dependent.GetOwnerReferences() {
			if seen[ref.UID] || isScratchSpace(ref) {
				continue
			}
			if ref.UID == uid {
				return true, nil
			}
			seen[ref.UID] = true
			parent, err := get(ownerID(dependent, ref))
			if err != nil {
				unread = err
			}
			if parent != nil && parent.GetUID() == ref.UID {
				queue = append(queue, parent)
			}
		}
	}
	return false, unread
}

// isScratchSpace reports whether the owner is the Pod of an ephemeral volume, which goes with each restart.
func isScratchSpace(ref metav1.OwnerReference) bool {
	return ref.APIVersion == "v1" && ref.Kind == "Pod" && ref.Controller != nil && *ref.Controller
}

func ownerID(dependent metav1.Object, ref metav1.OwnerReference) kube.ID {
	return kube.ID{
		Group:     kube.Group(ref.APIVersion),
		Kind:      ref.Kind,
		Namespace: dependent.GetNamespace(),
		Name:      ref.Name,
	}
}
