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
	// broughtBy holds, for each applied overlay but the base, the leaf that first needed it.
	broughtBy map[*diag.Source]*leaf
}

type leaf struct {
	*spec.Overlay
	// chain runs from the root to the leaf, without the base.
	chain []*spec.Overlay
	rank  int
}

func selectOverlays(c *catalog.Catalog, cluster *spec.Criteria, d *diag.List) selection {
	s := selection{broughtBy: map[*diag.Source]*leaf{}}
	ancestors := map[*spec.Overlay]bool{}
	for _, o := range c.Overlays {
		if o == c.Base || !o.Spec.Criteria.Matches(cluster) {
			continue
		}
		chain := Chain(c, o, d)
		for _, ancestor := range chain[:len(chain)-1] {
			ancestors[ancestor] = true
		}
		s.leaves = append(s.leaves, &leaf{o, chain, o.Spec.Criteria.Specificity()})
	}
	s.leaves = slices.DeleteFunc(s.leaves, func(l *leaf) bool { return ancestors[l.Overlay] })
	slices.SortStableFunc(s.leaves, func(a, b *leaf) int { return cmp.Compare(a.rank, b.rank) })

	if c.Base != nil {
		s.applied = append(s.applied, c.Base)
		warnIgnoredOnBase(c.Base, d)
	}
	for _, l := range s.leaves {
		for _, o := range l.chain {
			if src := o.At().Source; s.broughtBy[src] == nil {
				s.broughtBy[src], s.applied = l, append(s.applied, o)
			}
		}
	}
	return s
}

// Chain returns an overlay's ancestors, root first, and then the overlay. The base is left out.
func Chain(c *catalog.Catalog, o *spec.Overlay, d *diag.List) []*spec.Overlay {
	chain := []*spec.Overlay{o}
	for o.Spec.Base != "" && o.Spec.Base != catalog.BaseName {
		parent := c.Overlay(o.Spec.Base)
		if parent == nil {
			d.Errorf(o.Spec.At("base"), "overlay %q inherits from %q, which does not exist", o.Name(), o.Spec.Base).
				WithChoices(o.Spec.Base, overlayNames(c.Overlays))
			break
		}
		if i := slices.Index(chain, parent); i >= 0 {
			d.Errorf(o.Spec.At("base"), "overlays inherit from each other: %s -> %s", strings.Join(overlayNames(chain[i:]), " -> "), parent.Name()).
				WithHint("remove one `base`")
			break
		}
		if parent == c.Base {
			break
		}
		chain = append(chain, parent)
		o = parent
	}
	slices.Reverse(chain)
	return chain
}

func overlayNames(overlays []*spec.Overlay) []string {
	names := make([]string, len(overlays))
	for i, o := range overlays {
		names[i] = o.Name()
	}
	return names
}

func warnIgnoredOnBase(base *spec.Overlay, d *diag.List) {
	spec := base.Spec
	if len(spec.Mixins) > 0 {
		d.Warnf(spec.Node.KeyAt("mixins"), "mixins have no effect on the base overlay").
			WithHint("list them in an overlay with `criteria: {}`, which also always applies")
	}
	if spec.Criteria != nil && spec.Criteria.Specificity() > 0 {
		d.Warnf(spec.Node.KeyAt("criteria"), "criteria have no effect on the base overlay, which always applies")
	}
	if spec.Base != "" && spec.Base != catalog.BaseName {
		d.Errorf(spec.At("base"), "the base overlay cannot inherit from another")
	}
}

// missingOS returns the OSes to choose from if the cluster's service can only be served once one is known.
func (s selection) missingOS(c *catalog.Catalog, cluster *spec.Criteria) []string {
	served := slices.ContainsFunc(s.leaves, func(l *leaf) bool {
		return l.Spec.Criteria.Service == cluster.Service && l.Spec.Criteria.Accelerator == cluster.Accelerator
	})
	if served || cluster.Service == spec.Any || cluster.OS != spec.Any {
		return nil
	}
	return declared(c.Overlays, spec.OS, func(o *spec.Overlay) bool {
		withOS := *cluster
		withOS.OS = o.Spec.Criteria.OS
		return o.Spec.Criteria.Matches(&withOS)
	})
}

func (s selection) checkOS(c *catalog.Catalog, cluster *spec.Criteria, d *diag.List) bool {
	choices := s.missingOS(c, cluster)
	if len(choices) > 0 {
		d.Errorf(diag.Pos{}, "an OS is required for %s", cluster).WithHint("add --os and %s", offer(spec.OS, "", choices))
	}
	return len(choices) == 0
}

// warnTies reports each value that only the alphabet decided.
func (s selection) warnTies(merged *yml.Node, d *diag.List) {
	merged.Walk(func(_ yml.Path, n *yml.Node) bool {
		winner := s.broughtBy[n.Pos.Source]
		// A leaf's last word is the one that counts, so what it inherits is skipped.
		heard := []*leaf{winner}
		for old := n.Overrode; winner != nil && old != nil; old = old.Overrode {
			loser := s.broughtBy[old.Pos.Source]
			if loser == nil || loser.rank != winner.rank || slices.ContainsFunc(heard, func(l *leaf) bool { return l.inherits(old.Pos.Source) }) {
				continue
			}
			heard = append(heard, loser)
			if !yml.Equal(n, old) {
				d.Warnf(n.Pos, "overlays %q and %q rank equally and disagree; %q wins by its name", loser.Name(), winner.Name(), winner.Name()).
					WithNote(old.Pos, "this is overridden").WithHint("make one the `base` of the other, or give one more criteria")
				break
			}
		}
		return true
	})
}

func (l *leaf) inherits(src *diag.Source) bool {
	return slices.ContainsFunc(l.chain, func(o *spec.Overlay) bool { return o.At().Source == src })
}
