package plan

import (
	"fmt"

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

// NewGate returns a gate that spec.CheckGate has passed.
func NewGate(given spec.Gate) Gate {
	g := Gate{
		APIVersion: given.APIVersion,
		Kind:       given.Kind,
		Name:       given.Name,
		Namespace:  given.Namespace,
		Condition:  given.Condition,
		Value:      given.Value,
		IfNodes:    given.IfNodes,
		Pos:        given.At("kind"),
	}
	if given.JSONPath != "" {
		g.JSONPath = spec.BracedJSONPath(given.JSONPath)
	}
	_ = g.Timeout.UnmarshalText([]byte(given.Timeout)) // An empty text leaves it unset.
	return g
}

// Spec is the inverse of NewGate.
func (g Gate) Spec() spec.Gate {
	written := spec.Gate{
		APIVersion: g.APIVersion,
		Kind:       g.Kind,
		Name:       g.Name,
		Namespace:  g.Namespace,
		Condition:  g.Condition,
		JSONPath:   g.JSONPath,
		Value:      g.Value,
		IfNodes:    g.IfNodes,
	}
	if g.Timeout != 0 {
		written.Timeout = g.Timeout.String()
	}
	return written
}

// Field returns the JSONPath of what the gate looks at, and the text that it waits for there.
func (g Gate) Field() (path, value string) {
	if g.Condition != "" {
		return fmt.Sprintf(`{.status.conditions[?(@.type==%q)].status}`, g.Condition), "True"
	}
	return g.JSONPath, g.Value
}

// String says what the gate waits for.
func (g Gate) String() string {
	if g.Condition != "" {
		return fmt.Sprintf("%s/%s is %s", g.Kind, g.Name, g.Condition)
	}
	return fmt.Sprintf("%s/%s has %s=%s", g.Kind, g.Name, g.JSONPath, g.Value)
}

// GateSpecs returns the release's gates as a recipe would write them.
func (p Policy) GateSpecs() []spec.Gate {
	var written []spec.Gate
	for _, g := range p.WaitFor {
		written = append(written, g.Spec())
	}
	return written
}
