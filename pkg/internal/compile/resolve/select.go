package resolve

import (
	"cmp"
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/compile/catalog"
	"github.com/aicr/aicr/pkg/internal/model/spec"
)

// selection is the overlays that apply to a cluster.
type selection struct {
	// leaves are the matches that no other match inherits from, least specific first.
	leaves []*leaf
	// applied is the merge order.
	applied []*spec.Overlay
	// leafOf holds, by the source of each applied overlay but the base, the leaf that first needed it.
	leafOf map[*diag.Source]*leaf
	// namedBy is filled by the merge, with the source of the overlay that lists each of the valuesFiles.
	namedBy map[*diag.Source]*diag.Source
}

// overlayOf returns the source of the overlay that has set a value, itself or through its valuesFiles.
func (s selection) overlayOf(value *yml.Node) *diag.Source {
	return cmp.Or(s.namedBy[value.Pos.Source], value.Pos.Source)
}

type leaf struct {
	*spec.Overlay
	// chain runs from the root to the leaf, without the base.
	chain       []*spec.Overlay
	specificity int
}

func selectOverlays(c *catalog.Catalog, cluster *spec.Criteria, d *diag.List) selection {
	s := selection{leaves: matchingLeaves(c, cluster, d), leafOf: map[*diag.Source]*leaf{}}
	s.namedBy = map[*diag.Source]*diag.Source{}
	if c.Base != nil {
		s.applied = append(s.applied, c.Base)
		checkBase(&c.Base.Spec, d)
	}
	for _, l := range s.leaves {
		for _, overlay := range l.chain {
			if src := overlay.At().Source; s.leafOf[src] == nil {
				s.leafOf[src] = l
				s.applied = append(s.applied, overlay)
			}
		}
	}
	return s
}

func matchingLeaves(c *catalog.Catalog, cluster *spec.Criteria, d *diag.List) []*leaf {
	matches := slices.DeleteFunc(slices.Clone(c.Matching(cluster)), func(o *spec.Overlay) bool { return o == c.Base })
	isAncestor := ancestorsOf(c, matches)
	var leaves []*leaf
	inChain := map[*spec.Overlay]bool{}
	for _, overlay := range matches {
		if isAncestor[overlay] {
			continue
		}
		chain := Chain(c, overlay, d)
		for _, link := range chain {
			inChain[link] = true
		}
		leaves = append(leaves, &leaf{Overlay: overlay, chain: chain, specificity: overlay.Spec.Criteria.Specificity()})
	}
	for _, overlay := range matches {
		if !inChain[overlay] {
			Chain(c, overlay, d) // only a cycle has no leaf, and this reports it
		}
	}
	slices.SortStableFunc(leaves, func(a, b *leaf) int { return cmp.Compare(a.specificity, b.specificity) })
	return leaves
}

// ancestorsOf returns all that the overlays inherit from, and visits each once.
func ancestorsOf(c *catalog.Catalog, overlays []*spec.Overlay) map[*spec.Overlay]bool {
	ancestors := map[*spec.Overlay]bool{}
	for _, overlay := range overlays {
		for hasParent(&overlay.Spec) {
			overlay = c.Overlay(overlay.Spec.Base)
			if overlay == nil || ancestors[overlay] {
				break
			}
			ancestors[overlay] = true
		}
	}
	return ancestors
}

// Chain returns an overlay's ancestors, root first, and then the overlay. The base is left out.
func Chain(c *catalog.Catalog, overlay *spec.Overlay, d *diag.List) []*spec.Overlay {
	chain := []*spec.Overlay{overlay}
	indexOf := map[*spec.Overlay]int{overlay: 0}
	for child := overlay; hasParent(&child.Spec); {
		pos := child.Spec.At("base")
		parent := c.Overlay(child.Spec.Base)
		if parent == nil {
			d.Errorf(pos, "overlay %q inherits from %q, which does not exist", child.Name(), child.Spec.Base).
				WithChoices(child.Spec.Base, overlayNames(c.Overlays))
			break
		}
		if start, seen := indexOf[parent]; seen {
			cycle := append(overlayNames(chain[start:]), parent.Name())
			d.Errorf(pos, "overlays inherit from each other: %s", strings.Join(cycle, " -> ")).
				WithHint("remove one `base`")
			break
		}
		if parent == c.Base {
			break
		}
		indexOf[parent] = len(chain)
		chain = append(chain, parent)
		child = parent
	}
	slices.Reverse(chain)
	return chain
}

// hasParent does not count the base, which applies anyway.
func hasParent(overlay *spec.OverlaySpec) bool {
	return overlay.Base != "" && overlay.Base != catalog.BaseName
}

func overlayNames(overlays []*spec.Overlay) []string {
	var names []string
	for _, overlay := range overlays {
		names = append(names, overlay.Name())
	}
	return names
}

// checkBase reports the fields that mean nothing on the base overlay.
func checkBase(base *spec.OverlaySpec, d *diag.List) {
	if len(base.Mixins) > 0 {
		d.Warnf(base.Node.KeyAt("mixins"), "mixins have no effect on the base overlay").
			WithHint("list them in an overlay with `criteria: {}`, which also always applies")
	}
	if base.Criteria != nil && base.Criteria.Specificity() > 0 {
		d.Warnf(base.Node.KeyAt("criteria"), "criteria have no effect on the base overlay, which always applies")
	}
	if hasParent(base) {
		d.Errorf(base.At("base"), "the base overlay cannot inherit from another")
	}
}

// missingOS returns the OSes to choose from if the cluster's service can only be served once one is known.
func (s selection) missingOS(c *catalog.Catalog, cluster *spec.Criteria) []string {
	if cluster.Service == spec.Any || cluster.OS != spec.Any {
		return nil
	}
	for _, l := range s.leaves {
		if l.Spec.Criteria.Service == cluster.Service && l.Spec.Criteria.Accelerator == cluster.Accelerator {
			return nil
		}
	}
	return servedValues(c, cluster, spec.OS)
}

func (s selection) checkOS(c *catalog.Catalog, cluster *spec.Criteria, d *diag.List) {
	if choices := s.missingOS(c, cluster); len(choices) > 0 {
		d.Errorf(diag.Pos{}, "an OS is required for %s", cluster).
			WithHint("add --os and %s", choicesHint(spec.OS, "", choices))
	}
}

// warnTies reports each value that only the alphabet decided.
func (s selection) warnTies(merged *yml.Node, d *diag.List) {
	merged.Walk(func(_ yml.Path, value *yml.Node) bool {
		s.warnTie(value, d)
		return true
	})
}

func (s selection) warnTie(value *yml.Node, d *diag.List) {
	winner := s.leafOf[s.overlayOf(value)]
	if winner == nil {
		return
	}
	// A leaf's last word is the one that counts, so what a leaf that was compared inherits is skipped.
	compared := []*leaf{winner}
	for old := value.Overrode; old != nil; old = old.Overrode {
		loser := s.leafOf[s.overlayOf(old)]
		if loser == nil || loser.specificity != winner.specificity || anyInherits(compared, s.overlayOf(old)) {
			continue
		}
		if !yml.Equal(value, old) {
			d.Warnf(value.Pos, "overlays %q and %q rank equally and disagree; %q wins by its name",
				loser.Name(), winner.Name(), winner.Name()).
				WithNote(old.Pos, "this is overridden").
				WithHint("make one the `base` of the other, or give one more criteria")
			return
		}
		compared = append(compared, loser)
	}
}

// anyInherits reports whether src is an overlay in the chain of one of the leaves.
func anyInherits(leaves []*leaf, src *diag.Source) bool {
	for _, l := range leaves {
		for _, overlay := range l.chain {
			if overlay.At().Source == src {
				return true
			}
		}
	}
	return false
}
