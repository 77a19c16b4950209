// Package bundledir writes, reads and removes the folder of a bundle.
//
// It changes only the files that the folder's own checksums.txt lists. A write locks the folder
// (lock.go), works out what must change (plan.go), stages that beside a journal (journal.go) and
// renames it into place (commit.go). After an error or a kill, the journal undoes it (repair.go).
package bundledir

import (
	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/fileset"
)

// Written is what WriteDir did. Changed and Unchanged add up to the number of files in the set.
type Written struct {
	Changed, Unchanged, Removed int
	// Kept holds the new paths, within the bundle, of the edited cluster-values.yaml files.
	Kept []string
}

// WriteDir makes dir hold the sealed files. It replaces and removes only what the folder's own
// checksums.txt lists, and an edited cluster-values.yaml follows its release. It first repairs an
// interrupted write; beyond that, a run that returns an error has changed nothing.
func WriteDir(dir string, files fileset.Set) (Written, diag.List) {
	return folder{dir: dir}.write(files)
}

func (f folder) write(files fileset.Set) (Written, diag.List) {
	sums, d := files.CheckWritable(f.dir)
	if d.HasErrors() {
		return Written{}, d
	}
	lock, created, err := f.createAndLock()
	if err != nil {
		f.removeCreated(created)
		return Written{}, f.report(err)
	}
	defer lock.Close()

	written, d := f.writeLocked(files, sums)
	if d.HasErrors() {
		f.removeCreated(created)
	}
	return written, d
}

func (f folder) writeLocked(files fileset.Set, sums fileset.Checksums) (Written, diag.List) {
	found, err := f.repairAndList()
	if err != nil {
		return Written{}, f.report(err)
	}
	p, err := newPlan(f, found, files, sums)
	if err != nil {
		return Written{}, f.report(err)
	}
	if p.refusals.HasErrors() {
		return Written{}, p.refusals
	}
	if p.written.Changed == 0 && p.written.Removed == 0 {
		return p.written, p.warnings
	}
	d := f.commit(p)
	if d.HasErrors() {
		return Written{}, d
	}
	d.Add(p.warnings)
	return p.written, d
}

// repairAndList lists the top level of the folder, after undoing any interrupted write.
func (f folder) repairAndList() (listing, error) {
	found, err := f.list(".")
	if err != nil || !found.isDir(stagingDir) {
		return found, err
	}
	if err := f.repair(); err != nil {
		return nil, err
	}
	return f.list(".")
}
