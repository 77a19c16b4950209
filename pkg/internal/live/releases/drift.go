package releases

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/parallel"
	"github.com/aicr/aicr/pkg/internal/live/conn"
)

// objectsAtOnce bounds the requests for one release.
const objectsAtOnce = 6

// server reads and writes the objects of a manifest.
type server struct{ client.Client }

// get returns the live object, or nil if it or its kind is absent.
func (s server) get(ctx context.Context, o kube.Object) (*unstructured.Unstructured, error) {
	live := &unstructured.Unstructured{}
	live.SetAPIVersion(o.APIVersion())
	live.SetKind(o.Kind())
	err := s.Get(ctx, client.ObjectKey{Namespace: o.Namespace(), Name: o.Name()}, live)
	if apierrors.IsNotFound(err) || meta.IsNoMatchError(err) {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", o.ID(), err)
	}
	return live, nil
}

// write is one way to send an object. It returns the object as the server then has it.
type write func() (*unstructured.Unstructured, error)

func (s server) apply(ctx context.Context, u *unstructured.Unstructured, manager string, dryRun bool) write {
	return func() (*unstructured.Unstructured, error) {
		options := []client.ApplyOption{client.ForceOwnership, client.FieldOwner(manager)}
		if dryRun {
			options = append(options, client.DryRunAll)
		}
		after := u.DeepCopy()
		return after, s.Apply(ctx, client.ApplyConfigurationFromUnstructured(after), options...)
	}
}

func (s server) patch(ctx context.Context, u *unstructured.Unstructured, patch client.Patch, dryRun bool) write {
	return func() (*unstructured.Unstructured, error) {
		options := []client.PatchOption{client.FieldOwner(helmManager)}
		if dryRun {
			options = append(options, client.DryRunAll)
		}
		after := u.DeepCopy()
		return after, s.Patch(ctx, after, patch, options...)
	}
}

// restore sets the fields of a manifest again, and leaves all others. Helm 3 installs objects that an apply
// refuses, such as one with a field that its kind lacks, and an edit may clash with a list's old item.
func (s server) restore(
	ctx context.Context, u *unstructured.Unstructured, dryRun bool,
) (*unstructured.Unstructured, error) {
	after, err := s.apply(ctx, u, helmManager, dryRun)()
	if !isInvalid(err) {
		return after, err
	}
	text, _ := json.Marshal(u.Object) // it came from JSON
	for _, kind := range []types.PatchType{types.StrategicMergePatchType, types.MergePatchType} {
		if after, err := s.patch(ctx, u, client.RawPatch(kind, text), dryRun)(); err == nil {
			return after, nil
		}
	}
	return nil, err
}

// isInvalid also counts a patch or an object that the server cannot decode, which only Helm 3 sends.
func isInvalid(err error) bool { return conn.IsInvalid(err) || apierrors.IsBadRequest(err) }

// difference is how a live object differs from what is wanted. Its zero value is none.
type difference struct {
	id     kube.ID
	action string
	reason string
	// quotesServer is true if the reason may hold a secret.
	quotesServer bool
	// live and after are set for Updated.
	live, after *unstructured.Unstructured
	// restoring is what puts a drifted object back.
	restoring *unstructured.Unstructured
	lacks     need
	// heldBy is another of the bundle's releases, which holds the object now.
	heldBy ID
	// wanted is the object in the manifest.
	wanted kube.Object
}

// differences runs compare for each object, and returns what it found in their order. Of two
// objects of one name only the last counts, as it does for Helm.
func differences(objects []kube.Object, compare func(kube.Object) (difference, error)) ([]difference, error) {
	last := map[kube.ID]int{}
	for i, o := range objects {
		last[o.ID()] = i
	}
	found := make([]difference, len(objects))
	errs := make([]error, len(objects))
	parallel.Each(len(objects), objectsAtOnce, func(i int) {
		if last[objects[i].ID()] == i {
			found[i], errs[i] = compare(objects[i])
			found[i].id = objects[i].ID()
			found[i].wanted = objects[i]
		}
	})
	if i := slices.IndexFunc(errs, func(err error) bool { return err != nil }); i >= 0 {
		return nil, errs[i]
	}
	return slices.DeleteFunc(found, func(d difference) bool { return d.action == "" }), nil
}

// drift compares an object that Helm has installed with the live one. release is empty for an
// object that the script applies itself. Refused means that it differs, and cannot be put back.
func (s server) drift(ctx context.Context, o kube.Object, release ID) (difference, error) {
	live, err := s.get(ctx, o)
	if err != nil || (live == nil && mayBeGone(o)) {
		return difference{}, err
	}
	wanted, err := manifestOf(o)
	if err != nil {
		return difference{}, fmt.Errorf("%s: %w", o.ID(), err)
	}
	if live != nil && s.isAsWanted(ctx, o.ID(), wanted, live, release) {
		return difference{}, nil
	}
	restoring := wanted
	if release != (ID{}) {
		restoring = withHelmMarks(wanted, release)
	}
	if live == nil {
		return difference{action: Created, reason: "it is gone", restoring: restoring}, nil
	}
	if holder := HolderOf(live); release != (ID{}) && holder.Name != "" && holder != release {
		return difference{action: Refused, reason: "release " + holder.String() + " has taken it over"}, nil
	}
	after, refusal := s.restore(ctx, restoring, true)
	if refusal != nil { // as for an account that may only read
		after = &unstructured.Unstructured{}
		after.Object, _ = overlaid(live.Object, wanted.Object).(map[string]any)
	}
	switch {
	case !differIn(wanted.Object, live.Object, after.Object):
		return difference{}, ctx.Err()
	case refusal != nil && isRefusal(refusal):
		return difference{action: Refused, reason: refusal.Error()}, nil
	}
	return difference{action: Updated, live: live, after: after, restoring: restoring}, ctx.Err()
}

// isAsWanted reports whether an object is proven equal without a dry run. If not, wanted is left with the
// live values of the fields that are others'.
func (s server) isAsWanted(ctx context.Context, id kube.ID, wanted, live *unstructured.Unstructured, release ID) bool {
	if labels := mapAt(wanted.Object, "metadata", "labels"); release != (ID{}) && labels[managedByLabel] != nil {
		labels[managedByLabel] = "Helm" // whatever the chart says
	}
	if contains(live.Object, wanted.Object) {
		return true
	}
	yieldToControllers(id, wanted, live)
	spec := mapAt(wanted.Object, "spec")
	replicas, isScalable := mapAt(live.Object, "spec")["replicas"].(int64)
	if isScalable && spec["replicas"] != nil && spec["replicas"] != replicas && s.isAutoscaled(ctx, id, live) {
		spec["replicas"] = replicas
	}
	return contains(live.Object, wanted.Object)
}

func (s server) isAutoscaled(ctx context.Context, id kube.ID, live *unstructured.Unstructured) bool {
	if isScaledByController(live) {
		return true
	}
	var autoscalers autoscalingv1.HorizontalPodAutoscalerList
	if s.List(ctx, &autoscalers, client.InNamespace(id.Namespace)) != nil {
		return false // one that is at work has shown in managedFields
	}
	return slices.ContainsFunc(autoscalers.Items, func(autoscaler autoscalingv1.HorizontalPodAutoscaler) bool {
		target := autoscaler.Spec.ScaleTargetRef
		return target.Kind == id.Kind && target.Name == id.Name
	})
}

// Matches reports whether a live object has all that a manifest sets, allowing for the server's defaults.
func Matches(ctx context.Context, c *conn.Conn, o kube.Object) bool {
	found, err := server{c.Client}.drift(ctx, o, ID{})
	return err == nil && found.action == ""
}

// Repair puts back the drift from a revision that Helm's upgrade leaves: Helm 3 does not look at a live
// custom resource.
func Repair(ctx context.Context, c *conn.Conn, revision *Revision) error {
	stored, err := unpack(revision.packed)
	if err != nil {
		return err
	}
	objects, _ := parseObjects(stored.Manifest, revision.Namespace, revision.mapper) // Observe reports the rest
	s := server{c.Client}
	_, err = differences(objects, func(o kube.Object) (difference, error) {
		found, err := s.drift(ctx, o, revision.ID)
		if found.restoring == nil || err != nil {
			return difference{}, err
		}
		if _, err := s.restore(ctx, found.restoring, false); err != nil {
			return difference{}, fmt.Errorf("%s cannot be put back: %w", o.ID(), err)
		}
		return difference{}, nil
	})
	if err == nil || ctx.Err() != nil {
		return errors.Join(err, ctx.Err())
	}
	// Which values came by reference is not known here, so the error may quote none at all.
	var hidden secrets
	hidden.addOldValues(stored.Config, values{})
	hidden.addSecrets(objects)
	return errors.New(hidden.maskMessage(err.Error()))
}
