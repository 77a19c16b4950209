package fileset

import (
	"bytes"
	"maps"
	"path"
	"slices"

	"github.com/aicr/aicr/pkg/diag"
)

// plan is the difference between a folder and the bundle that it should hold. Making one only reads.
type plan struct {
	dir   string
	files Set
	sums  checksums

	found tree
	// owned holds the files on disk that are ours, and listed the checksums they were written with.
	owned  map[string]content
	listed checksums
	// carried maps the new path of each edited cluster-values.yaml to its present one.
	carried map[string]string

	// out is what leaves the folder, and in is what enters it.
	out map[string]bool
	in  map[string]content

	written Written
	diags   diag.List
	// warnings hold only if the plan is carried out.
	warnings diag.List
}

func newPlan(d disk, found tree, files Set, sums checksums) (*plan, error) {
	p := &plan{
		dir: d.dir, files: files, sums: sums, found: found,
		owned: map[string]content{}, carried: map[string]string{},
		out: map[string]bool{}, in: make(map[string]content, len(files)),
	}
	needed := folders(maps.Keys(files))
	if err := p.survey(d, needed); err != nil {
		return nil, err
	}
	p.followEdits()
	p.compare()
	p.prune(needed)
	p.checkForeign(needed)
	return p, nil
}

// survey reads the files that the folder's checksums.txt makes ours.
func (p *plan) survey(d disk, needed map[string]bool) error {
	if p.found.isFile(ChecksumsFile) {
		list, err := d.read(ChecksumsFile)
		if err != nil {
			return err
		}
		if sums, diags := parseChecksums(list.data, ""); len(diags) == 0 && sums[RecordFile] != "" {
			p.listed = sums
			p.owned[ChecksumsFile] = list
		}
	}
	dirs := folders(maps.Keys(p.listed))
	maps.Copy(dirs, needed)
	err := p.found.descend(d, dirs, p.listed)
	for _, name := range p.listed.paths() {
		if err == nil && p.found.isFile(name) {
			p.owned[name], err = d.read(name)
		}
	}
	return err
}

// followEdits finds the new place of each edited cluster-values.yaml, and warns of other edits.
func (p *plan) followEdits() {
	for _, name := range p.listed.paths() {
		old, ok := p.owned[name]
		file, stays := p.files[name]
		// Comparing is much cheaper than hashing, and settles most files of a rebuild.
		if !ok || stays && !isClusterValues(name) && bytes.Equal(old.data, file.Data) || digest(old.data) == p.listed[name] {
			continue
		}
		switch {
		case isClusterValues(name):
			p.carry(name)
		case !stays:
			p.warnings.Warnf(at(p.dir, name), "the file was edited by hand, and is now removed with the edit")
		case !bytes.Equal(old.data, file.Data):
			p.warnings.Warnf(at(p.dir, name), "the file was edited by hand, and is now overwritten").
				WithHint("make the change in the recipe, with --set, or in %s", clusterValuesFile)
		}
	}
	p.written.Kept = slices.Sorted(maps.Keys(p.carried))
}

func (p *plan) carry(name string) {
	const hint = "move it out of the folder or delete it, and run aicr bundle again"
	places := sameRelease(p.sums, name)
	switch {
	case len(places) == 0:
		p.diags.Errorf(at(p.dir, name), "the file was edited, but the new bundle has no %s for release %q",
			clusterValuesFile, release(name)).WithHint(hint)
	case len(places) > 1 || p.carried[places[0]] != "":
		p.diags.Errorf(at(p.dir, name), "the file was edited, but more than one folder is for release %q",
			release(name)).WithHint(hint)
	default:
		p.carried[places[0]] = name
	}
}

// sameRelease returns the paths in sums that can stand for the file at name.
func sameRelease(sums checksums, name string) []string {
	if sums[name] != "" {
		return []string{name}
	}
	var paths []string
	if isClusterValues(name) {
		for other := range sums {
			if isClusterValues(other) && path.Base(other) == path.Base(name) && release(other) == release(name) {
				paths = append(paths, other)
			}
		}
	}
	return paths
}

// compare decides which files leave and which enter.
func (p *plan) compare() {
	for name, file := range p.files {
		want := content{data: file.Data, mode: file.mode()}
		if from, ok := p.carried[name]; ok {
			// It keeps its mode too, since its owner may have put secrets in it.
			want = p.owned[from]
			want.precious = true
		}
		old, ok := p.owned[name]
		if ok && old.mode == want.mode && bytes.Equal(old.data, want.data) {
			p.written.Unchanged++
			// Even an unchanged list must be away while other files move.
			if name != ChecksumsFile {
				continue
			}
		} else {
			p.written.Changed++
		}
		p.in[name] = want
		if ok {
			p.out[name] = true
		}
	}
	for name := range p.owned {
		if _, ok := p.files[name]; !ok {
			p.out[name] = true
			p.written.Removed++
		}
	}
}

// prune adds the old bundle's folders that will be empty to what leaves.
func (p *plan) prune(needed map[string]bool) {
	ours := folders(maps.Keys(p.listed))
	occupied := map[string]bool{}
	for _, name := range slices.Backward(p.found.paths()) {
		if p.found.isDir(name) && ours[name] && !needed[name] && !occupied[name] {
			p.out[name] = true
		}
		if !p.out[name] {
			occupied[path.Dir(name)] = true
		}
	}
}

// checkForeign reports what is not ours and either blocks the write or spoils the bundle.
func (p *plan) checkForeign(needed map[string]bool) {
	for _, name := range p.found.paths() {
		if _, ours := p.owned[name]; ours || p.out[name] {
			continue
		}
		_, wanted := p.files[name]
		switch {
		case wanted || name == stagingDir || needed[name] && !p.found.isDir(name):
			blocked := p.diags.Errorf(at(p.dir, name), "a %s that is not part of an aicr bundle is in the way", p.found.kind(name)).
				WithHint("move it away, or choose another folder with --output")
			if name == ChecksumsFile && p.found.isFile(name) {
				blocked.WithNote(diag.Pos{}, "a bundle's %s lists %s, and has only well-formed lines with paths inside the folder",
					ChecksumsFile, RecordFile)
			}
		case p.listed.inStep(name) && !p.found.isDir(name):
			p.warnings.Warnf(at(p.dir, name), "this %s is not part of the bundle, so aicr verify and deploy.sh will refuse the bundle",
				p.found.kind(name)).WithHint(strayHint)
		}
	}
}
