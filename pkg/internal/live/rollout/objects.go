package rollout

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/live/conn"
	"github.com/aicr/aicr/pkg/internal/live/releases"
	"github.com/aicr/aicr/pkg/internal/model/plan"
)

const (
	crdGroup = "apiextensions.k8s.io"
	crdKind  = "CustomResourceDefinition"

	namespacePollInterval = 100 * time.Millisecond
)

// reference returns an object of a kind whose version is v1, for a request about its metadata.
func reference(id kube.ID) *metav1.PartialObjectMetadata {
	object := &metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{Namespace: id.Namespace, Name: id.Name}}
	object.SetGroupVersionKind(schema.GroupVersionKind{Group: id.Group, Version: "v1", Kind: id.Kind})
	return object
}

// find returns the server's error for an object that it does not have.
func (s *session) find(ctx context.Context, id kube.ID) error {
	object := reference(id)
	return s.conn.Client.Get(ctx, client.ObjectKeyFromObject(object), object)
}

func (s *session) exists(ctx context.Context, id kube.ID) (bool, error) {
	err := s.find(ctx, id)
	return err == nil, client.IgnoreNotFound(err)
}

func (s *session) listMetadata(ctx context.Context, group, kind string) ([]metav1.PartialObjectMetadata, error) {
	list := &metav1.PartialObjectMetadataList{}
	list.SetGroupVersionKind(schema.GroupVersionKind{Group: group, Version: "v1", Kind: kind + "List"})
	err := s.conn.Client.List(ctx, list)
	return list.Items, err
}

// listAll returns the metadata of a cluster-wide kind, by name.
func (s *session) listAll(ctx context.Context, group, kind string) (map[string]metav1.ObjectMeta, error) {
	items, err := s.listMetadata(ctx, group, kind)
	byName := map[string]metav1.ObjectMeta{}
	for _, item := range items {
		byName[item.Name] = item.ObjectMeta
	}
	return byName, err
}

// annotate adds annotations to an object.
func (s *session) annotate(ctx context.Context, id kube.ID, annotations map[string]string) error {
	patch := struct {
		Metadata metav1.ObjectMeta `json:"metadata"`
	}{metav1.ObjectMeta{Annotations: annotations}}
	return s.conn.Client.Patch(ctx, reference(id), client.RawPatch(types.MergePatchType, toJSON(patch)))
}

// claimNamespaces returns those of a release's namespaces that it is to create. While another release
// is creating one, it waits until that exists or the other has given up. Call unclaim afterwards.
func (s *syncer) claimNamespaces(ctx context.Context, r plan.Release) (missing []string, err error) {
	stopped := conn.Poll(ctx, namespacePollInterval, func() bool {
		s.creatingMu.Lock()
		defer s.creatingMu.Unlock()
		missing, err = s.missingNamespaces(ctx, r)
		if err != nil {
			return true
		}
		if slices.ContainsFunc(missing, func(name string) bool { return s.creating[name] }) {
			return false
		}
		for _, name := range missing {
			s.creating[name] = true
		}
		return true
	})
	return missing, errors.Join(stopped, err)
}

func (s *syncer) missingNamespaces(ctx context.Context, r plan.Release) ([]string, error) {
	var missing []string
	for _, name := range namespacesOf(r) {
		exists, err := s.exists(ctx, kube.NamespaceID(name))
		if err != nil {
			return nil, err
		}
		if !exists {
			missing = append(missing, name)
		}
	}
	return missing, nil
}

func (s *syncer) unclaim(namespaces []string) {
	s.creatingMu.Lock()
	defer s.creatingMu.Unlock()
	for _, name := range namespaces {
		delete(s.creating, name)
	}
}

// markNew records the namespaces and CRDs that an install has made as the bundle's, for undeploy.sh.
// Other releases, and other people, may be making others at this very moment.
func (s *syncer) markNew(
	ctx context.Context, r plan.Release, namespaces []string, crdsBefore map[string]metav1.ObjectMeta,
) error {
	ctx = context.WithoutCancel(ctx)
	mark := map[string]string{releases.MadeByAnnotation: s.name}
	for _, name := range namespaces {
		err := s.annotate(ctx, kube.NamespaceID(name), mark)
		if client.IgnoreNotFound(err) != nil {
			return err
		}
		if err == nil {
			s.noteLasting(releases.IDOf(r), "the new namespace %s stays", name)
		}
	}
	crds, err := s.newCRDs(ctx, r, crdsBefore)
	if len(crds) > 0 {
		s.noteLasting(releases.IDOf(r), "the new CRDs stay: %s", abridge(crds))
	}
	for _, name := range crds {
		if err := s.annotate(ctx, kube.ID{Group: crdGroup, Kind: crdKind, Name: name}, mark); err != nil {
			return err
		}
	}
	return err
}

// crdsBefore returns the cluster's CRDs, or nil if the step cannot add one from a chart's crds/.
func (t *step) crdsBefore(ctx context.Context) (map[string]metav1.ObjectMeta, error) {
	_, isChart := t.release.Chart()
	isUpgrade := t.latest != nil && t.latest.Status == releases.StatusDeployed
	if !isChart || isUpgrade && !t.release.OwnsCRDs {
		return nil, nil
	}
	return t.listAll(ctx, crdGroup, crdKind)
}

// newCRDs returns the CRDs in the crds/ of a release's chart that were not there before.
func (s *syncer) newCRDs(ctx context.Context, r plan.Release, before map[string]metav1.ObjectMeta) ([]string, error) {
	if before == nil {
		return nil, nil
	}
	chart, _ := r.Chart()
	appeared, err := s.listAll(ctx, crdGroup, crdKind)
	for name := range before {
		delete(appeared, name)
	}
	if err != nil || len(appeared) == 0 {
		return nil, err
	}
	var names strings.Builder
	list := library(s.tools, listCRDs, s.bundle.Dir, r.Folder, chart.Path)
	list.stdout = &names
	if err := s.run(ctx, list); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(strings.Fields(names.String()), func(name string) bool {
		_, isNew := appeared[name]
		return !isNew
	}), nil
}
