// Package catalogdir opens and creates the folders that hold a catalog's layers.
package catalogdir

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/fileset"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/store/textfile"
)

// Open returns the files of the --data folder that is named at pos, or nil. They refuse links that lead
// out of the folder.
func Open(dir string, pos diag.Pos, d *diag.List) fs.FS {
	root, err := os.OpenRoot(dir) // it closes itself when collected
	if err != nil {
		e := d.Errorf(pos, "cannot open the catalog folder: %v", yml.Reason(err))
		if errors.Is(err, fs.ErrNotExist) {
			e.WithClass(diag.NotFound)
		}
		return nil
	}
	return root.FS()
}

// Create writes new files into a folder, which need not exist. If one is in the way, it writes none.
func Create(dir string, files fileset.Set) diag.List {
	d := checkFree(dir, files)
	if d.HasErrors() {
		return d
	}
	for _, name := range files.Paths() {
		path := filepath.Join(dir, name)
		if err := textfile.Write(path, files[name].Data); err != nil {
			d.Errorf(diag.At(path), "cannot write the file: %v", yml.Reason(err))
			return d
		}
	}
	return d
}

func checkFree(dir string, files fileset.Set) diag.List {
	const hint = "choose a new folder"
	var d diag.List
	info, err := os.Stat(dir)
	isFile := err == nil && !info.IsDir()
	if dir == "" || isFile {
		d.Errorf(diag.Pos{}, "%q is not a folder", dir).WithHint(hint)
		return d
	}
	for _, name := range files.Paths() {
		path := filepath.Join(dir, name)
		if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
			d.Errorf(diag.At(path), "this is in the way, so nothing was written").WithHint(hint)
		}
	}
	return d
}
