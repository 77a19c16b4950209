package fileset

import (
	"bytes"

	"github.com/aicr/aicr/pkg/diag"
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
func WriteDir(dir string, files Set) (Written, diag.List) {
	return disk{dir: dir}.write(files)
}

func (d disk) write(files Set) (Written, diag.List) {
	sums := files.checksums()
	if diags := checkWritable(d.dir, files, sums); diags.HasErrors() {
		return Written{}, diags
	}
	unlock, made, err := d.claim()
	if err != nil {
		d.unmake(made)
		return Written{}, d.failure(err)
	}
	defer unlock()

	written, diags := d.writeLocked(files, sums, made)
	if diags.HasErrors() {
		d.unmake(made)
		return Written{}, diags
	}
	return written, diags
}

func (d disk) writeLocked(files Set, sums checksums, made []string) (Written, diag.List) {
	if len(made) > 0 && made[len(made)-1] == d.dir {
		if _, err := d.fixDirMode("."); err != nil {
			return Written{}, d.failure(err)
		}
	}
	found, err := d.listRepaired()
	if err != nil {
		return Written{}, d.failure(err)
	}
	p, err := newPlan(d, found, files, sums)
	if err != nil {
		return Written{}, d.failure(err)
	}
	if p.diags.HasErrors() {
		return Written{}, p.diags
	}
	if p.written.Changed+p.written.Removed > 0 {
		diags := d.commit(p)
		if diags.HasErrors() {
			return Written{}, diags
		}
		p.diags.Add(diags)
	}
	p.diags.Add(p.warnings)
	return p.written, p.diags
}

// listRepaired lists the top level of the folder, after undoing any interrupted write.
func (d disk) listRepaired() (tree, error) {
	found := tree{}
	if err := found.list(d, "."); err != nil || !found.isDir(stagingDir) {
		return found, err
	}
	if err := d.repair(); err != nil {
		return nil, err
	}
	clear(found)
	return found, found.list(d, ".")
}

// checkWritable refuses a set that the next run could not recognise as its own.
func checkWritable(dir string, files Set, sums checksums) diag.List {
	var diags diag.List
	if dir == "" {
		diags.Errorf(diag.Pos{}, "the name of the output folder is empty").WithHint("use . for the current folder")
	}
	for p := range files {
		if !validPath(p) {
			diags.Errorf(diag.At(dir), "a bundle cannot hold a file at %q", p).
				WithHint("use a plain relative path in UTF-8, with no backslash or line break")
		}
		for parent := range parents(p) {
			if _, ok := files[parent]; ok {
				diags.Errorf(at(dir, parent), "the bundle needs both a file and a folder of this name")
			}
		}
	}
	if sums[RecordFile] == "" || !bytes.Equal(files[ChecksumsFile].Data, sums.format()) {
		diags.Errorf(diag.At(dir), "the files to write are not sealed, or lack %s", RecordFile).WithClass(diag.Internal)
	}
	return diags.Sorted()
}
