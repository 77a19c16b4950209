package releases

import (
	"context"
	"encoding/json"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/jsonmergepatch"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/live/conn"
)

// preview returns what an install would do to each object, in the order in which it would.
func (c *comparison) preview(ctx context.Context) ([]difference, error) {
	rendered, err := c.render(ctx)
	if err != nil {
		return nil, err
	}
	c.secrets.addSecrets(slices.Concat(rendered.objects, rendered.hooks))
	before, err := c.heldObjects(ctx)
	if err != nil {
		return nil, err
	}
	namespaces, err := c.namespaceDifferences(ctx)
	if err != nil {
		return nil, err
	}
	crds, err := differences(rendered.crds, func(o kube.Object) (difference, error) { return c.previewCRD(ctx, o) })
	if err != nil {
		return nil, err
	}
	held := map[kube.ID]kube.Object{}
	for _, o := range before {
		held[o.ID()] = o
	}
	sent, err := differences(rendered.objects, func(o kube.Object) (difference, error) {
		return c.previewObject(ctx, o, held[o.ID()])
	})
	if err != nil {
		return nil, err
	}
	c.Contents = &Contents{Held: before, Wanted: rendered.objects, Hooks: rendered.hooks, CRDs: rendered.crds}
	c.Contents.Accepted = acceptedAmong(rendered.objects, sent)
	dropped, err := c.previewRemoval(ctx, without(before, rendered.objects))
	return slices.Concat(namespaces, crds, sent, dropped, hooksThatRun(rendered.hooks, c.Phase == Missing)), err
}

// heldObjects returns the objects that Helm takes for the release's. After a failure those of the
// last good revision are among them, and the cluster may still have that one's secrets.
func (c *comparison) heldObjects(ctx context.Context) ([]kube.Object, error) {
	if c.Phase == Missing {
		return nil, nil
	}
	held := slices.Clone(c.installed)
	if c.Stored.Status == StatusDeployed {
		return held, nil
	}
	history, err := c.store.History(ctx, c.ID)
	for _, revision := range slices.Backward(history) {
		stored, err := unpack(revision.packed)
		if err != nil {
			return nil, err
		}
		objects, _ := c.parse(stored.Manifest) // Helm may have failed for just that
		c.hideOldValues(stored.Config)
		c.secrets.addSecrets(objects)
		if revision.Status == StatusDeployed {
			return append(without(held, objects), objects...), nil
		}
	}
	return held, err
}

// previewCRD is for one in crds/, which Helm only creates, and only at a first install.
func (c *comparison) previewCRD(ctx context.Context, o kube.Object) (difference, error) {
	if !c.Release.OwnsCRDs && c.Phase != Missing {
		return difference{}, nil
	}
	live, wanted, err := c.server.both(ctx, o)
	switch {
	case err != nil:
		return difference{}, err
	case live == nil:
		return c.server.tryCreate(ctx, wanted), ctx.Err()
	case !c.Release.OwnsCRDs:
		return difference{}, nil
	}
	return tryUpdate(live, wanted, c.server.apply(ctx, wanted, helmManager, true)), ctx.Err()
}

// previewObject is for one of the release's own. old is what Helm last sent, if anything.
func (c *comparison) previewObject(ctx context.Context, o, old kube.Object) (difference, error) {
	live, wanted, err := c.server.both(ctx, o)
	if err != nil {
		return difference{}, err
	}
	wanted = withHelmMarks(wanted, c.ID)
	if live == nil {
		return c.server.tryCreate(ctx, wanted), ctx.Err()
	}
	if old.Node == nil && HolderOf(live) != c.ID {
		return c.previewTakeover(ctx, o.ID(), live, wanted)
	}
	send := c.server.apply(ctx, wanted, helmManager, true)
	if old.Node != nil && c.record.ApplyMethod != "ssa" {
		patch, err := threeWayPatch(old, wanted, live)
		if err == nil {
			send = c.server.patch(ctx, wanted, patch, true)
		}
	}
	return tryUpdate(live, wanted, send), ctx.Err()
}

func (s server) both(ctx context.Context, o kube.Object) (live, wanted *unstructured.Unstructured, err error) {
	live, err = s.get(ctx, o)
	if err != nil {
		return nil, nil, err
	}
	wanted, err = manifestOf(o)
	return live, wanted, err
}

// threeWayPatch is how Helm 3 changes an object, and then Repair. An apply would not remove the fields
// that such a patch has set.
func threeWayPatch(old kube.Object, wanted, live *unstructured.Unstructured) (client.Patch, error) {
	before := old.Node.With("status", nil).With("stringData", nil).SentJSON()
	after, _ := json.Marshal(wanted.Object) // both came from JSON
	current, _ := json.Marshal(live.Object)
	typed, err := scheme.Scheme.New(wanted.GroupVersionKind())
	if err != nil {
		patch, err := jsonmergepatch.CreateThreeWayJSONMergePatch(before, after, current)
		return client.RawPatch(types.MergePatchType, patch), err
	}
	fields, err := strategicpatch.NewPatchMetaFromStruct(typed)
	if err != nil {
		return nil, err
	}
	patch, err := strategicpatch.CreateThreeWayMergePatch(before, after, current, fields, true)
	return client.RawPatch(types.StrategicMergePatchType, patch), err
}

func (s server) tryCreate(ctx context.Context, wanted *unstructured.Unstructured) difference {
	err := s.Create(ctx, wanted.DeepCopy(), client.DryRunAll, client.FieldOwner(helmManager))
	return judged(difference{action: Created}, wanted, err)
}

func tryUpdate(live, wanted *unstructured.Unstructured, send write) difference {
	after, err := send()
	if err != nil {
		after.Object, _ = overlaid(live.Object, wanted.Object).(map[string]any)
	}
	found := judged(difference{action: Updated, live: live, after: after}, wanted, err)
	if found.action == Updated && yml.Equal(conn.ForDisplay(live), conn.ForDisplay(after)) {
		return difference{}
	}
	return found
}

// previewPruning is preview for a stale release.
func (c *comparison) previewPruning(ctx context.Context) error {
	held, err := c.heldObjects(ctx)
	if err != nil {
		return err
	}
	c.Contents = &Contents{Held: held}
	c.found, err = c.previewRemoval(ctx, held)
	return err
}

// previewRemoval says what becomes of objects that leave a release.
func (c *comparison) previewRemoval(ctx context.Context, objects []kube.Object) ([]difference, error) {
	return differences(objects, func(o kube.Object) (difference, error) {
		live, err := c.server.get(ctx, o)
		if live == nil {
			return difference{}, err
		}
		return removal(o.ID(), live), nil
	})
}
