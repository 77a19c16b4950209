package catalog

import (
	"path"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/yml"
)

// Manifests returns the file that pos refers to, or else the YAML and JSON files in and below the folder, by name.
func (f *Files) Manifests(ref string, pos diag.Pos, d *diag.List) []string {
	name, found := f.Find(ref, pos, d)
	if !found {
		return nil
	}
	if !f.isFolder(name) {
		return []string{ref}
	}
	var problems diag.List
	names := f.manifestsBelow(name, pos, &problems)
	d.Add(problems)
	if len(names) == 0 && !problems.HasErrors() {
		d.Errorf(pos, "the folder %s has no .yaml, .yml or .json file", name).WithHint("add one, or remove this line")
	}
	return names
}

func (f *Files) isFolder(name string) bool {
	info, err := f.Stat(name)
	return err == nil && info.IsDir()
}

func (f *Files) manifestsBelow(dir string, pos diag.Pos, d *diag.List) []string {
	entries, err := f.ReadDir(dir)
	if err != nil {
		d.Errorf(pos, "cannot read the folder %s: %v", f.Name(dir), yml.Reason(err))
	}
	var names []string
	for _, entry := range entries {
		name := path.Join(dir, entry.Name())
		switch {
		case strings.HasPrefix(entry.Name(), "."): // editors' side files, and .sops.yaml
		case entry.IsDir():
			names = append(names, f.manifestsBelow(name, pos, d)...)
		case f.isFolder(name):
			d.Errorf(pos, "%s is a link to a folder, which could lead in a circle", f.Name(name)).
				WithHint("remove the link, and list that folder itself")
		case withoutExtension(entry.Name()) == "kustomization":
			d.Errorf(pos, "the folder %s is a kustomization, not plain manifests", dir).
				WithHint("give it a component of its own, with `path: %s`", dir)
		case isYAML(name) || strings.EqualFold(path.Ext(name), ".json"):
			names = append(names, name)
		case looksLikeDocument(entry.Name()) || isYAML(withoutExtension(name)):
			d.Warnf(diag.At(f.Name(name)), "the file is not read").
				WithHint("end its name in .yaml, or move it out of %s/", dir)
		}
	}
	return names
}
