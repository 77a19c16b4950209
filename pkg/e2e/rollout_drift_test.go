package e2e

import (
	"testing"

	"github.com/aicr/aicr/pkg/internal/testkit/testcluster"
)

func TestSyncRepairsWhatHelmCannotPatch(t *testing.T) {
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
