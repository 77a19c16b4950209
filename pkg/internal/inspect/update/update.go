// Package update predicts what becomes of one object when its manifest changes: how a client sends
// the change, and whether the API server takes it.
//
// [Play] takes three steps. It models the stored object (stored.go), merges the change into it with the
// libraries of the clients and the server (patch.go, apply.go), and has package admit judge the outcome. The table
// in cases_test.go is also played on a real API server.
package update

import (
	"slices"

	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/inspect/admit"
)

// MergeConflict is the code of a valid manifest that does not merge well with the stored object.
const MergeConflict = "merge-conflict"

// Method is how a client sends a changed manifest.
type Method int

// The methods.
const (
	// HelmPatch is Helm 3's patch.
	HelmPatch Method = iota
	// HelmApply is Helm 4's server-side apply, with --force-conflicts.
	HelmApply
	// SyncApply is the server-side apply of aicr sync, for a rendered bundle.
	SyncApply
	// KubectlApply is the client-side apply of kubectl and Argo CD.
	KubectlApply
	// ServerApply is the forced server-side apply of any other client.
	ServerApply
)

func (m Method) isServerSide() bool { return m != HelmPatch && m != KubectlApply }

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
	// StorageClass is, if known, the class that a PersistentVolumeClaim names, or else the default class.
	StorageClass kube.Object
}

// Result is what comes of a Change.
type Result struct {
	// Before and After are the object as it is stored; After is what the server judged, even if it refused it.
	// Where there is nothing to play, as between equal manifests, both are the old manifest.
	Before, After kube.Object
	// Faults are the refusals that a first install of New would not meet. Their paths lead into New, and their
	// hints give the way through. A tolerated one is a part of New that the update silently loses.
	Faults []admit.Fault
	// Caveats are the refusals that depend on what only the cluster knows.
	Caveats []admit.Fault
	// Replaced is true if the client deletes the object and creates it again.
	Replaced bool
}

// Play sends a change as its method does, and judges the outcome as the server does.
func Play(c Change) Result {
	if c.Live.Node == nil && yml.Equal(c.Old.Node, c.New.Node) && !mayWipeAllocation(c.New) {
		return Result{Before: c.Old, After: c.Old}
	}
	if c.Live.APIVersion() != c.New.APIVersion() {
		c.Live = kube.Object{}
	}
	if c.Old.APIVersion() != c.New.APIVersion() && isBuiltin(c.New) {
		// Only the server converts between built-in versions, and no kind that has two has immutable fields.
		return Result{Before: c.withDefaults(c.Old), After: c.withDefaults(c.New)}
	}
	r := c.playOn(c.stored())
	switch {
	case len(r.Faults) == 0:
		r.Faults = c.lostItems(r.After)
	case c.Method == SyncApply && kindOf(c.New) == job:
		return Result{Before: r.Before, After: c.created(c.New), Replaced: true}
	case c.Live.Node == nil && expiresSoon(c.Old):
		r.Caveats = c.explain(r)
		r.Faults = nil
	default:
		r.Faults = c.explain(r)
	}
	return r
}

// playOn returns faults whose paths lead into After.
func (c Change) playOn(stored kube.Object) Result {
	merged, err := c.merge(stored)
	if err != nil {
		return Result{Before: stored, After: c.withDefaults(c.New), Faults: c.mergeFaults(err)}
	}
	next := c.admitted(stored, merged)
	r := Result{Before: stored, After: next}
	judged := withEmptyMaps(next, merged)
	if yml.Equal(stored.Node, judged.Node) {
		return r
	}
	r.Faults = c.withoutInstallFaults(c.judge(stored, judged))
	if kindOf(next) == claim {
		return c.judgeClaim(r)
	}
	return r
}

// withEmptyMaps puts back the empty maps at the top of a request. The server stores none, but it validates first, and
// a few of its rules tell an empty map from a missing one.
func withEmptyMaps(o, sent kube.Object) kube.Object {
	for _, field := range sent.Node.Entries() {
		isEmptyMap := field.Value.Is(yml.Map) && len(field.Value.Fields) == 0
		if isEmptyMap && field.Key != "status" && o.Node.Get(field.Key) == nil && isBuiltin(o) {
			o.Node = o.Node.With(field.Key, field.Value)
		}
	}
	return o
}

// merge returns the stored object with the change, before the server's defaults.
func (c Change) merge(stored kube.Object) (kube.Object, error) {
	// A custom resource reads the same in each version, but for a webhook, which Definition.Update allows for.
	version := c.New.Node.Get("apiVersion")
	versions := trio{
		old:    c.Old.Node.With("apiVersion", version),
		new:    c.New.Node,
		stored: stored.Node.With("apiVersion", version),
	}
	merge := c.patch
	if c.Method.isServerSide() {
		merge = c.apply
	}
	if !c.New.IsCRD() {
		merged, err := merge(versions)
		return kube.Object{Node: merged}, err
	}
	// Every method replaces this list whole, and it can have megabytes.
	schemas := yml.Keys("spec", "versions")
	merged, err := merge(versions.without(schemas))
	return kube.Object{Node: merged.Put(schemas, c.New.Node.Lookup(schemas))}, err
}

// trio is what a three-way merge takes.
type trio struct{ old, new, stored *yml.Node }

func (t trio) without(path yml.Path) trio {
	return trio{old: t.old.Delete(path), new: t.new.Delete(path), stored: t.stored.Delete(path)}
}

func (c Change) withDefaults(o kube.Object) kube.Object {
	if c.Definition != nil {
		return c.Definition.Default(o)
	}
	return c.Server.Default(o)
}

// judge returns what the server refuses when next replaces stored.
func (c Change) judge(stored, next kube.Object) []admit.Fault {
	var faults []admit.Fault
	if c.Definition != nil {
		faults = c.Definition.Update(stored, next)
	} else if isBuiltin(next) {
		faults = c.Server.Update(stored, next)
	}
	return slices.DeleteFunc(slices.DeleteFunc(faults, c.Method.tolerates), isInServersMetadata)
}

// isInServersMetadata is true of a field that a stored object has, and a manifest must not.
func isInServersMetadata(f admit.Fault) bool {
	keys := []string{"uid", "resourceVersion", "generation", "creationTimestamp"}
	return slices.ContainsFunc(keys, func(key string) bool { return f.Path.HasPrefix(yml.Keys("metadata", key)) })
}

// tolerates reports whether a method gets past a fault.
func (m Method) tolerates(f admit.Fault) bool {
	return f.Tolerated || (f.OnlyHelm == 4 && !m.isServerSide()) || (f.OnlyHelm == 3 && m.isServerSide())
}

func (c Change) installFaults() []admit.Fault {
	if c.Definition != nil {
		return slices.DeleteFunc(c.Definition.Validate(c.New), c.Method.tolerates)
	}
	return slices.DeleteFunc(c.Server.Create(c.New), c.Method.tolerates)
}

func isImmutable(f admit.Fault) bool { return f.Code == admit.ImmutableField }

// withoutInstallFaults keeps only the immutable fields of a manifest that is invalid by itself.
func (c Change) withoutInstallFaults(faults []admit.Fault) []admit.Fault {
	isOther := func(f admit.Fault) bool { return !isImmutable(f) }
	if slices.ContainsFunc(faults, isOther) && len(c.installFaults()) > 0 {
		return slices.DeleteFunc(faults, isOther)
	}
	return faults
}
