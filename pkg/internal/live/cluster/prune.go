package cluster

import (
	"cmp"
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/kube"
)

// finalizerTimeout is how long an operator may take to let go of its resources, without --timeout.
const finalizerTimeout = 10 * time.Minute

// pruner deals with the objects that are in the inventory and no longer in the bundle.
type pruner struct {
	*session
	wanted []desired
	// finalizing are custom resources that were deleted, and whose operator must outlive them.
	finalizing []deletion
	// stuck is true once one of those has not gone. Nothing more is deleted then.
	stuck bool
}

type deletion struct {
	entry *Entry
	live  *unstructured.Unstructured
}

// prune reports each stale object, and deletes those that it may if the options say so.
func (s *session) prune(ctx context.Context) {
	p := &pruner{session: s, wanted: objectsOf(s.steps)}
	for _, entry := range staleEntries(s.inventory.entries, p.wanted) {
		if len(p.finalizing) > 0 && !deletedTogether(p.finalizing[0].entry, entry) {
			p.awaitFinalizers(ctx)
		}
		p.pruneEntry(ctx, entry)
	}
	p.awaitFinalizers(ctx)
}

func (p *pruner) pruneEntry(ctx context.Context, entry *Entry) {
	entry.Mode = p.bundle.modeOf(entry) // recorded, since the release may leave the bundle later
	live, err := p.get(ctx, entry.ID)
	if err != nil {
		p.leaveStale(entry, err)
		return
	}
	if live == nil || isStillWanted(entry.ID, live, p.wanted) {
		p.inventory.forget(entry)
		return
	}
	reason, err := p.findReasonToKeep(ctx, entry, live)
	if reason != "" {
		p.recordPrune(entry, Object{Phase: Kept, Reason: reason}, nil)
		return
	}
	if err != nil || !p.deletes() || p.stuck {
		p.leaveStale(entry, err)
		return
	}
	err = p.delete(ctx, live)
	if err == nil && isCustom(entry.ID) && len(live.GetFinalizers()) > 0 {
		p.finalizing = append(p.finalizing, deletion{entry: entry, live: live})
		return
	}
	p.recordPrune(entry, Object{Phase: Pruned}, err)
}

func (p *pruner) deletes() bool { return p.Prune && !p.DryRun }

// findReasonToKeep is reasonToKeep, with a search for the volume claims that would be collected.
func (p *pruner) findReasonToKeep(ctx context.Context, entry *Entry, live *unstructured.Unstructured) (string, error) {
	if reason := p.bundle.reasonToKeep(entry, live); reason != "" {
		return reason, nil
	}
	if !isCustom(entry.ID) {
		return "", nil // only operators' kinds own claims, and asking takes a further permission
	}
	var list corev1.PersistentVolumeClaimList
	if err := p.client.List(ctx, &list, client.InNamespace(live.GetNamespace())); err != nil {
		return "", err
	}
	var claims []metav1.Object
	for i := range list.Items {
		claims = append(claims, &list.Items[i])
	}
	get := func(id kube.ID) (*unstructured.Unstructured, error) { return p.get(ctx, id) }
	if ownsClaims, err := ownsAny(live.GetUID(), claims, get); !ownsClaims {
		return "", err
	}
	return deletesClaims, nil
}

// awaitFinalizers waits until the custom resources that were deleted are gone.
func (p *pruner) awaitFinalizers(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(p.Timeout, finalizerTimeout))
	defer cancel()
	for _, deleted := range p.finalizing {
		p.Progress("Waiting for the finalizers of " + deleted.entry.String())
		err := p.awaitGone(ctx, deleted.entry.ID, deleted.live)
		p.recordPrune(deleted.entry, Object{Phase: Pruned}, err)
		if err != nil {
			p.stuck = true
		}
	}
	p.finalizing = nil
}

// leaveStale records an object that a later sync may delete.
func (p *pruner) leaveStale(entry *Entry, err error) {
	result := Object{Phase: Stale}
	if p.deletes() {
		result.Reason = "a resource that may need it is still being deleted"
	}
	p.recordPrune(entry, result, err)
}

// recordPrune puts what became of a stale object into the inventory, the results and the diagnostics.
func (p *pruner) recordPrune(entry *Entry, result Object, err error) {
	if err != nil {
		result.Phase = Failed
		entry.LastError = err.Error()
		p.fail(diag.Pos{}, "cannot prune "+entry.String(), err).WithHint("it stays in the inventory, for the next sync")
	}
	if result.Phase == Kept || result.Phase == Pruned {
		entry.LastError = ""
		if p.Prune {
			p.inventory.forget(entry)
		}
	}
	result.Entry = *entry
	p.results = append(p.results, result)
}
