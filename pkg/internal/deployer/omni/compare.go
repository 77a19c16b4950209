package omni

import (
	"bytes"
	"slices"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/deployer/layout"
	"github.com/aicr/aicr/pkg/internal/model/plan"
	"github.com/aicr/aicr/pkg/internal/model/spec"
)

const modeHint = "to one-time, Omni deletes the objects and creates them again; to full, it fails every full group"

// Compare warns about what Omni would do badly on going from the previous bundle to p.
func Compare(p, previous *plan.Plan, stored layout.Stored, d *diag.List) {
	now := oneTimeGroups(p)
	before := oneTimeGroups(previous)
	compareObjects(p, readObjects(previous, stored, len(now)+len(before) > 0), d)
	for _, r := range p.Releases {
		i := slices.IndexFunc(previous.Releases, func(old *plan.Release) bool { return old.Name == r.Name && old.Rendered != nil })
		if i < 0 {
			continue
		}
		old := previous.Releases[i]
		switch {
		case old.Rendered.SyncMode != r.Rendered.SyncMode:
			d.Warnf(r.At("syncMode"), "the mode of %s changes from %s to %s, which is not safe in Omni", r.Name, old.Rendered.SyncMode, r.Rendered.SyncMode).
				WithNote(old.At(), "the bundle before").WithHint(modeHint)
		case slices.ContainsFunc(now[r.Name], func(g groupID) bool { return !slices.Contains(before[r.Name], g) }):
			d.Warnf(r.At("syncMode"), "a one-time group of %s has a new name or place in the template, so Omni may apply it again", r.Name).
				WithNote(old.At(), "the bundle before").WithHint("that would overwrite what was changed in the cluster since; save those changes first")
		}
	}
}

type held struct {
	kube.Object
	release *plan.Release
}

// readObjects parses all groups only if there are two modes, and otherwise just those with a Job.
func readObjects(p *plan.Plan, stored layout.Stored, all bool) map[[4]string]held {
	objects := map[[4]string]held{}
	for _, r := range p.Releases {
		if r.Rendered == nil {
			continue
		}
		for _, step := range r.Rendered.Steps {
			if name := r.Folder + "/" + step.File; all || bytes.Contains(stored.Files[name].Data, []byte("kind: Job\n")) {
				for _, o := range stored.Objects(name, &diag.List{}) {
					objects[layout.Identity(o)] = held{o, r}
				}
			}
		}
	}
	return objects
}

// compareObjects finds the objects that change mode by changing release, as a shared Namespace
// does when its first user comes or goes, and the Jobs that cannot be changed in place.
func compareObjects(p *plan.Plan, before map[[4]string]held, d *diag.List) {
	for _, r := range p.Releases {
		for _, o := range r.Rendered.Objects() {
			old, known := before[layout.Identity(o)]
			switch {
			case !known:
			case old.release.Name != r.Name && old.release.Rendered.SyncMode != r.Rendered.SyncMode:
				d.Warnf(r.At("syncMode"), "%s %s moves from %s (%s) to %s (%s), which is not safe in Omni",
					o.Kind(), o.Name(), old.release.Name, old.release.Rendered.SyncMode, r.Name, r.Rendered.SyncMode).WithHint(modeHint)
			case o.APIVersion() == "batch/v1" && o.Kind() == "Job" && r.Rendered.SyncMode == spec.SyncFull &&
				old.Node.Get("spec", "ttlSecondsAfterFinished") == nil && !yml.Equal(old.Node.Get("spec", "template"), o.Node.Get("spec", "template")):
				d.Warnf(r.At(), "Job %s of %s changes, and Omni does not replace a Job", o.Name(), r.Name).
					WithHint("delete it in the cluster after the template is synced; until then it blocks every full group")
			}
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
	groups := map[string][]groupID{}
	place := 0
	for _, r := range p.Releases {
		if r.Rendered == nil || r.Rendered.SyncMode != spec.SyncOneTime {
			continue
		}
		for _, step := range r.Rendered.Steps {
			groups[r.Name] = append(groups[r.Name], groupID{place, step.File})
			place++
		}
	}
	return groups
}
