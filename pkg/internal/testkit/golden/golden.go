// Package golden compares what a deployer writes with a golden folder.
package golden

import (
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/sebdah/goldie/v2"

	"github.com/aicr/aicr/pkg/internal/base/fileset"
)

// listing is the golden file that holds each path and whether it can be run. The goldens' own modes
// would not survive a module download.
const listing = "FILES"

// Filter returns the part of a file that a golden pins.
type Filter func(path string, data []byte) []byte

// Golden compares the folder dir with the folder golden: paths, exec bits and contents. With the
// flag -update it replaces golden, which is ROOT/DEPLOYER/CASE. A bundle's lib/ is always the same,
// so every bundle's is compared with the one copy in ROOT/lib.
func Golden(t *testing.T, golden, dir string, filters ...Filter) {
	t.Helper()
	if flag.Lookup("update").Value.String() == "true" {
		if err := os.RemoveAll(golden); err != nil {
			t.Fatal(err)
		}
	}
	files := read(t, dir)
	assert(t, golden, listing, list(files))
	for _, path := range files.Paths() {
		data := files[path].Data
		for _, filter := range filters {
			data = filter(path, data)
		}
		folder := golden
		if strings.HasPrefix(path, "lib/") {
			folder = filepath.Join(golden, "..", "..")
		}
		t.Run(path, func(t *testing.T) { assert(t, folder, path, data) })
	}
	for _, path := range read(t, golden).Paths() {
		if _, written := files[path]; !written && path != listing {
			t.Errorf("%s is in %s, but was not written", path, golden)
		}
	}
}

func assert(t *testing.T, folder, path string, data []byte) {
	t.Helper()
	goldie.New(t, goldie.WithFixtureDir(folder), goldie.WithNameSuffix("")).Assert(t, path, data)
}

// list returns the content of the listing.
func list(files fileset.Set) []byte {
	var text []byte
	for _, path := range files.Paths() {
		kind := "plain"
		if files[path].Exec {
			kind = "exec"
		}
		text = fmt.Appendf(text, "%-5s %s\n", kind, path)
	}
	return text
}

// WithoutDigests keeps only the paths of checksums.txt, whose digests change with any other file.
func WithoutDigests(path string, data []byte) []byte {
	if path != fileset.ChecksumsFile {
		return data
	}
	return regexp.MustCompile(`(?m)^[0-9a-f]{64}  `).ReplaceAll(data, nil)
}

func read(t *testing.T, dir string) fileset.Set {
	t.Helper()
	files := fileset.Set{}
	fsys := os.DirFS(dir)
	err := fs.WalkDir(fsys, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		data, err := fs.ReadFile(fsys, path)
		files[path] = fileset.File{Data: data, Exec: info.Mode()&0o100 != 0}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}
