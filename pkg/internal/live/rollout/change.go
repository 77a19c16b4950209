package rollout

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/parallel"
	"github.com/aicr/aicr/pkg/internal/live/conn"
	"github.com/aicr/aicr/pkg/internal/live/releases"
	"github.com/aicr/aicr/pkg/internal/model/record"
)

const (
	// helmHistory is how many revisions Helm keeps by default, and maxHistory how many a run asks for at most.
	helmHistory = 10
	maxHistory  = 50
	// watchDelay spares the server a watch on what is over at once.
	watchDelay = time.Second
)

// operation is one thing that is done to a release, between begin and end.
type operation struct {
	releases.ID
	kind, action string
	// latest is the revision that it starts from.
	latest *releases.Revision
	// fill adds what else is to be recorded beforehand.
	fill func(*record.RunChange)
}

// begin records an operation. Nothing may touch the release unless that succeeds.
func (s *session) begin(ctx context.Context, op operation) error {
	good := op.latest
	if good != nil && (good.Status != releases.StatusDeployed || isStandIn(good)) {
		history, err := s.store.History(ctx, op.ID)
		if err != nil {
			return err
		}
		good = lastGood(history)
	}
	s.journal.add(&record.RunChange{
		Namespace: op.Namespace, Name: op.Name, Before: refer(op.latest), Undo: refer(good),
	})
	s.journal.edit(op.ID, func(c *record.RunChange) {
		c.Action = op.action
		c.After = refer(op.latest)
		c.CopyOf = nil
		c.Doing = op.kind
		c.Limit = numberOf(c.After) + revisionsMadeBy(op.kind)
		if op.fill != nil {
			op.fill(c)
		}
	})
	return s.journal.save(ctx)
}

// end notes what an operation has left, and returns the latest revision. The next save stores the
// note; if none comes, the next run works it out again.
func (s *session) end(ctx context.Context, id releases.ID) (*releases.Revision, error) {
	if conn.IsLeaseLost(ctx) {
		return nil, context.Cause(ctx)
	}
	ctx = context.WithoutCancel(ctx)
	latest, err := s.store.Latest(ctx, id)
	if err != nil {
		return nil, err
	}
	var history []*releases.Revision
	isOurs := false
	if latest != nil {
		history = []*releases.Revision{latest}
		s.journal.edit(id, func(c *record.RunChange) { isOurs = isMadeBy(c, s.journal.current.Number, latest) })
	}
	switch {
	case latest != nil && !isOurs:
		history, err = s.store.History(ctx, id)
	case isOurs && latest.IsPending() && !isBeingRemoved(latest.Status):
		// Our Helm has ended. Left pending, the release would be closed to deploy.sh and to Helm.
		err = s.markFailed(ctx, latest)
		latest.Status = releases.StatusFailed
	}
	if err != nil {
		return nil, err
	}
	s.journal.edit(id, func(c *record.RunChange) { settle(c, s.journal.current.Number, history) })
	return latest, nil
}

// perform records an operation, runs it, and returns the latest revision, also after a failure.
func (s *session) perform(ctx context.Context, op operation, work func() error) (*releases.Revision, error) {
	if err := s.begin(ctx, op); err != nil {
		return op.latest, err
	}
	failure := work()
	latest, err := s.end(ctx, op.ID)
	if failure != nil {
		return latest, failure
	}
	return latest, err
}

// noteFailure marks a release's change as failed, whatever Helm has made of it.
func (s *session) noteFailure(id releases.ID) {
	s.journal.edit(id, func(c *record.RunChange) { c.Failed = true })
}

// noteLasting records an effect of a release's change that no rollback undoes.
func (s *session) noteLasting(id releases.ID, format string, args ...any) {
	sentence := fmt.Sprintf(format, args...)
	s.journal.edit(id, func(c *record.RunChange) {
		if !slices.Contains(c.Lasting, sentence) {
			c.Lasting = append(c.Lasting, sentence)
		}
	})
}

// historyVariable keeps Helm from dropping a revision that a rollback needs. A limit of the user's own
// gives way only to what the current run needs.
func (s *session) historyVariable(id releases.ID) string {
	limit := helmHistory
	past := changesOf(s.journal.past, id)
	text, _ := s.variable("HELM_MAX_HISTORY")
	if own, err := strconv.Atoi(text); err == nil {
		limit = own
		past = nil
	}
	s.journal.edit(id, func(c *record.RunChange) {
		if limit > 0 { // or else Helm keeps all
			current := historyLimit([]*record.RunChange{c}, c.Limit)
			limit = max(limit, current, min(historyLimit(past, c.Limit), maxHistory))
		}
	})
	return "HELM_MAX_HISTORY=" + strconv.Itoa(limit)
}

// runWatched runs a script that makes a revision after the given one, and stops it at the first of the
// revision's objects or hooks that cannot recover.
func (s *session) runWatched(ctx context.Context, id releases.ID, after int, c call) error {
	running, stop := context.WithCancelCause(ctx)
	since := time.Now()
	var objects []kube.Object
	isRead := false
	pendingObjects := func() []kube.Object {
		if isRead {
			return objects
		}
		pending, _ := s.store.Latest(running, id) // it is asked again
		if pending != nil && pending.Number > after && pending.IsPending() && !isStandIn(pending) {
			s.maskerOf(id).Learn(pending)
			objects = s.awaitedBy(pending)
			isRead = true
		}
		return objects
	}
	var err error
	jobs := []func(){
		func() {
			defer stop(nil)
			err = s.run(running, c)
		},
		func() {
			if sleep(running, watchDelay) != nil {
				return
			}
			trouble := s.checkerOf(id).WatchObjects(running, since, pendingObjects, s.sayFor(id.Name))
			if trouble != nil {
				stop(trouble)
			}
		},
	}
	parallel.Each(len(jobs), len(jobs), func(i int) { jobs[i]() })
	return err
}

// awaitedBy returns what Helm waits for as it makes a revision: its hooks, and mostly its objects.
func (s *session) awaitedBy(pending *releases.Revision) []kube.Object {
	waits := !s.NoWait && pending.Status != pendingRollback // a rollback's objects are awaited afterwards
	s.journal.edit(pending.ID, func(c *record.RunChange) { waits = waits && !c.NoWait })
	objects := pending.Hooks()
	if waits {
		objects = append(objects, pending.Objects()...)
	}
	return slices.DeleteFunc(objects, func(o kube.Object) bool { return o.Name() == "" })
}

// await waits until a revision's objects are ready.
func (s *session) await(ctx context.Context, r *releases.Revision, deadline time.Time) error {
	// However long Helm took, what is ready by now is seen to be.
	ctx, cancel := context.WithTimeout(ctx, max(time.Until(deadline), diagnosisTime))
	defer cancel()
	return s.checkerOf(r.ID).Await(ctx, r.IDs(), s.sayFor(r.Name))
}

func sleep(ctx context.Context, pause time.Duration) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(pause):
		return nil
	}
}
