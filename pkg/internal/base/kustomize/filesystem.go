package kustomize

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/yml"
)

// mount is where Kustomize sees the tree. Nothing lies beside it, so no path can leave it.
const mount = "/catalog"

// fileSystem shows a Tree to Kustomize, and withholds each file that would make it use the network.
type fileSystem struct {
	filesys.FileSystem
	tree        Tree
	diagnostics diag.List
	// suspects are the syntax errors of the other YAML files read, and last is the latest
	// kustomization. They place a failure, for which Kustomize gives no position.
	suspects diag.List
	last     *yml.Node
}

func inTree(name string) (string, bool) {
	rest, ok := strings.CutPrefix(path.Clean(name)+"/", mount+"/")
	return path.Clean(rest), ok
}

func (f *fileSystem) stat(name string) (isDir, exists bool) {
	inner, ok := inTree(name)
	if !ok {
		return f.FileSystem.IsDir(name), f.FileSystem.Exists(name)
	}
	info, err := fs.Stat(f.tree, inner)
	return err == nil && info.IsDir(), err == nil
}

func (f *fileSystem) IsDir(name string) bool {
	isDir, _ := f.stat(name)
	return isDir
}

func (f *fileSystem) Exists(name string) bool {
	_, exists := f.stat(name)
	return exists
}

func (f *fileSystem) CleanedAbs(name string) (filesys.ConfirmedDir, string, error) {
	name = path.Clean(name)
	isDir, exists := f.stat(name)
	switch {
	case !exists:
		return "", "", &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
	case isDir:
		return filesys.ConfirmedDir(name), "", nil
	}
	return filesys.ConfirmedDir(path.Dir(name)), path.Base(name), nil
}

func (f *fileSystem) ReadFile(name string) ([]byte, error) {
	inner, ok := inTree(name)
	if !ok {
		return f.FileSystem.ReadFile(name)
	}
	data, err := yml.ReadFS(f.tree, inner, yml.MaxFileSize)
	if err != nil {
		return nil, err
	}
	f.screen(inner, data)
	if f.diagnostics.HasErrors() {
		return nil, errors.New("refused")
	}
	return data, nil
}

// screen reports the remote references of a kustomization or of a plugin's configuration.
func (f *fileSystem) screen(name string, data []byte) {
	// Other files may be anything, such as a generator's input, so they need not parse.
	isKustomization := slices.Contains(konfig.RecognizedKustomizationFileNames(), path.Base(name))
	d := &diag.List{}
	if isKustomization {
		d = &f.diagnostics
	} else if ext := path.Ext(name); ext == ".yaml" || ext == ".yml" {
		d = &f.suspects
	}
	if src := yml.NewSource(f.tree.Name(name), data, d); src != nil {
		for _, doc := range yml.Parse(src, d) {
			if isKustomization {
				f.last = doc
				f.refuseRemote(doc)
			}
			f.screenPlugins(doc)
		}
	}
}

func (f *fileSystem) screenPlugins(doc *yml.Node) {
	if doc.Get("apiVersion").Str() == konfig.BuiltinPluginApiVersion {
		f.refuseRemote(doc)
	}
	for _, item := range doc.Get("items").List() {
		f.screenPlugins(item)
	}
}

func (f *fileSystem) refuseRemote(doc *yml.Node) {
	// Kustomize ignores the case of these names.
	const inlineFields = " generators transformers validators patchesstrategicmerge paths "
	const pathFields = inlineFields + "resources bases components crds configurations path files env envs targetfilepath "
	doc.Walk(func(at yml.Path, n *yml.Node) bool {
		if n.Kind != yml.String || len(at) == 0 {
			return true
		}
		field := at[len(at)-1]
		if field.Index >= 0 && len(at) > 1 {
			field = at[len(at)-2]
		}
		key := " " + strings.ToLower(field.Key) + " "
		switch {
		case !strings.Contains(pathFields, key):
		case strings.Contains(inlineFields, key) && isInline(n):
			for _, inline := range yml.ParseRendered(n.Pos.Source, n.Text, []int32{n.Pos.Line}, &f.diagnostics) {
				f.screenPlugins(inline)
			}
		case isRemote(n.Text):
			f.diagnostics.Errorf(n.Pos, "the kustomization refers to the remote %s, which is never fetched unasked", n.Text).
				WithHint("copy it into the catalog, or make it the component's `source`")
		}
		return true
	})
}

// isInline reports whether text that may be a path is an object instead.
func isInline(n *yml.Node) bool {
	docs := yml.ParseRendered(n.Pos.Source, n.Text, []int32{n.Pos.Line}, &diag.List{})
	return len(docs) > 0 && docs[0].Get("apiVersion") != nil
}

// isRemote accepts more than Kustomize would clone or download, never less.
func isRemote(ref string) bool {
	ref = strings.ToLower(ref)
	first, _, _ := strings.Cut(ref, "/")
	return strings.Contains(ref, "://") || strings.ContainsAny(first, ":@") || first == "github.com"
}

// locate adds to a failed build's error the places that its message is most likely about.
func (f *fileSystem) locate(e *diag.Diagnostic) {
	for _, suspect := range f.suspects {
		e.WithNote(suspect.Pos, "%s", suspect.Message)
	}
	f.last.Walk(func(_ yml.Path, n *yml.Node) bool {
		for _, field := range n.Fields {
			if strings.Contains(e.Message, "unknown field "+strconv.Quote(field.Key)) {
				e.WithNote(field.Pos, "the field is here")
			}
		}
		if n.Kind == yml.String && strings.Contains(e.Message, "from '"+n.Text+"'") {
			e.WithNote(n.Pos, "it is named here")
		}
		return true
	})
}

// tidy returns Kustomize's error with paths as they are in the catalog.
func tidy(err error) string {
	return strings.ReplaceAll(strings.Join(strings.Fields(err.Error()), " "), mount+"/", "")
}
