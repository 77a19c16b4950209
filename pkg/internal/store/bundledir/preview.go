package bundledir

import (
	"maps"
	"syscall"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/fileset"
)

// Preview returns the files that the existing folder dir would hold after WriteDir, with the edited
// cluster-values.yaml files that it keeps, and what the write would do. It changes nothing.
func Preview(dir string, files fileset.Set) (fileset.Set, Written, diag.List) {
	f := folder{dir: dir}
	lock, err := f.lock(syscall.LOCK_SH)
	if err != nil {
		return nil, Written{}, f.report(err)
	}
	defer lock.Close()

	found, err := f.list(".")
	if err != nil {
		return nil, Written{}, f.report(err)
	}
	if d := f.refuseInterrupted(found); d.HasErrors() {
		return nil, Written{}, d
	}
	p, err := newPlan(f, found, files, files.Checksums())
	if err != nil {
		return nil, Written{}, f.report(err)
	}
	if p.refusals.HasErrors() {
		return nil, Written{}, p.refusals
	}
	result := maps.Clone(p.newFiles)
	for place, edited := range p.keptEdits {
		result.Add(place, p.oldFiles[edited].data)
	}
	return result, p.written, nil
}
