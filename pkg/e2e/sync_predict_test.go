package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/aicr/aicr/pkg/internal/testkit/testcluster"
)

// database is a StatefulSet whose claims go when it is scaled down. No Pod of it is waited for.
func database(service string, replicas int) string {
	const text = `{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: db}, spec: {serviceName: %s, replicas: %d,
  selector: {matchLabels: {app: db}}, persistentVolumeClaimRetentionPolicy: {whenScaled: Delete},
  template: {metadata: {labels: {app: db}}, spec: {containers: [{name: db, image: db}]}},
  volumeClaimTemplates: [{metadata: {name: data},
    spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]}}
`
	return fmt.Sprintf(text, service, replicas)
}

// wantRefusal checks that a sync and its dry run both exit with 2, and name one error.
func (s stack) wantRefusal(args []string, mentions ...string) {
	s.t.Helper()
	for _, flags := range [][]string{{"--dry-run"}, nil} {
		result := s.Try(binary, append(args, flags...)...)
		wantFailure(s.t, result, append(mentions, "--ignore-dangers")...)
		errors := strings.Count(result.Stderr, "error[") + strings.Count(result.Stderr, "error: ")
		if result.Status != 2 || errors != 1 {
			s.t.Errorf("%q %q exited %d with:\n%s", args, flags, result.Status, result.Stderr)
		}
	}
}

func TestSyncRefusesAPredictedFailure(t *testing.T) {
	for _, deployer := range []string{"helm", "manifests"} {
		t.Run(deployer, func(t *testing.T) {
			t.Parallel()
			s := newStack(t, testcluster.Helm4)
			s.deployer = deployer
			build := func(out, value, service string, replicas int) {
				s.build(out, member{name: "a", value: value},
					member{name: "b", value: "1", needs: "a", objects: database(service, replicas)})
			}
			sync := func(bundle string, flags ...string) []string {
				return append([]string{"sync", bundle, "--no-wait"}, flags...)
			}
			build("one", "1", "old", 2)
			build("renamed", "2", "new", 2)
			s.Run(binary, sync("one")...)
			line := map[string]string{"helm": "renamed/002-b/values.yaml:", "manifests": "renamed/002-b/"}[deployer]
			s.wantRefusal(sync("renamed"), line, "StatefulSet/db", "--cascade=orphan")
			s.wantValues("a=1", "b=1")
			if !atFullSize() && deployer == "helm" {
				return
			}

			overruled := s.Try(binary, sync("renamed", "--ignore-dangers")...)
			wantFailure(t, overruled, "warning[immutable-field]", "updates to statefulset spec")
			s.wantValues("a=2", "b=1")
			s.kubectl("-n", s.namespace, "wait", "--for=create", "--timeout=1m", "pod/db-1")
			s.kubectl("-n", s.namespace, "delete", "statefulset/db", "--cascade=orphan")
			build("smaller", "2", "new", 1)
			s.wantRefusal(sync("smaller", "--strict"), "adopts the Pods from db-1 on")
			s.Run(binary, sync("renamed", "--strict")...)

			s.wantRefusal(sync("smaller", "--strict"), "whenScaled: Delete")
			result := s.Run(binary, sync("smaller")...)
			if strings.Count(result.Stdout+result.Stderr, "deletes the volume claims") != 1 {
				t.Errorf("want one warning, got:\n%s%s", result.Stdout, result.Stderr)
			}
		})
	}
}

// The chart is rendered with the real value, so one that stays is no danger, and one that changes is not shown.
func TestAPredictionShowsNoSecret(t *testing.T) {
	if !atFullSize() {
		t.Skip("it runs with AICR_E2E_LONG=1; see make e2e-long")
	}
	t.Parallel()
	s := newStack(t, testcluster.Helm3)
	const byReference = "valuesFrom: [{env: OBJECTS, path: objects}]"
	s.build("one", member{name: "a", value: "1", fields: byReference})
	s.build("two", member{name: "a", value: "2", fields: byReference})
	with := func(token string) testcluster.Shell {
		return s.With("OBJECTS={apiVersion: v1, kind: Service, metadata: {name: web}, " +
			"spec: {type: LoadBalancer, loadBalancerClass: " + token + ", ports: [{port: 80}]}}")
	}
	with("hunter2-first").Run(binary, "sync", "one", "--no-wait")
	with("hunter2-first").Run(binary, "sync", "two", "--no-wait", "--strict")
	result := with("hunter2-second").Try(binary, "sync", "two", "--no-wait")
	wantFailure(t, result, "--ignore-dangers")
	if output := result.Stdout + result.Stderr; strings.Contains(output, "hunter2") {
		t.Errorf("a secret is shown:\n%s", output)
	}
}

func TestSyncPredictsWhatOnlyAChartsUpgradeMeets(t *testing.T) {
	if !atFullSize() {
		t.Skip("it runs with AICR_E2E_LONG=1; see make e2e-long")
	}
	t.Parallel()
	s := newStack(t, testcluster.Helm3)
	group := s.namespace + ".example.com"
	const guard = `{{ if and .Release.IsUpgrade (eq .Values.value "refused") }}{{ fail "migrate first" }}{{ end }}`
	const crd = `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: widgets.%[1]s},
  spec: {group: %[1]s, scope: Namespaced, names: {kind: Widget, plural: widgets}, versions: [%[2]s]}}`
	const version = "{name: %s, served: true, storage: %t, schema: {openAPIV3Schema: {type: object}}},"
	const widget = "{apiVersion: %s/%s, kind: Widget, metadata: {name: one}}"
	oldCRD := fmt.Sprintf(crd, group, fmt.Sprintf(version, "v1", true))
	newCRD := fmt.Sprintf(crd, group, fmt.Sprintf(version, "v1", true)+fmt.Sprintf(version, "v2", false))
	chart := func(version, crd, apiVersion string) testcluster.Chart {
		return testcluster.Chart{Name: "member", Version: version, Files: testcluster.Files{
			"crds/crd.yaml":         crd,
			"templates/guard.yaml":  guard,
			"templates/widget.yaml": fmt.Sprintf(widget, group, apiVersion),
		}}
	}
	s.source = testcluster.ServeCharts(t, chart("1.0.0", oldCRD, "v1"), chart("2.0.0", newCRD, "v2"))
	s.build("one", member{name: "a"})
	s.build("guarded", member{name: "a", value: "refused"})
	s.build("two", member{name: "a", fields: "version: 2.0.0"})
	s.Run(binary, "sync", "one")
	s.wantRefusal([]string{"sync", "guarded"}, "migrate first")
	s.wantRefusal([]string{"sync", "two"}, "ownsCRDs")

	s.removalApply(newCRD)
	s.Run(binary, "sync", "two", "--strict")
}
