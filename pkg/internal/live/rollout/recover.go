package rollout

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/aicr/aicr/pkg/internal/live/releases"
)

// clearPending clears what a killed run or a killed Helm has left, which preflight has allowed.
func (t *step) clearPending(ctx context.Context) error {
	if t.latest == nil {
		return nil
	}
	if t.latest.Status == releases.StatusUninstalled && t.latest.Bundle() == t.name {
		if _, err := t.remove(ctx, t.tools, Removed, t.id); err != nil {
			return err
		}
		t.latest = nil
		return nil
	}
	if !t.latest.IsPending() && !wasKilled(t.journal.past, t.latest) {
		return nil
	}
	t.say(t.id.Name, fmt.Sprintf("clearing revision %d, which is %s", t.latest.Number, t.latest.Status))
	var err error
	t.latest, err = t.perform(ctx, t.operation(recovering), func() error { return t.recover(ctx) })
	return err
}

// recover goes back to the last good revision, or else to no release, so that the install hooks run.
func (t *step) recover(ctx context.Context) error {
	history, err := t.store.History(ctx, t.id)
	if err != nil {
		return err
	}
	good := lastGood(history)
	isFirstInstall := t.latest.Number == 1 && t.latest.Status == releases.StatusFailed
	if isFirstInstall {
		if err := t.setStatus(ctx, t.latest, pendingInstall); err != nil {
			return err
		}
	}
	if isFirstInstall || good == nil {
		return t.run(ctx, library(t.tools, recoverRelease, t.name, t.id.String(), seconds(t.timeout)))
	}
	if t.latest.IsPending() {
		if err := t.markFailed(ctx, t.latest); err != nil {
			return err
		}
	}
	if good.Number == t.latest.Number {
		return nil // none has ever succeeded
	}
	return t.runRollback(ctx, good, t.timeout, "--no-hooks")
}

// unfinishedRevisions returns the release's revisions that have failed since the last that was deployed.
func (t *step) unfinishedRevisions(ctx context.Context) ([]*releases.Revision, error) {
	if t.latest == nil || t.latest.Status != releases.StatusFailed {
		return nil, nil
	}
	history, err := t.store.History(ctx, t.id)
	hasNotFailed := func(r *releases.Revision) bool { return r.Status != releases.StatusFailed }
	return slices.DeleteFunc(releases.SinceDeployed(history), hasNotFailed), err
}

// deleteLeftovers deletes what only failed revisions have made, which an upgrade overlooks. Data stays.
func (t *step) deleteLeftovers(ctx context.Context, failed []*releases.Revision) error {
	for _, r := range failed {
		if len(objectsBeyond(t.latest, []*releases.Revision{r})) == 0 {
			continue
		}
		stored, err := t.store.Get(ctx, t.id, r.Number)
		if stored != nil { // or else Helm's history limit has dropped it
			err = t.run(ctx, library(t.tools, deleteDropped, t.id.String(), strconv.Itoa(r.Number), seconds(t.timeout)))
		}
		if err != nil {
			return fmt.Errorf("cannot delete what the failed revision %d has left: %w", r.Number, err)
		}
	}
	return nil
}
