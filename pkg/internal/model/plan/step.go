package plan

import "github.com/aicr/aicr/pkg/internal/base/kube"

// StepKind says what a Step holds.
type StepKind string

// The kinds of step.
const (
	NamespaceStep StepKind = "namespaces"
	CRDStep       StepKind = "crds"
	HookStep      StepKind = "hooks"
	ObjectStep    StepKind = "objects"
)

// Step is rendered objects that are applied together, before those of the next step.
type Step struct {
	// File is within the release's folder.
	File    string        `json:"file" required:"true"`
	Kind    StepKind      `json:"kind" required:"true"`
	Objects []kube.Object `json:"-"`
}

// Rendered is how a release is delivered without Helm.
type Rendered struct {
	SyncMode string `json:"syncMode" required:"true"`
	// Inlined is true if the machine config holds the steps.
	Inlined bool   `json:"inlined,omitempty"`
	Steps   []Step `json:"steps,omitempty"`
	// DroppedHooks name the hooks that are left out, each with its events.
	DroppedHooks []string `json:"droppedHooks,omitempty"`
}

// Objects returns the objects of all steps, in order.
func (r *Rendered) Objects() []kube.Object {
	var objects []kube.Object
	for _, step := range r.Steps {
		objects = append(objects, step.Objects...)
	}
	return objects
}
