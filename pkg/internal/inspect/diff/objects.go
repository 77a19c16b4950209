package diff

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/compile/render"
)

// Object is one object that differs.
type Object struct {
	Kind      string   `json:"kind"`
	Name      string   `json:"name"`
	Namespace string   `json:"namespace,omitempty"`
	Change    string   `json:"change"`
	Fields    []Change `json:"fields,omitempty"`
}

// objectID has no namespace for an object in its release's own, so that a move changes just the release.
type objectID struct{ kind, name, namespace, group string }

func objectsOf(r *render.Release) map[objectID]render.Object {
	objects := map[objectID]render.Object{}
	if r == nil {
		return objects
	}
	add := func(o render.Object) {
		id := objectID{o.Kind(), o.Name(), o.Namespace(), kube.Group(o.APIVersion())}
		if id.namespace == r.Namespace {
			id.namespace = ""
			o.Node = o.Node.Delete(yml.Keys("metadata", "namespace"))
		}
		objects[id] = o
	}
	for _, o := range r.Namespaces {
		add(render.Object{Object: o})
	}
	for _, o := range r.Objects {
		add(o)
	}
	return objects
}

// objects adds the differences between the objects of two releases. If a chart has not rendered,
// only those of their Namespaces. With sameChart, the chart's objects count only if they come or go
// with the APIs that earlier releases bring.
func (c comparison) objects(out *Release, before, after *render.Release, sameChart bool) {
	old := objectsOf(before)
	current := objectsOf(after)
	skipChart := before != nil && before.Err != nil || after != nil && after.Err != nil ||
		sameChart && slices.Equal(before.Request.APIVersions, after.Request.APIVersions)
	known := sync.OnceValue(func() secrets { return c.secrets.withNamed(before, after) })
	all := maps.Clone(old)
	maps.Copy(all, current)
	for _, id := range slices.SortedFunc(maps.Keys(all), func(a, b objectID) int {
		return cmp.Or(cmp.Compare(a.kind, b.kind), cmp.Compare(a.name, b.name), cmp.Compare(a.namespace, b.namespace), cmp.Compare(a.group, b.group))
	}) {
		a := old[id]
		b := current[id]
		o := Object{Kind: id.kind, Name: id.name, Namespace: id.namespace, Change: Changed}
		inBoth := a.Node != nil && b.Node != nil
		switch {
		case all[id].File != "" && (skipChart || sameChart && inBoth), yml.Equal(a.Node, b.Node):
			continue
		case a.Node == nil:
			o.Change = Added
		case b.Node == nil:
			o.Change = Removed
			if loss := lossOf(a); loss != "" && (!c.survivors[id] || !a.IsCRD()) {
				out.Dangers = append(out.Dangers, fmt.Sprintf("%s %s is removed; %s", id.kind, id.name, loss))
			}
		default:
			o.Fields = changes(nil, a.Node, b.Node)
			if out.Change != Moved {
				out.Dangers = append(out.Dangers, immutableChanges(a, o.Fields)...)
			}
			o.Fields = known().maskFields(a.Object, b.Object, o.Fields)
		}
		if b.FromCRDs && before != nil && !after.OwnsCRDs {
			out.Dangers = append(out.Dangers, fmt.Sprintf("%s %s is %s in the chart's crds/, which Helm will not upgrade; set ownsCRDs in the registry", id.kind, id.name, o.Change))
		}
		out.Objects = append(out.Objects, o)
	}
}

// lossOf says what goes with an object.
func lossOf(o render.Object) string {
	switch {
	case o.IsCRD():
		return "deleting a CRD deletes all its resources"
	case o.Kind() == "PersistentVolumeClaim", o.Kind() == "PersistentVolume":
		return "deleting it can delete its data"
	case o.IsNamespace() && o.Annotation(kube.PolicyAnnotation) != "keep":
		return "deleting it deletes everything in it"
	}
	return ""
}

// immutablePaths returns the fields of an object that the API server will not let change.
func immutablePaths(o render.Object) string {
	switch o.Kind() {
	case "Deployment", "DaemonSet", "ReplicaSet":
		return "spec.selector"
	case "StatefulSet":
		return "spec.selector spec.serviceName spec.volumeClaimTemplates spec.podManagementPolicy"
	case "Job":
		return "spec.selector spec.template spec.completions spec.completionMode"
	case "Pod":
		return "spec.volumes spec.nodeSelector spec.serviceAccountName spec.securityContext"
	case "Service":
		return "spec.clusterIP spec.clusterIPs"
	case "PersistentVolumeClaim":
		return "spec.accessModes spec.storageClassName spec.volumeMode spec.volumeName spec.selector spec.dataSource"
	case "RoleBinding", "ClusterRoleBinding":
		return "roleRef"
	case "StorageClass":
		return "provisioner parameters reclaimPolicy volumeBindingMode"
	case "PriorityClass":
		return "value preemptionPolicy"
	case "RuntimeClass":
		return "handler"
	case "CSIDriver":
		return "spec.attachRequired spec.volumeLifecycleModes"
	case "CustomResourceDefinition":
		return "spec.scope spec.names.kind"
	case "ResourceQuota":
		return "spec.scopes spec.scopeSelector"
	case "Secret", "ConfigMap":
		if o.Node.Get("immutable").IsTrue() {
			return "type data stringData binaryData immutable"
		}
		return "type"
	}
	return ""
}

func immutableChanges(o render.Object, fields []Change) []string {
	if len(o.Hooks()) > 0 || kube.IsCustomGroup(kube.Group(o.APIVersion())) {
		return nil // a hook is made anew each time, and a custom kind may only share the name
	}
	var dangers []string
	for text := range strings.FieldsSeq(immutablePaths(o)) {
		path := yml.Keys(strings.Split(text, ".")...)
		if slices.ContainsFunc(fields, func(c Change) bool { return c.path.HasPrefix(path) }) {
			dangers = append(dangers, fmt.Sprintf("%s of %s %s is immutable, so the upgrade will fail", text, o.Kind(), o.Name()))
		}
	}
	return dangers
}
