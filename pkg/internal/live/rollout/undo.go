package rollout

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/live/conn"
	"github.com/aicr/aicr/pkg/internal/live/releases"
	"github.com/aicr/aicr/pkg/internal/model/record"
)

var errNeeded = errors.New("a release that had to be undone first could not be")

// refusal is a reason not to go on, such as not to undo a release.
type refusal string

func (r refusal) Error() string { return string(r) }

// locate finds in the cluster what an undo starts from and goes to, and reports whether there is
// anything to do. An error may be a refusal.
func (s *session) locate(ctx context.Context, u *undo, known copies) (isNeeded bool, err error) {
	history, err := s.store.History(ctx, u.ID)
	if err != nil {
		return false, err
	}
	if len(history) > 0 {
		u.latest = history[len(history)-1]
	}
	target := u.target()
	if known.isAt(refer(u.latest), target) {
		return false, nil
	}
	// With Recover, a revision that some other Helm has left pending does not count as a change.
	isRecovered := s.Recover && len(history) > 1 && u.latest.IsPending() &&
		isSame(u.left(), refer(history[len(history)-2]))
	if u.isInterleaved || !isRecovered && !isSame(u.left(), refer(u.latest)) {
		return false, disturbance(u)
	}
	if target == nil {
		return true, nil
	}
	// The records of a release that is half removed go when its removal is finished.
	if u.latest != nil && !isBeingRemoved(u.latest.Status) {
		u.source = known.find(history, target)
	}
	if u.source != nil {
		return true, nil
	}
	u.saved, err = s.savedRecord(ctx, u.ID, target.Made)
	if u.saved == nil && err == nil {
		return false, refusal(fmt.Sprintf("Helm no longer has its revision %d", target.Number))
	}
	return true, err
}

func disturbance(u *undo) refusal {
	const changed = "something else has changed it since"
	switch {
	case u.isInterleaved:
		return "something else has changed it between two of the runs to undo"
	case u.latest == nil:
		return changed + ": it has been uninstalled"
	case u.left() == nil:
		return changed + ": it has been installed"
	}
	return refusal(fmt.Sprintf("%s: the run left revision %d, and now revision %d is %s",
		changed, u.left().Number, u.latest.Number, u.latest.Status))
}

// outcome returns what an undo will have done if it succeeds.
func (u *undo) outcome() Outcome {
	o := Outcome{State: releases.State{ID: u.ID, Stored: u.latest}, Action: RolledBack}
	o.Revision = numberOf(refer(u.latest))
	switch {
	case u.target() == nil:
		o.Action = Removed
		o.Reason = "it was not installed before"
	case u.latest == nil:
		o.Reason = fmt.Sprintf("it comes back as it was at revision %d", u.target().Number)
	default:
		o.Reason = fmt.Sprintf("from revision %d to the content of revision %d", u.latest.Number, u.target().Number)
	}
	return o
}

// undoAll carries out located undos. A failure holds back only the removal of what the failed release needs.
func (s *session) undoAll(ctx context.Context, undos []*undo) []Outcome {
	outcomes := make([]Outcome, len(undos))
	for i, u := range undos {
		outcomes[i] = u.outcome()
		outcomes[i].Action = Skipped
	}
	if err := s.handBack(ctx, undos); err != nil {
		s.fail(ctx, "cannot hand objects back", err)
		return outcomes
	}
	order := undoOrder(undos)
	schedule(order, s.Parallel, func(i int, _ bool) verdict {
		if ctx.Err() != nil {
			return halt
		}
		u := undos[i]
		s.mu.Lock()
		isHeld := slices.ContainsFunc(order[i], func(j int) bool { return outcomes[j].Action == Failed })
		s.mu.Unlock()
		outcome := u.outcome()
		err := errNeeded
		if !isHeld || u.target() != nil {
			outcome.Revision, err = s.undoOne(ctx, u)
		}
		if err != nil {
			outcome.Action = Failed
			outcome.Error = err.Error()
			s.noteFailure(u.ID)
		}
		if err != nil && !conn.IsStopped(ctx) {
			s.failRelease(diag.Pos{}, "cannot undo "+describe(u.ID), err)
		}
		s.say(u.Name, outcome.Action)
		s.mu.Lock()
		defer s.mu.Unlock()
		outcomes[i] = outcome
		return proceed
	})
	return outcomes
}

// undoOne returns the release's latest revision afterwards.
func (s *session) undoOne(ctx context.Context, u *undo) (int, error) {
	latest, err := s.store.Latest(ctx, u.ID)
	if err != nil {
		return 0, err
	}
	if !isSame(refer(latest), refer(u.latest)) {
		return numberOf(refer(latest)), errors.New("something else has changed it during this run")
	}
	if latest != nil && (u.target() == nil || isBeingRemoved(latest.Status)) {
		if _, err := s.remove(ctx, s.tools, Removed, u.ID); err != nil {
			return latest.Number, err
		}
		latest = nil
	}
	if u.target() == nil {
		return 0, nil
	}
	latest, err = s.rollBack(ctx, u, latest)
	return numberOf(refer(latest)), err
}

func (s *session) rollBack(ctx context.Context, u *undo, latest *releases.Revision) (*releases.Revision, error) {
	s.say(u.Name, "rolling back to revision "+strconv.Itoa(u.target().Number))
	timeout := s.Timeout
	waits := !s.NoWait && u.target().Status != releases.StatusFailed
	op := operation{ID: u.ID, kind: rollingBack, action: RolledBack, latest: latest}
	op.fill = func(c *record.RunChange) {
		inheritPolicy(c, u.changes)
		c.CopyOf = u.target()
		timeout = cmp.Or(timeout, time.Duration(c.Timeout), defaultTimeout)
		waits = waits && !c.NoWait
	}
	started := time.Now()
	latest, err := s.perform(ctx, op, func() error {
		source, err := s.restore(ctx, u, latest)
		if err != nil {
			return err
		}
		// Only its later hooks need Helm to wait, which it would also do for what is settled by design.
		flags := ""
		if waits && len(hooksOf(source, "post-rollback")) > 0 {
			flags = "--wait"
		}
		return s.withOldFieldsDropped(ctx, u.ID, func() error { return s.runRollback(ctx, source, timeout, flags) })
	})
	if err != nil || !waits || latest == nil {
		return latest, err
	}
	return latest, s.await(ctx, latest, started.Add(timeout))
}

// runRollback has Helm roll a release back to one of its revisions, with more flags.
func (s *session) runRollback(ctx context.Context, to *releases.Revision, timeout time.Duration, flags string) error {
	history, err := s.store.History(ctx, to.ID)
	if err != nil {
		return err
	}
	if len(history) == 0 {
		return errors.New("something else has uninstalled it during this run")
	}
	latest := history[len(history)-1]
	if err := s.coverLeftovers(ctx, latest, to, releases.SinceDeployed(history)); err != nil {
		return err
	}
	rollback := script(s.tools, "rollback.sh", to.String(), strconv.Itoa(to.Number))
	rollback.release = to.Name
	rollback.env = []string{
		presenceVariable(s.mayHoldData(ctx, latest)),
		"AICR_TIMEOUT=" + seconds(timeout),
		"COMPONENT_WAIT_ARGS=" + flags,
		s.historyVariable(to.ID),
	}
	s.maskRollback(to.ID, []*releases.Revision{latest, to})
	return s.maskScriptError(to.ID, s.runWatched(ctx, to.ID, latest.Number, rollback))
}

// coverLeftovers adds a revision that names all that an unfinished one may have left in the cluster, and
// what was handed back. A rollback goes by the latest manifest alone: it overlooks what that lacks, or stops at it.
func (s *session) coverLeftovers(ctx context.Context, latest, to *releases.Revision, live []*releases.Revision) error {
	if latest.Status == releases.StatusDeployed && len(s.receivedBy(to.ID)) == 0 {
		return nil
	}
	leftovers := objectsBeyond(latest, slices.Concat([]*releases.Revision{to}, live))
	if len(leftovers) == 0 {
		return nil
	}
	stored, err := s.readRecord(ctx, latest)
	if err != nil {
		return err
	}
	return s.insertRecord(ctx, latest.ID, latest.Number+1, stored, leftovers...)
}

// restore returns a revision with the target's content, which it puts back into Helm's history if it
// was saved at a removal.
func (s *session) restore(ctx context.Context, u *undo, latest *releases.Revision) (*releases.Revision, error) {
	if latest != nil && latest.IsPending() {
		if err := s.markFailed(ctx, latest); err != nil {
			return nil, err
		}
	}
	if u.source != nil {
		return u.source, nil
	}
	if err := s.makeRoom(ctx, u.ID, latest); err != nil {
		return nil, err
	}
	number := numberOf(refer(latest)) + 1
	if err := s.insertRecord(ctx, u.ID, number, *u.saved); err != nil {
		return nil, err
	}
	restored, err := s.store.Get(ctx, u.ID, number)
	if restored == nil && err == nil {
		return nil, errors.New("its record was deleted as it was being restored")
	}
	return restored, err
}

// makeRoom prepares for a record after latest. Helm rolls back from the highest revision, so that must
// remain what is installed.
func (s *session) makeRoom(ctx context.Context, id releases.ID, latest *releases.Revision) error {
	if latest != nil {
		installed, err := s.readRecord(ctx, latest)
		if err != nil {
			return err
		}
		return s.insertRecord(ctx, id, latest.Number+2, installed)
	}
	exists, err := s.exists(ctx, kube.NamespaceID(id.Namespace))
	if exists || err != nil {
		return err
	}
	meta := metav1.ObjectMeta{Name: id.Namespace, Annotations: map[string]string{releases.MadeByAnnotation: s.name}}
	return client.IgnoreAlreadyExists(s.conn.Client.Create(ctx, &corev1.Namespace{ObjectMeta: meta}))
}

// reportLasting lists the effects of changes that undoing them leaves.
func (s *session) reportLasting(changes []*record.RunChange) {
	for _, c := range changes {
		for _, sentence := range c.Lasting {
			s.result.NotUndone = append(s.result.NotUndone, "release "+c.Name+": "+sentence)
		}
	}
}
