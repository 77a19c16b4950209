package cluster

import (
	"context"
	"fmt"
	"strings"

	"github.com/fluxcd/pkg/ssa/normalize"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/compile/render"
	"github.com/aicr/aicr/pkg/internal/model/plan"
	"github.com/aicr/aicr/pkg/internal/model/spec"
)

// ID names an object in any version of its API.
type ID struct {
	Group     string `json:"group,omitempty"`
	Kind      string `json:"kind"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
}

// String returns Kind/namespace/name.
func (id ID) String() string {
	return id.Kind + "/" + strings.TrimPrefix(id.Namespace+"/"+id.Name, "/")
}

// holdsData reports whether deleting the object would take users' data with it.
func (id ID) holdsData() bool {
	return id.Group == "" && (id.Kind == "Namespace" || id.Kind == "PersistentVolumeClaim" || id.Kind == "PersistentVolume") || id.Kind == "CustomResourceDefinition"
}

// isCustom reports whether the kind is an operator's.
func (id ID) isCustom() bool { return kube.IsCustomGroup(id.Group) }

// hashAnnotation says which manifest a hook was started from, so that a later run can wait for it.
const hashAnnotation = "bundle.aicr/hash"

// The phases of an object. A sync reports the last four for what it did.
const (
	InSync  = "in-sync"
	Missing = "missing"
	Drifted = "drifted"
	// Foreign is another bundle's, or has no label. Stale has left the bundle and is still there.
	Foreign = "foreign"
	Stale   = "stale"
	Failed  = "failed"

	Created = "created"
	Updated = "updated"
	Pruned  = "pruned"
	Kept    = "kept"
)

// Object is what a run found or did.
type Object struct {
	Entry
	Phase string
	// Reason explains Foreign, Kept, an object that is being deleted, and drift that a diff does not show.
	Reason string
	// Live and Wanted are set for Drifted, with Secrets' values masked.
	Live, Wanted *yml.Node

	// replace is set if it cannot be changed in place, and unsettled if an earlier run did not see it become ready.
	replace, unsettled bool
}

// desired is an object of the bundle.
type desired struct {
	kube.Object
	release *plan.Release
	id      ID
	hash    string
}

func idOf(o kube.Object) ID { return ID{kube.Group(o.APIVersion()), o.Kind(), o.Namespace(), o.Name()} }

func desire(r *plan.Release, o kube.Object) desired {
	return desired{o, r, idOf(o), plan.Digest(o.Node.AppendJSON(nil))[len("sha256:"):][:16]}
}

func (o desired) unstructured() (*unstructured.Unstructured, error) {
	u := &unstructured.Unstructured{}
	if err := u.UnmarshalJSON(o.Node.AppendJSON(nil)); err != nil {
		return nil, err
	}
	typed := map[string]runtime.Object{"Secret": &corev1.Secret{}, "Service": &corev1.Service{}}[o.id.Kind]
	if typed == nil || o.id.Group != "" {
		return u, nil
	}
	err := runtime.DefaultUnstructuredConverter.FromUnstructuredWithValidation(u.Object, typed, true)
	switch {
	case err == nil:
		return u, normalize.Unstructured(u)
	case o.id.Kind == "Secret": // the server's refusal would quote the value
		return nil, fmt.Errorf("it is not a valid Secret: %w", err)
	}
	return u, nil // normalizing would drop the fields that only the server can judge
}

// isTask reports whether the object is a hook that runs to its end. It is run once for each
// version of its manifest, even if it has since been cleaned up.
func (o desired) isTask() bool {
	return o.Annotation(render.HookAnnotation) != "" && (o.isJob() || o.id.Kind == "Pod" && o.id.Group == "")
}

func (o desired) isJob() bool { return o.id.Kind == "Job" && o.id.Group == "batch" }

// isImplied reports whether the object is a Namespace that nothing declares. Any release may need it.
func (o desired) isImplied() bool { return o.Annotation(render.ImpliedAnnotation) != "" }

func (o desired) isOneTime() bool { return o.release.Rendered.SyncMode == spec.SyncOneTime }

// isGenerated tells what aicr has added from what the user's components hold.
func (o desired) isGenerated() bool {
	return o.IsNamespace() || o.id.Kind == "ResourceQuota" && o.id.Name == plan.CriticalPodsQuota
}

// live returns an object as the cluster has it, or nil if it or its kind is absent.
func (s *session) live(ctx context.Context, id ID) (*unstructured.Unstructured, error) {
	u := &unstructured.Unstructured{}
	mapping, err := s.client.RESTMapper().RESTMapping(schema.GroupKind{Group: id.Group, Kind: id.Kind})
	if err == nil {
		u.SetGroupVersionKind(mapping.GroupVersionKind)
		err = s.client.Get(ctx, client.ObjectKey{Namespace: id.Namespace, Name: id.Name}, u)
	}
	if apierrors.IsNotFound(err) || meta.IsNoMatchError(err) {
		return nil, nil
	}
	return u, err
}

// stranger says whose a live object is if it is not ours, and otherwise returns "".
func (s *session) stranger(live *unstructured.Unstructured) string {
	owner := live.GetLabels()[kube.OwnerLabel]
	switch owner {
	case s.plan.Name:
		return ""
	case "":
		return unlabelled
	default:
		return "it belongs to bundle " + owner
	}
}

const unlabelled = "it has no bundle label"
