package check

import (
	"cmp"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/compile/render"
	"github.com/aicr/aicr/pkg/internal/inspect/admit"
)

// cluster is the model of the target, part of the way through an install.
type cluster struct {
	Target
	bundle   string
	releases []*render.Release

	kinds   map[kindKey]*servedKind
	objects map[kube.ID]*storedObject
	// nodePorts holds the Service that has each.
	nodePorts map[string]kube.ID
	// dependencies holds, for each release so far, itself and all those that it needs, however indirectly.
	dependencies map[string]map[string]bool
	// sizes is set only where Helm installs.
	sizes map[*render.Release]releaseSize

	// unjudged are the releases whose findings nobody will read, so that their costly checks are left out.
	unjudged []*render.Release
	// past is what the cluster ran before an upgrade. For an install it is empty.
	past past

	// firstUnchecked is the first release that could not be rendered. It may create what seems to be missing.
	firstUnchecked *render.Release
	// differsUnderHelm4 is true once Helm 4 would have left another cluster than Helm 3, which the model followed.
	differsUnderHelm4 bool
	// deferred are the checks of Pods that no install waits for. They run after the last release.
	deferred []func()
	findings diag.List
}

type kindKey struct{ apiVersion, kind string }

func kindKeyOf(api kube.API) kindKey { return kindKey{apiVersion: api.APIVersion, kind: api.Kind} }

// servedKind is a kind that the API server serves.
type servedKind struct {
	namespaced bool
	// definition is nil for a built-in kind.
	definition *admit.Definition
	// isOnlyNamed is true for a custom kind whose CRD is not at hand.
	isOnlyNamed bool
	// createdBy is nil for a kind that was already there.
	createdBy *render.Release
	// alsoShippedBy names the later releases that would have brought the same CRD.
	alsoShippedBy []string
	// isRedefined is true once an upgrade has changed its CRD.
	isRedefined bool
}

// storedObject is an object in the cluster.
type storedObject struct {
	kube.Object
	// createdBy is nil for an object that was already there.
	createdBy *render.Release
	// owner is the NAMESPACE/NAME of the Helm release that may change it, if any.
	owner string
	// fromCRDs marks an object of a crds/ folder.
	fromCRDs bool

	// installedBy is the old release that it is from, until the upgrade reaches it.
	installedBy *oldRelease
	// isLeft is true once that release has dropped it, and yet not deleted it.
	isLeft bool
	// replaces is the object of an old release that it is an update of.
	replaces *storedObject
}

// put stores an object, in place of any that has its identity.
func (c *cluster) put(id kube.ID, o *storedObject) {
	if existing := c.objects[id]; existing.isOld() {
		o.replaces = existing
	}
	c.objects[id] = o
}

// isOld reports whether there is an object, and it is still as an old release has made it.
func (s *storedObject) isOld() bool { return s != nil && s.installedBy != nil }

// merge applies the fields of o on top of the object's own.
func (s *storedObject) merge(o kube.Object) {
	s.Object = kube.Object{Node: yml.Merge(s.Node, o.Node)}
}

func (s *storedObject) isHook() bool { return s.Annotation(kube.HookAnnotation) != "" }

// ownerName returns how the objects of a release name it as their owner.
func ownerName(r *render.Release) string { return r.Namespace + "/" + r.Name }

// annotatedOwner returns the Helm release that an object's own metadata names, or "".
func annotatedOwner(o kube.Object) string {
	managedBy := o.Node.Get("metadata", "labels", managedByLabel).Str()
	name := o.Annotation(kube.ReleaseNameAnnotation)
	if managedBy != "Helm" || name == "" {
		return ""
	}
	return o.Annotation(kube.ReleaseNamespaceAnnotation) + "/" + name
}

// newCluster returns the target before the first release.
func newCluster(bundle string, releases []*render.Release, target Target) *cluster {
	c := &cluster{
		Target:       target,
		bundle:       bundle,
		releases:     releases,
		kinds:        map[kindKey]*servedKind{},
		objects:      map[kube.ID]*storedObject{},
		nodePorts:    map[string]kube.ID{},
		dependencies: map[string]map[string]bool{},
	}
	if target.Installer == ByArgoCD {
		c.Helm = 4 // both apply server-side
	}
	if target.Installer == BySveltos && target.Helm == 0 {
		c.Helm = 4 // which it runs with server-side apply
	}
	for _, api := range target.APIs {
		c.kinds[kindKeyOf(api)] = &servedKind{namespaced: api.Namespaced}
	}
	c.addEmpty("v1", "Namespace", kube.BuiltinNamespaces()...)
	c.addEmpty("scheduling.k8s.io/v1", "PriorityClass", "system-cluster-critical", "system-node-critical")
	c.addEmpty("rbac.authorization.k8s.io/v1", "ClusterRole", "cluster-admin", "admin", "edit", "view")
	for _, o := range target.Existing {
		c.addExisting(o)
	}
	return c
}

func (c *cluster) server() admit.Server { return admit.Server{Minor: c.Minor} }

// addEmpty adds cluster-scoped objects of which only the names are known.
func (c *cluster) addEmpty(apiVersion, kind string, names ...string) {
	for _, name := range names {
		o := kube.New(apiVersion, kind, name, diag.Pos{})
		c.objects[o.ID()] = &storedObject{Object: o}
	}
}

// addExisting adds an object that is there before the install, and the namespace that it implies.
func (c *cluster) addExisting(o kube.Object) {
	c.objects[o.ID()] = &storedObject{Object: o, owner: annotatedOwner(o)}
	c.registerKinds(o, nil)
	for _, port := range nodePortsOf(o) {
		if port != "" {
			c.nodePorts[port] = o.ID()
		}
	}
	if o.Namespace() != "" && c.namespace(o.Namespace()) == nil {
		c.addEmpty("v1", "Namespace", o.Namespace())
	}
}

// registerKinds starts to serve the kinds of a CustomResourceDefinition. It ignores any other object.
func (c *cluster) registerKinds(o kube.Object, createdBy *render.Release) {
	if !o.IsCRD() {
		return
	}
	apis := o.Defines()
	definition := c.server().NewDefinition(o)
	for _, api := range apis {
		c.kinds[kindKeyOf(api)] = &servedKind{namespaced: api.Namespaced, definition: definition, createdBy: createdBy}
	}
	if stored := c.objects[o.ID()]; stored != nil && stored.replaces != nil {
		c.redefineKinds(stored.replaces.Object, o)
	}
}

// kindOf returns nil if the object's kind is not served.
func (c *cluster) kindOf(o render.Object) *servedKind {
	if kind := c.kinds[kindKey{apiVersion: o.APIVersion(), kind: o.Kind()}]; kind != nil {
		return kind
	}
	for _, api := range c.NamedAPIs {
		if api.Covers(o.APIVersion(), o.Kind()) {
			return &servedKind{namespaced: true, isOnlyNamed: true}
		}
	}
	return nil
}

// namespace returns nil if there is none of that name.
func (c *cluster) namespace(name string) *storedObject { return c.objects[kube.NamespaceID(name)] }

// idOf returns the identity that an object of a release gets in the cluster.
func (c *cluster) idOf(r *render.Release, o render.Object) kube.ID {
	id := o.ID()
	if kind := c.kindOf(o); kind != nil && !kind.namespaced {
		id.Namespace = ""
		return id
	}
	id.Namespace = cmp.Or(id.Namespace, r.Namespace)
	return id
}
