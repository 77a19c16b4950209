package fileset

import (
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"syscall"

	"github.com/aicr/aicr/pkg/diag"
)

// ReadDir reads what Verify needs of a bundle folder: checksums.txt, the files that it lists and
// everything in the NNN-* folders. It follows no link inside dir, and waits for a running write.
func ReadDir(dir string) (Set, diag.List) {
	var diags diag.List
	d := disk{dir: dir}
	unlock, err := d.lock(syscall.LOCK_SH)
	if errors.Is(err, fs.ErrNotExist) {
		diags.Errorf(diag.At(dir), "there is no such folder").WithClass(diag.NotFound).
			WithHint("name a folder that aicr bundle wrote")
		return nil, diags
	}
	if err != nil {
		return nil, d.failure(err)
	}
	defer unlock()

	found := tree{}
	if err := found.list(d, "."); err != nil {
		return nil, d.failure(err)
	}
	// A write takes checksums.txt away first and puts it back last.
	if found.isDir(stagingDir) && !found.has(ChecksumsFile) {
		diags.Errorf(diag.At(dir), "a write to this folder was interrupted").WithClass(diag.Checksum).
			WithHint("run aicr bundle again, and leave %s in place until then", stagingDir)
		return nil, diags
	}
	files, diags, err := readBundle(d, found)
	if err != nil {
		return nil, d.failure(err)
	}
	return files, diags
}

func readBundle(d disk, found tree) (Set, diag.List, error) {
	var sums checksums
	if found.isFile(ChecksumsFile) {
		list, err := d.read(ChecksumsFile)
		if err != nil {
			return nil, nil, err
		}
		sums, _ = parseChecksums(list.data, "") // Verify reports the bad lines.
	}
	dirs := folders(maps.Keys(sums))
	if err := found.descend(d, dirs, sums); err != nil {
		return nil, nil, err
	}
	var diags diag.List
	files := Set{}
	for _, p := range found.paths() {
		wanted := p == ChecksumsFile || sums[p] != "" || sums.inStep(p)
		switch {
		case found.isFile(p) && wanted:
			c, err := d.read(p)
			if err != nil {
				return nil, nil, err
			}
			files[p] = File{Data: c.data, Exec: c.mode&0o100 != 0}
		case !found.isFile(p) && !found.isDir(p) && (wanted || dirs[p]):
			diags.Errorf(at(d.dir, p), "this is a %s, which a bundle cannot hold", found.kind(p)).WithClass(diag.Checksum)
		}
	}
	return files, diags, nil
}

// tree maps the paths found in a folder to their types. It holds nothing that lies behind a link.
type tree map[string]fs.FileMode

func (t tree) list(d disk, dir string) error {
	entries, err := d.list(dir)
	for _, entry := range entries {
		t[path.Join(dir, entry.Name())] = entry.Type()
	}
	return err
}

// descend extends a listing of the top level into dirs and into all of the NNN-* folders.
func (t tree) descend(d disk, dirs map[string]bool, sums checksums) error {
	for queue := t.paths(); len(queue) > 0; queue = queue[1:] {
		if p := queue[0]; t.isDir(p) && (dirs[p] || sums.inStep(p+"/")) {
			inner := tree{}
			if err := inner.list(d, p); err != nil {
				return err
			}
			maps.Copy(t, inner)
			queue = append(queue, inner.paths()...)
		}
	}
	return nil
}

func (t tree) paths() []string {
	return slices.Sorted(maps.Keys(t))
}

func (t tree) has(p string) bool {
	_, ok := t[p]
	return ok
}

func (t tree) isFile(p string) bool {
	return t.has(p) && t[p].IsRegular()
}

func (t tree) isDir(p string) bool {
	return t[p].IsDir()
}

func (t tree) kind(p string) string {
	switch {
	case t.isFile(p):
		return "file"
	case t.isDir(p):
		return "folder"
	case t[p]&fs.ModeSymlink != 0:
		return "symbolic link"
	default:
		return "special file"
	}
}
