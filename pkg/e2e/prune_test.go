package e2e

import (
	"strings"
	"testing"

	"github.com/aicr/aicr/pkg/internal/testkit/testcluster"
)

func TestPruneTakesOnlyOurDroppedRelease(t *testing.T) {
	t.Parallel()
	s := newSite(t, testcluster.Helm3)
	app := removalPart{name: "app"}
	extra := removalPart{name: "extra"}
	s.removalBundle("old", s.namespace, app, extra)
	s.removalBundle("new", s.namespace, app)
	s.removalBundle("other", s.namespace+"-other", app, removalPart{name: "theirs"})
	s.removalBundle("unnamed", "", app)
	s.Run("old/deploy.sh", "--no-wait")
	wantFailure(t, s.Try("other/deploy.sh"), "does not belong to bundle")
	s.Run("other/deploy.sh", "--no-wait", "--skip", "app")

	for range 2 {
		removalSays(t, s.Run("new/deploy.sh", "--no-wait"), "Release extra in namespace "+s.namespace, "--prune")
	}
	wantFailure(t, s.Try("unnamed/deploy.sh", "--prune"), "--name")
	wantFailure(t, s.Try("unnamed/undeploy.sh", "--prune"), "--name")
	s.Run("new/deploy.sh", "--prune", "--dry-run")
	s.wantReleases(s.namespace, "app", "extra", "theirs")

	s.Run("new/deploy.sh", "--no-wait", "--prune")
	s.wantReleases(s.namespace, "app", "theirs")
	s.wantAbsent(s.namespace, "configmaps/extra")

	removalSays(t, s.Run("other/undeploy.sh", "--prune", "--delete-namespaces"),
		"release app in namespace "+s.namespace+" does not belong")
	s.wantReleases(s.namespace, "app")
	s.object(s.namespace, "configmaps/app")
}

func TestPruneMovesARelease(t *testing.T) {
	testcluster.EachHelm(t, func(t *testing.T, helm testcluster.Helm) {
		s := newSite(t, helm)
		target := s.namespace + "-new"
		group := s.namespace + ".example.com"
		clusterRole := "---\n{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole," +
			" metadata: {name: " + s.namespace + "}}\n"
		part := removalPart{name: "app", objects: removalCRD(group) + clusterRole}
		s.removalBundle("old", s.namespace, part)
		part.namespace = target
		s.removalBundle("new", s.namespace, part)
		s.Run("old/deploy.sh")
		s.removalApply("{apiVersion: " + group + "/v1, kind: Widget, metadata: {name: precious}}")

		wantFailure(t, s.Try("new/deploy.sh"), "has moved", "--prune", "nothing was changed")
		s.wantAbsent(target, "")

		s.Run("new/deploy.sh", "--prune", "--no-wait", "--retries", "0")
		s.wantReleases(s.namespace)
		s.wantReleases(target, "app")
		s.removalLives("/apis/" + group + "/v1/namespaces/" + s.namespace + "/widgets/precious")
		role := s.removalLives("/apis/rbac.authorization.k8s.io/v1/clusterroles/" + s.namespace)
		if got := role.Metadata.Annotations["meta.helm.sh/release-namespace"]; got != target {
			t.Errorf("the ClusterRole belongs to a release in %s, want %s", got, target)
		}
	})
}

// The releases have left the bundle, so only their labels say what needs what.
func TestPruneGoesOnPastAStuckRelease(t *testing.T) {
	testcluster.EachHelm(t, func(t *testing.T, helm testcluster.Helm) {
		s := newSite(t, helm)
		const held = "{apiVersion: v1, kind: ConfigMap, metadata: {name: held, finalizers: [example.com/hold]}}"
		s.removalBundle("old", s.namespace, removalPart{name: "base"}, removalPart{name: "loose"},
			removalPart{name: "stuck", needs: "base", objects: held})
		s.removalBundle("new", s.namespace, removalPart{name: "app"})
		s.Run("old/deploy.sh", "--no-wait")
		failures := []string{
			s.namespace + "/stuck: ",
			s.namespace + "/base is kept, because " + s.namespace + "/stuck needs it",
		}

		wantFailure(t, s.Try("new/deploy.sh", "--prune", "--no-wait", "--timeout", "5"), failures...)
		s.wantReleases(s.namespace, "app", "base", "stuck")
		wantFailure(t, s.Try("old/undeploy.sh", "--timeout", "1"), append(failures, "finalizers")...)
		s.object(s.namespace, "configmaps/base")
		got := s.Run("kubectl", "get", "configmap/held", "-n", s.namespace, "-o",
			"jsonpath={.metadata.finalizers}").Stdout
		if !strings.Contains(got, "example.com/hold") {
			t.Errorf("the finalizers are %q", got)
		}

		s.Run("kubectl", "patch", "configmap/held", "-n", s.namespace, "--type=merge", "-p",
			`{"metadata":{"finalizers":null}}`)
		s.Run("new/undeploy.sh", "--prune")
		s.wantReleases(s.namespace)
	})
}

// The API server refuses the listing to a user who may read nothing.
func TestPruneFailsWhenItCannotList(t *testing.T) {
	testcluster.EachHelm(t, func(t *testing.T, helm testcluster.Helm) {
		s := newSite(t, helm)
		s.removalBundle("out", s.namespace, removalPart{name: "app"})
		nobody := s.With("HELM_KUBEASUSER=nobody")
		wantFailure(t, nobody.Try("out/deploy.sh", "--prune"), "cannot list the cluster's releases")
		wantFailure(t, nobody.Try("out/undeploy.sh"), "cannot list the cluster's releases")
		s.wantAbsent(s.namespace, "")
	})
}
