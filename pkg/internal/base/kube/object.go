// Package kube is Kubernetes objects as YAML trees, the built-in APIs, and the rules for names.
package kube

import (
	"strconv"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/yml"
)

// Labels and annotations that aicr reads or writes.
const (
	OwnerLabel           = "bundle.aicr/name"
	HookAnnotation       = "helm.sh/hook"
	HookWeightAnnotation = "helm.sh/hook-weight"
	HookDeleteAnnotation = "helm.sh/hook-delete-policy"
	PolicyAnnotation     = "helm.sh/resource-policy"

	ReleaseNameAnnotation      = "meta.helm.sh/release-name"
	ReleaseNamespaceAnnotation = "meta.helm.sh/release-namespace"
)

// Object is one Kubernetes object.
type Object struct{ Node *yml.Node }

// New returns an object that has only its type and name.
func New(apiVersion, kind, name string, pos diag.Pos) Object {
	n := yml.TextMap(map[string]string{"apiVersion": apiVersion, "kind": kind}, pos)
	return Object{Node: n.Set(yml.Keys("metadata", "name"), yml.Text(name, pos))}
}

// APIVersion returns the object's group and version.
func (o Object) APIVersion() string { return o.Node.Get("apiVersion").Str() }

// Kind returns the object's kind.
func (o Object) Kind() string { return o.Node.Get("kind").Str() }

// Name returns the object's name.
func (o Object) Name() string { return o.Node.Get("metadata", "name").Str() }

// Namespace returns the namespace that the object names, which may be none.
func (o Object) Namespace() string { return o.Node.Get("metadata", "namespace").Str() }

// Annotation returns one annotation, or "".
func (o Object) Annotation(key string) string {
	return o.Node.Get("metadata", "annotations", key).Str()
}

// IsNamespace reports whether the object is a core Namespace.
func (o Object) IsNamespace() bool { return o.Kind() == "Namespace" && o.APIVersion() == "v1" }

// WithAnnotation returns the object with one annotation set.
func (o Object) WithAnnotation(key, value string) Object {
	return Object{Node: o.Node.Set(yml.Keys("metadata", "annotations", key), yml.Text(value, o.Node.Pos))}
}

// WithLabel returns the object with one label set.
func (o Object) WithLabel(key, value string) Object {
	return Object{Node: o.Node.Set(yml.Keys("metadata", "labels", key), yml.Text(value, o.Node.Pos))}
}

// Hooks returns the Helm hook events of the object.
func (o Object) Hooks() []string {
	events := strings.ToLower(o.Annotation(HookAnnotation))
	return strings.FieldsFunc(events, func(r rune) bool { return r == ',' || r == ' ' })
}

// HookWeight returns the object's place among the hooks of one event.
func (o Object) HookWeight() int {
	weight, _ := strconv.Atoi(o.Annotation(HookWeightAnnotation)) // to Helm, too, anything else is 0
	return weight
}

// Encode returns objects as one YAML stream.
func Encode(objects []Object) []byte {
	nodes := make([]*yml.Node, len(objects))
	for i, o := range objects {
		nodes[i] = o.Node
	}
	return yml.EncodeObjects(nodes...)
}
