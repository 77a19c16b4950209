package cluster

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/model/spec"
)

// Manifests of the bundle "lab".
const (
	configMap = `{apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: web}}`
	job       = `{apiVersion: batch/v1, kind: Job, metadata: {name: a}}`
	ttlJob    = `{apiVersion: batch/v1, kind: Job, metadata: {name: a}, spec: {ttlSecondsAfterFinished: 0}}`
	crd       = `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: a}}`
	namespace = `{apiVersion: v1, kind: Namespace, metadata: {name: web, labels: {bundle.aicr/name: lab, tier: a}}}`

	asHook        = `metadata: {name: a, annotations: {bundle.aicr/hook: pre-install}}`
	hookJob       = `{apiVersion: batch/v1, kind: Job, ` + asHook + `}`
	hookPod       = `{apiVersion: v1, kind: Pod, ` + asHook + `}`
	hookConfigMap = `{apiVersion: v1, kind: ConfigMap, ` + asHook + `}`

	impliedNamespace = `{apiVersion: v1, kind: Namespace,
		metadata: {name: web, annotations: {bundle.aicr/implied: "true"}}}`
)

// Live objects, as far as the rules look at them.
const (
	absent     = ""
	ours       = `{metadata: {labels: {bundle.aicr/name: lab}}}`
	theirs     = `{metadata: {labels: {bundle.aicr/name: other}}}`
	unlabelled = `{metadata: {name: a}}`

	oursTerminating   = `{metadata: {labels: {bundle.aicr/name: lab}, deletionTimestamp: "2026-01-02T03:04:05Z"}}`
	theirsTerminating = `{metadata: {labels: {bundle.aicr/name: other}, deletionTimestamp: "2026-01-02T03:04:05Z"}}`
)

const oneTime = spec.SyncOneTime

// liveObject returns nil for absent.
func liveObject(t *testing.T, text string) *unstructured.Unstructured {
	t.Helper()
	if text == absent {
		return nil
	}
	live := &unstructured.Unstructured{}
	if err := yaml.Unmarshal([]byte(text), &live.Object); err != nil {
		t.Fatal(err)
	}
	return live
}

func objectOf(t *testing.T, manifest string) kube.Object {
	t.Helper()
	return kube.Object{Node: yml.From(liveObject(t, manifest).Object)}
}

// desiredIn returns a manifest as an object of a release in the given mode. "" stands for full.
func desiredIn(t *testing.T, mode, manifest string) desired {
	t.Helper()
	return newDesired(&release{name: "app", mode: mode}, objectOf(t, manifest))
}

// releaseWith returns a release that has one file for each manifest.
func releaseWith(t *testing.T, r release, manifests ...string) *release {
	t.Helper()
	for _, manifest := range manifests {
		r.files = append(r.files, manifestFile{objects: []kube.Object{objectOf(t, manifest)}})
	}
	return &r
}

func wantEqual[T any](t *testing.T, name string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmp.AllowUnexported(assessment{}), cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", name, diff)
	}
}

func errorText(err error) string {
	if err == nil {
		return ""
	}
	return err.Error()
}
