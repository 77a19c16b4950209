package kube

import (
	"cmp"
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/internal/base/yml"
)

// installOrder is the order in which Helm creates kinds. All others follow.
const installOrder = `PriorityClass Namespace NetworkPolicy ResourceQuota LimitRange PodSecurityPolicy PodDisruptionBudget
	ServiceAccount Secret ConfigMap StorageClass PersistentVolume PersistentVolumeClaim CustomResourceDefinition ClusterRole
	ClusterRoleBinding Role RoleBinding Service DaemonSet Pod ReplicationController ReplicaSet Deployment HorizontalPodAutoscaler
	StatefulSet Job CronJob IngressClass Ingress APIService MutatingWebhookConfiguration ValidatingWebhookConfiguration`

// SortForInstall puts objects in Helm's order, keeping the order of those of one kind.
func SortForInstall(objects []Object) {
	kinds := strings.Fields(installOrder)
	rank := func(o Object) uint { return uint(slices.Index(kinds, o.Kind())) } // -1 becomes the greatest
	slices.SortStableFunc(objects, func(a, b Object) int { return cmp.Compare(rank(a), rank(b)) })
}

// Scopes knows which kinds have a namespace.
type Scopes map[[2]string]bool

// NewScopes returns the scopes of the built-in kinds.
func NewScopes() Scopes {
	s := Scopes{}
	s.Learn(BuiltinAPIs())
	return s
}

// Learn adds kinds.
func (s Scopes) Learn(apis []API) {
	for _, api := range apis {
		s[[2]string{Group(api.APIVersion), api.Kind}] = api.Namespaced
	}
}

// Of reports whether an object's kind has a namespace, and whether that is known.
func (s Scopes) Of(o Object) (namespaced, known bool) {
	namespaced, known = s[[2]string{Group(o.APIVersion()), o.Kind()}]
	return namespaced, known
}

// Place returns an object as Helm would send it to a namespace: in it, unless it names its own or
// has none. A kind that is not known is taken to have one.
func (s Scopes) Place(o Object, namespace string) Object {
	path := yml.Keys("metadata", "namespace")
	if namespaced, known := s.Of(o); known && !namespaced {
		return Object{o.Node.Delete(path)}
	}
	if o.Namespace() == "" {
		return Object{o.Node.Set(path, yml.Text(namespace, o.Node.Pos))}
	}
	return o
}
