package cluster

import (
	"cmp"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/aicr/aicr/pkg/internal/base/kube"
)

// firstSync is the hash of an upgrade hook until a sync has got through all steps of its release. However
// many runs that takes, they are one install.
const firstSync = "first-sync"

// content returns the objects whose change is an upgrade. A Namespace may move between releases.
func (r *release) content() []kube.Object {
	var objects []kube.Object
	for _, file := range r.files {
		objects = append(objects, file.objects...)
	}
	return slices.DeleteFunc(objects, kube.Object.IsNamespace)
}

// isIdleUpgradeHook reports whether an object is an upgrade hook with no upgrade to run for.
func isIdleUpgradeHook(o desired, live *unstructured.Unstructured, appliedHash string) (idle bool, reason string) {
	switch {
	case !o.isUpgradeHook():
		return false, ""
	case appliedHash == firstSync:
		return true, "it is an upgrade hook, which a first sync does not run"
	}
	return appliedHash == o.hash || (o.isOneTime() && live == nil), ""
}

// trackAll gives each object of the steps an entry, and marks the upgrade hooks that are not due.
func (inv *inventory) trackAll(steps []step) {
	hashes := map[kube.ID]string{}
	for _, ofRelease := range byRelease(steps) {
		maps.Copy(hashes, inv.idleHookHashes(ofRelease))
	}
	for _, o := range objectsOf(steps) {
		entry := inv.track(o)
		entry.Hash = cmp.Or(hashes[o.id], entry.Hash)
	}
}

// idleHookHashes returns the hashes that keep the upgrade hooks of one release from running, where
// their entries do not have them yet.
func (inv *inventory) idleHookHashes(steps []step) map[kube.ID]string {
	objects := objectsOf(steps)
	if !slices.ContainsFunc(objects, desired.isUpgradeHook) {
		return nil
	}
	installed := inv.isInstalled(steps)
	// Older inventories have the hash of the hook's manifest alone.
	unchanged := !slices.ContainsFunc(objects, func(o desired) bool {
		entry := inv.byID[o.id]
		return !o.IsNamespace() && (entry == nil || entry.Hash != hashOf(o.Object))
	})
	hashes := map[kube.ID]string{}
	for _, o := range objects {
		switch {
		case !o.isUpgradeHook():
		case !installed:
			hashes[o.id] = firstSync
		case unchanged:
			hashes[o.id] = o.hash
		}
	}
	return hashes
}

// isInstalled reports whether an earlier sync has installed a release, given its steps.
func (inv *inventory) isInstalled(steps []step) bool {
	// Namespaces, CRDs and hooks prove nothing if the release has more: an install may have ended after them.
	isOrdinary := map[kube.ID]bool{}
	hasOrdinary := false
	for _, s := range steps {
		hasOrdinary = hasOrdinary || !s.file.alwaysAwaited
		for _, o := range s.objects {
			isOrdinary[o.id] = !s.file.alwaysAwaited
		}
	}
	installed := false
	for _, e := range inv.entries {
		ordinary, wanted := isOrdinary[e.ID]
		if !wanted && (e.Release != steps[0].release.name || e.Hash == firstSync) {
			continue
		}
		if e.Hash == firstSync {
			return false
		}
		isProof := !isCore(e.ID, "Namespace") && (ordinary || !wanted || !hasOrdinary)
		installed = installed || isProof && (e.Hash != "" || e.LastChange != "")
	}
	return installed
}

// endInstall lets the next change to a release run its upgrade hooks.
func (inv *inventory) endInstall(steps []step) {
	for _, o := range objectsOf(steps) {
		if inv.byID[o.id].Hash == firstSync {
			inv.confirm(o)
		}
	}
}
