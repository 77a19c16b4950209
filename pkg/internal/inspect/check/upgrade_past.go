package check

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/compile/render"
	"github.com/aicr/aicr/pkg/internal/inspect/admit"
)

// past is what the old bundle has put into the cluster, and what has become of it so far.
type past struct {
	releases  []*oldRelease
	marksData bool
	// live holds the real objects that are known.
	live map[kube.ID]kube.Object
	// nodePorts holds the old Service that had each.
	nodePorts map[string]kube.ID
	// relied holds what the old Pods needed and the old bundle did not bring, which must therefore be there.
	relied map[kube.ID]bool

	// leavesDropped is that of Installed.
	leavesDropped bool

	// skippedCRDs are those of crds/ folders that the upgrade has passed over.
	skippedCRDs []appliedObject
	// lost holds the objects whose loss needs no further finding.
	lost map[kube.ID]bool
	// left are the claims and StatefulSets that have left their release, and whose data stays.
	left []oldObject
}

// oldRelease is a release of the old bundle.
type oldRelease struct {
	*render.Release
	// manifest holds the objects that its next upgrade deletes, unless it still has them.
	manifest []oldObject
	ids      map[kube.ID]bool
	// successor is the new release of the same name, as an install renders it, or nil.
	successor *render.Release
	// isSkipped is true if it has not changed, and the installer therefore does not upgrade it.
	isSkipped bool
	// causes is filled in when a finding first asks for it.
	causes []*changedValue
}

// oldObject is an object of an old release's manifest.
type oldObject struct {
	render.Object
	id      kube.ID
	release *oldRelease
}

// of returns the release that r is an upgrade of, or nil.
func (p *past) of(r *render.Release) *oldRelease {
	if old := p.named(r.Name); old != nil && old.Namespace == r.Namespace {
		return old
	}
	return nil
}

// named returns the old release of a name, in whichever namespace, or nil.
func (p *past) named(name string) *oldRelease {
	for _, old := range p.releases {
		if old.Name == name {
			return old
		}
	}
	return nil
}

// holds reports whether there is a release, and an object is in its manifest.
func (old *oldRelease) holds(id kube.ID) bool { return old != nil && old.ids[id] }

func (old *oldRelease) add(o render.Object, id kube.ID) {
	old.manifest = append(old.manifest, oldObject{Object: o, id: id, release: old})
	old.ids[id] = true
}

func (old *oldRelease) hasMoved() bool {
	return old.successor != nil && old.successor.Namespace != old.Namespace
}

// restore puts what is installed into the cluster. It judges none of it.
func (c *cluster) restore(from Installed) {
	c.past = past{live: map[kube.ID]kube.Object{}, relied: map[kube.ID]bool{}, lost: map[kube.ID]bool{}}
	c.past.leavesDropped = from.LeavesDropped
	c.past.marksData = from.MarksData
	for _, o := range from.Live {
		c.past.live[o.ID()] = o
		c.addExisting(o)
	}
	for _, r := range from.Releases {
		c.past.releases = append(c.past.releases, c.newOldRelease(r))
		for _, o := range r.Objects { // first, since they say which objects have a namespace
			c.registerKinds(o.Object, nil)
		}
	}
	for _, old := range c.past.releases {
		c.restoreRelease(old, from.Installer)
	}
	for _, old := range c.past.releases {
		c.restoreNeeds(old)
	}
	c.past.nodePorts = maps.Clone(c.nodePorts)
	c.checkBundleOwner(from)
}

func (c *cluster) newOldRelease(r *render.Release) *oldRelease {
	old := &oldRelease{Release: r, ids: map[kube.ID]bool{}}
	if i := slices.IndexFunc(c.releases, func(next *render.Release) bool { return next.Name == r.Name }); i >= 0 {
		old.successor = c.releases[i]
		upgradesAll := c.Installer.runsScripts() && !c.HandsOver
		old.isSkipped = !upgradesAll && isUnchanged(r, old.successor)
	}
	if r.Err != nil {
		c.reportUnknownPast(old)
	}
	return old
}

// isUnchanged reports whether two releases are known to have the same chart and input.
func isUnchanged(old, next *render.Release) bool {
	if old.Namespace != next.Namespace {
		return false
	}
	if _, hasChart := next.Chart(); !hasChart {
		return slices.EqualFunc(old.Objects, next.Objects, func(a, b render.Object) bool {
			return yml.Equal(a.Node, b.Node)
		})
	}
	return !old.Data.IsEmpty() && hasSameChart(old, next) &&
		old.OwnsCRDs == next.OwnsCRDs && yml.Equal(old.Request.Values, next.Request.Values) &&
		yml.Equal(yml.From(old.Patches()), yml.From(next.Patches()))
}

func hasSameChart(old, next *render.Release) bool {
	if !old.Data.IsEmpty() && !next.Data.IsEmpty() {
		return old.Data.Digest() == next.Data.Digest()
	}
	before, _ := old.Chart()
	after, _ := next.Chart()
	return before.Reference() == after.Reference() && before.Version == after.Version
}

// reportUnknownPast says that an old release has no objects to upgrade from.
func (c *cluster) reportUnknownPast(old *oldRelease) {
	if c.firstUnchecked == nil {
		c.firstUnchecked = old.Release
	}
	if next := old.successor; next != nil && next.Err != nil {
		return // it is reported for the new release
	}
	reason := strings.Join(strings.Fields(old.Err.Error()), " ")
	e := c.releaseError(Unchecked, old.Release, old.At("version"),
		"its upgrade is not checked, because the old release cannot be rendered: %s", reason)
	e.Hint = "name a folder that has the old chart with --chart-dir"
	if !errors.Is(old.Err, render.ErrNoChart) {
		e.Severity = diag.Warning
		e.Hint = "`aicr sync --dry-run` reads the old release from the cluster"
	}
}

func (c *cluster) restoreRelease(old *oldRelease, by Installer) {
	for _, namespace := range old.Namespaces {
		c.restoreNamespace(old, namespace)
		if by == ByEngine && !old.holds(namespace.ID()) { // it alone prunes these too
			old.add(render.Object{Object: namespace}, namespace.ID())
		}
	}
	if c.namespace(old.Namespace) == nil {
		c.restoreNamespace(old, kube.New("v1", "Namespace", old.Namespace, old.At("namespace")))
	}
	for _, o := range old.Objects {
		id := c.idOf(old.Release, o)
		stored := &storedObject{Object: o.Object, installedBy: old, owner: annotatedOwner(o.Object)}
		switch {
		case o.FromCRDs && by.RunsHelm():
			stored.fromCRDs = true
			if c.objects[id].isOld() {
				continue // Helm has left it to the release that came first
			}
		case isHook(o) && !outlivesInstall(o, by) && c.past.live[id].Node == nil:
			continue
		case !isHook(o):
			stored.owner = ownerName(old.Release)
			old.add(o, id)
		}
		c.restoreObject(id, stored)
	}
}

func (c *cluster) restoreNamespace(old *oldRelease, namespace kube.Object) {
	stored := c.namespace(namespace.Name())
	if stored == nil {
		stored = &storedObject{Object: namespace}
		c.objects[namespace.ID()] = stored
	}
	stored.merge(namespace)
	stored.owner = cmp.Or(annotatedOwner(stored.Object), stored.owner)
	stored.installedBy = old
}

func (c *cluster) restoreObject(id kube.ID, stored *storedObject) {
	live, isLive := c.past.live[id]
	if owner := annotatedOwner(live); owner != "" { // the user may have handed it over
		stored.owner = owner
	}
	if declared := c.objects[id]; declared != nil && stored.IsNamespace() {
		stored.Node = yml.Merge(declared.Node, stored.Node)
	}
	c.objects[id] = stored
	if id.Namespace != "" && c.namespace(id.Namespace) == nil {
		c.addEmpty("v1", "Namespace", id.Namespace)
	}
	if isLive {
		c.registerKinds(live, nil)
	} else {
		c.registerKinds(stored.Object, nil)
	}
	for _, port := range nodePortsOf(stored.Object) {
		if port != "" && port != "0" {
			c.nodePorts[port] = id
		}
	}
}

// outlivesInstall reports whether a hook is still there after a first install.
func outlivesInstall(o render.Object, by Installer) bool {
	hasRun := !o.IsSkipped() && runsAt(o, slices.Concat(hookEventsOf(by, false))...)
	return hasRun && !isSoonGone(o) && (o.IsCRD() || !hasDeletePolicy(o, hookSucceeded))
}

// isSoonGone reports whether a hook is a Job that deletes itself before anybody would upgrade.
func isSoonGone(hook render.Object) bool {
	const tenMinutes = 600
	ttl := hook.Node.Get("spec", "ttlSecondsAfterFinished")
	return hook.Kind() == "Job" && ttl.Is(yml.Number) && ttl.Float() <= tenMinutes
}

// restoreNeeds adds what an old release cannot have been installed without: the kinds of its custom resources, and
// what its Pods refer to.
func (c *cluster) restoreNeeds(old *oldRelease) {
	for _, o := range old.manifest {
		if c.kindOf(o.Object) == nil && !kube.IsBuiltinGroup(o.id.Group) && !c.hasCRDOf(o.id) {
			key := kindKey{apiVersion: o.APIVersion(), kind: o.Kind()}
			c.kinds[key] = &servedKind{namespaced: true, isOnlyNamed: true}
		}
		if admit.PodSpec(o.Object.Object) == nil {
			continue
		}
		for _, ref := range podReferences(o.Object, o.id.Namespace) {
			c.past.relied[ref.target] = c.objects[ref.target] == nil
		}
	}
}

// hasCRDOf reports whether the cluster has a CRD for an object's kind, at whichever version.
func (c *cluster) hasCRDOf(id kube.ID) bool {
	for key, kind := range c.kinds {
		if key.kind == id.Kind && kube.Group(key.apiVersion) == id.Group && kind.definition != nil {
			return true
		}
	}
	return false
}
