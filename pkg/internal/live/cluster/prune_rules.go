package cluster

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/model/spec"
)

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

// holdsBackOthers reports whether the prune must delete nothing more once a stale object could not
// be read: a later sync needs its API and its operator, which may be among the others.
func holdsBackOthers(unread *Entry, stale []*Entry) bool {
	mayServe := func(e *Entry) bool { return e.Group == "apps" || e.Kind == "APIService" }
	return isCustom(unread.ID) && slices.ContainsFunc(stale, mayServe)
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

// reasonToKeep says why a stale object is never pruned, or returns "". It must also own no data.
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
	case claimRetention(live, "whenDeleted") == "Delete":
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
