package plan

import (
	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/model/spec"
)

// Gate is a state that an object must reach before a release counts as ready.
type Gate struct {
	APIVersion string
	Kind       string
	Name       string
	// Namespace is never empty. A cluster-wide kind ignores it.
	Namespace string
	// Condition is the type of a condition that must be True. A gate has that, or else JSONPath and Value.
	Condition string
	// JSONPath is in kubectl's form, with its braces.
	JSONPath string
	Value    string
	// IfNodes is a label selector. While no node matches it, the gate is open.
	IfNodes string
	Timeout spec.Duration
	Pos     diag.Pos
}
