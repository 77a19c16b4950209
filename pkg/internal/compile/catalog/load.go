// Package catalog loads a layered catalog: a registry, overlays, mixins and the files they refer to.
package catalog

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/memo"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/model/spec"
	"github.com/aicr/aicr/recipes"
)

// BaseName is the name of the overlay that always applies.
const BaseName = "base"

// Options say which layers make up a catalog.
type Options struct {
	// Dirs are laid over the built-in catalog in order.
	Dirs []string
	// ExternalOnly leaves the built-in catalog out.
	ExternalOnly bool
}

// Catalog is all layers, merged. It does not change once loaded.
type Catalog struct {
	Use                spec.CatalogUse
	Files              *Files
	Components         map[string]*spec.Component
	DefaultTolerations *spec.DefaultTolerations
	// Base is nil in a catalog without one.
	Base *spec.Overlay
	// Overlays are sorted by name, and include Base.
	Overlays []*spec.Overlay
	Mixins   map[string]*spec.Mixin

	overlays map[string]*spec.Overlay
	compat   compat
}

// Overlay returns the overlay of that name, or nil.
func (c *Catalog) Overlay(name string) *spec.Overlay {
	if name == BaseName {
		return c.Base
	}
	return c.overlays[name]
}

// Entry returns what is known of a component, which is little if it is not registered.
func (c *Catalog) Entry(name string) *spec.Component {
	if entry := c.Components[name]; entry != nil {
		return entry
	}
	return &spec.Component{Name: name, Features: c.compat.Components[name]}
}

// Load reads a catalog. It returns nil if there is an error.
func Load(options Options) (*Catalog, diag.List) {
	var d diag.List
	c := &Catalog{
		Use:        spec.CatalogUse{Builtin: !options.ExternalOnly, DataLayers: len(options.Dirs)},
		Files:      openLayers(options, &d),
		Components: map[string]*spec.Component{},
		Mixins:     map[string]*spec.Mixin{},
		overlays:   map[string]*spec.Overlay{},
		compat:     loadCompat(recipes.Compat(), &d),
	}
	for i, files := range listDocuments(c.Files.layers, &d) {
		r := layerReader{catalog: c, layer: c.Files.layers[i], named: map[string]diag.Pos{}, d: &d}
		for _, name := range files {
			r.read(name)
		}
	}
	if d.HasErrors() {
		return nil, d
	}
	if c.overlays[BaseName] != c.Base { // a later layer's base file has replaced it
		delete(c.overlays, BaseName)
	}
	c.Overlays = slices.SortedFunc(maps.Values(c.overlays), func(a, b *spec.Overlay) int { return strings.Compare(a.Name(), b.Name()) })
	return c, d
}

func openLayers(options Options, d *diag.List) *Files {
	f := &Files{texts: map[string]cached[*diag.Source]{}, values: map[string]cached[*yml.Node]{}, remembered: memo.New(rememberedBudget)}
	if !options.ExternalOnly {
		f.layers = append(f.layers, layer{recipes.Catalog(), builtinPrefix})
	} else if len(options.Dirs) == 0 {
		d.Errorf(diag.At("--external-only"), "no catalog is left").WithHint("name yours with --data DIR").WithClass(diag.Usage)
	}
	for _, dir := range options.Dirs {
		// A Root refuses links that lead out of the folder. It closes itself when collected.
		root, err := os.OpenRoot(dir)
		if err != nil {
			e := d.Errorf(diag.At("--data "+dir), "cannot open the catalog folder: %v", yml.Reason(err))
			if errors.Is(err, fs.ErrNotExist) {
				e.WithClass(diag.NotFound)
			}
			continue
		}
		l := layer{root.FS(), strings.TrimPrefix(filepath.ToSlash(filepath.Clean(dir))+"/", "./")}
		f.layers = append(f.layers, l)
		l.warnMisnamed(d)
		if !slices.ContainsFunc([]string{"registry.yaml", "registry.yml", "overlays", "mixins", "components", "charts"}, l.has) {
			d.Warnf(diag.At("--data "+dir), "the folder has no registry.yaml, overlays/, mixins/ or components/").
				WithHint("--data names the folder that holds those")
		}
	}
	return f
}

// warnMisnamed reports what is nearly named as a part of a catalog. Letter case counts only where
// the file system tells the two apart.
func (l layer) warnMisnamed(d *diag.List) {
	entries, _ := fs.ReadDir(l.FS, ".") // its parts may still be readable
	for _, entry := range entries {
		lower := strings.ToLower(entry.Name())
		switch lower {
		case "overlay", "mixin", "overlays", "mixins":
			if want := strings.TrimSuffix(lower, "s") + "s"; lower != want || !l.has(want) {
				d.Warnf(diag.At(l.prefix+entry.Name()), "the folder is not read").WithHint("name it %s", want)
			}
		case "registry.yaml", "registry.yml", "registry.json", "registry.yaml.txt":
			if !l.has("registry.yaml") && !l.has("registry.yml") {
				d.Warnf(diag.At(l.prefix+entry.Name()), "the file is not read").WithHint("name it registry.yaml")
			}
		}
	}
}

func (l layer) has(name string) bool {
	_, err := fs.Lstat(l.FS, name)
	return err == nil
}

// listDocuments returns each layer's registry, overlay and mixin files, less those that a later
// layer replaces. Registries merge by entry, so none replaces another.
func listDocuments(layers []layer, d *diag.List) [][]string {
	lists := make([][]string, len(layers))
	replaced := map[string]bool{}
	for i, l := range slices.Backward(layers) {
		lists[i] = slices.DeleteFunc([]string{"registry.yaml", "registry.yml"}, func(name string) bool { return !l.has(name) })
		for _, dir := range []string{"overlays", "mixins"} {
			for _, name := range l.yamlFiles(dir, d) {
				if !replaced[name] {
					replaced[name] = true
					lists[i] = append(lists[i], name)
				}
			}
		}
	}
	return lists
}

func (l layer) yamlFiles(dir string, d *diag.List) []string {
	entries, err := fs.ReadDir(l.FS, dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		d.Errorf(diag.At(l.prefix+dir), "cannot read the folder: %v", yml.Reason(err))
	}
	var names []string
	for _, entry := range entries {
		name := dir + "/" + entry.Name()
		mode := entry.Type()
		if strings.HasPrefix(entry.Name(), ".") { // editors' and macOS's side files
			continue
		}
		if mode&fs.ModeSymlink != 0 {
			info, err := fs.Stat(l.FS, name)
			if err != nil {
				d.Errorf(diag.At(l.prefix+name), "cannot follow the link: %v", yml.Reason(err)).
					WithHint("a link must be relative and stay inside its catalog")
				continue
			}
			mode = info.Mode()
		}
		ext := strings.ToLower(path.Ext(name))
		switch {
		case mode.IsDir():
			names = append(names, l.yamlFiles(name, d)...)
		case mode.IsRegular() && (ext == ".yaml" || ext == ".yml"):
			names = append(names, name)
		case ext == ".json" || ext == "" && !strings.HasPrefix(entry.Name(), "README") || strings.HasSuffix(name, ".yaml.txt"):
			d.Warnf(diag.At(l.prefix+name), "the file is not read").WithHint("end its name in .yaml, or move it out of %s/", dir)
		}
	}
	return names
}
