package rollout

import (
	"context"
	"errors"
	"slices"

	"github.com/aicr/aicr/pkg/internal/live/releases"
	"github.com/aicr/aicr/pkg/internal/model/record"
)

// remove uninstalls releases with the undeploy.sh of b, which keeps their data and removes dependants
// first. It returns those that are still there.
func (s *session) remove(
	ctx context.Context, b releases.Bundle, action string, ids ...releases.ID,
) (left []releases.ID, failure error) {
	undeploy := script(b, "undeploy.sh")
	var begun []releases.ID
	for _, id := range ids {
		failure = s.beginRemoval(ctx, id, action)
		if failure != nil {
			break
		}
		begun = append(begun, id)
		undeploy.args = append(undeploy.args, "--release", id.String())
		s.say(id.Name, "removing")
	}
	if s.Timeout > 0 {
		undeploy.args = append(undeploy.args, "--timeout", seconds(s.Timeout))
	}
	if failure == nil {
		failure = s.run(ctx, undeploy)
	}
	left = slices.Clone(ids[len(begun):])
	for _, id := range begun {
		latest, err := s.end(ctx, id)
		if latest != nil || err != nil {
			left = append(left, id)
		}
		if failure == nil {
			failure = err
		}
	}
	if failure == nil && len(left) > 0 {
		failure = errors.New("undeploy.sh has left it alone, since it lacks the bundle's label")
	}
	return left, failure
}

// beginRemoval records a removal, and saves each revision that a rollback may want back.
func (s *session) beginRemoval(ctx context.Context, id releases.ID, action string) error {
	history, err := s.store.History(ctx, id)
	if err != nil {
		return err
	}
	op := operation{ID: id, kind: removing, action: action}
	if len(history) > 0 {
		op.latest = history[len(history)-1]
	}
	changes := changesOf(s.journal.past, id)
	op.fill = func(c *record.RunChange) {
		inheritPolicy(c, changes)
		changes = append(changes, new(*c))
	}
	if err := s.begin(ctx, op); err != nil {
		return err
	}
	for needed, targets := range copiesIn(s.journal.past).sources(history, changes) {
		if err := s.saveRecord(ctx, needed, targets); err != nil {
			return err
		}
	}
	// undeploy.sh takes the data out of a release by an upgrade, which a pending revision would block.
	if op.latest != nil && op.latest.IsPending() && !isBeingRemoved(op.latest.Status) {
		return s.markFailed(ctx, op.latest)
	}
	return nil
}

// inheritPolicy gives a change that has no bundle's release to go by the waiting of the last one.
func inheritPolicy(c *record.RunChange, earlier []*record.RunChange) {
	if c.Timeout == 0 && len(earlier) > 0 {
		c.NoWait = earlier[len(earlier)-1].NoWait
		c.Timeout = earlier[len(earlier)-1].Timeout
	}
}
