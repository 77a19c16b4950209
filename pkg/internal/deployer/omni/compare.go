package omni

import (
	"bytes"
	"slices"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/deployer"
	"github.com/aicr/aicr/pkg/internal/deployer/layout"
	"github.com/aicr/aicr/pkg/internal/model/plan"
	"github.com/aicr/aicr/pkg/internal/model/spec"
)

const modeHint = "to one-time, Omni deletes the objects and creates them again; to full, it fails every full group"

func compare(p plan.Plan, previous deployer.Previous, d *diag.List) {
	now := oneTimeGroups(p)
	before := oneTimeGroups(previous.Plan)
	hasTwoModes := len(now)+len(before) > 0
	oldObjects := readObjects(previous, hasTwoModes)
	for _, r := range p.Releases {
		for _, o := range layout.Objects(r) {
			if old, known := oldObjects[o.ID()]; known {
				compareObject(r, o, old, d)
			}
		}
		old, known := previous.Plan.Release(r.Name)
		if _, rendered := old.Rendered(); !known || !rendered {
			continue
		}
		isNew := func(id groupID) bool { return !slices.Contains(before[r.Name], id) }
		compareRelease(r, old, slices.ContainsFunc(now[r.Name], isNew), d)
	}
}

func compareRelease(r, old plan.Release, hasNewOneTimeGroup bool, d *diag.List) {
	if old.SyncMode != r.SyncMode {
		const message = "the mode of %s changes from %s to %s, which is not safe in Omni"
		d.Warnf(r.At("syncMode"), message, r.Name, old.SyncMode, r.SyncMode).
			WithNote(old.At(), "the bundle before").
			WithHint(modeHint)
	} else if hasNewOneTimeGroup {
		const message = "a one-time group of %s has a new name or place in the template, so Omni may apply it again"
		d.Warnf(r.At("syncMode"), message, r.Name).
			WithNote(old.At(), "the bundle before").
			WithHint("that would overwrite what was changed in the cluster since; save those changes first")
	}
}

// oldObject is an object of the previous bundle.
type oldObject struct {
	kube.Object
	release, mode string
}

// readObjects parses all groups only if asked, and otherwise just those with a Job.
func readObjects(previous deployer.Previous, all bool) map[kube.ID]oldObject {
	objects := map[kube.ID]oldObject{}
	for _, r := range previous.Plan.Releases {
		for _, step := range layout.Steps(r) {
			name := r.Folder + "/" + step.File
			if !all && !bytes.Contains(previous.Files.Files[name].Data, []byte("kind: Job\n")) {
				continue
			}
			for _, o := range previous.Files.Objects(name, &diag.List{}) {
				objects[o.ID()] = oldObject{Object: o, release: r.Name, mode: r.SyncMode}
			}
		}
	}
	return objects
}

// compareObject finds an object that changes mode by changing release, as a shared Namespace does
// when its first user comes or goes, and a Job that cannot be changed in place.
func compareObject(r plan.Release, o kube.Object, old oldObject, d *diag.List) {
	if old.release != r.Name && old.mode != r.SyncMode {
		const message = "%s %s moves from %s (%s) to %s (%s), which is not safe in Omni"
		d.Warnf(r.At("syncMode"), message, o.Kind(), o.Name(), old.release, old.mode, r.Name, r.SyncMode).
			WithHint(modeHint)
		return
	}
	isSyncedJob := isJob(o) && r.SyncMode == spec.SyncFull
	stays := old.Node.Get("spec", "ttlSecondsAfterFinished") == nil
	if isSyncedJob && stays && !yml.Equal(old.Node.Get("spec", "template"), o.Node.Get("spec", "template")) {
		d.Warnf(r.At(), "Job %s of %s changes, and Omni does not replace a Job", o.Name(), r.Name).
			WithHint("delete it in the cluster after the template is synced; until then it blocks every full group")
	}
}

// groupID is what Omni tells groups apart by.
type groupID struct {
	place int
	file  string
}

// oneTimeGroups returns those of each release. They come first in the template.
func oneTimeGroups(p plan.Plan) map[string][]groupID {
	groups := map[string][]groupID{}
	place := 0
	for _, r := range p.Releases {
		if r.SyncMode != spec.SyncOneTime {
			continue
		}
		for _, step := range layout.Steps(r) {
			groups[r.Name] = append(groups[r.Name], groupID{place: place, file: step.File})
			place++
		}
	}
	return groups
}
