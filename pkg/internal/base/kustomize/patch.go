package kustomize

import (
	"slices"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/yml"
)

// Patch is a patch file: a strategic merge patch, or a map with `target` and `patch`.
type Patch struct {
	Pos    diag.Pos
	Source *diag.Source
}

// UnmatchedPatch identifies the warning for a patch that matches nothing. Its note is where the file is listed.
const UnmatchedPatch diag.ID = "unmatched-patch"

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

// warnUnmatched warns of each target in the last of some patch files that matches nothing, and reports whether
// there is one. Kustomize is silent on that, so this looks whether deleting the target's objects changes the build.
func warnUnmatched(tree Tree, dir string, patches []Patch, d *diag.List) (found bool) {
	const deletion = "{kind: Any, metadata: {name: any}, $patch: delete}"
	earlier := slices.Clip(patches[:len(patches)-1])
	last := patches[len(patches)-1]
	var ignored diag.List // the build with all of the file has reported it
	buildWith := func(entries ...*yml.Node) string {
		file := Patch{Source: &diag.Source{Text: string(yml.EncodeObjects(entries...))}}
		built, _ := run(tree, dir, append(earlier, file), last.Pos, &ignored)
		return built
	}
	entries := patchEntries(last, &ignored)
	for i, entry := range entries {
		if entry.Get("target") == nil {
			continue
		}
		probe := entry.With("patch", yml.Text(deletion, entry.Pos))
		if buildWith(entries[:i]...) == buildWith(append(entries[:i:i], probe)...) {
			found = true
			d.Warnf(entry.At("target"), "this patch matches none of the kustomization's objects").
				WithID(UnmatchedPatch).
				WithNote(last.Pos, "its file is listed here").
				WithHint("check its target")
		}
	}
	return found
}

// SplitPatches takes apart each list of patches, which is how a kustomization and a HelmRelease have them.
func SplitPatches(documents []*yml.Node) []*yml.Node {
	var patches []*yml.Node
	for _, doc := range documents {
		if items := doc.List(); len(items) > 0 && items[0].Get("patch") != nil {
			patches = append(patches, items...)
		} else {
			patches = append(patches, doc)
		}
	}
	return patches
}

// patchEntries returns the documents of a patch file as items of a kustomization's `patches`.
func patchEntries(patch Patch, d *diag.List) []*yml.Node {
	var entries []*yml.Node
	for _, doc := range SplitPatches(yml.Parse(patch.Source, d)) {
		if body := doc.Get("patch"); doc.Get("kind") == nil && (body.Is(yml.List) || body.Is(yml.Map)) {
			doc = doc.With("patch", yml.Text(string(yml.Encode(body)), body.Pos))
		}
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
