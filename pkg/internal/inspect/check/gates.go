package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/compile/render"
	"github.com/aicr/aicr/pkg/internal/model/plan"
)

// checkGates reports the gates that cannot open, as far as the cluster that the install leaves shows that.
func (c *cluster) checkGates() {
	for i, r := range c.releases {
		for _, gate := range r.WaitFor {
			c.checkGate(r, gate, c.releases[i+1:])
		}
	}
}

func (c *cluster) checkGate(r *render.Release, gate plan.Gate, later []*render.Release) {
	o := render.Object{Object: kube.New(gate.APIVersion, gate.Kind, gate.Name, gate.Pos)}
	isGated := func(held render.Object) bool { return held.Kind() == gate.Kind && held.Name() == gate.Name }
	kind := c.kindOf(o)
	switch {
	case kind == nil:
		c.reportUnknownGate(r, gate, o)
	case slices.Contains(later, kind.createdBy):
		text := fmt.Sprintf("its gate waits for a kind that comes later, with %s", kind.createdBy.Name)
		newError(&c.findings, MissingCRD, r, subjectOf(o), gate.Pos, text).
			WithHint("give the gate to %s", kind.createdBy.Component)
	case c.SeesGate != nil && c.SeesGate(r.Release, gate) && r.Err == nil && !slices.ContainsFunc(r.Objects, isGated):
		const text = "its gate has no effect: the engine waits only for the objects that the release itself holds"
		newWarning(&c.findings, MissingReference, r, subjectOf(o), gate.Pos, text).
			WithHint("wait for the resource from which the operator makes this one")
	}
}

// reportUnknownGate is no error, since an operator may create the CRD once it runs.
func (c *cluster) reportUnknownGate(r *render.Release, gate plan.Gate, o render.Object) {
	text := fmt.Sprintf("nothing in the bundle brings %s %s, which its gate waits for", gate.APIVersion, gate.Kind)
	finding := newWarning(&c.findings, MissingCRD, r, subjectOf(o), gate.Pos, text)
	finding.Hint = "if the cluster or an operator does, use --existing or --api-versions, or waive " + MissingCRD
	if versions := c.servedVersions(gate.Kind); len(versions) > 0 {
		finding.Hint = gate.Kind + " is served as " + strings.Join(versions, ", ")
	}
	c.allowForUnchecked(finding)
	if gate.IfNodes != "" { // Whether it is ever closed depends on nodes, which the model lacks.
		finding.Severity = diag.Info
	}
}
