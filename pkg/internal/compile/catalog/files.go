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
	// found holds the location of each name that has been looked up, since every recipe asks again.
	found sync.Map

	texts      fileCache[diag.Source]
	values     fileCache[yml.Node]
	remembered *memo.Cache
}

func newFiles(layers []layer) *Files {
	return &Files{layers: layers, remembered: memo.New(rememberedBudget)}
}

// location is the last layer that has a name, and what is there.
type location struct {
	layer layer
	info  fs.FileInfo
}

// locate also returns the layer if what is there cannot be looked at.
func (f *Files) locate(name string) (location, error) {
	if known, isKnown := f.found.Load(name); isKnown {
		return known.(location), nil
	}
	for _, l := range slices.Backward(f.layers) {
		info, err := fs.Stat(l.fsys, name)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		at := location{layer: l, info: info}
		if err == nil {
			f.found.Store(name, at)
		}
		return at, err
	}
	return location{}, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
}

// Stat implements fs.StatFS.
func (f *Files) Stat(name string) (fs.FileInfo, error) {
	at, err := f.locate(name)
	return at.info, err
}

// Open implements fs.FS. It opens only regular files, since reading a pipe would hang.
func (f *Files) Open(name string) (fs.File, error) {
	at, err := f.locate(name)
	if err != nil {
		return nil, err
	}
	if !at.info.Mode().IsRegular() {
		return nil, &fs.PathError{Op: "open", Path: name, Err: errors.New("it is not a regular file")}
	}
	f.opened.Store(name, true)
	return at.layer.fsys.Open(name)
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
	at, _ := f.locate(name) // a name that no layer has gets no prefix
	return at.layer.prefix + name
}

// Has reports whether some layer has name.
func (f *Files) Has(name string) bool {
	_, err := f.Stat(name)
	return !errors.Is(err, fs.ErrNotExist)
}
