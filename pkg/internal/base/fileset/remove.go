package fileset

import (
	"cmp"
	"os"
	"path"
	"slices"

	"github.com/aicr/aicr/pkg/diag"
)

// RemoveDir deletes a bundle's own files, and the folders that this empties. If one of them has
// been edited, it deletes nothing.
func RemoveDir(dir string) diag.List {
	files, d := ReadDir(dir)
	sums, more := parseChecksums(files[ChecksumsFile].Data, dir+"/"+ChecksumsFile)
	d.Add(more)
	if d.HasErrors() {
		return d
	}
	for _, name := range sums.paths() {
		if file, present := files[name]; present && digest(file.Data) != sums[name] {
			d.Errorf(diag.At(dir+"/"+name), "the file has been edited, so its bundle is not removed").WithHint("move or delete it")
		}
	}
	root, err := os.OpenRoot(dir)
	if err != nil || d.HasErrors() {
		return d
	}
	defer root.Close()
	// The two that prove the bundle ours go last, so that a run which is killed can be repeated.
	names := slices.DeleteFunc(sums.paths(), func(name string) bool { return name == RecordFile })
	for _, name := range append(names, RecordFile, ChecksumsFile) {
		if _, present := files[name]; present {
			err = cmp.Or(err, root.Remove(name))
		}
		for parent := path.Dir(name); parent != "." && root.Remove(parent) == nil; {
			parent = path.Dir(parent)
		}
		if err != nil {
			d.Errorf(diag.At(dir), "cannot remove the bundle: %v", err)
			return d
		}
	}
	_ = os.Remove(dir) // it stays if other files are in it
	return d
}
