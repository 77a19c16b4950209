package catalog

import (
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/recipes"
)

// builtinPrefix stands where a folder would in the name of a built-in file.
const builtinPrefix = "builtin:"

// linkHint goes with a link that cannot be followed.
const linkHint = "a link must be relative and stay inside its catalog"

// IsBuiltin reports whether a file, as Files.Name gives it, is in the built-in catalog.
func IsBuiltin(name string) bool { return strings.HasPrefix(name, builtinPrefix) }

// Layer is one --data folder.
type Layer struct {
	// Dir is the folder as the user gave it. It serves only to name files in messages.
	Dir string
	// Pos is where the folder is named.
	Pos diag.Pos
	FS  fs.FS
}

// layer is the built-in catalog or a Layer.
type layer struct {
	fsys fs.FS
	// prefix turns a path within the layer into the name that users know.
	prefix string
}

func builtinLayer() layer {
	return layer{fsys: recipes.Catalog(), prefix: builtinPrefix}
}

// dataLayer warns about a folder that does not look like a catalog.
func dataLayer(given Layer, d *diag.List) layer {
	dir := filepath.ToSlash(filepath.Clean(given.Dir))
	l := layer{fsys: given.FS, prefix: strings.TrimPrefix(dir+"/", "./")}
	l.warnMisnamed(d)
	hasParts := slices.ContainsFunc([]string{"overlays", "mixins", "components", "charts"}, l.has)
	if !hasParts && len(l.registryFiles()) == 0 {
		d.Warnf(given.Pos, "the folder has no registry.yaml, overlays/, mixins/ or components/").
			WithHint("--data names the folder that holds those")
	}
	return l
}

// at returns the position of a whole file or folder.
func (l layer) at(name string) diag.Pos { return diag.At(l.prefix + name) }

func (l layer) has(name string) bool {
	_, err := fs.Lstat(l.fsys, name)
	return err == nil
}

// warnMisnamed reports what is nearly named as a part of a catalog. Letter case counts only where
// the file system tells the two apart.
func (l layer) warnMisnamed(d *diag.List) {
	entries, _ := fs.ReadDir(l.fsys, ".") // its parts may still be readable
	for _, entry := range entries {
		name := entry.Name()
		for _, folder := range []string{"overlays", "mixins"} {
			isSameFolder := strings.EqualFold(name, folder) && l.has(folder)
			if diag.IsTypo(name, folder) && !isSameFolder {
				d.Warnf(l.at(name), "the folder is not read").WithHint("name it %s", folder)
			}
		}
		if looksLikeRegistry(name) && len(l.registryFiles()) == 0 {
			d.Warnf(l.at(name), "the file is not read").WithHint("name it registry.yaml")
		}
	}
}

func looksLikeRegistry(baseName string) bool {
	stem, _, hasExtension := strings.Cut(baseName, ".")
	isNamedSo := stem == "registry" || diag.IsTypo(stem, "registry")
	return isNamedSo && hasExtension && (isYAML(baseName) || looksLikeDocument(baseName))
}

// listDocumentFiles returns each layer's registry, overlay and mixin files, less those that a later
// layer replaces. Registries merge by entry, so none replaces another.
func listDocumentFiles(layers []layer, d *diag.List) [][]string {
	lists := make([][]string, len(layers))
	seen := map[string]bool{}
	for i, l := range slices.Backward(layers) {
		lists[i] = l.registryFiles()
		for _, name := range slices.Concat(l.yamlFiles("overlays", d), l.yamlFiles("mixins", d)) {
			if !seen[name] {
				seen[name] = true
				lists[i] = append(lists[i], name)
			}
		}
	}
	return lists
}

func (l layer) registryFiles() []string {
	var names []string
	for _, name := range []string{"registry.yaml", "registry.yml"} {
		if l.has(name) {
			names = append(names, name)
		}
	}
	return names
}

// yamlFiles returns the YAML files in a folder and below it.
func (l layer) yamlFiles(dir string, d *diag.List) []string {
	entries, err := fs.ReadDir(l.fsys, dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		d.Errorf(l.at(dir), "cannot read the folder: %v", yml.Reason(err))
	}
	var names []string
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), ".") { // editors' and macOS's side files
			continue
		}
		name := dir + "/" + entry.Name()
		mode, err := l.followLink(name, entry.Type())
		switch {
		case err != nil:
			d.Errorf(l.at(name), "cannot follow the link: %v", yml.Reason(err)).WithHint(linkHint)
		case mode.IsDir():
			names = append(names, l.yamlFiles(name, d)...)
		case mode.IsRegular() && isYAML(name):
			names = append(names, name)
		case looksLikeDocument(entry.Name()):
			d.Warnf(l.at(name), "the file is not read").WithHint("end its name in .yaml, or move it out of %s/", dir)
		}
	}
	return names
}

// followLink returns the mode of what a link leads to, and any other mode as it is.
func (l layer) followLink(name string, mode fs.FileMode) (fs.FileMode, error) {
	if mode&fs.ModeSymlink == 0 {
		return mode, nil
	}
	info, err := fs.Stat(l.fsys, name)
	if err != nil {
		return 0, err
	}
	return info.Mode(), nil
}

func isYAML(name string) bool {
	extension := strings.ToLower(path.Ext(name))
	return extension == ".yaml" || extension == ".yml"
}

// looksLikeDocument reports whether a file that is not named as YAML was most likely meant to be read.
func looksLikeDocument(baseName string) bool {
	lower := strings.ToLower(baseName)
	extension := path.Ext(lower)
	switch {
	case strings.HasSuffix(lower, "~"): // an editor's backup
		return false
	case extension == "":
		return !strings.HasPrefix(baseName, "README")
	case extension == ".txt":
		return isYAML(strings.TrimSuffix(lower, extension))
	}
	return extension == ".json" || diag.IsTypo(extension, ".yaml") || diag.IsTypo(extension, ".yml")
}
