package plan

import "github.com/aicr/aicr/pkg/diag"

// Waive turns a warning into a remark with the reason, if the release's component waives it.
func (r *Release) Waive(e *diag.Diagnostic, code, subject string) {
	for _, waiver := range r.Waivers {
		if e.Severity == diag.Warning && waiver.Code == code && (waiver.Subject == "" || waiver.Subject == subject) {
			e.Severity = diag.Info
			e.Hint = "waived: " + waiver.Reason
			e.Notes = nil
		}
	}
}
