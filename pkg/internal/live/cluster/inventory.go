package cluster

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/model/spec"
)

const (
	plainKey, packedKey = "inventory.json", "inventory.json.gz"
	// packFrom keeps a small inventory readable with kubectl.
	packFrom     = 32 << 10
	maxInventory = 256 << 20
)

// Entry is what the cluster remembers of one object.
type Entry struct {
	ID
	Release string `json:"release"`
	Mode    string `json:"mode"`
	// Hash stands for the manifest that was last dealt with, and is empty until then.
	Hash       string `json:"hash,omitempty"`
	LastChange string `json:"lastChange,omitempty"`
	LastError  string `json:"lastError,omitempty"`

	generated bool
}

type inventoryFile struct {
	APIVersion string   `json:"apiVersion"`
	Objects    []*Entry `json:"objects"`
}

// inventory is the bundle's objects, in the order of their first apply. It is stored in two
// ConfigMaps, one for what aicr generated and one for the user's components.
type inventory struct {
	entries []*Entry
	byID    map[ID]*Entry
	stored  map[bool]*corev1.ConfigMap
}

func (s *session) loadInventory(ctx context.Context) (*inventory, error) {
	inv := &inventory{byID: map[ID]*Entry{}, stored: map[bool]*corev1.ConfigMap{}}
	for _, generated := range []bool{true, false} {
		key := client.ObjectKey{Namespace: s.InventoryNamespace, Name: "aicr." + s.plan.Name + ".components"}
		if generated {
			key.Name = "aicr." + s.plan.Name + ".generated"
		}
		stored := &corev1.ConfigMap{}
		inv.stored[generated] = stored
		if err := s.client.Get(ctx, key, stored); apierrors.IsNotFound(err) {
			stored.Name = key.Name
			stored.Namespace = key.Namespace
			stored.Labels = map[string]string{kube.OwnerLabel: s.plan.Name}
			continue
		} else if err != nil {
			return nil, err
		}
		entries, err := decodeInventory(stored)
		if err != nil {
			return nil, fmt.Errorf("ConfigMap %s: %w", key, err)
		}
		for _, e := range entries {
			e.generated, inv.byID[e.ID], inv.entries = generated, e, append(inv.entries, e)
		}
	}
	// A mistyped namespace would pass for a cluster with nothing stale. Not every account may ask.
	if len(inv.entries) == 0 {
		if err := s.client.Get(ctx, client.ObjectKey{Name: s.InventoryNamespace}, &corev1.Namespace{}); apierrors.IsNotFound(err) {
			return nil, err
		}
	}
	return inv, nil
}

func decodeInventory(stored *corev1.ConfigMap) ([]*Entry, error) {
	var text io.Reader = bytes.NewReader([]byte(stored.Data[plainKey]))
	if packed, ok := stored.BinaryData[packedKey]; ok {
		unpacked, err := gzip.NewReader(bytes.NewReader(packed))
		if err != nil {
			return nil, err
		}
		text = io.LimitReader(unpacked, maxInventory)
	}
	var file inventoryFile
	if err := json.NewDecoder(text).Decode(&file); err != nil {
		return nil, err
	}
	if file.APIVersion != spec.OwnAPIVersion || slices.Contains(file.Objects, nil) {
		return nil, fmt.Errorf("its format %q is not one that this aicr reads", file.APIVersion)
	}
	return file.Objects, nil
}

// intend returns the entry of an object of the bundle, making it if it is new.
func (inv *inventory) intend(o desired) *Entry {
	e := inv.byID[o.id]
	if e == nil {
		e = &Entry{ID: o.id}
		inv.byID[o.id], inv.entries = e, append(inv.entries, e)
	}
	e.Release = o.release.Name
	e.Mode = o.release.Rendered.SyncMode
	e.generated = o.isGenerated()
	return e
}

func (inv *inventory) forget(e *Entry) {
	delete(inv.byID, e.ID)
	inv.entries = slices.DeleteFunc(inv.entries, func(other *Entry) bool { return other == e })
}

// saveInventory writes the ConfigMaps that have changed. A concurrent change to one is a conflict.
func (s *session) saveInventory(ctx context.Context) error {
	for generated, stored := range s.inventory.stored {
		entries := slices.DeleteFunc(slices.Clone(s.inventory.entries), func(e *Entry) bool { return e.generated != generated })
		text, _ := json.Marshal(inventoryFile{spec.OwnAPIVersion, entries}) // it holds only text
		next := stored.DeepCopy()
		next.Data = map[string]string{plainKey: string(text)}
		next.BinaryData = nil
		if len(text) > packFrom {
			var packed bytes.Buffer
			w := gzip.NewWriter(&packed)
			_, _ = w.Write(text) // a buffer does not fail
			_ = w.Close()
			next.Data = nil
			next.BinaryData = map[string][]byte{packedKey: packed.Bytes()}
		}
		var err error
		if stored.ResourceVersion == "" {
			err = s.client.Create(ctx, next)
		} else if next.Data[plainKey] != stored.Data[plainKey] || !bytes.Equal(next.BinaryData[packedKey], stored.BinaryData[packedKey]) {
			err = s.client.Update(ctx, next)
		}
		if err != nil {
			return err
		}
		s.inventory.stored[generated] = next
	}
	return nil
}
