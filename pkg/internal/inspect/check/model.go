package check

import (
	"cmp"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/compile/render"
	"github.com/aicr/aicr/pkg/internal/inspect/admit"
)

// model is the cluster, part of the way through an install.
type model struct {
	Target
	bundle   string
	releases []*render.Release
	kinds    map[kindID]*kindInfo
	objects  map[objectID]*stored
	// nodePorts holds the Service that has each.
	nodePorts map[string]objectID
	// ancestors holds, for each release so far, all those that it needs, however indirectly.
	ancestors map[string]map[string]bool
	// blind is the first release that could not be rendered. It may have made what seems to be missing.
	blind *render.Release
	// forked is true once Helm 4 would have left another cluster than Helm 3, whose way the model took.
	forked bool
	// later are the checks of Pods that no install waits for.
	later    []func()
	findings diag.List
}

type kindID struct{ apiVersion, kind string }

type kindInfo struct {
	namespaced bool
	// definition is nil for a built-in kind, and by is nil for one that was already there.
	definition *admit.Definition
	by         *render.Release
	// alsoBy names the releases that would have brought the same CRD.
	alsoBy []string
}

type objectID struct{ group, kind, namespace, name string }

// stored is an object in the cluster.
type stored struct {
	kube.Object
	// by is nil for an object that was already there.
	by *render.Release
	// owner is the NAMESPACE/NAME of the Helm release that may change it, if any.
	owner string
	// fromCRDs marks an object of a crds/ folder.
	fromCRDs bool
}

func namespaceID(name string) objectID { return objectID{kind: "Namespace", name: name} }

func ownerOf(r *render.Release) string { return r.Namespace + "/" + r.Name }

// claimedBy returns the owner that an object's own metadata names.
func claimedBy(o kube.Object) string {
	if o.Node.Get("metadata", "labels", "app.kubernetes.io/managed-by").Str() != "Helm" || o.Annotation(kube.ReleaseNameAnnotation) == "" {
		return ""
	}
	return o.Annotation(kube.ReleaseNamespaceAnnotation) + "/" + o.Annotation(kube.ReleaseNameAnnotation)
}

func newModel(bundle string, releases []*render.Release, target Target) *model {
	m := &model{
		Target: target, bundle: bundle, releases: releases,
		kinds: map[kindID]*kindInfo{}, objects: map[objectID]*stored{}, ancestors: map[string]map[string]bool{},
		nodePorts: map[string]objectID{},
	}
	for _, api := range target.APIs {
		m.kinds[kindID{api.APIVersion, api.Kind}] = &kindInfo{namespaced: api.Namespaced}
	}
	builtin := func(apiVersion, kind string, names ...string) {
		for _, name := range names {
			m.objects[objectID{kube.Group(apiVersion), kind, "", name}] = &stored{Object: kube.New(apiVersion, kind, name, diag.Pos{})}
		}
	}
	builtin("v1", "Namespace", kube.BuiltinNamespaces()...)
	builtin("scheduling.k8s.io/v1", "PriorityClass", "system-cluster-critical", "system-node-critical")
	builtin("rbac.authorization.k8s.io/v1", "ClusterRole", "cluster-admin", "admin", "edit", "view")
	for _, o := range target.Existing {
		m.define(o, nil)
		m.objects[objectID{kube.Group(o.APIVersion()), o.Kind(), o.Namespace(), o.Name()}] = &stored{Object: o, owner: claimedBy(o)}
		for _, port := range nodePortsOf(o) {
			if port != "" {
				m.nodePorts[port] = objectID{kind: "Service", namespace: o.Namespace(), name: o.Name()}
			}
		}
		if id := namespaceID(o.Namespace()); id.name != "" && m.objects[id] == nil {
			builtin("v1", "Namespace", id.name)
		}
	}
	return m
}

// define makes the kinds of a CustomResourceDefinition known. It ignores any other object.
func (m *model) define(o kube.Object, by *render.Release) {
	if apis := o.Defines(); apis != nil {
		definition := admit.NewDefinition(o)
		for _, api := range apis {
			m.kinds[kindID{api.APIVersion, api.Kind}] = &kindInfo{namespaced: api.Namespaced, definition: definition, by: by}
		}
	}
}

func (m *model) kindOf(o render.Object) *kindInfo { return m.kinds[kindID{o.APIVersion(), o.Kind()}] }

// idOf returns where an object of a release lands.
func (m *model) idOf(r *render.Release, o render.Object) objectID {
	id := objectID{group: kube.Group(o.APIVersion()), kind: o.Kind(), name: o.Name()}
	if info := m.kindOf(o); info == nil || info.namespaced {
		id.namespace = cmp.Or(o.Namespace(), r.Namespace)
	}
	return id
}

// settle runs the checks that had to wait for the end of the install.
func (m *model) settle() {
	for _, check := range m.later {
		check()
	}
}
