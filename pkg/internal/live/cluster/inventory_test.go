package cluster

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
)

// Clusters hold this text, so every later release must read it whole.
const releasedInventory = `{"apiVersion":"bundle.aicr/v1","objects":[{"group":"apps","kind":"Deployment","namespace":"web","name":"app",` +
	`"release":"web","mode":"one-time","hash":"0123456789abcdef","lastChange":"2026-01-02T03:04:05Z","lastError":"timed out"}]}`

func TestAReleasedInventoryStillOpens(t *testing.T) {
	got, err := decodeInventory(&corev1.ConfigMap{Data: map[string]string{"inventory.json": releasedInventory}})
	want := []*Entry{{
		ID: ID{"apps", "Deployment", "web", "app"}, Release: "web", Mode: "one-time",
		Hash: "0123456789abcdef", LastChange: "2026-01-02T03:04:05Z", LastError: "timed out",
	}}
	if diff := cmp.Diff(want, got, cmp.AllowUnexported(Entry{})); err != nil || diff != "" {
		t.Errorf("%v (-want +got):\n%s", err, diff)
	}
}
