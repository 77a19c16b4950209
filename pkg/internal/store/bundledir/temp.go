package bundledir

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/aicr/aicr/pkg/internal/base/fileset"
)

// Temp writes verified files into a new folder that only this user can read, so that what is run
// from there is what was verified. remove deletes the folder.
func Temp(files fileset.Set) (dir string, remove func(), err error) {
	dir, err = os.MkdirTemp("", "aicr-sync-")
	if err != nil {
		return "", nil, err
	}
	remove = func() { _ = os.RemoveAll(dir) } // what stays holds no more than the bundle does
	if err := writeAll(dir, files); err != nil {
		remove()
		return "", nil, err
	}
	absolute, err := filepath.Abs(dir) // TMPDIR may be relative, and scripts change their folder
	if err != nil {
		remove()
		return "", nil, err
	}
	return absolute, remove, nil
}

func writeAll(dir string, files fileset.Set) error {
	for name, file := range files {
		if !fileset.ValidPath(name) {
			return errors.New("a bundle cannot hold a file at " + name)
		}
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return err
		}
		if err := os.WriteFile(path, file.Data, file.Mode()); err != nil {
			return err
		}
	}
	return nil
}
