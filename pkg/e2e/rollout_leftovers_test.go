package e2e

import (
	"testing"

	"github.com/aicr/aicr/pkg/internal/testkit/testcluster"
)

func TestSyncRepairsWhatHelmCannotPatch(t *testing.T) {
	t.Parallel()
	s := newStack(t, testcluster.Helm3)
	const service = "{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {ports: [{name: http, port: 80}]}}\n"
	s.build("out", member{name: "a", value: "1", objects: service})
	s.Run(binary, "sync", "out")
	const edit = `[{"op": "replace", "path": "/spec/ports/0/port", "value": 81}]`
	s.kubectl("-n", s.namespace, "patch", "service/web", "--type", "json", "-p", edit)

	s.Run(binary, "sync", "out")
	ports := s.Run("kubectl", "-n", s.namespace, "get", "service/web", "-o", "jsonpath={.spec.ports[*].port}")
	if ports.Stdout != "80" {
		t.Errorf("the ports are %q", ports.Stdout)
	}
	s.Run(binary, "status", "out")
}

func TestAnUndoneHookDoesNotStartLater(t *testing.T) {
	t.Parallel()
	s := newStack(t, testcluster.Helm4)
	const refused = `{apiVersion: batch/v1, kind: Job,
  metadata: {name: migrate, annotations: {helm.sh/hook: pre-upgrade}},
  spec: {template: {spec: {hostPID: true, restartPolicy: Never, containers: [{name: main, image: app}]}}}}
`
	s.build("one", member{name: "a", value: "1"})
	s.build("two", member{name: "a", value: "2", objects: refused})
	s.Run(binary, "sync", "one")
	wantFailure(t, s.Try(binary, "sync", "two", "--atomic"), "violates PodSecurity")
	s.wantValues("a=1")
	if jobs := s.Run("kubectl", "-n", s.namespace, "get", "jobs", "-o", "name"); jobs.Stdout != "" {
		t.Errorf("%s is left", jobs.Stdout)
	}
}
