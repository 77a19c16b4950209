package fileset

import (
	"path/filepath"

	"github.com/aicr/aicr/pkg/diag"
)

// Report is what Verify found.
type Report struct {
	// Checked counts the files that were compared with their checksums.
	Checked int
	// Edited holds the paths, within the bundle, of the cluster-values.yaml files that differ.
	Edited      []string
	Diagnostics diag.List
}

// Verify compares files with their checksums.txt. The paths in diagnostics start with name.
func Verify(files Set, name string) Report {
	var r Report
	fail := func(p, message string) *diag.Diagnostic {
		return r.Diagnostics.Errorf(at(name, p), "%s", message).WithClass(diag.Checksum)
	}
	list, ok := files[ChecksumsFile]
	if !ok {
		fail(ChecksumsFile, "the file is missing, so this is not a complete bundle").
			WithHint("name a folder that aicr bundle wrote, or run aicr bundle again")
		return r
	}
	var sums checksums
	sums, r.Diagnostics = parseChecksums(list.Data, filepath.Join(name, ChecksumsFile))
	if r.Diagnostics.HasErrors() {
		return r
	}
	if len(sums) == 0 {
		fail(ChecksumsFile, "the file is empty")
		return r
	}
	for _, p := range sums.paths() {
		file, ok := files[p]
		if !ok {
			fail(p, "the file is in "+ChecksumsFile+" but is missing").WithHint("run aicr bundle again to restore it")
			continue
		}
		r.Checked++
		switch {
		case digest(file.Data) == sums[p]:
		case isClusterValues(p):
			r.Edited = append(r.Edited, p)
		default:
			fail(p, "the file does not match its checksum").
				WithHint("run aicr bundle again to restore it; only %s is meant to be edited", clusterValuesFile)
		}
	}
	for _, p := range files.Paths() {
		if sums.inStep(p) && sums[p] == "" {
			fail(p, "the file is in a step's folder but not in "+ChecksumsFile).WithHint(strayHint)
		}
	}
	return r
}

const strayHint = "move it out of the steps' folders, or delete it"

// at returns the position of a whole file of the bundle called name.
func at(name, p string) diag.Pos {
	return diag.At(filepath.Join(name, p))
}
