package cluster

import (
	"cmp"
	"context"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/live/conn"
)

// finalizerTimeout is how long an operator may take to let go of its resources, without --timeout.
const finalizerTimeout = 10 * time.Minute

// pruner deals with the objects that are in the inventory and no longer in the bundle.
type pruner struct {
	*session
	wanted []desired
	stale  []*Entry
	data   *dataFinder
	// finalizing are custom resources that were deleted, and whose operator must outlive them.
	finalizing []deletion
	// heldBack says why nothing more is deleted, and is empty until then.
	heldBack string
}

type deletion struct {
	entry  *Entry
	live   *unstructured.Unstructured
	result Object
}

// prune reports each stale object, and deletes those that it may if the options say so.
func (s *session) prune(ctx context.Context) {
	p := &pruner{session: s, wanted: objectsOf(s.steps), data: newDataFinder(s)}
	p.stale = staleEntries(s.inventory.entries, p.wanted)
	for _, entry := range p.stale {
		if len(p.finalizing) > 0 && !deletedTogether(p.finalizing[0].entry, entry) {
			p.awaitFinalizers(ctx)
		}
		if conn.IsStopped(ctx) {
			return
		}
		p.pruneEntry(ctx, entry)
	}
	p.awaitFinalizers(ctx)
}

func (p *pruner) pruneEntry(ctx context.Context, entry *Entry) {
	entry.Mode = p.bundle.modeOf(entry) // recorded, since the release may leave the bundle later
	live, err := p.getStale(ctx, entry.ID)
	if err != nil {
		p.recordUnread(ctx, entry, err)
		return
	}
	if live == nil || isStillWanted(entry.ID, live, p.wanted) {
		p.inventory.forget(entry)
		return
	}
	if reason := p.bundle.reasonToKeep(entry, live); reason != "" {
		p.record(entry, Object{Phase: Kept, Reason: reason})
		return
	}
	owned, err := p.data.ownedBy(ctx, entry.ID, live)
	switch {
	case err != nil:
		p.recordUnread(ctx, entry, err)
	case owned.found != "":
		p.record(entry, Object{Phase: Kept, Reason: owned.found})
	case !p.Prune:
		p.record(entry, Object{Phase: Stale})
	case p.DryRun || p.heldBack != "":
		p.record(entry, Object{Phase: Stale, Reason: cmp.Or(p.heldBack, owned.unchecked)})
	default:
		p.deleteStale(ctx, deletion{entry: entry, live: live, result: Object{Phase: Pruned, Reason: owned.unchecked}})
	}
}

func (p *pruner) deleteStale(ctx context.Context, stale deletion) {
	err := p.delete(ctx, stale.live)
	switch {
	case err != nil:
		p.recordFailure(ctx, stale.entry, "cannot prune ", err)
	case isCustom(stale.entry.ID) && len(stale.live.GetFinalizers()) > 0:
		p.finalizing = append(p.finalizing, stale)
	default:
		p.record(stale.entry, stale.result)
	}
}

// awaitFinalizers waits until the custom resources that were deleted are gone.
func (p *pruner) awaitFinalizers(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(p.Timeout, finalizerTimeout))
	defer cancel()
	for _, deleted := range p.finalizing {
		p.Progress("Waiting for the finalizers of " + deleted.entry.String())
		if err := p.awaitGone(ctx, deleted.entry.ID, deleted.live); err != nil {
			p.recordFailure(ctx, deleted.entry, "cannot prune ", err)
			p.heldBack = "a resource that may need it is still being deleted"
			continue
		}
		p.record(deleted.entry, deleted.result)
	}
	p.finalizing = nil
}

// recordUnread records a stale object of which it is not known whether it exists, or may be deleted.
func (p *pruner) recordUnread(ctx context.Context, entry *Entry, err error) {
	p.recordFailure(ctx, entry, "cannot check the stale ", err)
	if holdsBackOthers(entry, p.stale) {
		p.heldBack = "a resource that may need it could not be checked"
	}
}

// recordFailure reports a stale object that stays in the inventory because of an error.
func (p *pruner) recordFailure(ctx context.Context, entry *Entry, what string, err error) {
	if conn.IsStopped(ctx) {
		return
	}
	entry.LastError = err.Error()
	p.fail(diag.Pos{}, what+entry.String(), err).WithHint("it stays in the inventory, for the next sync")
	p.record(entry, Object{Phase: Failed})
}

// record puts what became of a stale object into the inventory and the results.
func (p *pruner) record(entry *Entry, result Object) {
	if result.Phase == Kept || result.Phase == Pruned {
		entry.LastError = ""
		if p.Prune {
			p.inventory.forget(entry)
		}
	}
	result.Entry = *entry
	p.results = append(p.results, result)
}
