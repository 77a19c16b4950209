// Package fileset holds a file tree in memory, checks it against its checksums, and is the one
// writer of bundles.
package fileset

import (
	"io/fs"
	"iter"
	"maps"
	"path"
	"slices"
	"strings"
)

const (
	// ChecksumsFile lists every other file of a bundle, in the format of sha256sum.
	ChecksumsFile = "checksums.txt"
	// RecordFile is in every bundle. A list of checksums without it is another tool's.
	RecordFile = "bundle.yaml"

	clusterValuesFile = "cluster-values.yaml"
	// configMapValuesFile is the same for an engine that reads values from the cluster.
	configMapValuesFile = "configmap-values.yaml"

	fileMode fs.FileMode = 0o644
	execMode fs.FileMode = 0o755
	dirMode  fs.FileMode = 0o755
)

// File is the content of a file, and whether it can be run.
type File struct {
	Data []byte
	Exec bool
}

func (f File) mode() fs.FileMode {
	if f.Exec {
		return execMode
	}
	return fileMode
}

// Set is a file tree, by relative path with slashes.
type Set map[string]File

// Add puts a plain file in the set, in place of any at that path.
func (s Set) Add(path string, data []byte) {
	s[path] = File{Data: data}
}

// AddScript puts an executable file in the set, in place of any at that path.
func (s Set) AddScript(path string, data []byte) {
	s[path] = File{Data: data, Exec: true}
}

// Paths returns the paths in byte order.
func (s Set) Paths() []string {
	return slices.Sorted(maps.Keys(s))
}

// Seal adds checksums.txt, which covers every other file. Call it after the last change.
func (s Set) Seal() {
	s.Add(ChecksumsFile, s.checksums().format())
}

// validPath reports whether a bundle may hold p. Backslashes and line ends are out because the
// programs that check checksums.txt disagree on how to escape them.
func validPath(p string) bool {
	top, _, _ := strings.Cut(p, "/")
	return fs.ValidPath(p) && p != "." && !strings.ContainsAny(p, "\\\n\r\x00") &&
		!strings.EqualFold(top, stagingDir) && !strings.EqualFold(top, ".git")
}

// parents yields the folders above p, outermost first.
func parents(p string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for i := range len(p) {
			if p[i] == '/' && !yield(p[:i]) {
				return
			}
		}
	}
}

// folders returns every folder above the paths.
func folders(paths iter.Seq[string]) map[string]bool {
	dirs := map[string]bool{}
	for p := range paths {
		for dir := range parents(p) {
			dirs[dir] = true
		}
	}
	return dirs
}

// numbered reports whether p starts with NNN-.
func numbered(p string) bool {
	return len(p) >= 4 && p[3] == '-' && strings.Trim(p[:3], "0123456789") == ""
}

// inStep reports whether p is inside a release's folder, where Helm would pick it up. Flux's have no numbers.
func (c checksums) inStep(p string) bool {
	top, _, inside := strings.Cut(p, "/")
	return inside && (numbered(top) || c[top+"/helmrelease.yaml"] != "")
}

func isClusterValues(p string) bool {
	// Deeper down, the name is that of a chart's own file.
	return strings.Count(p, "/") <= 1 && (path.Base(p) == clusterValuesFile || path.Base(p) == configMapValuesFile)
}

// release returns the identity of a cluster-values.yaml, which renumbering does not change.
func release(p string) string {
	dir := path.Dir(p)
	if numbered(dir) {
		return dir[len("NNN-"):]
	}
	return dir
}
