package git

import (
	"bytes"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash"
	"io/fs"
	"path"
	"strconv"
	"strings"
)

const maxPathLen = 4096

// The modes in a tree object that are not a plain file's.
const (
	folderMode    = "40000"
	linkMode      = "120000"
	submoduleMode = "160000"
)

// objects holds the content of Git objects. They are parsed here, and not by `git ls-tree` or
// `git archive`, because a build from the cache must verify its files on a machine without git.
type objects map[objectKey][]byte

type objectKey struct{ kind, id string }

// readCommit returns the files of a commit, given the output of `git cat-file --batch`.
func readCommit(batch []byte, commit string) (fs.FS, error) {
	all, err := parseBatch(batch, hashFor(commit))
	if err != nil {
		return nil, err
	}
	firstLine, _, _ := bytes.Cut(all[objectKey{kind: "commit", id: commit}], []byte("\n"))
	rootID, ok := strings.CutPrefix(string(firstLine), "tree ")
	if !ok {
		return nil, errDamaged
	}
	tree := newTreeFS()
	if err := all.addFolder(tree, ".", rootID); err != nil {
		return nil, err
	}
	return tree, nil
}

func hashFor(id string) hash.Hash {
	if len(id) == sha256IDLen {
		return sha256.New()
	}
	return sha1.New()
}

// parseBatch reads records of the form "ID KIND SIZE\nCONTENT\n". It computes each ID afresh, so
// whatever can be reached from a commit's ID is what was committed.
func parseBatch(batch []byte, hasher hash.Hash) (objects, error) {
	all := objects{}
	for len(batch) > 0 {
		header, rest, _ := bytes.Cut(batch, []byte("\n"))
		fields := strings.Split(string(header), " ")
		if len(fields) != 3 {
			return nil, errDamaged
		}
		kind := fields[1]
		size, err := strconv.Atoi(fields[2])
		if err != nil || size < 0 || size >= len(rest) {
			return nil, errDamaged
		}
		content := rest[:size]
		all[objectKey{kind: kind, id: objectID(hasher, kind, content)}] = content
		batch = rest[size+1:]
	}
	return all, nil
}

func objectID(hasher hash.Hash, kind string, content []byte) string {
	hasher.Reset()
	fmt.Fprintf(hasher, "%s %d\x00", kind, len(content))
	hasher.Write(content)
	return hex.EncodeToString(hasher.Sum(nil))
}

type treeEntry struct{ mode, name, id string }

// entries parses a tree object, whose records read "MODE NAME\0" and an ID in binary.
func (o objects) entries(treeID string) ([]treeEntry, error) {
	data, ok := o[objectKey{kind: "tree", id: treeID}]
	if !ok {
		return nil, errDamaged
	}
	idSize := hex.DecodedLen(len(treeID))
	var entries []treeEntry
	for len(data) > 0 {
		header, rest, _ := bytes.Cut(data, []byte{0})
		mode, name, _ := strings.Cut(string(header), " ")
		if len(rest) < idSize || !isFileName(name) {
			return nil, errDamaged
		}
		entries = append(entries, treeEntry{
			mode: strings.TrimPrefix(mode, "0"), // some tools pad a folder's mode
			name: name,
			id:   hex.EncodeToString(rest[:idSize]),
		})
		data = rest[idSize:]
	}
	return entries, nil
}

func isFileName(name string) bool {
	return name != "" && name != "." && name != ".." && !strings.Contains(name, "/")
}

// addFolder fills dir from a tree object.
func (o objects) addFolder(tree treeFS, dir, treeID string) error {
	entries, err := o.entries(treeID)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if err := o.addEntry(tree, path.Join(dir, entry.name), entry); err != nil {
			return err
		}
	}
	return nil
}

func (o objects) addEntry(tree treeFS, p string, entry treeEntry) error {
	if len(tree.files) >= maxFiles || len(p) > maxPathLen {
		return errTooLarge
	}
	if tree.files[p] != nil {
		return errDamaged
	}
	data, isBlob := o[objectKey{kind: "blob", id: entry.id}]
	switch {
	case entry.mode == folderMode:
		tree.addFolder(p)
		return o.addFolder(tree, p, entry.id)
	case entry.mode == submoduleMode:
		tree.addFolder(p) // a plain clone leaves it empty too
	case !isBlob:
		return errDamaged
	case entry.mode == linkMode:
		tree.addLink(p, string(data))
	default:
		tree.addFile(p, data)
	}
	return nil
}
