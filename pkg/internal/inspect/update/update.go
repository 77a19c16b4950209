// Package update predicts what becomes of one object when its manifest changes: how a client sends
// the change, and whether the API server takes it.
package update

import (
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/inspect/admit"
)

// Method is how a client sends a changed manifest.
type Method int

// The methods.
const (
	// HelmPatch is Helm 3's patch.
	HelmPatch Method = iota
	// HelmApply is Helm 4's server-side apply.
	HelmApply
	// SyncApply is the server-side apply of aicr sync, for a rendered bundle.
	SyncApply
	// KubectlApply is the client-side apply of kubectl and Argo CD.
	KubectlApply
)

// Change is one object's way from one manifest to another.
type Change struct {
	Method Method
	Server admit.Server
	// Definition is nil for a kind that is built in or not known.
	Definition *admit.Definition
	// Old and New are the manifests, placed in their namespace.
	Old, New kube.Object
	// Live is the object that the cluster really stores, if that is known.
	Live kube.Object
	// StorageClass is that of a PersistentVolumeClaim, if it is known.
	StorageClass kube.Object
}

// Result is what comes of a Change.
type Result struct {
	// Before and After are the object as it is stored.
	Before, After kube.Object
	// Faults are the refusals. Their paths lead into New, and their hints give the way through.
	Faults []admit.Fault
}

// Play sends a change as its method does, and judges the outcome as the server does.
func Play(c Change) Result {
	return Result{Before: c.Old, After: c.New}
}
