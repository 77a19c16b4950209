package bundle_test

import (
	"strings"
	"testing"

	"github.com/aicr/aicr/pkg/bundle"
	"github.com/aicr/aicr/pkg/internal/testkit/testcluster"
)

func sveltosOf(t *testing.T, manifests string) *bundle.Bundle {
	t.Helper()
	r := recipeOfApp(t, "manifestFiles: [all.yaml]", testcluster.Files{"all.yaml": manifests})
	return compile(t, r, "sveltos", bundle.Options{})
}

func TestSveltosObjectThatChangesItsConfigMap(t *testing.T) {
	large := strings.Repeat("x", 400<<10)
	before := sveltosOf(t, mapOf("b", large)+mapOf("c", large))
	for manifests, moves := range map[string]bool{
		mapOf("a", large) + mapOf("b", large) + mapOf("c", large): true,
		mapOf("b", large) + mapOf("c", large) + mapOf("d", large): false,
	} {
		changes, d := bundle.Diff(t.Context(), before, sveltosOf(t, manifests), bundle.DiffOptions{})
		quiet(t, d)
		said := strings.Contains(changes.Text(), "moves from ConfigMap default.app.objects-0")
		if said != moves || changes.Dangerous() != moves {
			t.Errorf("want a danger to be %t, got:\n%.600s", moves, changes.Text())
		}
	}
}

func TestSveltosWaitsForNewPodsOnlyIfTheyCome(t *testing.T) {
	for workload, waits := range map[string]bool{
		"kind: Deployment, spec: {}": true,
		"kind: DaemonSet, spec: {}":  true,
		"kind: StatefulSet, spec: {updateStrategy: {rollingUpdate: {partition: 0}}}": true,
		"kind: StatefulSet, spec: {updateStrategy: {rollingUpdate: {partition: 2}}}": false,
		"kind: DaemonSet, spec: {updateStrategy: {type: OnDelete}}":                  false,
		"kind: Deployment, spec: {paused: true}":                                     false,
		"kind: ReplicaSet, spec: {}":                                                 false,
	} {
		b := sveltosOf(t, "{apiVersion: apps/v1, metadata: {name: a}, "+workload+"}")
		profile := string(b.File("001-app/clusterprofile.yaml"))
		if strings.Contains(profile, "status.updated") != waits {
			t.Errorf("%s: want the wait to be %t, got:\n%s", workload, waits, profile)
		}
	}
}
