package forecast

import (
	"context"
	"path"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/parallel"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/live/conn"
)

const readsAtOnce = 6

// Server reads a cluster for a prediction.
type Server struct{ *conn.Conn }

// Stored returns a live object for a prediction.
func Stored(live *unstructured.Unstructured) kube.Object {
	return kube.Object{Node: yml.From(live.Object).Delete(yml.Keys("metadata", "managedFields"))}
}

// Find returns the live objects for those manifests that have one that can be read.
func (s Server) Find(ctx context.Context, manifests []kube.Object) []kube.Object {
	seen := map[kube.ID]bool{}
	manifests = slices.DeleteFunc(slices.Clone(manifests), func(o kube.Object) bool {
		isRepeated := seen[o.ID()]
		seen[o.ID()] = true
		return isRepeated || o.Name() == ""
	})
	found := make([]kube.Object, len(manifests))
	parallel.Each(len(manifests), readsAtOnce, func(i int) {
		if live, _ := s.Read(ctx, manifests[i]); live != nil {
			found[i] = Stored(live)
		}
	})
	return slices.DeleteFunc(found, func(o kube.Object) bool { return o.Node == nil })
}

// Lookup returns the objects that exist. One that the account may not read is taken to, and is empty.
func (s Server) Lookup(ctx context.Context, ids []kube.ID) []kube.Object {
	found := make([]kube.Object, len(ids))
	parallel.Each(len(ids), readsAtOnce, func(i int) {
		named := named(ids[i])
		live, err := s.Read(ctx, named)
		if live != nil {
			found[i] = Stored(live)
		} else if err != nil && !named.IsCRD() {
			found[i] = named
		}
	})
	return slices.DeleteFunc(found, func(o kube.Object) bool { return o.Node == nil })
}

func named(id kube.ID) kube.Object {
	metadata := map[string]any{"name": id.Name, "namespace": id.Namespace}
	fields := map[string]any{"apiVersion": path.Join(id.Group, "v1"), "kind": id.Kind, "metadata": metadata}
	return kube.Object{Node: yml.From(fields)}
}

// Serves reports whether the server has an object's kind, in its version.
func (s Server) Serves(o kube.Object) bool {
	_, err := s.Client.RESTMapper().RESTMapping(kindOf(o), path.Base(o.APIVersion()))
	return err == nil
}

// CRDOf returns the ID of the CRD of an object's kind, if the server has one.
func (s Server) CRDOf(o kube.Object) (crd kube.ID, found bool) {
	if !kube.IsCustomGroup(o.ID().Group) {
		return kube.ID{}, false
	}
	mapping, err := s.Client.RESTMapper().RESTMapping(kindOf(o))
	if err != nil {
		return kube.ID{}, false
	}
	name := strings.Join([]string{mapping.Resource.Resource, mapping.Resource.Group}, ".")
	return kube.ID{Group: "apiextensions.k8s.io", Kind: "CustomResourceDefinition", Name: name}, true
}

func kindOf(o kube.Object) schema.GroupKind {
	return schema.GroupKind{Group: o.ID().Group, Kind: o.Kind()}
}
