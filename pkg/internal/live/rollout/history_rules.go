package rollout

import (
	"slices"
	"strconv"
	"strings"

	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/live/releases"
	"github.com/aicr/aicr/pkg/internal/model/record"
)

// runLabel is given to Helm, so that each revision that a sync makes names its run.
const runLabel = "bundle.aicr/run"

// Two of the statuses of a revision that Helm is at work on.
const (
	pendingInstall  = "pending-install"
	pendingRollback = "pending-rollback"
)

// The operations that a change can be in the middle of.
const (
	installing  = "install"
	recovering  = "recover"
	rollingBack = "rollback"
	removing    = "remove"
	handingOver = "hand-over"
)

// revisionsMadeBy returns how many revisions an operation can add.
func revisionsMadeBy(operation string) int {
	if operation == rollingBack || operation == recovering {
		return 5 // up to three copies of records, one to take back kept objects, and the rollback
	}
	return 1
}

func idOf(c *record.RunChange) releases.ID { return releases.ID{Namespace: c.Namespace, Name: c.Name} }

// refer returns what a run records of a revision.
func refer(r *releases.Revision) *record.RunRevision {
	if r == nil {
		return nil
	}
	return &record.RunRevision{Number: r.Number, Status: r.Status, Made: r.Deployed.UTC()}
}

func numberOf(r *record.RunRevision) int {
	if r == nil {
		return 0
	}
	return r.Number
}

func isBeingRemoved(status string) bool {
	return status == releases.StatusUninstalling || status == releases.StatusUninstalled
}

// isSame reports whether both are one revision, or both absent. An uninstall makes no revision, and
// shows only in the status.
func isSame(a, b *record.RunRevision) bool {
	if a == nil || b == nil {
		return a == b
	}
	return a.Made.Equal(b.Made) && isBeingRemoved(a.Status) == isBeingRemoved(b.Status)
}

// isStandIn reports whether a revision is of a chart that undeploy.sh or rollback.sh makes up on its way.
func isStandIn(r *releases.Revision) bool {
	return (r.Chart == "remains" || r.Chart == "earlier") && r.ChartVersion == "0.1.0"
}

// lastGood returns the revision to go back to, given a release's history. It is nil if the release
// was on its way in or out.
func lastGood(history []*releases.Revision) *releases.Revision {
	if len(history) == 0 {
		return nil
	}
	latest := history[len(history)-1]
	if latest.Status == pendingInstall || isBeingRemoved(latest.Status) {
		return nil
	}
	for _, status := range []string{releases.StatusDeployed, releases.StatusSuperseded} {
		for _, r := range slices.Backward(history) {
			if r.Status == status && !isStandIn(r) {
				return r
			}
		}
	}
	return latest
}

// isMadeBy reports whether a revision is the work of the operation that a change of a run was in.
func isMadeBy(c *record.RunChange, run int, r *releases.Revision) bool {
	if c.After != nil && c.After.Made.Equal(r.Deployed) {
		return isSame(c.After, refer(r)) || c.Doing == removing || c.Doing == recovering
	}
	if r.Number > c.Limit || r.Number <= numberOf(c.After) {
		return false
	}
	if c.Doing == installing || c.Doing == handingOver {
		return r.Labels[runLabel] == strconv.Itoa(run)
	}
	return isStandIn(r) || strings.HasPrefix(r.Description, "Rollback")
}

// settle closes the operation that a change is in, by the release's revisions as they are now. What
// something else has done since stays out of After, so that it shows as a difference.
func settle(c *record.RunChange, run int, history []*releases.Revision) {
	var made *releases.Revision
	for _, r := range history {
		if isMadeBy(c, run, r) {
			made = r
		}
	}
	isRemoved := len(history) == 0 && (c.Doing == removing || c.Doing == recovering)
	isDeployed := made != nil && made.Status == releases.StatusDeployed && !isStandIn(made) &&
		!isSame(c.After, refer(made))
	if made != nil || isRemoved {
		c.After = refer(made)
	}
	if !isDeployed {
		c.CopyOf = nil
	}
	c.Failed = !isDeployed && !isRemoved
	c.Doing = ""
	c.Limit = 0
}

// changesOf returns the changes that runs have made to one release, in order.
func changesOf(runs []*record.Run, id releases.ID) []*record.RunChange {
	var changes []*record.RunChange
	for _, run := range runs {
		for _, c := range run.Changes {
			if idOf(c) == id {
				changes = append(changes, c)
			}
		}
	}
	return changes
}

// handedOverIn returns the UIDs of the objects that runs have given to another release.
func handedOverIn(runs []*record.Run) []string {
	var uids []string
	for _, run := range runs {
		uids = append(uids, run.HandedOver...)
	}
	return uids
}

// isLeftOver reports whether a revision is unfinished because one of runs, all of which have ended, left it so.
func isLeftOver(runs []*record.Run, r *releases.Revision) bool {
	changes := changesOf(runs, r.ID)
	return len(changes) > 0 && isSame(changes[len(changes)-1].After, refer(r))
}

// wasKilled reports whether a revision is a failed one of a run that was killed at it. Helm mostly has
// the time to mark it so.
func wasKilled(runs []*record.Run, r *releases.Revision) bool {
	for i, run := range slices.Backward(runs) {
		if len(changesOf(runs[i:i+1], r.ID)) > 0 {
			return run.Status == Killed && r.Status == releases.StatusFailed && isLeftOver(runs, r)
		}
	}
	return false
}

// objectsBeyond returns the objects of others that a revision lacks, each as the last of them has it.
func objectsBeyond(r *releases.Revision, others []*releases.Revision) []kube.Object {
	seen := map[kube.ID]bool{}
	for _, id := range r.IDs() {
		seen[id] = true
	}
	var beyond []kube.Object
	for _, other := range slices.Backward(others) {
		for _, o := range other.Objects() {
			if !seen[o.ID()] {
				seen[o.ID()] = true
				beyond = append(beyond, o)
			}
		}
	}
	return beyond
}

// historyLimit returns how many revisions Helm must keep, when it has made revision next, for each of
// the changes to remain undoable.
func historyLimit(changes []*record.RunChange, next int) int {
	oldest := next
	for _, c := range changes {
		for _, needed := range []*record.RunRevision{c.Undo, c.CopyOf} {
			if needed != nil {
				oldest = min(oldest, needed.Number)
			}
		}
	}
	return next - oldest + 1
}

// summarize returns a run as History reports it.
func summarize(run *record.Run) Run {
	summary := Run{
		Number: run.Number, Kind: run.Kind, Status: run.Status, To: run.To, Started: run.Started, Ended: run.Ended,
	}
	for _, c := range run.Changes {
		change := Change{ID: idOf(c), Action: c.Action, From: numberOf(c.Before), To: numberOf(c.After)}
		if c.Failed {
			change.Action = Failed
		}
		summary.Changes = append(summary.Changes, change)
	}
	// They were begun side by side, in an order that says nothing.
	slices.SortFunc(summary.Changes, func(a, b Change) int { return strings.Compare(a.String(), b.String()) })
	return summary
}
