package catalog

import (
	"errors"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/memo"
	"github.com/aicr/aicr/pkg/internal/base/yml"
)

// Files is the catalog's layers as one file system, in which a later layer's file hides an earlier
// one's. It is safe for concurrent use.
type Files struct {
	layers []layer
	// opened holds the name of each file that has been read.
	opened sync.Map

	texts      fileCache[diag.Source]
	values     fileCache[yml.Node]
	remembered *memo.Cache
}

func newFiles(layers []layer) *Files {
	return &Files{layers: layers, remembered: memo.New(rememberedBudget)}
}

// topLayer returns the last layer that has name.
func (f *Files) topLayer(name string) (layer, fs.FileInfo, error) {
	for _, l := range slices.Backward(f.layers) {
		info, err := fs.Stat(l.fsys, name)
		if !errors.Is(err, fs.ErrNotExist) {
			return l, info, err
		}
	}
	return layer{}, nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
}

// Stat implements fs.StatFS.
func (f *Files) Stat(name string) (fs.FileInfo, error) {
	_, info, err := f.topLayer(name)
	return info, err
}

// Open implements fs.FS. It opens only regular files, since reading a pipe would hang.
func (f *Files) Open(name string) (fs.File, error) {
	l, info, err := f.topLayer(name)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, &fs.PathError{Op: "open", Path: name, Err: errors.New("it is not a regular file")}
	}
	f.opened.Store(name, true)
	return l.fsys.Open(name)
}

// WasOpened reports whether a file has been read so far.
func (f *Files) WasOpened(name string) bool {
	_, opened := f.opened.Load(name)
	return opened
}

// ReadDir implements fs.ReadDirFS, over all layers.
func (f *Files) ReadDir(name string) ([]fs.DirEntry, error) {
	byName := map[string]fs.DirEntry{}
	for _, l := range f.layers {
		entries, err := fs.ReadDir(l.fsys, name)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		for _, entry := range entries {
			byName[entry.Name()] = entry
		}
	}
	sorted := slices.SortedFunc(maps.Values(byName), func(a, b fs.DirEntry) int {
		return strings.Compare(a.Name(), b.Name())
	})
	return sorted, nil
}

// Name returns a file's path as the user knows it.
func (f *Files) Name(name string) string {
	l, _, _ := f.topLayer(name)
	return l.prefix + name
}

// Has reports whether some layer has name.
func (f *Files) Has(name string) bool {
	_, err := f.Stat(name)
	return !errors.Is(err, fs.ErrNotExist)
}
