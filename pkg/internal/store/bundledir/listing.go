package bundledir

import (
	"io/fs"
	"maps"
	"slices"

	"github.com/aicr/aicr/pkg/internal/base/fileset"
)

// listing maps the paths found in a folder to their types. It holds nothing that lies behind a link.
type listing map[string]fs.FileMode

// descend extends a listing of the top level into dirs and into all of the releases' folders.
func (f folder) descend(found listing, dirs map[string]bool, sums fileset.Checksums) error {
	for queue := found.paths(); len(queue) > 0; queue = queue[1:] {
		p := queue[0]
		if !found.isDir(p) {
			continue
		}
		if !dirs[p] && !sums.InStep(p+"/") {
			continue
		}
		inner, err := f.list(p)
		if err != nil {
			return err
		}
		maps.Copy(found, inner)
		queue = append(queue, inner.paths()...)
	}
	return nil
}

func (l listing) paths() []string {
	return slices.Sorted(maps.Keys(l))
}

func (l listing) has(p string) bool {
	_, ok := l[p]
	return ok
}

func (l listing) isFile(p string) bool {
	return l.has(p) && l[p].IsRegular()
}

func (l listing) isDir(p string) bool {
	return l[p].IsDir()
}

// isLinkOrSpecial reports whether p is of a type that no bundle holds.
func (l listing) isLinkOrSpecial(p string) bool {
	return !l.isFile(p) && !l.isDir(p)
}

// kind names the type of p for a message.
func (l listing) kind(p string) string {
	switch {
	case l.isFile(p):
		return "file"
	case l.isDir(p):
		return "folder"
	case l[p]&fs.ModeSymlink != 0:
		return "symbolic link"
	default:
		return "special file"
	}
}
