package bundledir

import (
	"os"
	"path/filepath"
)

// Exists reports whether anything is at a path.
func Exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// Subfolders returns the sorted names of the folders in dir. A folder that cannot be read has none.
func Subfolders(dir string) []string {
	entries, _ := os.ReadDir(dir)
	var names []string
	for _, entry := range entries {
		if entry.IsDir() {
			names = append(names, entry.Name())
		}
	}
	return names
}

// Peek returns one file of a bundle's folder, without verifying it.
func Peek(dir, name string) ([]byte, error) {
	return os.ReadFile(filepath.Join(dir, name))
}
