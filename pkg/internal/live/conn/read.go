package conn

import (
	"context"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/aicr/aicr/pkg/internal/base/kube"
)

// Get returns an object as the cluster has it, or nil if it or its kind is absent. An API that is down
// is an error.
func (c *Conn) Get(ctx context.Context, id kube.ID) (*unstructured.Unstructured, error) {
	live, err := c.GetVersion(ctx, id)
	if !IsUnknownAPI(err) {
		return live, client.IgnoreNotFound(err)
	}
	// The client leaves out the APIs that are down, and remembers versions that a step has since removed.
	_, served, err := c.discovery.ServerGroupsAndResources()
	version, err := servedVersion(schema.GroupKind{Group: id.Group, Kind: id.Kind}, served, err)
	if version == "" {
		return nil, err
	}
	live, err = c.GetVersion(ctx, id, version)
	return live, client.IgnoreNotFound(err)
}

// GetVersion reads an object in the given version, or else in the one that the client prefers.
func (c *Conn) GetVersion(ctx context.Context, id kube.ID, version ...string) (*unstructured.Unstructured, error) {
	mapping, err := c.Client.RESTMapper().RESTMapping(schema.GroupKind{Group: id.Group, Kind: id.Kind}, version...)
	if err != nil {
		return nil, err
	}
	if id.Namespace == "" && mapping.Scope.Name() == meta.RESTScopeNameNamespace {
		return nil, nil // a cluster-wide object may name such an owner, to no effect
	}
	live := &unstructured.Unstructured{}
	live.SetGroupVersionKind(mapping.GroupVersionKind)
	if err := c.Client.Get(ctx, client.ObjectKey{Namespace: id.Namespace, Name: id.Name}, live); err != nil {
		return nil, err
	}
	return live, nil
}
