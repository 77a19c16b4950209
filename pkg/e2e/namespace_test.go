package e2e

import (
	"strings"
	"testing"

	"github.com/aicr/aicr/pkg/internal/testkit/testcluster"
)

// A mixin moves a privileged component to a namespace that a pre-manifest
// declares, and a later release shares that namespace.
func TestTalosStyleBundle(t *testing.T) {
	testcluster.EachHelm(t, func(t *testing.T, helm testcluster.Helm) {
		s := newSite(t, helm)
		privileged := "privileged-" + s.namespace
		files := catalog(testcluster.ServeCharts(t, appChart(), driverChart()), s.namespace, `
  mixins: [os-talos]
  componentRefs:
    - {name: driver, manifestFiles: [components/driver/manifests/policy.yaml]}
    - {name: app, dependencyRefs: [driver]}`)
		files["mixins/os-talos.yaml"] = document("RecipeMixin", "os-talos", `
  componentRefs:
    - {name: driver, namespace: `+privileged+`, preManifestFiles: [components/driver/manifests/namespace.yaml]}
    - {name: app, namespace: `+privileged+`}`)
		files["components/driver/manifests/namespace.yaml"] = privilegedNamespace(privileged)
		files["components/driver/manifests/policy.yaml"] = configMap("policy", "mode: strict")
		s.bundle("out", files, "--name", s.namespace)

		s.Run("out/deploy.sh", "--retries", "0")
		s.wantReleases(privileged, "app", "driver", "driver-post", "driver-pre")
		s.object(privileged, "configmaps/policy")
		s.wantAbsent(s.namespace, "")
		s.wantPrivileged(privileged)
		pod := s.object(privileged, "pods/driver")
		ready := s.Run("kubectl", "get", "daemonset/driver", "-n", privileged, "-o", "jsonpath={.status.numberReady}")
		if ready.Stdout != "1" {
			t.Errorf("the DaemonSet has %q ready Pods, want 1", ready.Stdout)
		}

		s.Run("out/deploy.sh", "--retries", "0")
		s.wantPrivileged(privileged)
		if s.object(privileged, "pods/driver").Metadata.UID != pod.Metadata.UID {
			t.Error("the second run replaced the Pod")
		}

		s.Run("out/undeploy.sh")
		s.wantReleases(privileged)
		s.wantAbsent(privileged, "pods/driver")
		s.wantPrivileged(privileged)
	})
}

func (s site) wantPrivileged(namespace string) {
	s.t.Helper()
	labels := s.object(namespace, "").Metadata.Labels
	for _, mode := range []string{"enforce", "audit", "warn"} {
		if got := labels["pod-security.kubernetes.io/"+mode]; got != "privileged" {
			s.t.Errorf("namespace %s has %s=%q, want privileged", namespace, mode, got)
		}
	}
}

// The control for TestTalosStyleBundle: this cluster does refuse the same Pod.
func TestPrivilegedPodNeedsItsNamespace(t *testing.T) {
	testcluster.EachHelm(t, func(t *testing.T, helm testcluster.Helm) {
		s := newSite(t, helm)
		s.bundle("out", catalog(testcluster.ServeCharts(t, appChart(), driverChart()), s.namespace, `
  componentRefs:
    - {name: driver, overrides: {hook: false}}
    - {name: app, dependencyRefs: [driver]}`), "--name", s.namespace)

		result := s.Try("out/deploy.sh", "--retries", "1")
		wantFailure(t, result, `violates PodSecurity "baseline`, "step 001-driver failed")
		if strings.Contains(result.Stderr, "retry 1") {
			t.Errorf("a permanent error was retried:\n%s", result.Stderr)
		}
		s.wantReleases(s.namespace, "driver")

		s.Run("out/undeploy.sh")
		s.wantReleases(s.namespace)
	})
}

func TestPreFolderWithOnlyAConfigMap(t *testing.T) {
	testcluster.EachHelm(t, func(t *testing.T, helm testcluster.Helm) {
		s := newSite(t, helm)
		files := catalog(testcluster.ServeCharts(t, appChart()), s.namespace, `
  componentRefs: [{name: app, preManifestFiles: [components/app/manifests/settings.yaml]}]`)
		files["components/app/manifests/settings.yaml"] = configMap("settings", "mode: strict")
		s.bundle("out", files, "--name", s.namespace)

		s.Run("out/deploy.sh", "--retries", "0")
		s.wantReleases(s.namespace, "app", "app-pre")
		if got := s.object(s.namespace, "configmaps/settings").Data["mode"]; got != "strict" {
			t.Errorf("mode is %q, want strict", got)
		}

		s.Run("kubectl", "label", "namespace", s.namespace, "team=ml")
		s.Run("out/deploy.sh", "--retries", "0")

		s.Run("out/undeploy.sh")
		s.wantReleases(s.namespace)
		s.wantAbsent(s.namespace, "configmaps/settings")
		if got := s.object(s.namespace, "").Metadata.Labels["team"]; got != "ml" {
			t.Errorf("the namespace's label is %q, want ml", got)
		}
	})
}
