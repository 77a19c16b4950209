package bundledir

import (
	"io/fs"
	"os"

	"github.com/aicr/aicr/pkg/diag"
)

// AllFiles returns the path of everything below dir that is not a folder, but for a .git at its top.
// It follows no link inside dir.
func AllFiles(dir string, d *diag.List) []string {
	var names []string
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case name == ".git" && entry.IsDir():
			return fs.SkipDir
		case name != ".git" && !entry.IsDir():
			names = append(names, name)
		}
		return nil
	})
	if err != nil {
		d.Add(folder{dir: dir}.report(err))
	}
	return names
}
