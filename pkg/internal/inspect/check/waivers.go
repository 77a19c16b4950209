package check

import (
	"slices"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/model/plan"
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

func checkWaivers(r plan.Release, d *diag.List) {
	for _, waiver := range r.Waivers {
		if slices.Contains(warningCodes(), waiver.Code) {
			continue
		}
		e := d.Errorf(waiver.At("code"), "%q is not the code of a warning, so it cannot be waived", waiver.Code)
		e.WithChoices(waiver.Code, warningCodes())
		e.Code = InvalidWaiver
	}
}
