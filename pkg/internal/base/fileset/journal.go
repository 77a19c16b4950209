package fileset

import (
	"maps"
	"slices"
	"strconv"
	"strings"
)

// A write stages the new files and a journal in stagingDir. From then on it only renames: the old
// files out, checksums.txt first, and the new ones in, checksums.txt last. That last rename commits
// the write. Until then the slots in stagingDir show how far it got, so that it can be undone,
// by the same code after an error as after a kill.
const (
	stagingDir   = ".aicr-staging"
	journalFile  = stagingDir + "/journal"
	journalDraft = stagingDir + "/draft"

	journalVersion = 1
)

// The kinds of slot in stagingDir. A slot's name is its kind and an index into the journal.
const (
	oldSlot  = "old-"  // Out[i], once it has left
	newSlot  = "new-"  // In[i], until it has entered
	backSlot = "back-" // Files[i], once it has been withdrawn again
)

func slot(kind string, i int) string {
	return stagingDir + "/" + kind + strconv.Itoa(i)
}

// journal lists the renames of one write, in order.
type journal struct {
	Version int `json:"version"`
	// Out holds files, and folders after their contents.
	Out []string `json:"out"`
	// In holds files and whole new folders.
	In []string `json:"in"`
	// Files holds every file in or under the paths of In.
	Files []newFile `json:"files"`
}

type newFile struct {
	Path   string `json:"path"`
	Digest string `json:"digest"`
	// In is the index of the rename that brings the file in.
	In int `json:"in"`
	// Replaces is the index in Out of the file that it succeeds, or -1.
	Replaces int `json:"replaces"`
}

// staged returns where the file waits to enter.
func (j *journal) staged(f newFile) string {
	return slot(newSlot, f.In) + f.Path[len(j.In[f.In]):]
}

func (p *plan) journal() *journal {
	j := &journal{Version: journalVersion, Out: checksumsLast(slices.Collect(maps.Keys(p.out)))}
	slices.Reverse(j.Out)
	outIndex := make(map[string]int, len(j.Out))
	for i, name := range j.Out {
		outIndex[name] = i
	}
	// Paths under one folder sort next to each other.
	for _, name := range checksumsLast(slices.Collect(maps.Keys(p.in))) {
		if root := p.newRoot(name); len(j.In) == 0 || j.In[len(j.In)-1] != root {
			j.In = append(j.In, root)
		}
		f := newFile{Path: name, Digest: p.sums[name], In: len(j.In) - 1, Replaces: -1}
		before := sameRelease(p.listed, name)
		if from, ok := p.carried[name]; ok {
			f.Digest = digest(p.in[name].data)
			before = []string{from}
		}
		if len(before) == 1 && p.found.isFile(before[0]) && p.out[before[0]] &&
			slices.Equal(sameRelease(p.sums, before[0]), []string{name}) {
			f.Replaces = outIndex[before[0]]
		}
		j.Files = append(j.Files, f)
	}
	return j
}

// newRoot returns the outermost folder above name that does not exist yet, or else name. A new
// folder enters with a single rename, which makes a first build about as cheap as a copy.
func (p *plan) newRoot(name string) string {
	for dir := range parents(name) {
		if !p.found.isDir(dir) {
			return dir
		}
	}
	return name
}

func checksumsLast(paths []string) []string {
	slices.Sort(paths)
	if i := slices.Index(paths, ChecksumsFile); i >= 0 {
		return append(slices.Delete(paths, i, i+1), ChecksumsFile)
	}
	return paths
}

// valid reports whether the journal can be followed without leaving the folder.
func (j *journal) valid() bool {
	if j.Version != journalVersion || len(j.In) == 0 || j.In[len(j.In)-1] != ChecksumsFile {
		return false
	}
	for _, f := range j.Files {
		if !validPath(f.Path) || f.In < 0 || f.In >= len(j.In) || f.Replaces >= len(j.Out) ||
			!strings.HasPrefix(f.Path+"/", j.In[f.In]+"/") {
			return false
		}
	}
	return !slices.ContainsFunc(slices.Concat(j.Out, j.In), func(p string) bool { return !validPath(p) })
}
