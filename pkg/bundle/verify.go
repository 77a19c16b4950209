package bundle

import (
	"context"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/yml"
)

// Verified describes a bundle whose files match its checksums.
type Verified struct {
	// Files is how many files were checked.
	Files int
	// Edited lists the cluster-values.yaml files that were changed, as they may be.
	Edited []string
}

// Verify checks that a bundle is what was built: no file changed or missing, none added to a step.
// path is a folder, an archive or an oci:// reference.
func Verify(ctx context.Context, path string, access Access) (*Verified, diag.List) {
	var d diag.List
	files, report := readVerified(ctx, path, access, &d)
	for _, edited := range report.Edited {
		if src := yml.NewSource(path+"/"+edited, files[edited].Data, &d); src != nil {
			yml.ParseValues(src, &d)
		}
	}
	if d.HasErrors() {
		return nil, d
	}
	return &Verified{Files: report.Checked, Edited: report.Edited}, d
}
