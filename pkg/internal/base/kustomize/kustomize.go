// Package kustomize is the one importer of Kustomize: it builds a folder in process, offline.
package kustomize

import (
	"io/fs"
	"path"
	"sync"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/kustomize/kyaml/openapi"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
)

// Kustomize keeps its schema in process-wide variables, so builds take turns.
var turn sync.Mutex //nolint:gochecknoglobals // it guards the library's globals

// Tree is the files that a build may read.
type Tree interface {
	fs.FS
	// Name returns a file's path as the user knows it.
	Name(path string) string
}

// Patch is a patch file: a strategic merge patch, or a map with `target` and `patch`.
type Patch struct {
	Pos    diag.Pos
	Source *diag.Source
}

// Build returns the objects of the kustomization in dir, with the patches applied. pos is where
// dir was named.
func Build(tree Tree, dir string, patches []Patch, pos diag.Pos, d *diag.List) []kube.Object {
	turn.Lock()
	defer turn.Unlock()
	openapi.ResetOpenAPI()

	out, ok := run(tree, dir, nil, pos, d)
	for i := 0; ok && i < len(patches); i++ {
		// One more patch each time, so that a failure names its file.
		before := out
		out, ok = run(tree, dir, patches[:i+1], patches[i].Pos, d)
		if ok && out == before {
			d.Warnf(patches[i].Pos, "the patch changes nothing").WithHint("check its target")
		}
	}
	if !ok {
		return nil
	}
	if out == "" {
		d.Warnf(pos, "the kustomization in %s builds no object", dir).WithHint("list its files under `resources`")
	}
	return kube.Objects(yml.ParseRendered(pos.Source, out, []int32{pos.Line}, d), d)
}

type kustomization struct {
	Resources []string    `json:"resources"`
	Patches   []*yml.Node `json:"patches"`
}

func run(tree Tree, dir string, patches []Patch, pos diag.Pos, d *diag.List) (string, bool) {
	files := &fileSystem{FileSystem: filesys.MakeFsInMemory(), tree: tree}
	root := path.Join(mount, dir)
	if len(patches) > 0 {
		wrapper := kustomization{Resources: []string{".." + root}}
		for _, patch := range patches {
			wrapper.Patches = append(wrapper.Patches, files.patchEntries(patch)...)
		}
		root = "/patched"
		_ = files.WriteFile(root+"/kustomization.yaml", yml.Marshal(wrapper)) // memory does not fail
	}
	var out []byte
	built, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(files, root)
	if err == nil {
		out, err = built.AsYaml()
	}
	d.Add(files.diagnostics)
	if err != nil && !files.diagnostics.HasErrors() {
		e := d.Errorf(pos, "Kustomize cannot build %s: %s", dir, tidy(err)).WithHint("every file that it names must be inside the catalog")
		if len(patches) > 0 {
			e.WithHint("it builds without this patch; check the patch's target and paths")
		} else {
			files.locate(e)
		}
	}
	return string(out), err == nil && !files.diagnostics.HasErrors()
}

func (f *fileSystem) patchEntries(patch Patch) []*yml.Node {
	var entries []*yml.Node
	for _, doc := range yml.Parse(patch.Source, &f.diagnostics) {
		switch {
		case doc.Get("kind") != nil:
			entries = append(entries, yml.TextMap(map[string]string{"patch": string(yml.Encode(doc))}, doc.Pos))
		case doc.Get("patch").Is(yml.String) && doc.Get("path") == nil:
			entries = append(entries, doc)
		default:
			f.diagnostics.Errorf(doc.Pos, "this patch does not say what it applies to").
				WithHint("give it apiVersion, kind and metadata.name, or write a map with `target` and the text `patch`")
		}
	}
	return entries
}
