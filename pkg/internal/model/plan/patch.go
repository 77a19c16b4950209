package plan

import "github.com/aicr/aicr/pkg/diag"

// Patch changes a chart's output. It encodes as an item of a kustomization's `patches`.
type Patch struct {
	// Target is nil for a strategic merge patch that names its object itself.
	Target *PatchTarget `json:"target,omitempty"`
	// Text is a strategic merge patch or a JSON patch, as YAML.
	Text string   `json:"patch"`
	Pos  diag.Pos `json:"-"`
}

// PatchTarget selects objects as Kustomize does: all but the selectors are regular expressions.
type PatchTarget struct {
	Group              string `json:"group,omitempty"`
	Version            string `json:"version,omitempty"`
	Kind               string `json:"kind,omitempty"`
	Name               string `json:"name,omitempty"`
	Namespace          string `json:"namespace,omitempty"`
	LabelSelector      string `json:"labelSelector,omitempty"`
	AnnotationSelector string `json:"annotationSelector,omitempty"`
}

// Patches returns the patches that are still to be applied to the output of the release's chart.
func (r Release) Patches() []Patch {
	chart, _ := r.Chart()
	return chart.Patches
}
