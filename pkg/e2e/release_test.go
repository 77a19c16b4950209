package e2e

import (
	"strings"
	"testing"

	"github.com/aicr/aicr/pkg/internal/testkit/testcluster"
)

func TestOCIChart(t *testing.T) {
	testcluster.EachHelm(t, func(t *testing.T, helm testcluster.Helm) {
		s := newSite(t, helm)
		source, trusting := s.ServeOCI(appChart())
		s.bundle("out", s.appCatalog(source), "--name", s.namespace)
		trusting.Run("out/deploy.sh", "--retries", "0")
		s.wantGreeting("hello")
	})
}

func TestForeignReleaseIsLeftAlone(t *testing.T) {
	testcluster.EachHelm(t, func(t *testing.T, helm testcluster.Helm) {
		s := newSite(t, helm)
		source := testcluster.ServeCharts(t, appChart())
		s.bundle("out", s.appCatalog(source), "--name", s.namespace)
		// First with no label, then with another bundle's.
		for _, labels := range []string{"by=hand", "bundle.aicr/name=other"} {
			s.Run("helm", "upgrade", "--install", "app", "app", "--repo", source, "-n", s.namespace,
				"--create-namespace", "--labels", labels)
			wantFailure(t, s.Try("out/deploy.sh"), "release app", "does not belong")
			s.Run("out/undeploy.sh")
			s.wantGreeting("default")
		}
		wantFailure(t, s.Try("out/deploy.sh", "--adopt"), "but to bundle other")
		wantFailure(t, s.With("AICR_ADOPT=yes").Try("out/001-app/install.sh"), "does not belong")
		s.wantGreeting("default")
	})
}

// An upgrade, here by the other major, applies new values over a change made by hand.
func TestUpgradeAcrossMajors(t *testing.T) {
	testcluster.EachHelm(t, func(t *testing.T, helm testcluster.Helm) {
		s := newSite(t, helm)
		other := s.cluster.Shell(t, testcluster.Helm3+testcluster.Helm4-helm)
		other.Dir = s.Dir
		s.bundle("out", s.appCatalog(testcluster.ServeCharts(t, appChart())), "--name", s.namespace)
		other.Run("out/deploy.sh", "--retries", "0")

		for _, greeting := range []string{"it's $HOME", "again"} {
			s.Run("kubectl", "patch", "configmap/app", "-n", s.namespace, "-p", `{"data": {"greeting": "by hand"}}`)
			testcluster.Files{"out/001-app/cluster-values.yaml": "greeting: " + greeting + "\n"}.Write(t, s.Dir)
			s.Run("out/deploy.sh", "--retries", "0")
			s.wantGreeting(greeting)
		}
	})
}

func TestDryRunChangesNothing(t *testing.T) {
	testcluster.EachHelm(t, func(t *testing.T, helm testcluster.Helm) {
		s := newSite(t, helm)
		files := catalog(testcluster.ServeCharts(t, appChart()), s.namespace, `
  componentRefs: [{name: app, preManifestFiles: [components/app/manifests/namespace.yaml]}]`)
		files["components/app/manifests/namespace.yaml"] = privilegedNamespace(s.namespace)
		s.bundle("out", files, "--name", s.namespace)
		s.With("DRY_RUN_FLAG=--dry-run").Run("out/deploy.sh", "--retries", "0")
		s.wantAbsent(s.namespace, "")
	})
}

// The bundle's path has a space and a comma, the working directory has a folder
// named like the chart, and a relative kubeconfig has another current context.
func TestAwkwardDesk(t *testing.T) {
	testcluster.EachHelm(t, func(t *testing.T, helm testcluster.Helm) {
		s := newSite(t, helm)
		desk := s.deployDecoy()
		testcluster.Files{"app/Chart.yaml": "apiVersion: v2\nname: app\nversion: 1.0.0\n"}.Write(t, s.Dir)
		s.bundle("my bundle, v2", s.appCatalog(testcluster.ServeCharts(t, appChart())), "--name", s.namespace)

		flags := "KUBECONFIG_FLAG=--kubeconfig config --kube-context " + testcluster.Context
		desk.With(flags).Run("my bundle, v2/deploy.sh", "--retries", "0")
		s.wantGreeting("hello")

		desk = desk.With("HELM_KUBECONTEXT=" + testcluster.Context)
		desk.Run("my bundle, v2/undeploy.sh")
		s.wantReleases(s.namespace)
		if again := desk.Run("my bundle, v2/undeploy.sh"); !strings.Contains(again.Stderr, "not installed") {
			t.Errorf("a second undeploy said:\n%s", again.Stderr)
		}
	})
}
