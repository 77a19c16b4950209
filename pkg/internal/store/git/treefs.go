package git

import (
	"errors"
	"io/fs"
	"path"
	"strings"
	"testing/fstest"
)

const maxLinkHops = 40

// treeFS holds the files of one commit in memory. A link is followed only while it stays inside.
type treeFS struct {
	files fstest.MapFS
	links map[string]string
}

func newTreeFS() treeFS {
	return treeFS{files: fstest.MapFS{}, links: map[string]string{}}
}

func (t treeFS) addFile(p string, data []byte) {
	t.files[p] = &fstest.MapFile{Data: data, Mode: 0o644}
}

func (t treeFS) addFolder(p string) {
	t.files[p] = &fstest.MapFile{Mode: fs.ModeDir | 0o755}
}

func (t treeFS) addLink(p, target string) {
	t.files[p] = &fstest.MapFile{Mode: fs.ModeSymlink}
	t.links[p] = target
}

func (t treeFS) Open(name string) (fs.File, error) {
	if !fs.ValidPath(name) {
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrInvalid}
	}
	resolved, ok := t.resolve(name)
	if !ok {
		err := errors.New("a link leads out of the repository, or in a circle")
		return nil, &fs.PathError{Op: "open", Path: name, Err: err}
	}
	return t.files.Open(resolved)
}

// resolve follows the links in a path. MapFS would follow a loop of them for ever.
func (t treeFS) resolve(name string) (string, bool) {
	resolved := "."
	remaining := strings.Split(name, "/")
	hops := 0
	for len(remaining) > 0 {
		next := path.Join(resolved, remaining[0])
		remaining = remaining[1:]
		target, isLink := t.links[next]
		if next == ".." || path.IsAbs(target) || hops > maxLinkHops {
			return "", false
		}
		if isLink {
			remaining = append(strings.Split(target, "/"), remaining...)
			hops++
		} else {
			resolved = next
		}
	}
	return resolved, true
}
