package kustomize

import (
	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/yml"
)

// Patch is a patch file: a strategic merge patch, or a map with `target` and `patch`.
type Patch struct {
	Pos    diag.Pos
	Source *diag.Source
}

type kustomization struct {
	Resources []string    `json:"resources"`
	Patches   []*yml.Node `json:"patches"`
}

// addPatchOverlay writes a kustomization that patches the one in base, and returns its folder.
func (f *fileSystem) addPatchOverlay(base string, patches []Patch) string {
	const dir = "/patched"
	overlay := kustomization{Resources: []string{".." + base}}
	for _, patch := range patches {
		overlay.Patches = append(overlay.Patches, patchEntries(patch, &f.diagnostics)...)
	}
	_ = f.WriteFile(dir+"/kustomization.yaml", yml.Marshal(overlay)) // memory does not fail
	return dir
}

// patchEntries returns the documents of a patch file as items of a kustomization's `patches`.
func patchEntries(patch Patch, d *diag.List) []*yml.Node {
	var entries []*yml.Node
	for _, doc := range yml.Parse(patch.Source, d) {
		isStrategicMerge := doc.Get("kind") != nil
		isEntry := doc.Get("patch").Is(yml.String) && doc.Get("path") == nil
		switch {
		case isStrategicMerge:
			entries = append(entries, yml.TextMap(map[string]string{"patch": string(yml.Encode(doc))}, doc.Pos))
		case isEntry:
			entries = append(entries, doc)
		default:
			d.Errorf(doc.Pos, "this patch does not say what it applies to").
				WithHint("give it apiVersion, kind and metadata.name, " +
					"or write a map with `target` and the text `patch`")
		}
	}
	return entries
}
