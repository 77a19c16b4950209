package e2e

import (
	"regexp"
	"strings"
	"testing"

	"github.com/aicr/aicr/pkg/internal/testkit/testcluster"
)

// addWidget makes a resource of the CRD in group, and returns its path.
func (s site) addWidget(group string) string {
	s.t.Helper()
	s.AwaitCRDs("crd/widgets." + group)
	s.removalApply("{apiVersion: " + group + "/v1, kind: Widget, metadata: {name: precious}}")
	return "/apis/" + group + "/v1/namespaces/" + s.namespace + "/widgets/precious"
}

func (s site) wantCRDHolder(group, release string) {
	s.t.Helper()
	crd := s.removalLives("/apis/apiextensions.k8s.io/v1/customresourcedefinitions/widgets." + group)
	if got := crd.Metadata.Annotations["meta.helm.sh/release-name"]; got != release {
		s.t.Errorf("the CRD belongs to %s, want %s", got, release)
	}
}

func TestUpgradeKeepsWhatLeavesARelease(t *testing.T) {
	testcluster.EachHelm(t, func(t *testing.T, helm testcluster.Helm) {
		s := newSite(t, helm)
		group := s.namespace + ".example.com"
		extra := s.namespace + "-extra"
		s.removalBundle("old", s.namespace, removalPart{name: "app", objects: removalCRD(group) +
			removalNamespace(extra) + removalClaim("files") + removalClaim("stays") + removalDatabase +
			"---\n" + configMap("dropped", "a: b")})
		s.removalBundle("new", s.namespace,
			removalPart{name: "app", objects: removalClaim("stays"), crds: removalCRD(group)})
		s.Run("old/deploy.sh", "--no-wait", "--retries", "0")
		s.removalAwait("pvc/data-db-0")
		widget := s.addWidget(group)

		if printed := s.Run("new/deploy.sh", "--dry-run").Stdout; !strings.Contains(printed, "resource-policy=keep") {
			t.Errorf("pasting these would delete data:\n%s", printed)
		}
		result := s.With("COMPONENT_WAIT_ARGS=").Run("new/001-app/install.sh")
		removalSays(t, result, ": CustomResourceDefinition widgets."+group, ": Namespace "+extra,
			": PersistentVolumeClaim files", "claims of StatefulSet db")
		if strings.Contains(result.Stderr, "PersistentVolumeClaim stays") {
			t.Errorf("a claim that is still in the chart is reported:\n%s", result.Stderr)
		}
		s.wantAbsent(s.namespace, "configmaps/dropped")
		s.removalLives(widget)
		s.object(extra, "")
		s.object(s.namespace, "persistentvolumeclaims/files")
		s.object(s.namespace, "persistentvolumeclaims/data-db-0")

		// The old bundle takes them back, and a StatefulSet that stays keeps its chart's policy.
		for range 2 {
			s.Run("old/deploy.sh", "--no-wait", "--retries", "0")
		}
		policy := s.Run("kubectl", "get", "statefulset/db", "-n", s.namespace, "-o",
			"jsonpath={.spec.persistentVolumeClaimRetentionPolicy.whenDeleted}").Stdout
		if policy != "Delete" {
			t.Errorf("whenDeleted is %s", policy)
		}
	})
}

func TestCRDMovesBetweenReleases(t *testing.T) {
	testcluster.EachHelm(t, func(t *testing.T, helm testcluster.Helm) {
		s := newSite(t, helm)
		group := s.namespace + ".example.com"
		crd := removalCRD(group)
		s.removalBundle("early", s.namespace, removalPart{name: "a", objects: crd}, removalPart{name: "b"})
		s.removalBundle("late", s.namespace, removalPart{name: "a"}, removalPart{name: "b", objects: crd})
		s.Run("early/deploy.sh", "--no-wait", "--retries", "0")
		widget := s.addWidget(group)

		s.Run("late/deploy.sh", "--no-wait", "--retries", "0")
		s.wantCRDHolder(group, "b")

		result := s.Try("early/deploy.sh", "--no-wait", "--retries", "0")
		wantFailure(t, result, "hand it over")
		s.wantCRDHolder(group, "b")
		s.Run("bash", "-c", regexp.MustCompile(`.*kubectl .*patch .*`).FindString(result.Stderr))
		s.Run("early/deploy.sh", "--no-wait", "--retries", "0")
		s.wantCRDHolder(group, "a")
		s.removalLives(widget)
	})
}

func TestStaleReleaseKeepsWhatItNeeds(t *testing.T) {
	t.Parallel()
	s := newSite(t, testcluster.Helm4)
	base := removalPart{name: "base", objects: removalClaim("shared")}
	stale := removalPart{name: "stale", needs: "base", objects: removalClaim("own")}
	s.removalBundle("old", s.namespace, base, stale)
	s.removalBundle("new", s.namespace, base)
	s.Run("old/deploy.sh", "--no-wait")

	wantFailure(t, s.Try("new/undeploy.sh"), "/base is kept, because "+s.namespace+"/stale needs it", "--prune")
	s.wantReleases(s.namespace, "base", "stale")

	result := s.Run("new/deploy.sh", "--no-wait", "--prune")
	removalSays(t, result, "PersistentVolumeClaim own")
	if strings.Contains(result.Stderr, " delete ") {
		t.Errorf("a deletion is offered while a release is installed:\n%s", result.Stderr)
	}
}

func TestHelmfileUpgradeKeepsDataAndTakesFieldsBack(t *testing.T) {
	testcluster.EachHelm(t, func(t *testing.T, helm testcluster.Helm) {
		s := newSite(t, helm)
		group := s.namespace + ".example.com"
		chart := appChart()
		const atFirst = `{{ if eq .Values.greeting "hello" }}` + "\n"
		chart.Files["templates/crd.yaml"] = atFirst + removalCRD(group) + "{{ end }}"
		s.bundle("out", s.appCatalog(testcluster.ServeCharts(t, chart)), "--name", s.namespace, "-d", "helmfile")
		s.helmfileSync()
		widget := s.addWidget(group)

		s.Run("kubectl", "patch", "configmap/app", "-n", s.namespace, "-p", `{"data": {"greeting": "by hand"}}`)
		testcluster.Files{"out/001-app/cluster-values.yaml": "greeting: again\n"}.Write(t, s.Dir)
		s.helmfileSync()
		s.wantGreeting("again")
		s.removalLives(widget)
	})
}

func TestOwnersOfDataAreKept(t *testing.T) {
	testcluster.EachHelm(t, func(t *testing.T, helm testcluster.Helm) {
		s := newSite(t, helm)
		const next = "---\n"
		last := configMap("last", "a: b")
		s.removalBundle("old", s.namespace, removalPart{name: "app", objects: configMap("first", "a: b") + next + last})
		s.removalBundle("new", s.namespace, removalPart{name: "app", objects: last})
		s.Run("old/deploy.sh", "--no-wait", "--retries", "0")
		for _, name := range []string{"first", "last"} {
			uid := s.Run("kubectl", "get", "configmap", name, "-n", s.namespace, "-o", "jsonpath={.metadata.uid}")
			owner := "{apiVersion: v1, kind: ConfigMap, name: " + name + ", uid: '" + uid.Stdout + "'}"
			s.removalApply(removalClaim(name + ", ownerReferences: [" + owner + "]"))
		}

		removalSays(t, s.Run("new/deploy.sh", "--no-wait", "--retries", "0"), ": ConfigMap first")
		removalSays(t, s.Run("new/undeploy.sh"), ": ConfigMap last")
		s.wantAbsent(s.namespace, "configmaps/app")
		for _, name := range []string{"first", "last"} {
			s.object(s.namespace, "configmaps/"+name)
			s.object(s.namespace, "persistentvolumeclaims/"+name)
		}
	})
}

func TestRemovalAfterAFailedUpgradeLeavesNothing(t *testing.T) {
	testcluster.EachHelm(t, func(t *testing.T, helm testcluster.Helm) {
		s := newSite(t, helm)
		s.removalBundle("old", s.namespace, removalPart{name: "app", objects: configMap("dropped", "a: b")})
		s.removalBundle("new", s.namespace, removalPart{name: "app", objects: configMap("Invalid", "a: b")})
		s.Run("old/deploy.sh", "--no-wait", "--retries", "0")
		wantFailure(t, s.Try("new/deploy.sh", "--no-wait", "--retries", "0"), "is invalid")

		s.Run("new/undeploy.sh")
		s.wantAbsent(s.namespace, "configmaps/dropped")
	})
}
