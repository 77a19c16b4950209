package e2e

import (
	"testing"

	"github.com/aicr/aicr/pkg/internal/testkit/testcluster"
)

const contestedObjects = `apiVersion: v1
kind: Secret
metadata: {name: certificate}
data: {tls.crt: "", tls.key: ""}
---
apiVersion: batch/v1
kind: Job
metadata: {name: setup}
spec:
  suspend: true
  ttlSecondsAfterFinished: 60
  template:
    spec:
      restartPolicy: Never
      containers: [{name: setup, image: "setup:1"}]
`

// No Omni runs here. kubectl sends what one of its passes does: a forced server-side apply.
func TestOmnisPassLeavesAControllersWorkAlone(t *testing.T) {
	t.Parallel()
	s := newSite(t, testcluster.Helm4)
	pass := func(file string) {
		s.Run("kubectl", "apply", "--server-side", "--force-conflicts", "--field-manager", "talos", "-f", file)
	}
	fill := func() {
		s.Run("kubectl", "patch", "-n", s.namespace, "secret/certificate", "-p", `{"data": {"tls.crt": "eA=="}}`)
	}
	assertField := func(object, path, want string) {
		t.Helper()
		got := s.Run("kubectl", "get", "-n", s.namespace, object, "-o", "jsonpath={"+path+"}").Stdout
		if got != want {
			t.Errorf("%s has %s %q, want %q", object, path, got, want)
		}
	}
	// A one-time group holds the objects whole, as every group of a released bundle does.
	for _, mode := range []string{"one-time", "full"} {
		ref := "{name: app, namespace: " + s.namespace + ", manifestFiles: [m.yaml], syncMode: " + mode + "}"
		spec := " {criteria: {service: lab}, componentRefs: [" + ref + "]}"
		s.bundle(mode, testcluster.Files{
			"m.yaml":            contestedObjects,
			"overlays/lab.yaml": document("RecipeMetadata", "lab", spec),
		}, "-d", "omni", "--talos-version", "1.13.9", "--kube-version", "1.34.3")
	}
	pass("one-time/001-app/app.yaml")
	fill()
	pass("one-time/001-app/app.yaml")
	assertField("secret/certificate", `.data.tls\.crt`, "")

	fill()
	for range 2 {
		pass("full/001-app/app.yaml")
		assertField("secret/certificate", ".data", `{"tls.crt":"eA=="}`)
		assertField("job/setup", ".spec.ttlSecondsAfterFinished", "")
	}
}
