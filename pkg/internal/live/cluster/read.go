package cluster

import (
	"context"
	"fmt"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/aicr/aicr/pkg/internal/base/kube"
)

func groupKind(id kube.ID) schema.GroupKind { return schema.GroupKind{Group: id.Group, Kind: id.Kind} }

func crdKind() schema.GroupVersionKind {
	return schema.GroupVersionKind{Group: "apiextensions.k8s.io", Version: "v1", Kind: "CustomResourceDefinition"}
}

// getStale is Get for an object that is forgotten if it is absent. A CRD keeps its resources even
// while it serves no version of them.
func (s *session) getStale(ctx context.Context, id kube.ID) (*unstructured.Unstructured, error) {
	live, err := s.conn.Get(ctx, id)
	if live != nil || err != nil {
		return live, err
	}
	if _, err := s.client.RESTMapper().RESTMapping(groupKind(id)); !meta.IsNoMatchError(err) {
		return nil, err
	}
	err = s.checkUndefined(ctx, groupKind(id))
	if apierrors.IsForbidden(err) {
		return nil, nil // not every account may ask
	}
	return nil, err
}

// checkUndefined returns an error if a CRD defines the kind.
func (s *session) checkUndefined(ctx context.Context, kind schema.GroupKind) error {
	crds, err := s.listMetadata(ctx, crdKind(), "")
	if err != nil {
		return err
	}
	for _, listed := range crds {
		if _, group, _ := strings.Cut(listed.GetName(), "."); group != kind.Group {
			continue
		}
		crd, err := s.conn.Get(ctx, kube.ID{Group: crdKind().Group, Kind: crdKind().Kind, Name: listed.GetName()})
		if err != nil {
			return err
		}
		if crd != nil && stringAt(crd, "spec", "names", "kind") == kind.Kind {
			return apierrors.NewServiceUnavailable(fmt.Sprintf("the CRD %s serves no version", crd.GetName()))
		}
	}
	return nil
}

// listMetadata lists the objects of a kind in one namespace, or in all for "".
func (s *session) listMetadata(
	ctx context.Context, kind schema.GroupVersionKind, namespace string,
) ([]metav1.Object, error) {
	list := &metav1.PartialObjectMetadataList{}
	list.SetGroupVersionKind(kind)
	if err := s.client.List(ctx, list, client.InNamespace(namespace)); err != nil {
		return nil, err
	}
	var objects []metav1.Object
	for i := range list.Items {
		objects = append(objects, &list.Items[i])
	}
	return objects, nil
}

// stringAt returns a field of a live object, or "" if it has no such text.
func stringAt(live *unstructured.Unstructured, path ...string) string {
	text, _, _ := unstructured.NestedString(live.Object, path...)
	return text
}
