package fileset

import (
	"path/filepath"

	"github.com/aicr/aicr/pkg/diag"
)

// StrayHint is the cure for a file that is in a release's folder but not in checksums.txt.
const StrayHint = "move it out of the steps' folders, or delete it"

// Report is what Verify found.
type Report struct {
	// Checked counts the files that were compared with their checksums.
	Checked int
	// Edited holds the paths, within the bundle, of the cluster-values.yaml files that differ.
	Edited []string
	// GitFiles holds those of the files for Git that differ or are missing.
	GitFiles    []string
	Diagnostics diag.List
}

// Verify compares files with their checksums.txt. The paths in diagnostics start with name.
func Verify(files Set, name string) Report {
	var r Report
	list, ok := files[ChecksumsFile]
	if !ok {
		r.fail(At(name, ChecksumsFile), "the file is missing, so this is not a complete bundle").
			WithHint("name a folder that aicr bundle wrote, or run aicr bundle again")
		return r
	}
	sums, d := ParseChecksums(list.Data, filepath.Join(name, ChecksumsFile))
	if d.HasErrors() {
		return Report{Diagnostics: d}
	}
	if len(sums) == 0 {
		r.fail(At(name, ChecksumsFile), "the file is empty")
		return r
	}
	r.compareListed(files, sums, name)
	for _, p := range files.Paths() {
		if sums.InStep(p) && !sums.Has(p) {
			r.fail(At(name, p), "the file is in a step's folder but not in "+ChecksumsFile).WithHint(StrayHint)
		}
	}
	return r
}

func (r *Report) compareListed(files Set, sums Checksums, name string) {
	for _, p := range sums.Paths() {
		file, ok := files[p]
		if IsGitFile(p) && Digest(file.Data) != sums[p] {
			r.GitFiles = append(r.GitFiles, p)
			continue
		}
		if !ok {
			r.fail(At(name, p), "the file is in "+ChecksumsFile+" but is missing").
				WithHint("run aicr bundle again to restore it")
			continue
		}
		r.Checked++
		if Digest(file.Data) == sums[p] {
			continue
		}
		if IsClusterValues(p) {
			r.Edited = append(r.Edited, p)
			continue
		}
		r.fail(At(name, p), "the file does not match its checksum").
			WithHint("run aicr bundle again to restore it; only %s is meant to be edited", ClusterValuesFile)
	}
}

func (r *Report) fail(pos diag.Pos, message string) *diag.Diagnostic {
	return r.Diagnostics.Errorf(pos, "%s", message).WithClass(diag.Checksum)
}
