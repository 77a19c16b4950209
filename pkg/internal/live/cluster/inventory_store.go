package cluster

import (
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/live/conn"
	"github.com/aicr/aicr/pkg/internal/model/record"
)

const (
	plainKey      = "inventory.json"
	compressedKey = "inventory.json.gz"
	// maxPlainSize keeps a small inventory readable with kubectl.
	maxPlainSize        = 32 << 10
	maxUncompressedSize = 256 << 20
)

func (s *session) loadInventory(ctx context.Context) error {
	s.inventory = newInventory()
	for _, part := range inventoryParts() {
		if err := s.loadPart(ctx, part); err != nil {
			return err
		}
	}
	if len(s.inventory.entries) > 0 {
		return nil
	}
	// A mistyped namespace would pass for a cluster with nothing stale. Not every account may ask.
	key := client.ObjectKey{Name: s.InventoryNamespace}
	if err := s.client.Get(ctx, key, &corev1.Namespace{}); apierrors.IsNotFound(err) {
		return err
	}
	return nil
}

func (s *session) loadPart(ctx context.Context, part inventoryPart) error {
	key := client.ObjectKey{Namespace: s.InventoryNamespace, Name: "aicr." + s.bundle.name + "." + string(part)}
	stored := &corev1.ConfigMap{}
	s.inventory.configMaps[part] = stored
	err := s.client.Get(ctx, key, stored)
	if apierrors.IsNotFound(err) {
		stored.Name = key.Name
		stored.Namespace = key.Namespace
		stored.Labels = map[string]string{kube.OwnerLabel: s.bundle.name}
		return nil
	}
	if err != nil {
		return err
	}
	objects, err := decodeConfigMap(stored)
	if err != nil {
		return fmt.Errorf("ConfigMap %s: %w", key, err)
	}
	s.inventory.addRecords(part, objects)
	return nil
}

// saveInventory writes the ConfigMaps that have changed. A concurrent change to one is a conflict.
func (s *session) saveInventory(ctx context.Context) error {
	if conn.IsLeaseLost(ctx) {
		return context.Cause(ctx) // the inventory is the next holder's
	}
	ctx = context.WithoutCancel(ctx) // what was done is recorded even after an interrupt
	for _, part := range inventoryParts() {
		stored := s.inventory.configMaps[part]
		next := withRecords(stored, s.inventory.records(part))
		var err error
		if stored.ResourceVersion == "" {
			err = s.client.Create(ctx, next)
		} else if !sameRecords(stored, next) {
			err = s.client.Update(ctx, next)
		}
		if err != nil {
			return err
		}
		s.inventory.configMaps[part] = next
	}
	return nil
}

func decodeConfigMap(stored *corev1.ConfigMap) ([]*record.InventoryObject, error) {
	compressed, isCompressed := stored.BinaryData[compressedKey]
	if !isCompressed {
		return record.DecodeInventory(strings.NewReader(stored.Data[plainKey]))
	}
	text, err := gzip.NewReader(bytes.NewReader(compressed))
	if err != nil {
		return nil, err
	}
	return record.DecodeInventory(io.LimitReader(text, maxUncompressedSize))
}

// withRecords returns a copy of a ConfigMap that holds just the objects.
func withRecords(stored *corev1.ConfigMap, objects []*record.InventoryObject) *corev1.ConfigMap {
	next := stored.DeepCopy()
	next.Data = nil
	next.BinaryData = nil
	text := record.EncodeInventory(objects)
	if len(text) > maxPlainSize {
		next.BinaryData = map[string][]byte{compressedKey: compress(text)}
	} else {
		next.Data = map[string]string{plainKey: string(text)}
	}
	return next
}

func sameRecords(a, b *corev1.ConfigMap) bool {
	return a.Data[plainKey] == b.Data[plainKey] && bytes.Equal(a.BinaryData[compressedKey], b.BinaryData[compressedKey])
}

func compress(text []byte) []byte {
	var compressed bytes.Buffer
	w := gzip.NewWriter(&compressed)
	_, _ = w.Write(text) // a buffer does not fail
	_ = w.Close()
	return compressed.Bytes()
}
