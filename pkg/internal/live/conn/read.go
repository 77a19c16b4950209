package conn

import (
	"context"
	"path"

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

// Read returns the live object for a manifest, or nil if it or its kind is absent, or its API is down.
func (c *Conn) Read(ctx context.Context, manifest kube.Object) (*unstructured.Unstructured, error) {
	live, err := c.GetVersion(ctx, manifest.ID(), path.Base(manifest.APIVersion()))
	if IsUnknownAPI(err) { // a run may be about to bring that version
		live, err = c.GetVersion(ctx, manifest.ID())
	}
	if IsUnknownAPI(err) {
		return nil, nil
	}
	return live, client.IgnoreNotFound(err)
}

// Capabilities are what a server is and serves.
type Capabilities struct {
	// Version is as in v1.34.3-eks-0.
	Version string
	APIs    []kube.API
}

// Capabilities asks the server for its own.
func (c *Conn) Capabilities() (Capabilities, error) {
	version, err := c.discovery.ServerVersion()
	if err != nil {
		return Capabilities{}, err
	}
	_, lists, err := c.discovery.ServerGroupsAndResources()
	if len(lists) == 0 { // one API that is down must not hide the others
		return Capabilities{}, err
	}
	found := Capabilities{Version: version.GitVersion}
	for _, list := range lists {
		for _, served := range list.APIResources {
			api := kube.API{APIVersion: list.GroupVersion, Kind: served.Kind, Namespaced: served.Namespaced}
			found.APIs = append(found.APIs, api)
		}
	}
	return found, nil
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
