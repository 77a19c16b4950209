package cluster

import (
	"context"
	"fmt"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/aicr/aicr/pkg/internal/base/kube"
)

// dataFinder looks for the data that a deletion would collect. It lists each kind, and reads each
// owner, only once.
type dataFinder struct {
	*session
	// lists are by kind and namespace.
	lists  map[kube.ID][]metav1.Object
	owners map[kube.ID]*unstructured.Unstructured
}

func newDataFinder(s *session) *dataFinder {
	return &dataFinder{
		session: s,
		lists:   map[kube.ID][]metav1.Object{},
		owners:  map[kube.ID]*unstructured.Unstructured{},
	}
}

// ownedData holds a reason not to delete an object, or else a remark on what could not be searched.
type ownedData struct{ found, unchecked string }

// ownedBy must be asked before any object is deleted.
func (f *dataFinder) ownedBy(ctx context.Context, id kube.ID, live *unstructured.Unstructured) (ownedData, error) {
	var unchecked []string
	for _, kind := range dataKindsOwnableBy(live) {
		owns, err := f.ownsKind(ctx, live, kind)
		switch {
		case owns:
			return ownedData{found: "deleting it would delete its " + kind.plural}, nil
		case mayGoUnchecked(id, kind, err):
			unchecked = append(unchecked, kind.plural)
		case err != nil:
			return ownedData{}, fmt.Errorf("cannot tell whether it owns %s: %w", kind.plural, err)
		}
	}
	if len(unchecked) == 0 {
		return ownedData{}, nil
	}
	const remark = "any %s that it owns go with it; this account may not look for them"
	return ownedData{unchecked: fmt.Sprintf(remark, strings.Join(unchecked, " or "))}, nil
}

func (f *dataFinder) ownsKind(ctx context.Context, live *unstructured.Unstructured, kind dataKind) (bool, error) {
	key := kube.ID{Kind: kind.Kind, Namespace: live.GetNamespace()}
	if _, listed := f.lists[key]; !listed {
		objects, err := f.listMetadata(ctx, kind.GroupVersionKind, key.Namespace)
		if err != nil {
			return false, err
		}
		f.lists[key] = objects
	}
	get := func(id kube.ID) (*unstructured.Unstructured, error) { return f.getOwner(ctx, id) }
	return ownsAny(live.GetUID(), f.lists[key], get)
}

func (f *dataFinder) getOwner(ctx context.Context, id kube.ID) (*unstructured.Unstructured, error) {
	if live, known := f.owners[id]; known {
		return live, nil
	}
	live, err := f.conn.Get(ctx, id)
	if err == nil {
		f.owners[id] = live
	}
	return live, err
}
