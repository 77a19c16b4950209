// Package target is the interface of an output format, and the files that formats share.
package target

import (
	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/fileset"
	"github.com/aicr/aicr/pkg/internal/plan"
)

// Target writes a plan in one format. It touches neither the disk nor the plan; what the format
// cannot express is a diagnostic.
type Target interface {
	Emit(p *plan.Plan, d *diag.List) fileset.Set
}
