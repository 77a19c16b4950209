package catalog

import (
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/memo"
	"github.com/aicr/aicr/pkg/internal/base/yml"
)

// builtinPrefix stands where a folder would in the name of a built-in file.
const builtinPrefix = "builtin:"

// layer is one catalog folder. prefix turns a path within it into the name that users know.
type layer struct {
	fs.FS
	prefix string
}

// Files is the catalog's layers as one file system, in which a later layer's file hides an earlier
// one's. It is safe for concurrent use.
type Files struct {
	layers []layer
	// mu guards the caches, which let many bundles share one reading of a file.
	mu         sync.Mutex
	texts      map[string]cached[*diag.Source]
	values     map[string]cached[*yml.Node]
	opened     sync.Map
	remembered *memo.Cache
}

type cached[T any] struct {
	value       T
	diagnostics diag.List
}

// top returns the last layer that has name.
func (f *Files) top(name string) (layer, fs.FileInfo, error) {
	for _, l := range slices.Backward(f.layers) {
		if info, err := fs.Stat(l.FS, name); !errors.Is(err, fs.ErrNotExist) {
			return l, info, err
		}
	}
	return layer{}, nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
}

// Stat implements fs.StatFS.
func (f *Files) Stat(name string) (fs.FileInfo, error) {
	_, info, err := f.top(name)
	return info, err
}

// Open implements fs.FS. It opens only regular files, since reading a pipe would hang.
func (f *Files) Open(name string) (fs.File, error) {
	l, info, err := f.top(name)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, &fs.PathError{Op: "open", Path: name, Err: errors.New("it is not a regular file")}
	}
	f.opened.Store(name, true)
	return l.Open(name)
}

// WasOpened reports whether a file has been read so far.
func (f *Files) WasOpened(name string) bool {
	_, opened := f.opened.Load(name)
	return opened
}

// IsBuiltin reports whether a file, as Name gives it, is in the built-in catalog.
func IsBuiltin(name string) bool { return strings.HasPrefix(name, builtinPrefix) }

// ReadDir implements fs.ReadDirFS, over all layers.
func (f *Files) ReadDir(name string) ([]fs.DirEntry, error) {
	byName := map[string]fs.DirEntry{}
	for _, l := range f.layers {
		entries, err := fs.ReadDir(l.FS, name)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		for _, entry := range entries {
			byName[entry.Name()] = entry
		}
	}
	return slices.SortedFunc(maps.Values(byName), func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) }), nil
}

// Name returns a file's path as the user knows it.
func (f *Files) Name(name string) string {
	l, _, _ := f.top(name)
	return l.prefix + name
}

// Has reports whether some layer has name.
func (f *Files) Has(name string) bool {
	_, err := f.Stat(name)
	return !errors.Is(err, fs.ErrNotExist)
}

// Find checks a reference to a file or folder, made at pos, and returns its clean path.
func (f *Files) Find(ref string, pos diag.Pos, d *diag.List) (string, bool) {
	name := path.Clean(ref)
	if !fs.ValidPath(name) {
		d.Errorf(pos, "the path %q leaves the catalog", ref).WithHint("paths start at the top of the catalog, as in components/app/values.yaml")
		return "", false
	}
	_, err := f.Stat(name)
	switch {
	case err == nil:
		return name, true
	case !errors.Is(err, fs.ErrNotExist):
		d.Errorf(pos, "cannot read %s: %v", f.Name(name), yml.Reason(err)).WithHint("a link must be relative and stay inside its catalog")
	case strings.Contains(ref, "*"):
		d.Errorf(pos, "the catalog has no %s", ref).WithHint("patterns are not expanded; list each file")
	case strings.Contains(ref, `\`):
		d.Errorf(pos, "the catalog has no %s", ref).WithHint("separate folders with /")
	default:
		d.Errorf(pos, "the catalog has no %s", name).WithHint("%s", f.missingHint(name))
	}
	return "", false
}

func (f *Files) missingHint(name string) string {
	entries, _ := f.ReadDir(path.Dir(name)) // without them the hint is only less helpful
	var siblings []string
	for _, entry := range entries {
		siblings = append(siblings, entry.Name())
	}
	if near := diag.Nearest(path.Base(name), siblings); near != "" {
		return "did you mean " + path.Join(path.Dir(name), near) + "?"
	}
	return "paths start at the top of a catalog; is a --data folder missing?"
}

// Text returns the text file that pos refers to, or nil.
func (f *Files) Text(ref string, pos diag.Pos, d *diag.List) *diag.Source {
	return loadOnce(f, f.texts, ref, d, func(d *diag.List) *diag.Source {
		name, ok := f.Find(ref, pos, d)
		if !ok {
			return nil
		}
		return readText(f, name, f.Name(name), pos, d)
	})
}

// Values returns the values file that pos refers to, or nil.
func (f *Files) Values(ref string, pos diag.Pos, d *diag.List) *yml.Node {
	return loadOnce(f, f.values, ref, d, func(d *diag.List) *yml.Node {
		text := f.Text(ref, pos, d)
		if text == nil {
			return nil
		}
		return yml.ParseValues(&diag.Source{Name: text.Name, Role: "values file", Text: text.Text}, d)
	})
}

// loadOnce caches what load returns, unless that is nil: such a failure names the place of the reference.
func loadOnce[T any](f *Files, cache map[string]cached[*T], key string, d *diag.List, load func(*diag.List) *T) *T {
	f.mu.Lock()
	entry, ok := cache[key]
	f.mu.Unlock()
	if !ok {
		entry.value = load(&entry.diagnostics)
		if entry.value != nil {
			f.mu.Lock()
			cache[key] = entry
			f.mu.Unlock()
		}
	}
	d.Add(entry.diagnostics)
	return entry.value
}

func readText(fsys fs.FS, name, shown string, pos diag.Pos, d *diag.List) *diag.Source {
	data, err := yml.ReadFS(fsys, name, yml.MaxFileSize)
	if err != nil {
		d.Errorf(pos, "cannot read %s: %v", shown, yml.Reason(err))
		return nil
	}
	return yml.NewSource(shown, data, d)
}
