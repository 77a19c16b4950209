package lint

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/compile/catalog"
	"github.com/aicr/aicr/pkg/internal/model/spec"
)

// referenced returns the files and folders that the catalog's documents name.
func referenced(c *catalog.Catalog) map[string]bool {
	used := map[string]bool{"registry.yaml": true, "registry.yml": true, "overlays": true, "mixins": true}
	var refs []spec.Ref
	for _, o := range c.Overlays {
		refs = append(refs, o.Spec.ComponentRefs...)
	}
	for _, m := range c.Mixins {
		refs = append(refs, m.Spec.ComponentRefs...)
	}
	var names []string
	for _, ref := range refs {
		local, _ := ref.LocalSource()
		names = slices.Concat(names, ref.ManifestFiles, ref.PreManifestFiles, ref.Patches, []string{local, ref.Path, ref.ValuesFile})
		if ref.ValuesFile != "" {
			names = append(names, "components/"+ref.Name+"/values.yaml")
		}
	}
	for _, entry := range c.Components {
		names = append(names, entry.HealthCheck.AssertFile, entry.Kustomize.DefaultPath, strings.TrimPrefix(entry.Helm.DefaultRepository, "file://"))
	}
	for _, name := range names {
		if name != "" {
			used[path.Clean(name)] = true
		}
	}
	return used
}

// reportUnusedFiles reports the YAML files and chart archives that nothing names or has read.
func reportUnusedFiles(c *catalog.Catalog, d *diag.List) {
	used := referenced(c)
	_ = fs.WalkDir(c.Files, ".", func(name string, entry fs.DirEntry, err error) error { // what cannot be listed is not reported
		skip := err != nil || used[name] || name != "." && (entry.Name()[0] == '.' || entry.IsDir() && c.Files.Has(name+"/bundle.yaml"))
		if skip && entry != nil && entry.IsDir() {
			return fs.SkipDir
		}
		at := diag.At(c.Files.Name(name))
		if skip || entry.IsDir() || !slices.Contains([]string{".yaml", ".yml", ".tgz"}, path.Ext(name)) || c.Files.WasOpened(name) || !isOwn(c, at) {
			return nil
		}
		e := warn(d, UnusedFile, at, "nothing refers to this file").WithHint("name it in a componentRef, or remove it")
		if path.Base(name) == "values.yaml" {
			e.WithHint("a component reads its values.yaml only if it has a valuesFile")
		}
		return nil
	})
}
