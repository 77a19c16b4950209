package bundledir

import (
	"bytes"
	"maps"
	"path"
	"slices"

	"github.com/aicr/aicr/pkg/internal/base/fileset"
)

// findEdits finds the new place of each edited cluster-values.yaml, and warns of other edits.
func (p *plan) findEdits() {
	for _, name := range p.oldSums.Paths() {
		if !p.isEdited(name) {
			continue
		}
		_, stays := p.newFiles[name]
		switch {
		case fileset.IsClusterValues(name):
			p.keepEdit(name)
		case stays:
			p.warnings.Warnf(p.at(name), "the file was edited by hand, and is now overwritten").
				WithHint("make the change in the recipe, with --set, or in %s", fileset.ClusterValuesFile)
		default:
			p.warnings.Warnf(p.at(name), "the file was edited by hand, and is now removed with the edit")
		}
	}
	p.written.Kept = slices.Sorted(maps.Keys(p.keptEdits))
}

// isEdited reports whether a file of the old bundle holds an edit that must be kept or would be lost.
func (p *plan) isEdited(name string) bool {
	old, exists := p.oldFiles[name]
	if !exists {
		return false
	}
	// Comparing is much cheaper than hashing, and settles most files of a rebuild.
	file, stays := p.newFiles[name]
	if stays && !fileset.IsClusterValues(name) && bytes.Equal(old.data, file.Data) {
		return false
	}
	return fileset.Digest(old.data) != p.oldSums[name]
}

func (p *plan) keepEdit(name string) {
	const hint = "move it out of the folder or delete it, and run aicr bundle again"
	release := fileset.ReleaseOf(name)
	places := counterparts(p.newSums, name)
	if len(places) == 0 {
		p.refusals.Errorf(p.at(name), "the file was edited, but the new bundle has no %s for release %q",
			fileset.ClusterValuesFile, release).WithHint(hint)
		return
	}
	_, taken := p.keptEdits[places[0]]
	if taken || len(places) > 1 {
		p.refusals.Errorf(p.at(name), "the file was edited, but more than one folder is for release %q", release).
			WithHint(hint)
		return
	}
	p.keptEdits[places[0]] = name
}

// counterparts returns the paths in another bundle that can stand for the file at name: the same
// path, or else the cluster-values.yaml of the same release under another number.
func counterparts(other fileset.Checksums, name string) []string {
	if other.Has(name) {
		return []string{name}
	}
	if !fileset.IsClusterValues(name) {
		return nil
	}
	var paths []string
	for p := range other {
		sameFile := fileset.IsClusterValues(p) && path.Base(p) == path.Base(name)
		if sameFile && fileset.ReleaseOf(p) == fileset.ReleaseOf(name) {
			paths = append(paths, p)
		}
	}
	return paths
}
