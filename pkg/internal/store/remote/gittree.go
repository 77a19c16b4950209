package remote

import (
	"bytes"
	"crypto/sha1" //nolint:gosec // Git names its objects so.
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strconv"
	"strings"
	"testing/fstest"
)

const (
	maxBaseEntries = 500_000
	maxBasePath    = 4096
	maxLinkHops    = 40
)

var (
	errDamagedObjects = errors.New("the files do not match the commit")
	errBaseTooLarge   = fmt.Errorf("a base is limited to %d MiB and %d files", maxBaseSize>>20, maxBaseEntries)
)

// gitObjects maps "KIND ID" to an object's content.
type gitObjects map[string][]byte

// parseObjects reads the output of `git cat-file --batch`. It computes each ID afresh, so whatever
// can be reached from a commit's ID is what was committed.
func parseObjects(batch []byte, idLen int) (gitObjects, error) {
	objects := gitObjects{}
	hash := sha1.New() //nolint:gosec // as above
	if idLen == sha256.Size {
		hash = sha256.New()
	}
	for len(batch) > 0 {
		header, rest, _ := bytes.Cut(batch, []byte("\n"))
		fields := strings.SplitN(string(header), " ", 3)
		if len(fields) != 3 {
			return nil, errDamagedObjects
		}
		size, err := strconv.Atoi(fields[2])
		if err != nil || size < 0 || size >= len(rest) {
			return nil, errDamagedObjects
		}
		hash.Reset()
		hash.Write(fmt.Appendf(nil, "%s %d\x00", fields[1], size))
		hash.Write(rest[:size])
		objects[fields[1]+" "+hex.EncodeToString(hash.Sum(nil))] = rest[:size]
		batch = rest[size+1:]
	}
	return objects, nil
}

// gitTree holds the files of one commit in memory. A link is followed only while it stays inside.
type gitTree struct {
	files fstest.MapFS
	links map[string]string
}

func readCommit(batch []byte, commit string) (fs.FS, error) {
	objects, err := parseObjects(batch, len(commit)/2)
	if err != nil {
		return nil, err
	}
	firstLine, _, _ := strings.Cut(string(objects["commit "+commit]), "\n")
	root, ok := strings.CutPrefix(firstLine, "tree ")
	if !ok {
		return nil, errDamagedObjects
	}
	tree := gitTree{files: fstest.MapFS{}, links: map[string]string{}}
	if err := tree.add(objects, ".", root); err != nil {
		return nil, err
	}
	return tree, nil
}

// add fills dir from a tree object, whose entries read "MODE NAME\0ID".
func (t gitTree) add(objects gitObjects, dir, treeID string) error {
	entries, ok := objects["tree "+treeID]
	if !ok {
		return errDamagedObjects
	}
	for idLen := len(treeID) / 2; len(entries) > 0; {
		header, rest, _ := bytes.Cut(entries, []byte{0})
		mode, name, _ := strings.Cut(string(header), " ")
		if len(rest) < idLen || name == "" || name == "." || name == ".." || strings.Contains(name, "/") {
			return errDamagedObjects
		}
		id := hex.EncodeToString(rest[:idLen])
		p := path.Join(dir, name)
		if len(t.files) >= maxBaseEntries || len(p) > maxBasePath {
			return errBaseTooLarge
		}
		entries = rest[idLen:]
		data, isBlob := objects["blob "+id]
		switch {
		case t.files[p] != nil:
			return errDamagedObjects
		case strings.TrimPrefix(mode, "0") == "40000":
			t.files[p] = &fstest.MapFile{Mode: fs.ModeDir | 0o755}
			if err := t.add(objects, p, id); err != nil {
				return err
			}
		case mode == "160000": // a submodule, which a plain clone leaves empty too
			t.files[p] = &fstest.MapFile{Mode: fs.ModeDir | 0o755}
		case !isBlob:
			return errDamagedObjects
		case mode == "120000":
			t.files[p] = &fstest.MapFile{Mode: fs.ModeSymlink}
			t.links[p] = string(data)
		default:
			t.files[p] = &fstest.MapFile{Data: data, Mode: 0o644}
		}
	}
	return nil
}

// Open follows links itself, because MapFS would follow a loop of them for ever.
func (t gitTree) Open(name string) (fs.File, error) {
	if !fs.ValidPath(name) {
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrInvalid}
	}
	at := "."
	hops := 0
	for todo := strings.Split(name, "/"); len(todo) > 0; {
		next := path.Join(at, todo[0])
		todo = todo[1:]
		target, isLink := t.links[next]
		switch {
		case next == ".." || path.IsAbs(target) || hops > maxLinkHops:
			return nil, &fs.PathError{Op: "open", Path: name, Err: errors.New("a link leads out of the repository, or in a circle")}
		case isLink:
			todo = append(strings.Split(target, "/"), todo...)
			hops = hops + 1
		default:
			at = next
		}
	}
	return t.files.Open(at)
}
