package kube

import (
	"cmp"
	"strings"
)

// ID is what a cluster tells objects apart by. The core group and cluster scope are empty.
type ID struct {
	Group     string
	Kind      string
	Namespace string
	Name      string
}

// NamespaceID returns the ID of a Namespace.
func NamespaceID(name string) ID { return ID{Kind: "Namespace", Name: name} }

// ID returns the object's identity, with the namespace that it names itself.
func (o Object) ID() ID {
	return ID{Group: Group(o.APIVersion()), Kind: o.Kind(), Namespace: o.Namespace(), Name: o.Name()}
}

// String returns KIND/NAME or KIND/NAMESPACE/NAME.
func (id ID) String() string {
	return id.Kind + "/" + strings.TrimPrefix(id.Namespace+"/"+id.Name, "/")
}

// Compare orders IDs as people look for them: by kind, then by name.
func (id ID) Compare(other ID) int {
	return cmp.Or(
		cmp.Compare(id.Kind, other.Kind),
		cmp.Compare(id.Name, other.Name),
		cmp.Compare(id.Namespace, other.Namespace),
		cmp.Compare(id.Group, other.Group),
	)
}
