// Package layout is the interface of an output format, and the files that formats share.
package layout

import (
	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/fileset"
	"github.com/aicr/aicr/pkg/internal/model/plan"
)

// Target writes a plan in one format. It touches neither the disk nor the plan; what the format
// cannot express is a diagnostic.
type Target interface {
	Emit(p *plan.Plan, d *diag.List) fileset.Set
}

// Arranger is a Target whose folders are not the plan's numbered ones.
type Arranger interface {
	Folder(r *plan.Release) string
}

// Reader is a Target whose folders are not as AddFolder writes them. Read gives a release of
// bundle.yaml its content back.
type Reader interface {
	Read(s Stored, r *plan.Release, d *diag.List)
}
