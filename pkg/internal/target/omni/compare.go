package omni

import (
	"slices"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/catalog"
	"github.com/aicr/aicr/pkg/internal/plan"
)

// Compare warns about what Omni would do badly on going from the previous bundle to p.
func Compare(p, previous *plan.Plan, d *diag.List) {
	now, before := oneTimeGroups(p), oneTimeGroups(previous)
	for _, r := range p.Releases {
		i := slices.IndexFunc(previous.Releases, func(old *plan.Release) bool { return old.Name == r.Name && old.Rendered != nil })
		if i < 0 {
			continue
		}
		old := previous.Releases[i]
		switch {
		case old.Rendered.SyncMode != r.Rendered.SyncMode:
			d.Warnf(r.At("syncMode"), "the mode of %s changes from %s to %s, which is not safe in Omni", r.Name, old.Rendered.SyncMode, r.Rendered.SyncMode).
				WithNote(old.At(), "the bundle before").WithHint("to one-time, Omni deletes the objects and creates them again; to full, it fails every full group")
		case slices.ContainsFunc(now[r.Name], func(g groupID) bool { return !slices.Contains(before[r.Name], g) }):
			d.Warnf(r.At("syncMode"), "a one-time group of %s has a new name or place in the template, so Omni may apply it again", r.Name).
				WithNote(old.At(), "the bundle before").WithHint("that would overwrite what was changed in the cluster since; save those changes first")
		}
	}
}

// groupID is what Omni tells groups apart by.
type groupID struct {
	place int
	file  string
}

// oneTimeGroups returns those of each release. They come first in the template.
func oneTimeGroups(p *plan.Plan) map[string][]groupID {
	groups, place := map[string][]groupID{}, 0
	for _, r := range p.Releases {
		if r.Rendered == nil || r.Rendered.SyncMode != catalog.SyncOneTime {
			continue
		}
		for _, step := range r.Rendered.Steps {
			groups[r.Name] = append(groups[r.Name], groupID{place, step.File})
			place++
		}
	}
	return groups
}
