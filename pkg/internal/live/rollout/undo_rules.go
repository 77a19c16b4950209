package rollout

import (
	"math"
	"slices"
	"time"

	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/live/releases"
	"github.com/aicr/aicr/pkg/internal/model/record"
)

// defaultTarget returns the run to go back to so as to undo the last one that has not been undone, or
// Previous if there is none. A rollback that did not succeed is tried again, and so is one that left out a
// release which is now chosen.
func defaultTarget(runs []*record.Run, isChosen func(release string) bool) int {
	last := math.MaxInt // the runs after it have been undone
	for _, run := range slices.Backward(runs) {
		if run.Number > last {
			continue
		}
		switch {
		case run.Status == Undone:
			last = run.Number - 1
		case run.Kind == KindSync:
			return run.Number - 1
		case run.Status == Succeeded && !slices.ContainsFunc(run.LeftOut, isChosen):
			last = run.To
		default:
			return run.To
		}
	}
	return Previous
}

// copies maps the time of each revision that a rollback made to that of the first with its content.
type copies map[time.Time]time.Time

func copiesIn(runs []*record.Run) copies {
	known := copies{}
	for _, run := range runs {
		for _, c := range run.Changes {
			if c.CopyOf != nil && c.After != nil && c.Doing == "" {
				known[c.After.Made.UTC()] = known.original(c.CopyOf.Made)
			}
		}
	}
	return known
}

func (known copies) original(made time.Time) time.Time {
	if first, isCopy := known[made.UTC()]; isCopy {
		return first
	}
	return made.UTC()
}

// isAt reports whether a release whose latest revision is latest has the content of target.
func (known copies) isAt(latest, target *record.RunRevision) bool {
	if latest == nil || target == nil {
		return latest == target
	}
	isInForce := latest.Status == releases.StatusDeployed || latest.Status == target.Status
	return isInForce && known.original(latest.Made).Equal(known.original(target.Made))
}

// find returns the newest revision with the content of target, or nil.
func (known copies) find(history []*releases.Revision, target *record.RunRevision) *releases.Revision {
	for _, r := range slices.Backward(history) {
		if known.original(r.Deployed).Equal(known.original(target.Made)) {
			return r
		}
	}
	return nil
}

// sources returns the revisions that would undo changes, each with the times of the targets that it stands for.
func (known copies) sources(
	history []*releases.Revision, changes []*record.RunChange,
) map[*releases.Revision][]time.Time {
	targets := map[*releases.Revision][]time.Time{}
	for _, c := range changes {
		if c.Undo == nil {
			continue
		}
		if source := known.find(history, c.Undo); source != nil {
			targets[source] = append(targets[source], c.Undo.Made)
		}
	}
	return targets
}

// undo is how one release goes back.
type undo struct {
	releases.ID
	// changes are those to undo, in order. There is at least one.
	changes []*record.RunChange
	// isInterleaved is true if something else has changed the release between two of them.
	isInterleaved bool

	// latest and source are as the cluster has them. source holds the target's content, unless saved does.
	latest, source *releases.Revision
	saved          *helmRecord
}

// target is nil for a release that is to be removed.
func (u *undo) target() *record.RunRevision { return u.changes[0].Undo }

// left returns the revision that the last change left.
func (u *undo) left() *record.RunRevision { return u.changes[len(u.changes)-1].After }

// planUndo returns an undo for each release on which runs have had an effect.
func planUndo(runs []*record.Run, known copies) []*undo {
	var undos []*undo
	seen := map[releases.ID]bool{}
	for _, run := range slices.Backward(runs) {
		for _, c := range slices.Backward(run.Changes) {
			id := idOf(c)
			if seen[id] {
				continue
			}
			seen[id] = true
			series := slices.DeleteFunc(splitAtGaps(changesOf(runs, id)), known.cancelOut)
			if len(series) > 0 {
				undos = append(undos, &undo{ID: id, changes: slices.Concat(series...), isInterleaved: len(series) > 1})
			}
		}
	}
	return undos
}

// splitAtGaps starts a new series wherever a change did not find what the one before had left.
func splitAtGaps(changes []*record.RunChange) [][]*record.RunChange {
	var series [][]*record.RunChange
	for i, c := range changes {
		if i == 0 || !isSame(changes[i-1].After, c.Before) {
			series = append(series, nil)
		}
		series[len(series)-1] = append(series[len(series)-1], c)
	}
	return series
}

// cancelOut reports whether a series of changes ends where it began.
func (known copies) cancelOut(series []*record.RunChange) bool {
	first := series[0]
	end := series[len(series)-1].After
	// A saved record that is put back repeats the time, and may repeat the number, but not the status.
	isUntouched := isSame(end, first.Before) &&
		(end == nil || end.Number == first.Before.Number && end.Status == first.Before.Status)
	return isUntouched || known.isAt(end, first.Undo)
}

// needs reports whether the release needs another, as it is or as it will be.
func (u *undo) needs(other *undo) bool {
	if u.saved != nil && (&releases.Revision{Labels: u.saved.Labels}).Needs(other.Name) {
		return true
	}
	return u.latest != nil && u.latest.Needs(other.Name) || u.source != nil && u.source.Needs(other.Name)
}

// undoOrder returns for each undo those that must end first. Dependants go first, except that a release
// which comes back does so before those that will need it.
func undoOrder(undos []*undo) [][]int {
	holders := map[kube.ID]int{}
	for i, u := range undos {
		for _, id := range idsOf(u.latest) {
			holders[id] = i
		}
	}
	after := make([][]int, len(undos))
	for i, u := range undos {
		for j, other := range undos {
			if i != j && mustPrecede(other, u) {
				after[i] = append(after[i], j)
			}
		}
		// An object that has moved to another release would be deleted by that one's undoing.
		for _, id := range idsOf(u.source) {
			if j, isHeld := holders[id]; isHeld && j != i {
				after[i] = append(after[i], j)
			}
		}
	}
	return after
}

func mustPrecede(first, second *undo) bool {
	switch {
	case first.target() == nil:
		// One that comes back may be the same under another name or namespace, with the same objects.
		return first.needs(second) || second.latest == nil
	case first.latest == nil:
		return second.target() != nil && second.needs(first)
	default:
		return second.latest != nil && first.needs(second)
	}
}

func idsOf(r *releases.Revision) []kube.ID {
	if r == nil {
		return nil
	}
	return r.IDs()
}
