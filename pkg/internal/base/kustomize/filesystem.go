package kustomize

import (
	"errors"
	"io/fs"
	"path"
	"strings"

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
	// syntaxErrors, of YAML files other than kustomizations, and lastKustomization help to place a failure.
	syntaxErrors      diag.List
	lastKustomization *yml.Node
	// unmute is set while os.Stderr is muted.
	unmute func()
	read   readCount
}

// pathInTree returns a path relative to mount, or false if it lies outside.
func pathInTree(name string) (string, bool) {
	rest, ok := strings.CutPrefix(path.Clean(name)+"/", mount+"/")
	return path.Clean(rest), ok
}

func (f *fileSystem) stat(name string) (isDir, exists bool) {
	inner, ok := pathInTree(name)
	if !ok {
		return f.FileSystem.IsDir(name), f.FileSystem.Exists(name)
	}
	info, err := fs.Stat(f.tree, inner)
	if err != nil {
		return false, false
	}
	return info.IsDir(), true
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
	if !exists {
		return "", "", &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
	}
	if isDir {
		return filesys.ConfirmedDir(name), "", nil
	}
	return filesys.ConfirmedDir(path.Dir(name)), path.Base(name), nil
}

func (f *fileSystem) ReadFile(name string) ([]byte, error) {
	inner, ok := pathInTree(name)
	if !ok {
		return f.FileSystem.ReadFile(name)
	}
	data, err := yml.ReadFS(f.tree, inner, yml.MaxFileSize)
	if err != nil {
		return nil, err
	}
	f.checkFile(inner, data)
	if f.diagnostics.HasErrors() {
		return nil, errors.New("refused")
	}
	return data, nil
}
