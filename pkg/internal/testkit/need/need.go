// Package need finds what a test needs from outside the repository, and ends the test without it.
//
// Tools can be installed anywhere, so under CI=true a missing one fails the test. The data beside
// the repository is not part of a checkout, so its absence only ever skips.
package need

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
)

// Tool returns the absolute path of a program.
func Tool(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		MissingTool(t, err.Error())
	}
	path, err = filepath.Abs(path)
	if err != nil {
		t.Fatal(err)
	}
	return path
}

// MissingTool ends a test that has looked for a program in a way of its own, and not found it.
func MissingTool(t testing.TB, reason string) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatal(reason)
	}
	t.Skip(reason + "; see make tools")
}

// SharedData returns the absolute path of a file or folder of ../shared, such as "corpus/catalog".
func SharedData(t testing.TB, name string) string {
	t.Helper()
	path := filepath.Join(repositoryRoot(), "..", "shared", filepath.FromSlash(name))
	_, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		t.Skipf("../shared/%s is not beside the repository", name)
	}
	if err != nil {
		t.Fatal(err)
	}
	return path
}

// repositoryRoot goes by this file, since a test may have changed its working directory.
func repositoryRoot() string {
	_, thisFile, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(thisFile), "..", "..", "..", "..")
}
