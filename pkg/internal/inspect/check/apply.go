package check

import (
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/compile/render"
	"github.com/aicr/aicr/pkg/internal/model/spec"
	"github.com/aicr/aicr/pkg/internal/model/steps"
)

// applyAll applies rendered releases server-side. Those that keep no order are retried until they fit,
// and are there before a sync starts.
func (c *cluster) applyAll() {
	var unordered []appliedObject
	for _, r := range c.releases {
		if !c.keepsNoOrder(r) {
			continue
		}
		c.recordDependencies(r)
		rendered, _ := r.Rendered()
		unordered = append(unordered, c.storeApplied(r, rendered.Objects())...)
	}
	for _, o := range unordered {
		c.checkApplied(o, false)
	}
	for _, r := range c.releases {
		if !c.keepsNoOrder(r) {
			c.sync(r)
		}
		c.deferred = append(c.deferred, func() { c.checkOperatorPods(r) })
	}
}

func (c *cluster) keepsNoOrder(r *render.Release) bool {
	rendered, _ := r.Rendered()
	return c.Installer == ByEngine || rendered.Inlined
}

// sync takes the steps of one release as aicr sync does.
func (c *cluster) sync(r *render.Release) {
	c.recordDependencies(r)
	rendered, _ := r.Rendered()
	for _, step := range rendered.Steps {
		for _, o := range c.storeApplied(r, step.Objects) {
			isAwaited := (r.Wait || step.Kind != steps.Objects) && o.Kind() != "CronJob"
			c.checkApplied(o, isAwaited || o.Kind() == "Pod")
		}
	}
}

// appliedObject is an object that is sent to the server.
type appliedObject struct {
	render.Object
	release *render.Release
}

// storeApplied adds objects to the cluster, and returns those that are sent.
func (c *cluster) storeApplied(r *render.Release, objects []kube.Object) []appliedObject {
	var sent []appliedObject
	for _, object := range objects {
		o := render.Object{Object: object}
		if c.storeOne(r, o) {
			sent = append(sent, appliedObject{Object: o, release: r})
		}
	}
	return sent
}

func (c *cluster) storeOne(r *render.Release, o render.Object) (isSent bool) {
	id := c.idOf(r, o)
	existing := c.objects[id]
	switch {
	case existing.isOld():
		return c.reapply(r, o, existing)
	case existing != nil && o.IsNamespace():
		return c.shareNamespace(r, o, existing)
	case existing != nil && existing.createdBy != nil:
		c.skipRepeat(r, o, existing)
		return false
	case c.keepsNoOrder(r):
	case r.SyncMode != spec.SyncOneTime:
		c.checkClaim(r, o, existing)
	case existing != nil: // one-time mode leaves it as it is
		return false
	}
	c.objects[id] = &storedObject{Object: o.Object, createdBy: r}
	c.registerKinds(o.Object, r)
	return true
}

// shareNamespace adds a declaration to a Namespace that is already there.
func (c *cluster) shareNamespace(r *render.Release, o render.Object, existing *storedObject) (isSent bool) {
	if steps.IsImplied(o.Object) {
		return false
	}
	if existing.createdBy == nil && !c.keepsNoOrder(r) {
		if r.SyncMode == spec.SyncOneTime {
			return false
		}
		if bundleOf(existing) != c.bundle {
			o.Node = o.Node.Delete(yml.Keys("metadata", "labels", kube.OwnerLabel))
			c.checkNamespaceConflicts(r, o, existing, "labels")
			c.checkNamespaceConflicts(r, o, existing, "annotations")
		}
	}
	existing.merge(o.Object)
	return true
}

// skipRepeat deals with an object that the bundle has had before, of which only the first is applied.
func (c *cluster) skipRepeat(r *render.Release, o render.Object, first *storedObject) {
	if o.IsCRD() {
		c.noteAlsoShipped(r, first)
		return
	}
	if !steps.Alike(first.Object, o.Object) {
		c.objectError(DuplicateObject, r, o, namePath(), "it differs from the one in %s", first.createdBy.Name).
			WithNote(first.Node.Pos, "the other is here").
			WithHint("keep it in one place")
	}
}

// checkClaim reports an object that a sync finds in the cluster without the bundle's label.
func (c *cluster) checkClaim(r *render.Release, o render.Object, existing *storedObject) {
	if existing == nil {
		c.checkNamespaceDefaults(r, o)
		return
	}
	other := bundleOf(existing)
	if other == c.bundle {
		return
	}
	e := c.objectError(DuplicateObject, r, o, namePath(), "it is already in the cluster, and not this bundle's")
	e.WithHint("keep it in one place, or take it over with `aicr sync --adopt`")
	if other != "" {
		e.WithHint("keep it in one place; bundle %s has it", other)
	}
	if pos := existing.Node.At("metadata", "name"); pos.Source != nil {
		e.WithNote(pos, "the other is here")
	}
}

func bundleOf(o *storedObject) string { return o.Node.Get("metadata", "labels", kube.OwnerLabel).Str() }

// checkApplied judges one object. needsPodsNow is false if later steps can still bring what its Pods need.
func (c *cluster) checkApplied(applied appliedObject, needsPodsNow bool) {
	r := applied.release
	o := applied.Object
	if !c.checkKind(r, o) {
		return
	}
	c.checkAdmission(r, o)
	c.allocateNodePorts(r, o)
	if needsPodsNow {
		c.checkPods(r, o)
	} else {
		c.checkPodsLater(r, o)
	}
}
