package catalog

import (
	"errors"
	"io/fs"
	"path"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/model/spec"
)

// Find checks a reference to a file or folder, made at pos, and returns its clean path.
func (f *Files) Find(ref string, pos diag.Pos, d *diag.List) (string, bool) {
	name := path.Clean(ref)
	if !fs.ValidPath(name) {
		d.Errorf(pos, "the path %q leaves the catalog", ref).
			WithHint("paths start at the top of the catalog, as in components/app/values.yaml")
		return "", false
	}
	_, err := f.Stat(name)
	if errors.Is(err, fs.ErrNotExist) {
		f.reportMissing(ref, pos, d)
		return "", false
	}
	if err != nil {
		d.Errorf(pos, "cannot read %s: %v", f.Name(name), yml.Reason(err)).WithHint(linkHint)
		return "", false
	}
	return name, true
}

func (f *Files) reportMissing(ref string, pos diag.Pos, d *diag.List) {
	switch {
	case strings.Contains(ref, "${"), strings.Contains(ref, "{{"):
		d.Errorf(pos, "the catalog has no %s", ref).WithHint(spec.NoReferencesHint)
	case strings.Contains(ref, "*"):
		d.Errorf(pos, "the catalog has no %s", ref).WithHint("patterns are not expanded; list each file")
	case strings.Contains(ref, `\`):
		d.Errorf(pos, "the catalog has no %s", ref).WithHint("separate folders with /")
	default:
		name := path.Clean(ref)
		d.Errorf(pos, "the catalog has no %s", name).WithHint("%s", f.missingHint(name))
	}
}

func (f *Files) missingHint(name string) string {
	dir := path.Dir(name)
	entries, _ := f.ReadDir(dir) // without them the hint is only less helpful
	var siblings []string
	for _, entry := range entries {
		siblings = append(siblings, entry.Name())
	}
	if near := diag.Nearest(path.Base(name), siblings); near != "" {
		return "did you mean " + path.Join(dir, near) + "?"
	}
	return "paths start at the top of a catalog; is a --data folder missing?"
}

// Text returns the text file that pos refers to, or nil.
func (f *Files) Text(ref string, pos diag.Pos, d *diag.List) *diag.Source {
	return f.texts.get(ref, d, func(d *diag.List) *diag.Source {
		name, found := f.Find(ref, pos, d)
		if !found {
			return nil
		}
		return readText(f, name, f.Name(name), pos, d)
	})
}

// Values returns the values file that pos refers to, or nil.
func (f *Files) Values(ref string, pos diag.Pos, d *diag.List) *yml.Node {
	return f.values.get(ref, d, func(d *diag.List) *yml.Node {
		text := f.Text(ref, pos, d)
		if text == nil {
			return nil
		}
		return yml.ParseValues(&diag.Source{Name: text.Name, Role: "values file", Text: text.Text}, d)
	})
}

// readText reads a file that users know as shownName, and reports a failure at pos.
func readText(fsys fs.FS, name, shownName string, pos diag.Pos, d *diag.List) *diag.Source {
	data, err := yml.ReadFS(fsys, name, yml.MaxFileSize)
	if err != nil {
		d.Errorf(pos, "cannot read %s: %v", shownName, yml.Reason(err))
		return nil
	}
	return yml.NewSource(shownName, data, d)
}
