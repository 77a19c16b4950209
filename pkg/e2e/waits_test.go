package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/aicr/aicr/pkg/internal/deployer/script"
	"github.com/aicr/aicr/pkg/internal/testkit/testcluster"
)

// waitsWorkload has a new Pod template in each revision. annotations are its Pods'.
func waitsWorkload(kind, name, spec, annotations string) string {
	return fmt.Sprintf(`---
apiVersion: apps/v1
kind: %[1]s
metadata: {name: %[2]s}
spec:
  %[3]s
  selector: {matchLabels: {app: %[2]s} }
  template:
    metadata: {labels: {app: %[2]s}, annotations: { %[4]s } }
    spec: {containers: [{name: c, image: "app:{{ .Release.Revision }}"}]}
`, kind, name, spec, annotations)
}

func settledObjects() string {
	return waitsWorkload("DaemonSet", "driver", "updateStrategy: {type: OnDelete}", "") +
		waitsWorkload("Deployment", "paused", "paused: true", "") + `---
apiVersion: batch/v1
kind: Job
metadata: {name: later}
spec: {suspend: true, template: {spec: {restartPolicy: Never, containers: [{name: c, image: app}]} } }
`
}

func lateClaim(class string) string {
	return fmt.Sprintf(`---
{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: %[1]s}, provisioner: example.com/disk,
  volumeBindingMode: WaitForFirstConsumer}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: scratch}
spec: {storageClassName: %[1]s, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi} } }
`, class)
}

func TestScriptsWaitForAllButWhatIsSettled(t *testing.T) {
	testcluster.EachHelm(t, func(t *testing.T, helm testcluster.Helm) {
		s := newSite(t, helm)
		const hook = "---\n{apiVersion: v1, kind: ConfigMap, " +
			"metadata: {name: after, annotations: {helm.sh/hook: post-upgrade} } }\n"
		stuck := waitsWorkload("Deployment", "stuck", "", testcluster.HoldAnnotation+": 'yes'")
		web := waitsWorkload("Deployment", "web", "", "")
		bundle := func(out, objects string) { s.removalBundle(out, "", removalPart{name: "app", objects: objects}) }

		bundle("claim", settledObjects()+web+lateClaim(s.namespace))
		removalSays(t, s.With("AICR_TIMEOUT=60s").Run("claim/001-app/install.sh"),
			"binds with its first Pod: "+s.namespace+"/scratch", `"web" successfully rolled out`)

		bundle("hooked", settledObjects()+web+hook)
		rendered := s.With("AICR_RENDER=1").Run("hooked/001-app/install.sh").Stdout
		if !strings.Contains(rendered, "app:2") || strings.Contains(rendered, "STATUS") {
			t.Errorf("want just the objects of the upgrade, got:\n%s", rendered)
		}
		s.With("AICR_TIMEOUT=60s").Run("hooked/001-app/install.sh")
		s.Run("kubectl", "delete", "configmap", "after", "-n", s.namespace)

		impatient := s.With("AICR_TIMEOUT=2s")
		bundle("stuck", settledObjects()+stuck+hook)
		wantFailure(t, impatient.Try("stuck/001-app/install.sh"), "UPGRADE FAILED")
		s.wantAbsent(s.namespace, "configmaps/after")

		// The claim left the release with revision 2, and was kept.
		tools := testcluster.Files{}
		for name, file := range script.Tools("default") {
			tools["tools/"+name] = string(file.Data)
		}
		tools.Write(t, s.Dir)
		s.With("COMPONENT_WAIT_ARGS=--wait", "AICR_TIMEOUT=60s").
			Run("bash", "tools/rollback.sh", s.namespace+"/app", "1")
		image := s.Run("kubectl", "get", "deployment", "web", "-n", s.namespace, "-o", "jsonpath={..image}").Stdout
		if image != "app:1" {
			t.Errorf("after the rollback, the image is %s", image)
		}

		bundle("both", stuck+lateClaim(s.namespace))
		wantFailure(t, impatient.Try("both/001-app/install.sh"), "timed out")
	})
}

func TestDependantsWaitForAGate(t *testing.T) {
	t.Parallel()
	s := newSite(t, testcluster.Helm4)
	group := s.namespace + ".example.com"
	refs := fmt.Sprintf(`
  componentRefs:
    - name: app
      waitFor:
        - {apiVersion: v1, kind: Secret, name: absent, jsonPath: .type, value: x, ifNodes: example.com/gpu}
        - {apiVersion: %s/v1, kind: Widget, name: main, condition: Ready, ifNodes: kubernetes.io/os, timeout: 1s}
        - {apiVersion: v1, kind: ConfigMap, name: app, jsonPath: .data.greeting, value: default}
    - {name: user, namespace: %s, dependencyRefs: [app], manifestFiles: [user.yaml]}`, group, s.namespace)
	files := catalog(testcluster.ServeCharts(t, appChart()), s.namespace, refs)
	files["user.yaml"] = configMap("user", "a: b")
	s.bundle("scripts", files, "--name", s.namespace)
	s.bundle("out", files, "--name", s.namespace, "--deployer", "helmfile")

	wantFailure(t, s.Try("scripts/deploy.sh"), "gave up after 1s of waiting until Widget/main is Ready")
	wantFailure(t, s.helmfile(), "gave up after 1s")
	if result := s.Try(binary, "sync", "scripts"); result.Status != 5 || !strings.Contains(result.Stderr, "Widget") {
		t.Errorf("sync exited %d\n%s", result.Status, result.Stderr)
	}
	s.wantReleases(s.namespace, "app")

	const anyObject = "object, x-kubernetes-preserve-unknown-fields: true"
	s.removalApply(strings.Replace(removalCRD(group), "object", anyObject, 1))
	s.AwaitCRDs("crd/widgets." + group)
	widget := "{apiVersion: " + group + "/v1, kind: Widget, metadata: {name: main}, status: {conditions: [%s]}}"
	s.removalApply(fmt.Sprintf(widget, "{type: Ready, status: 'False'}"))
	wantFailure(t, s.Try("scripts/001-app/wait.sh"), "it is False")
	s.removalApply(fmt.Sprintf(widget, "{type: Ready, status: 'True'}"))
	s.Run(binary, "sync", "scripts")
	s.wantReleases(s.namespace, "app", "user")
	s.helmfileSync()
}
