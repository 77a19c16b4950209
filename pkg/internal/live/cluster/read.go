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

// get returns an object as the cluster has it, or nil if it or its kind is absent. An API that is down
// is an error.
func (s *session) get(ctx context.Context, id kube.ID) (*unstructured.Unstructured, error) {
	live, err := s.getVersion(ctx, id)
	if !isUnknownAPI(err) {
		return live, client.IgnoreNotFound(err)
	}
	// The client leaves out the APIs that are down, and remembers versions that a step has since removed.
	_, served, err := s.discovery.ServerGroupsAndResources()
	version, err := servedVersion(groupKind(id), served, err)
	if version == "" {
		return nil, err
	}
	live, err = s.getVersion(ctx, id, version)
	return live, client.IgnoreNotFound(err)
}

// getVersion reads an object in the given version, or else in the one that the client prefers.
func (s *session) getVersion(ctx context.Context, id kube.ID, version ...string) (*unstructured.Unstructured, error) {
	mapping, err := s.client.RESTMapper().RESTMapping(groupKind(id), version...)
	if err != nil {
		return nil, err
	}
	if id.Namespace == "" && mapping.Scope.Name() == meta.RESTScopeNameNamespace {
		return nil, nil // a cluster-wide object may name such an owner, to no effect
	}
	live := &unstructured.Unstructured{}
	live.SetGroupVersionKind(mapping.GroupVersionKind)
	if err := s.client.Get(ctx, client.ObjectKey{Namespace: id.Namespace, Name: id.Name}, live); err != nil {
		return nil, err
	}
	return live, nil
}

// getStale is get for an object that is forgotten if it is absent. A CRD keeps its resources even
// while it serves no version of them.
func (s *session) getStale(ctx context.Context, id kube.ID) (*unstructured.Unstructured, error) {
	live, err := s.get(ctx, id)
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
		crd, err := s.get(ctx, kube.ID{Group: crdKind().Group, Kind: crdKind().Kind, Name: listed.GetName()})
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
