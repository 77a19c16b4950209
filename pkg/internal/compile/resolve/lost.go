package resolve

import (
	"fmt"
	"path"
	"slices"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/compile/catalog"
	"github.com/aicr/aicr/pkg/internal/model/spec"
)

// losses finds what a merge has dropped although its author could not have meant that. An overlay
// that overrides its own ancestor means to, and the base is everyone's ancestor.
type losses struct {
	catalog *catalog.Catalog
	// overlays holds the applied ones by their source.
	overlays map[*diag.Source]*spec.Overlay
	selection
	d *diag.List
}

func (s selection) warnLosses(c *catalog.Catalog, merged *yml.Node, d *diag.List) {
	l := losses{catalog: c, overlays: map[*diag.Source]*spec.Overlay{}, selection: s, d: d}
	for _, overlay := range s.applied {
		l.overlays[overlay.At().Source] = overlay
	}
	for _, ref := range merged.Get("componentRefs").List() {
		l.warnReplacedFiles(ref, "valuesFile")
		l.warnReplacedFiles(ref, "patches")
	}
	if !c.Use.Builtin || c.Use.DataLayers == 0 {
		return
	}
	merged.Walk(func(_ yml.Path, value *yml.Node) bool {
		if !s.isTie(value) {
			l.warnOverruled(value)
		}
		return true
	})
}

// isTie reports whether a value has won over that of an overlay of the same rank, which warnTies reports.
func (s selection) isTie(value *yml.Node) bool {
	var ties diag.List
	s.warnTie(value, &ties)
	return len(ties) > 0
}

// inherits reports whether one value is in an overlay that descends from the other's.
func (l losses) inherits(later, earlier *yml.Node) bool {
	child := l.overlays[l.overlayOf(later)]
	parent := l.overlays[l.overlayOf(earlier)]
	if parent == nil {
		return false
	}
	return parent == l.catalog.Base || child != nil && slices.Contains(Chain(l.catalog, child, &diag.List{}), parent)
}

// warnReplacedFiles reports the files that are not read because an unrelated overlay names others in that field.
func (l losses) warnReplacedFiles(ref *yml.Node, field string) {
	winner := ref.Get(field)
	if winner == nil || winner.Overrode == nil {
		return
	}
	component := ref.Get("name").Str()
	read := append(fileNames(winner), "components/"+component+"/values.yaml")
	later := []*yml.Node{winner}
	for old := winner.Overrode; old != nil; old = old.Overrode {
		isMeant := slices.ContainsFunc(later, func(other *yml.Node) bool { return l.inherits(other, old) })
		later = append(later, old)
		for _, name := range fileNames(old) {
			if isMeant || slices.Contains(read, name) {
				continue
			}
			l.d.Warnf(winner.Pos, "this replaces the %s of %s, so %s is not read", field, component, name).
				WithNote(old.Pos, "%s names it here", old.Pos.Source.Role).
				WithHint("%s; if it is meant, make the other overlay this one's `base`", keepBothHint(field))
		}
	}
}

func keepBothHint(field string) string {
	if field == "patches" {
		return "list both overlays' patches here"
	}
	return "list this file under `valuesFiles`, which add up"
}

// fileNames returns the paths in a text or in a list of them.
func fileNames(value *yml.Node) []string {
	if value.IsScalar() {
		return []string{path.Clean(value.Text)}
	}
	var names []string
	for _, item := range value.List() {
		names = append(names, path.Clean(item.Text))
	}
	return names
}

// warnOverruled reports a user's value that the built-in catalog overrides, out of the user's sight.
func (l losses) warnOverruled(value *yml.Node) {
	own := Overruled(value)
	if own == nil || l.inherits(value, own) {
		return
	}
	hint := "mixins apply after all overlays; to change one, put a copy at the same path in your catalog"
	if leaf := l.leafOf[value.Pos.Source]; leaf != nil {
		hint = fmt.Sprintf("set it in an overlay with `base: %s` and the criteria %s", leaf.Name(), leaf.Spec.Criteria)
	}
	l.d.Warnf(own.Pos, "this has no effect: the built-in %s overrides it", value.Pos.Source.Role).
		WithNote(value.Pos, "this one wins").
		WithHint("%s", hint)
}

// Overruled returns the user's last word on a value, if the built-in catalog has replaced it with another.
func Overruled(value *yml.Node) *yml.Node {
	if value.Overrode == nil || !catalog.IsBuiltin(value.Pos.File()) {
		return nil
	}
	own := value.Overrode
	for own != nil && catalog.IsBuiltin(own.Pos.File()) {
		own = own.Overrode
	}
	if own == nil || yml.Equal(own, value) {
		return nil
	}
	return own
}
