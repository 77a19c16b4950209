package check

import (
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/compile/render"
	"github.com/aicr/aicr/pkg/internal/model/spec"
)

const (
	argoOptionsAnnotation = "argocd.argoproj.io/sync-options"
)

// dropObjects removes the objects that have left an upgraded release.
func (c *cluster) dropObjects(r *render.Release) {
	old := c.past.of(r)
	if old == nil || r.Err != nil {
		return
	}
	wanted := map[kube.ID]bool{}
	for _, o := range r.Objects {
		isInManifest := !isHook(o) && !o.FromCRDs
		wanted[c.idOf(r, o)] = wanted[c.idOf(r, o)] || isInManifest || !c.Installer.RunsHelm()
	}
	for _, o := range old.manifest {
		if !wanted[o.id] && (c.Prunes || !c.Installer.appliesRendered()) {
			c.drop(r, o)
		}
	}
}

// removeMovedReleases removes each release that has moved to another namespace, before any is installed.
func (c *cluster) removeMovedReleases() {
	for _, old := range c.past.releases {
		if !old.hasMoved() {
			continue
		}
		c.reportMove(old)
		if !c.Installer.appliesRendered() {
			c.removeRelease(old, old.successor)
		}
	}
}

func (c *cluster) reportMove(old *oldRelease) {
	r := old.successor
	i := slices.IndexFunc(old.manifest, func(o oldObject) bool { return o.id.Namespace == "" })
	if i >= 0 && c.Installer == ByHelm && !c.HandsOver {
		c.releaseError(MovedRelease, r, r.At("namespace"),
			"it moves from namespace %s to %s, which deploy.sh refuses, since the old release holds %s",
			old.Namespace, r.Namespace, old.manifest[i].id).
			WithHint("remove the old one first: with deploy.sh --prune, or undeploy.sh --release %s",
				ownerName(old.Release))
		return
	}
	if c.Installer == ByFlux && c.reportOrphansOfMove(old) {
		return
	}
	outcome := "so it is removed and installed anew"
	if !c.Prunes {
		outcome = "so it is installed anew, and the old one keeps running"
	} else if c.Installer == ByHelm {
		outcome = "so it is installed anew, and the old one runs until --prune removes it"
	}
	e := c.releaseError(MovedRelease, r, r.At("namespace"),
		"it moves from namespace %s to %s, %s", old.Namespace, r.Namespace, outcome)
	e.WithHint("keep the namespace, or plan for the interruption").Severity = diag.Warning
	if !slices.ContainsFunc(old.manifest, func(o oldObject) bool { return runsPods(o.Object) }) && old.Err == nil {
		e.WithHint("").Severity = diag.Info
	}
}

// removeDroppedReleases removes the releases that have left the bundle, last first.
func (c *cluster) removeDroppedReleases() {
	for _, old := range slices.Backward(c.past.releases) {
		switch {
		case old.hasMoved() && c.Installer.appliesRendered():
			c.removeRelease(old, old.successor)
		case old.successor != nil:
		default:
			c.removeRelease(old, old.Release)
			c.remarkDropped(old)
		}
	}
}

func (c *cluster) remarkDropped(old *oldRelease) {
	text := "it has left the bundle, and stays installed"
	if c.Prunes && (c.Installer == ByHelm || c.Installer == BySync) {
		text += " until --prune removes it"
	} else if c.removes(old) {
		return
	}
	c.releaseError(Kept, old.Release, old.At(), "%s", text).Severity = diag.Info
}

// removes reports whether the installer uninstalls an old release that has left the bundle or its namespace.
func (c *cluster) removes(old *oldRelease) bool {
	return c.Prunes && (old.successor != nil || !c.past.leavesDropped)
}

// removeRelease uninstalls an old release if the installer prunes. Findings are about the release r.
func (c *cluster) removeRelease(old *oldRelease, r *render.Release) {
	for _, o := range old.manifest {
		if c.removes(old) {
			c.drop(r, o)
		} else if c.objects[o.id].isOld() {
			c.past.left = append(c.past.left, o)
		}
	}
}

// drop deletes an object that its old release no longer has, unless something keeps it. Findings are about r.
func (c *cluster) drop(r *render.Release, o oldObject) {
	stored := c.objects[o.id]
	if stored == nil || c.isHandedOver(r, o, stored) {
		return
	}
	if c.keeps(r, o, stored) {
		stored.isLeft = true
		c.past.left = append(c.past.left, o)
		return
	}
	loss := lossOf(stored.Object)
	switch {
	case c.past.lost[o.id]:
	case loss != "" && (o.Kind() != "StatefulSet" || !c.keepsClaims()):
		c.past.lost[o.id] = true
		c.upgradeWarning(DataLoss, r, o.Object, nil, "%s, so the upgrade deletes it, and %s", whyDropped(o), loss).
			WithHint("%s", c.keepHint(r, o))
	default:
		c.past.left = append(c.past.left, o)
		c.deferred = append(c.deferred, func() { c.checkStillWanted(r, o) })
	}
	c.deleteObject(o.id)
}

func whyDropped(o oldObject) string {
	switch {
	case o.release.successor == nil:
		return "its release has left the bundle"
	case o.release.hasMoved():
		return "its release moves to another namespace"
	}
	return "it has left the release"
}

// isHandedOver reports whether the installer knows that another release has an object now. Helm does not: it deletes
// whatever has left a release's manifest.
func (c *cluster) isHandedOver(r *render.Release, o oldObject, stored *storedObject) bool {
	if c.isDeclared(o.id) { // which marks it to be kept
		return true
	}
	if c.Installer.appliesRendered() {
		_, isWanted := c.holderOf(o.id)
		return isWanted
	}
	if c.Installer == BySveltos { // a profile gets another's object only once that has deleted it
		return c.staysInProfile(o)
	}
	if c.Installer == ByArgoCD && o.release.hasMoved() { // its one Application prunes only what it no longer has
		if _, isWanted := c.find(o.release.successor, o.id); isWanted {
			return true
		}
	}
	if c.HandsOver {
		holder, isWanted := c.holderOf(o.id)
		return isWanted && !isHook(holder.Object) && !holder.FromCRDs
	}
	return c.appliesPlainObjects(r) && !stored.isOld()
}

// staysInProfile reports whether Sveltos applies an object under the same profile as before, as it does
// with the cluster-wide manifests of a release that moves to another namespace.
func (c *cluster) staysInProfile(o oldObject) bool {
	successor := o.release.successor
	if successor == nil || !c.appliesPlainObjects(successor) || !c.appliesPlainObjects(o.release.Release) {
		return false
	}
	_, isWanted := c.find(successor, o.id)
	return isWanted
}

// isDeclared reports whether an object is one of the Namespaces that the new bundle applies apart from its releases.
func (c *cluster) isDeclared(id kube.ID) bool {
	isIt := func(namespace kube.Object) bool { return namespace.ID() == id }
	return slices.ContainsFunc(c.releases, func(r *render.Release) bool {
		return slices.ContainsFunc(r.Namespaces, isIt)
	})
}

// holderOf returns an object as the new bundle has it.
func (c *cluster) holderOf(id kube.ID) (appliedObject, bool) {
	for _, r := range c.releases {
		if o, found := c.find(r, id); found {
			return appliedObject{Object: o, release: r}, true
		}
	}
	return appliedObject{}, false
}

// keeps reports whether the installer leaves an object in the cluster when it leaves a release.
func (c *cluster) keeps(r *render.Release, o oldObject, stored *storedObject) bool {
	annotation := stored.Annotation
	if live, isLive := c.past.live[o.id]; isLive && stored.isOld() {
		annotation = live.Annotation
	}
	isMarked := annotation(kube.PolicyAnnotation) == "keep"
	switch c.Installer {
	case ByHelm, ByHelmfile: // they mark the old object, which a hook may have replaced since
		isMarkedByScript := holdsData(o.Object.Object) ||
			strings.EqualFold(strings.TrimSpace(o.Annotation(kube.PolicyAnnotation)), "keep")
		return isMarked || isMarkedByScript && (stored.isOld() || stored.replaces != nil)
	case BySync:
		return isMarked || lossOf(stored.Object) != "" || o.release.isMadeOnce()
	case ByEngine:
		return o.release.isMadeOnce()
	case ByFlux:
		return c.fluxKeeps(r, o, isMarked)
	case ByArgoCD:
		if stored.IsCRD() { // which it does not track
			return true
		}
		if o.release.successor == nil { // its Application is deleted, which is no pruning
			return isMarked || strings.Contains(annotation(argoOptionsAnnotation), "Delete=false")
		}
		return strings.Contains(annotation(argoOptionsAnnotation), "Prune=false")
	default:
		return isMarked && !c.appliesPlainObjects(r)
	}
}

func (old *oldRelease) isMadeOnce() bool {
	rendered, _ := old.Rendered()
	return old.SyncMode == spec.SyncOneTime || rendered.Inlined
}

func (c *cluster) keepHint(r *render.Release, o oldObject) string {
	switch {
	case c.Installer == ByFlux:
		return c.fluxKeepHint(r, o)
	case o.Kind() == "StatefulSet":
		return "first set its whenDeleted to Retain, in an upgrade of its own"
	case c.Installer == ByArgoCD:
		return "to keep it, annotate it with " + argoOptionsAnnotation + "=Prune=false,Delete=false first"
	case c.appliesPlainObjects(r):
		return "keep it in the bundle, or copy its data first"
	}
	return "to keep it, annotate it in the cluster with " + kube.PolicyAnnotation + "=keep first"
}

// checkStillWanted warns of an object that the upgrade has deleted for good, though a first install would have it.
func (c *cluster) checkStillWanted(r *render.Release, o oldObject) {
	if c.objects[o.id] != nil || o.Kind() == "Job" || o.Kind() == "Pod" {
		return
	}
	if user, isNeeded := c.podsNeeding(o.id); isNeeded {
		c.upgradeWarning(LostObject, r, o.Object, nil,
			"the upgrade deletes it, and %s then gets no new Pods", subjectOf(user)).
			WithHint("keep it in the bundle, or let the Pods use another")
		return
	}
	holder, isWanted := c.holderOf(o.id)
	if successor := o.release.successor; !isWanted && successor != nil && !c.hasNewNamesake(r, o) {
		holder.Object, isWanted = c.find(successor, o.id)
	}
	if !isWanted || isHook(holder.Object) && !outlivesInstall(holder.Object, c.Installer) {
		return
	}
	e := c.upgradeWarning(LostObject, r, o.Object, nil, "the upgrade deletes it, %s", whyLost(o, holder))
	e.Hint = c.keepHint(r, o)
}

// podsNeeding returns a workload whose Pods need an object, and were judged while it was still there.
func (c *cluster) podsNeeding(id kube.ID) (workload render.Object, found bool) {
	isIt := func(ref podReference) bool { return ref.target == id }
	for _, r := range c.releases {
		for _, o := range r.Objects {
			isAwaited := r.Wait && runsPods(o) && !isHook(o)
			if isAwaited && slices.ContainsFunc(podReferences(o, c.idOf(r, o).Namespace), isIt) {
				return o, true
			}
		}
	}
	return render.Object{}, false
}

// hasNewNamesake reports whether the template of an old object now gives one of another name, as one does that puts
// the revision into the name.
func (c *cluster) hasNewNamesake(r *render.Release, o oldObject) bool {
	return slices.ContainsFunc(r.Objects, func(next render.Object) bool {
		return next.File == o.File && next.Kind() == o.Kind() && !isHook(next) && !o.release.holds(c.idOf(r, next))
	})
}

func whyLost(o oldObject, holder appliedObject) string {
	switch {
	case holder.release == nil:
		return "because the chart renders it only for an install"
	case holder.release.Name != o.release.Name:
		return "as it has left this release, after " + holder.release.Name + " has had its turn to make it"
	case isHook(holder.Object):
		return "because it has become a hook, and so has left the release"
	}
	return "because it has moved to crds/, and so has left the release"
}

// deleteObject takes an object out of the cluster, with the kinds and node ports that it has.
func (c *cluster) deleteObject(id kube.ID) {
	for _, api := range c.objects[id].Defines() {
		delete(c.kinds, kindKeyOf(api))
	}
	c.freeNodePorts(id)
	delete(c.objects, id)
}
