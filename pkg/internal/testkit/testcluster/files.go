package testcluster

import (
	"os"
	"path/filepath"
	"testing"
)

// Files maps slash-separated relative paths to their content.
type Files map[string]string

// Write puts the files under dir.
func (f Files) Write(t testing.TB, dir string) {
	t.Helper()
	if err := writeFiles(dir, f); err != nil {
		t.Fatal(err)
	}
}

func writeFiles(dir string, files Files) error {
	for name, content := range files {
		path := filepath.Join(dir, filepath.FromSlash(name))
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return err
		}
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			return err
		}
	}
	return nil
}
