// Package kustomize is the one importer of Kustomize: it builds a folder in process, offline.
package kustomize

import (
	"io/fs"
	"path"
	"strconv"
	"strings"
	"sync"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/kustomize/kyaml/openapi"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
)

// Kustomize keeps its schema in process-wide variables, so builds take turns.
var buildLock sync.Mutex

// Tree is the files that a build may read.
type Tree interface {
	fs.FS
	// Name returns a file's path as the user knows it.
	Name(path string) string
}

// Build returns the objects of the kustomization in dir, with the patches applied. pos is where
// dir was named.
func Build(tree Tree, dir string, patches []Patch, pos diag.Pos, d *diag.List) []kube.Object {
	buildLock.Lock()
	defer buildLock.Unlock()
	openapi.ResetOpenAPI()
	defer openapi.ResetOpenAPI() // a kustomization can bring a schema, which Apply must not see

	built, ok := run(tree, dir, nil, pos, d)
	if !ok {
		return nil
	}
	// One more patch each time, so that a failure names its file.
	for i, patch := range patches {
		patched, ok := run(tree, dir, patches[:i+1], patch.Pos, d)
		if !ok {
			return nil
		}
		if !warnUnmatched(tree, dir, patches[:i+1], d) && patched == built {
			d.Warnf(patch.Pos, "the patch changes nothing").WithHint("check its target")
		}
		built = patched
	}
	if built == "" {
		d.Warnf(pos, "the kustomization in %s builds no object", dir).WithHint("list its files under `resources`")
	}
	return kube.Objects(parseAt(pos, built, d), d)
}

// parseAt parses text that has no file of its own. Every node gets the line of pos.
func parseAt(pos diag.Pos, text string, d *diag.List) []*yml.Node {
	return yml.ParseRendered(pos.Source, text, []int32{pos.Line}, d)
}

// run returns the YAML of one build, or reports its failure at pos.
func run(tree Tree, dir string, patches []Patch, pos diag.Pos, d *diag.List) (built string, ok bool) {
	files := &fileSystem{FileSystem: filesys.MakeFsInMemory(), tree: tree}
	defer files.unmuteStderr()
	root := path.Join(mount, dir)
	if len(patches) > 0 {
		root = files.addPatchOverlay(root, patches)
	}
	built, err := runKustomize(files, root)
	d.Add(files.diagnostics)
	if files.diagnostics.HasErrors() {
		return "", false
	}
	if err == nil {
		return built, true
	}
	reason := errorText(err)
	failure := d.Errorf(pos, "Kustomize cannot build %s: %s", dir, reason)
	if len(patches) > 0 {
		failure.WithHint("it builds without this patch; check the patch's target and paths")
		return "", false
	}
	failure.WithHint("every file that it names must be inside the catalog")
	files.noteLikelyCauses(failure, reason)
	return "", false
}

func runKustomize(files filesys.FileSystem, root string) (string, error) {
	resources, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(files, root)
	if err != nil {
		return "", err
	}
	text, err := resources.AsYaml()
	return string(text), err
}

// errorText returns Kustomize's error on one line, with paths as they are in the catalog.
func errorText(err error) string {
	oneLine := strings.Join(strings.Fields(err.Error()), " ")
	return strings.ReplaceAll(oneLine, mount+"/", "")
}

// noteLikelyCauses adds to a failed build's error the places that Kustomize's reason is most likely about.
// Kustomize itself gives no position.
func (f *fileSystem) noteLikelyCauses(failure *diag.Diagnostic, reason string) {
	for _, syntaxError := range f.syntaxErrors {
		failure.WithNote(syntaxError.Pos, "%s", syntaxError.Message)
	}
	f.lastKustomization.Walk(func(_ yml.Path, n *yml.Node) bool {
		for _, field := range n.Fields {
			if strings.Contains(reason, "unknown field "+strconv.Quote(field.Key)) {
				failure.WithNote(field.Pos, "the field is here")
			}
		}
		if n.Kind == yml.String && strings.Contains(reason, "from '"+n.Text+"'") {
			failure.WithNote(n.Pos, "it is named here")
		}
		return true
	})
}
