package kube

import (
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/aicr/aicr/pkg/internal/base/yml"
)

// Scopes knows which kinds have a namespace.
type Scopes map[schema.GroupKind]bool

// NewScopes returns the scopes of the built-in kinds.
func NewScopes() Scopes {
	s := Scopes{}
	s.Learn(BuiltinAPIs())
	return s
}

// Learn adds kinds.
func (s Scopes) Learn(apis []API) {
	for _, api := range apis {
		s[schema.GroupKind{Group: Group(api.APIVersion), Kind: api.Kind}] = api.Namespaced
	}
}

// Of reports whether an object's kind has a namespace, and whether that is known.
func (s Scopes) Of(o Object) (namespaced, known bool) {
	namespaced, known = s[schema.GroupKind{Group: Group(o.APIVersion()), Kind: o.Kind()}]
	return namespaced, known
}

// Place returns an object as Helm would send it to a namespace: in it, unless it names its own or
// has none. A kind that is not known is taken to have one.
func (s Scopes) Place(o Object, namespace string) Object {
	path := yml.Keys("metadata", "namespace")
	if namespaced, known := s.Of(o); known && !namespaced {
		return Object{Node: o.Node.Delete(path)}
	}
	if o.Namespace() == "" {
		return Object{Node: o.Node.Set(path, yml.Text(namespace, o.Node.Pos))}
	}
	return o
}
