package cluster

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"

	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/model/record"
)

// Clusters hold this text, so every later release must read it whole.
const releasedInventory = `{"apiVersion":"bundle.aicr/v1","objects":[` +
	`{"group":"apps","kind":"Deployment","namespace":"web","name":"app","release":"web","mode":"one-time",` +
	`"hash":"0123456789abcdef","lastChange":"2026-01-02T03:04:05Z","lastError":"timed out"}]}`

func plainConfigMap(text string) *corev1.ConfigMap {
	return &corev1.ConfigMap{Data: map[string]string{"inventory.json": text}}
}

func TestAReleasedInventoryStillOpens(t *testing.T) {
	objects, err := decodeConfigMap(plainConfigMap(releasedInventory))
	if err != nil {
		t.Fatal(err)
	}
	inv := newInventory()
	inv.addRecords(componentsPart, objects)
	want := []*Entry{{
		ID:         kube.ID{Group: "apps", Kind: "Deployment", Namespace: "web", Name: "app"},
		Release:    "web",
		Mode:       "one-time",
		Hash:       "0123456789abcdef",
		LastChange: "2026-01-02T03:04:05Z",
		LastError:  "timed out",
		part:       componentsPart,
	}}
	if diff := cmp.Diff(want, inv.entries, cmp.AllowUnexported(Entry{})); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	if got := string(record.EncodeInventory(inv.records(componentsPart))); got != releasedInventory {
		t.Errorf("it is written back as %s", got)
	}
}

func TestAnUnknownInventoryIsRefused(t *testing.T) {
	for name, stored := range map[string]*corev1.ConfigMap{
		"a later format": plainConfigMap(`{"apiVersion":"bundle.aicr/v2","objects":[]}`),
		"a null object":  plainConfigMap(`{"apiVersion":"bundle.aicr/v1","objects":[null]}`),
		"no data":        {},
		"not gzip":       {BinaryData: map[string][]byte{"inventory.json.gz": []byte(releasedInventory)}},
	} {
		if _, err := decodeConfigMap(stored); err == nil {
			t.Errorf("%s: no error", name)
		}
	}
}

func TestOnlyALargeInventoryIsCompressed(t *testing.T) {
	stored := &corev1.ConfigMap{}
	for _, count := range []int{1, 200, 1} {
		var objects []*record.InventoryObject
		for i := range count {
			objects = append(objects, &record.InventoryObject{Name: fmt.Sprint(strings.Repeat("n", 200), i)})
		}
		stored = withRecords(stored, objects)
		wantCompressed := count > 1
		if (stored.BinaryData != nil) != wantCompressed || (stored.Data == nil) != wantCompressed {
			t.Errorf("%d objects: %d plain and %d compressed keys", count, len(stored.Data), len(stored.BinaryData))
		}
		got, err := decodeConfigMap(stored)
		if diff := cmp.Diff(objects, got); err != nil || diff != "" {
			t.Errorf("%d objects: %v (-want +got):\n%s", count, err, diff)
		}
	}
}
