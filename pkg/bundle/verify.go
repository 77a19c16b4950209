package bundle

import (
	"context"
	"slices"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/fileset"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/store/bundledir"
	"github.com/aicr/aicr/pkg/internal/store/textfile"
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
			yml.ParseStoredValues(src, &d)
		}
	}
	if d.HasErrors() {
		return nil, d
	}
	return &Verified{Files: report.Checked, Edited: report.Edited}, d
}

// VerifyExact is Verify without its allowances: an edited cluster-values.yaml, .gitignore or
// .gitattributes fails, and so does a file that was added anywhere.
func VerifyExact(ctx context.Context, path string, access Access) (*Verified, diag.List) {
	var d diag.List
	files, report := readVerified(ctx, path, access, &d)
	if d.HasErrors() {
		return nil, d
	}
	for _, edited := range slices.Concat(report.Edited, report.GitFiles) {
		d.Errorf(fileset.At(path, edited), "the file does not match its checksum").
			WithHint("delete it and run aicr bundle again, or leave out --exact to allow the edit").
			WithClass(diag.Checksum)
	}
	names := files.Paths()
	if textfile.IsFolder(path) { // of which only the bundle's own files have been read
		names = bundledir.AllFiles(path, &d)
	}
	sums, _ := fileset.ParseChecksums(files[fileset.ChecksumsFile].Data, "") // it has been verified
	for _, name := range names {
		if name != fileset.ChecksumsFile && !sums.Has(name) {
			d.Errorf(fileset.At(path, name), "the file is not in %s", fileset.ChecksumsFile).
				WithHint("move it out of the bundle, or leave out --exact to allow it").
				WithClass(diag.Checksum)
		}
	}
	if d.HasErrors() {
		return nil, d
	}
	return &Verified{Files: report.Checked}, d
}
