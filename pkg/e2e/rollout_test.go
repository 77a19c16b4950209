package e2e

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/aicr/aicr/pkg/internal/testkit/testcluster"
)

// refusedPod is a Deployment whose Pods a baseline namespace does not admit.
const refusedPod = `{apiVersion: apps/v1, kind: Deployment, metadata: {name: refused}, spec: {
  selector: {matchLabels: {app: refused}}, template: {metadata: {labels: {app: refused}},
  spec: {containers: [{name: c, image: 'a:1', securityContext: {privileged: true}}]}}}}`

const heldPod = `{apiVersion: v1, kind: Pod, metadata: {name: held, annotations: {` + syncHeld + `}},
  spec: {containers: [{name: c, image: 'a:1'}]}}`

func TestDayTwo(t *testing.T) {
	testcluster.EachHelm(t, func(t *testing.T, helm testcluster.Helm) {
		s := newStack(t, helm)
		members := []member{{name: "a"}, {name: "b", needs: "a"}, {name: "c", needs: "b"}}
		for len(members) < 30 && atFullSize() {
			members = append(members, member{name: fmt.Sprint("other", len(members))})
		}
		// set builds the bundle with values for the first three, and returns the ConfigMaps to expect.
		set := func(values ...string) (want []string) {
			for i := range members {
				if i < len(values) {
					members[i].value = values[i]
				}
				want = append(want, members[i].name+"="+members[i].value)
			}
			s.build("out", members...)
			return want
		}
		wantNewRevisions := func(want int) {
			t.Helper()
			before := s.revisions()
			s.Run(binary, "sync", "out")
			if got := s.revisions() - before; got != want {
				t.Fatalf("the sync made %d revisions, want %d", got, want)
			}
		}

		set("1", "1", "1")
		wantNewRevisions(len(members))
		if mark := s.object(s.namespace, "").Metadata.Annotations["bundle.aicr/made-by"]; mark != s.namespace {
			t.Errorf("the new namespace is marked as made by %q", mark)
		}
		old := set("1", "2", "1")
		wantNewRevisions(1)
		wantNewRevisions(0)

		s.syncEdit("configmap/c", `{"data": {"v": "by hand"}}`)
		s.wantMentions(s.Try(binary, "status", "out").Stdout, "drifted", "by hand")
		wantNewRevisions(1)
		s.wantValues(old...)

		members[2].objects = refusedPod
		set("3", "3", "3")
		wantFailure(t, s.Try(binary, "sync", "out", "--atomic"), "release c", "violates PodSecurity")
		s.wantValues(old...)
		if left := s.kubectl("get", "deployments", "-o", "name"); left != "" {
			t.Errorf("the failed revision has left %s", left)
		}

		members[2].objects = ""
		changed := set("3", "3", "3")
		wantNewRevisions(3)
		s.wantMentions(s.rollback("--dry-run"), "after run 4")
		s.wantValues(changed...)
		s.rollback()
		s.wantValues(old...)
		set("1", "2", "1")
		wantNewRevisions(0)
		const synced = "sync succeeded"
		s.wantHistory(synced, synced, synced, "sync undone", synced, "rollback succeeded")
	})
}

func TestRollbackRefusesWhatOthersHaveChanged(t *testing.T) {
	t.Parallel()
	s := newStack(t, testcluster.Helm3)
	wantFailure(t, s.tryRollback(), "has no recorded run")
	s.build("one", member{name: "a", value: "1"}, member{name: "b", value: "1"})
	s.build("two", member{name: "a", value: "2"}, member{name: "b", value: "2"})
	s.Run("helm", "install", "b", "member", "--repo", s.source, "-n", s.namespace, "--create-namespace")
	wantFailure(t, s.Try(binary, "sync", "one"), "release b", "no bundle label", "- name: b\n")
	s.wantValues("b=")
	s.Run(binary, "sync", "one", "--adopt")
	s.Run(binary, "sync", "two")

	s.Run("helm", "upgrade", "b", "member", "--repo", s.source, "-n", s.namespace, "--set", "value=theirs")
	wantFailure(t, s.tryRollback(), "release b", "something else has changed it")
	wantFailure(t, s.tryRollback("--to", "3"), "has no run 3")
	s.wantValues("a=2", "b=theirs")
	s.kubectl("label", "secret/sh.helm.release.v1.b.v4", "--overwrite", "status=pending-upgrade")
	wantFailure(t, s.Try(binary, "sync", "one"), "release b", "--recover")
	s.kubectl("delete", "secret/sh.helm.release.v1.a.v1")
	wantFailure(t, s.tryRollback("--skip", "b"), "release a", "no longer has its revision 1")
	s.wantHistory("sync succeeded", "sync succeeded")
}

func TestAtomicSyncUndoesAnInterrupt(t *testing.T) {
	t.Parallel()
	s := newStack(t, testcluster.Helm4)
	s.build("out", member{name: "a", value: "1"})
	s.Run(binary, "sync", "out")
	s.build("out", member{name: "a", value: "2"}, member{name: "b", needs: "a", objects: heldPod})
	const interrupt = `"$0" sync out --atomic &
until kubectl get pod/held -n "$1" &>/dev/null; do sleep 0.5; kill -0 $! || exit; done
kill -TERM $!
wait $!`
	result := s.Try("bash", "-c", interrupt, binary, s.namespace)
	if result.Status != 143 {
		t.Errorf("exit code %d\n%s", result.Status, result.Stderr)
	}
	s.wantValues("a=1")
	s.wantDeployed("a")
	s.wantHistory("sync succeeded", "sync undone")
}

func TestHelmEndsWithAKilledSync(t *testing.T) {
	t.Parallel()
	s := newStack(t, testcluster.Helm3)
	s.build("out", member{name: "a", objects: heldPod})
	const kill = `"$0" sync out &
until kubectl get pod/held -n "$1" &>/dev/null; do sleep 0.5; kill -0 $! || exit; done
kill -KILL $!`
	s.Run("bash", "-c", kill, binary, s.namespace)
	testcluster.Eventually(t, "Helm to end", func() bool {
		return !strings.Contains(s.Run("ps", "-Aww", "-o", "args").Stdout, "--namespace "+s.namespace)
	})
	s.wantHistory("sync killed")
	result := s.Try(binary, "sync", "out", "--timeout", "2s")
	wantFailure(t, result, "Pod/"+s.namespace+"/held")
	if result.Status != 5 {
		t.Errorf("a timeout has exit code %d\n%s", result.Status, result.Stderr)
	}
}

// The scripts of the first release delete whatever a chart has dropped.
func TestSyncOfAReleasedBundleKeepsData(t *testing.T) {
	t.Parallel()
	s := newStack(t, testcluster.Helm3)
	archive, err := filepath.Abs("../../testdata/released/v1/bundles.tar.gz")
	if err != nil {
		t.Fatal(err)
	}
	s.Run("tar", "xzf", archive, "./helm")
	group := s.namespace + ".example.com"
	testcluster.Files{"objects.yaml": removalCRD(group) + removalClaim("data")}.Write(t, s.Dir)
	s.namespace = "privileged-web"
	s.Run("helm", "install", "web", "member", "--repo", s.source, "-n", s.namespace, "--create-namespace",
		"--set-file", "objects=objects.yaml")
	wantData := s.watchData(crdPath(group), s.claimPath("data"))

	s.wantMentions(s.Run(binary, "sync", "helm", "--adopt", "--dry-run").Stdout, "kept PersistentVolumeClaim")
	s.Run(binary, "sync", "helm", "--adopt")
	wantData()
	before := s.revisions()
	s.Run(binary, "sync", "helm")
	if after := s.revisions(); after != before || !slices.Contains(s.Releases(s.namespace), "web-post") {
		t.Errorf("a second sync went from %d revisions to %d, of %v", before, after, s.Releases(s.namespace))
	}
}

// Helm goes by one revision's manifest, and a failed upgrade leaves objects of two.
func TestAFailedUpgradeLeavesNothing(t *testing.T) {
	t.Parallel()
	s := newStack(t, testcluster.Helm3)
	const invalid = "---\n{apiVersion: v1, kind: Service, metadata: {name: invalid}, spec: {ports: [{port: 0}]}}"
	s.build("one", member{name: "a", value: "1", objects: configMap("dropped", "v: x")})
	s.build("two", member{name: "a", value: "2", objects: configMap("added", "v: x") + invalid})
	s.Run(binary, "sync", "one")
	wantFailure(t, s.Try(binary, "sync", "two", "--atomic"), "is invalid")
	s.wantValues("a=1", "dropped=x")
	s.wantDeployed("a")

	wantFailure(t, s.Try(binary, "sync", "two"), "is invalid")
	s.wantValues("a=2", "added=x", "dropped=x")
	s.Run(binary, "sync", "one")
	s.wantValues("a=1", "dropped=x")
}

// The release and its cluster-wide objects move together, and move back.
func TestRollbackOfAMove(t *testing.T) {
	if !atFullSize() {
		t.Skip("it runs with AICR_E2E_LONG=1; see make e2e-long")
	}
	testcluster.EachHelm(t, func(t *testing.T, helm testcluster.Helm) {
		s := newStack(t, helm)
		group := s.namespace + ".example.com"
		objects := removalCRD(group) + "---\n{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, " +
			"metadata: {name: " + s.namespace + "}}\n"
		s.build("one", member{name: "a", value: "1", objects: objects})
		s.build("moved", member{name: "a", value: "2", objects: objects, namespace: s.namespace + "-new"})
		s.build("renamed", member{name: "b", value: "3", objects: removalCRD(group)})
		s.Run(binary, "sync", "one")
		wantData := s.watchData(crdPath(group))
		wantFailure(t, s.Try(binary, "sync", "moved"), "has moved", "--prune")
		s.Run(binary, "sync", "moved", "--prune")
		s.wantValues()
		s.rollback()
		s.wantValues("a=1")
		s.wantReleases(s.namespace + "-new")
		s.kubectl("get", "clusterrole", s.namespace)

		s.rollback()
		s.wantDeployed()
		wantFailure(t, s.tryRollback(), "has been undone")
		s.Run(binary, "sync", "renamed") // it takes over the CRD that was kept
		s.rollback("--to", "1")
		s.wantValues("a=1")

		// The release is installed anew, and then goes back to a revision of its earlier life.
		s.rollback("--to", "0")
		s.build("again", member{name: "a", value: "4", objects: configMap("extra", "v: x")})
		s.Run(binary, "sync", "again")
		s.rollback("--to", "1")
		s.wantValues("a=1")
		s.wantDeployed("a")
		wantData()
	})
}

func TestSyncWaitsForASecretThatAnEarlierStepMakes(t *testing.T) {
	t.Parallel()
	s := newStack(t, testcluster.Helm4)
	secret := func(value string) string {
		return "{apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {password: " + value + "}}"
	}
	reader := member{name: "b", fields: "valuesFrom: [{secret: {name: db, key: password}, path: value}]"}
	s.build("out", member{name: "a", objects: secret("first-one")}, reader)
	wantFailure(t, s.Try(binary, "sync", "out", "--skip", "a"), "release b lacks a secret value", "no earlier step")
	s.wantAbsent(s.namespace, "")
	s.Run(binary, "sync", "out")
	s.wantValues("a=", "b=first-one")

	reader.needs = "a"
	s.build("out", member{name: "a", objects: secret("second-one")}, reader)
	s.Run(binary, "sync", "out")
	s.wantValues("a=", "b=second-one")
	runs := s.kubectl("get", "configmaps", "-n", "kube-system", "-l", "bundle.aicr/name="+s.namespace, "-o", "yaml")
	if !strings.Contains(runs, "run.json") || strings.Contains(runs, "second-one") {
		t.Errorf("the history is missing, or holds a value:\n%s", runs)
	}
}
