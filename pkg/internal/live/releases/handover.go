package releases

import (
	"context"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/util/csaupgrade"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/live/conn"
)

// Holdings are the objects that Helm takes for a release's.
type Holdings struct {
	// Latest is nil for a release that is not installed.
	Latest *Revision
	// Objects are those of the last deployed revision, and those that unfinished ones have added.
	Objects []kube.Object
}

// Find returns one of the objects, or the zero Object.
func (h Holdings) Find(id kube.ID) kube.Object {
	for _, o := range h.Objects {
		if o.ID() == id {
			return o
		}
	}
	return kube.Object{}
}

// Holdings returns what a release holds now.
func (s *Store) Holdings(ctx context.Context, id ID) (Holdings, error) {
	latest, err := s.Latest(ctx, id)
	if latest == nil || latest.Status == StatusUninstalled {
		return Holdings{Latest: latest}, err
	}
	revisions := []*Revision{latest}
	if latest.Status != StatusDeployed {
		revisions, err = s.History(ctx, id)
	}
	held := Holdings{Latest: latest}
	for _, r := range SinceDeployed(revisions) {
		held.Objects = append(held.Objects, without(r.Objects(), held.Objects)...)
	}
	return held, err
}

// Holders reads the Holdings of each release once. It is safe for concurrent use.
type Holders struct {
	Store *Store

	mu    sync.Mutex
	known map[ID]Holdings
}

// Of returns the Holdings of the release that a live object names.
func (h *Holders) Of(ctx context.Context, live *unstructured.Unstructured) (Holdings, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	id := HolderOf(live)
	held, isKnown := h.known[id]
	if isKnown || id.Name == "" {
		return held, nil
	}
	held, err := h.Store.Holdings(ctx, id)
	if err != nil {
		return held, err
	}
	if h.known == nil {
		h.known = map[ID]Holdings{}
	}
	h.known[id] = held
	return held, nil
}

// Assign makes the very object that was read a release's, in Helm's eyes.
func Assign(ctx context.Context, c *conn.Conn, live *unstructured.Unstructured, to ID) error {
	unidentified := live.DeepCopy()
	unidentified.SetUID("") // so the patch names the UID, and fails on a successor
	return c.Client.Patch(ctx, withHelmMarks(live, to), client.MergeFrom(unidentified))
}

// InheritFields makes all that any Helm has set in an object the fields of Helm's server-side apply, so that
// the next one removes those that it lacks.
func InheritFields(ctx context.Context, c *conn.Conn, o kube.Object) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		live, err := c.Read(ctx, o)
		if live == nil {
			return err
		}
		patch, err := csaupgrade.UpgradeManagedFieldsPatch(live, sets.New(helmManager), helmManager)
		if patch == nil {
			return err
		}
		return c.Client.Patch(ctx, live, client.RawPatch(types.JSONPatchType, patch))
	})
}

// Apply sends an object of a release as Helm 4 would. Its error may quote a secret.
func Apply(ctx context.Context, c *conn.Conn, o kube.Object, release ID) error {
	wanted, err := manifestOf(o)
	if err != nil {
		return err
	}
	_, err = server{c.Client}.apply(ctx, withHelmMarks(wanted, release), helmManager, false)()
	return err
}

// previewTakeover is for a live object that is new to the release, and not marked as its own.
func (c *comparison) previewTakeover(
	ctx context.Context, id kube.ID, live, wanted *unstructured.Unstructured,
) (difference, error) {
	holder := HolderOf(live)
	if holder.Name == "" {
		return difference{action: Refused, reason: "it exists, and Helm has not marked it as of release " + c.Name}, nil
	}
	held, err := c.holders.Of(ctx, live)
	owner := Owner{Plan: c.bundle.Plan, Adopt: c.options.Adopt, HandedOver: c.options.HandedOver}
	if err != nil || !owner.Owns(live, held.Latest) {
		return difference{action: Refused, reason: belongsTo(holder)}, ctx.Err()
	}
	old := held.Find(id)
	send := c.server.apply(ctx, wanted, helmManager, true)
	if old.Node != nil {
		patch, err := threeWayPatch(old, wanted, live)
		if err == nil {
			send = c.server.patch(ctx, wanted, patch, true)
		}
	}
	found := tryUpdate(live, wanted, send)
	// The old fields are another release's, whose secrets this one's mask does not know.
	found.live = nil
	found.after = nil
	if old.Node != nil {
		found.heldBy = holder
	}
	if found.reason == "" {
		found.reason = "it is taken over from release " + holder.String()
	}
	return found, ctx.Err()
}
