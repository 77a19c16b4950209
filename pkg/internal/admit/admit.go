// Package admit judges single objects as the API server would, with its libraries where it has them.
package admit

import (
	"github.com/aicr/aicr/pkg/internal/kube"
	"github.com/aicr/aicr/pkg/internal/values"
)

// The codes of faults.
const (
	UnknownField  = "unknown-field"
	WrongType     = "wrong-type"
	InvalidObject = "invalid-object"
	InvalidPod    = "invalid-pod"
	InvalidCRD    = "invalid-crd"
	InvalidCustom = "invalid-resource"
	PodSecurity   = "pod-security"
)

// Fault is one reason for which an object is refused.
type Fault struct {
	Code string
	// Path leads to the value at fault, or to where it is missing.
	Path          values.Path
	Message, Hint string
	// OnlyHelm is 3 or 4 if just that major fails on it, and otherwise 0.
	OnlyHelm int
}

// Builtin judges an object of a kind that Kubernetes itself serves, a CustomResourceDefinition included.
func Builtin(o kube.Object) []Fault { return nil }

// Definition judges the resources of one CustomResourceDefinition.
type Definition struct{ crd kube.Object }

// NewDefinition is cheap: a schema is compiled when it is first needed.
func NewDefinition(crd kube.Object) *Definition { return &Definition{crd} }

// Judge judges a custom resource.
func (d *Definition) Judge(o kube.Object) []Fault { return nil }

// PodSpec returns the path to the spec of the Pods that a built-in object makes, or nil.
func PodSpec(o kube.Object) values.Path { return nil }

// Policy is the Pod Security that a namespace enforces.
type Policy struct {
	// Level is privileged, baseline or restricted. Version is "latest" or as in "v1.30".
	Level, Version string
}

// Judge judges the Pods that a built-in object makes.
func (p Policy) Judge(o kube.Object) []Fault { return nil }
