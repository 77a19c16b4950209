// Package admit validates single objects as the API server would, with its libraries where it has them.
//
// [Server] takes an object of a kind that Kubernetes serves itself, [Definition] a custom resource, and [Policy] the
// Pods of a workload. Each [Fault] has the path to its line.
//
// A built-in object is first compared with its Go type (types.go), which finds every unknown field and wrong type.
// It then takes the steps of a request (request.go) through Kubernetes' own defaults, conversions and validation, under
// the feature gates of the server's version (gates.go). server_*.go turn the errors into faults. Only the rules for
// CustomResourceDefinitions, webhooks and admission policies are our own, and read the YAML tree.
//
// # Moving to a newer Kubernetes
//
// Raise k8s.io/kubernetes and every module in staging.go together. Compare kinds_*.go with the strategies in
// Kubernetes' pkg/registry, which they stand in for, and give a new kind a line there. A new rule without a feature
// gate must be switched off for older servers, as in [Server.forVersion].
//
// A fault gets its code from where it is found: invalid-pod in a Pod's spec, invalid-crd in a
// CustomResourceDefinition, and otherwise invalid-object. The table in cases_test.go is also sent to a real API server.
package admit

import (
	"fmt"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/yml"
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
	Path    yml.Path
	Message string
	Hint    string
	// OnlyHelm is 3 or 4 if just that major fails on it, and otherwise 0.
	OnlyHelm int
	// Tolerated is true if the object is taken all the same.
	Tolerated bool
}

func (f *Fault) withHint(hint string) *Fault {
	f.Hint = hint
	return f
}

// suggest replaces the hint if word looks like a misspelling of one of the choices.
func (f *Fault) suggest(word string, choices []string) {
	if nearest := diag.Nearest(word, choices); nearest != "" {
		f.Hint = fmt.Sprintf("did you mean %q?", nearest)
	}
}

// onlyServerSide marks a fault that only server-side apply refuses. Helm 4 uses that, and Helm 3 does not.
func (f *Fault) onlyServerSide() *Fault {
	f.OnlyHelm = 4
	return f
}
