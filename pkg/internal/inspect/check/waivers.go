package check

import (
	"slices"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/model/plan"
	"github.com/aicr/aicr/pkg/internal/model/spec"
)

// Waive turns each warning that its component waives into a remark with the reason.
func Waive(p plan.Plan, findings diag.List) diag.List {
	byName := map[string]plan.Release{}
	for _, r := range p.Releases {
		byName[r.Name] = r
		checkWaivers(r, &findings)
	}
	for _, f := range findings {
		if r, found := byName[f.Release]; found {
			r.Waive(f, f.Code, f.Subject)
		}
	}
	return findings
}

// WarnOfIdleWaivers is for a build, which goes on where a check refuses the waiver.
func WarnOfIdleWaivers(p plan.Plan, d *diag.List) {
	for _, r := range p.Releases {
		for _, waiver := range unknownWaivers(r) {
			d.Warnf(waiver.At("code"), "this waiver has no effect: no warning has the code %q", waiver.Code).
				WithChoices(waiver.Code, warningCodes())
		}
	}
}

func checkWaivers(r plan.Release, d *diag.List) {
	for _, waiver := range unknownWaivers(r) {
		e := d.Errorf(waiver.At("code"), "%q is not the code of a warning, so it cannot be waived", waiver.Code)
		e.WithChoices(waiver.Code, warningCodes())
		e.Code = InvalidWaiver
	}
}

func unknownWaivers(r plan.Release) []spec.Waiver {
	isKnown := func(waiver spec.Waiver) bool { return slices.Contains(warningCodes(), waiver.Code) }
	return slices.DeleteFunc(slices.Clone(r.Waivers), isKnown)
}
