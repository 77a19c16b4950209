package bundle

import (
	"context"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/fileset"
	"github.com/aicr/aicr/pkg/internal/values"
)

// Verified describes a bundle whose files match its checksums.
type Verified struct {
	// Files is how many files were checked.
	Files int
	// Edited lists the cluster-values.yaml files that were changed, as they may be.
	Edited []string
}

// Verify checks that a bundle is what was built: no file changed or missing, none added to a step.
func Verify(_ context.Context, path string) (*Verified, diag.List) {
	files, d := fileset.ReadDir(path)
	if d.HasErrors() {
		return nil, d
	}
	report := fileset.Verify(files, path)
	for _, edited := range report.Edited {
		if src := values.NewSource(path+"/"+edited, files[edited].Data, &d); src != nil {
			values.ParseValues(src, &d)
		}
	}
	if d.Add(report.Diagnostics); d.HasErrors() {
		return nil, d
	}
	return &Verified{report.Checked, report.Edited}, d
}
