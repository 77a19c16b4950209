package e2e

import (
	"fmt"
	"strings"
	"syscall"
	"testing"

	"github.com/aicr/aicr/pkg/internal/testkit/testcluster"
)

func TestSyncWaitsAgainAfterAnInterrupt(t *testing.T) {
	s := syncSite(t)
	const pod = `{apiVersion: v1, kind: Pod, metadata: {name: db, annotations: {%s}},
  spec: {containers: [{name: main, image: 'a:1'}]}}`
	build := func(annotations, value string) {
		db := syncPart{name: "db", mode: "one-time", objects: fmt.Sprintf(pod, annotations)}
		s.syncBundle("out", s.namespace, db, appPart(syncMap("app", value)))
	}
	s.kubectl("create", "namespace", s.namespace)
	s.removalAwait("serviceaccount/default")
	build("", "old")
	s.sync()

	build(syncHeld, "new")
	lease := "/apis/coordination.k8s.io/v1/namespaces/kube-system/leases/aicr." + s.namespace
	for _, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGINT, syscall.SIGTERM} {
		s.kubectl("delete", "pod/db", "--force")
		running := s.syncInBackground()
		s.removalAwait("pod/db")
		if err := running.Process.Signal(signal); err != nil {
			t.Fatal(err)
		}
		_ = running.Wait() // its exit code says how
		_, held := s.cluster.Object(t, lease)
		if code := running.ProcessState.ExitCode(); signal != syscall.SIGKILL && (held || code != 128+int(signal)) {
			t.Errorf("%v: exit code %d, Lease held: %t", signal, code, held)
		}
		s.kubectl("-n", "kube-system", "delete", "--ignore-not-found", "lease/aicr."+s.namespace)
		s.syncPrints(s.Run(binary, "sync", "out", "--dry-run"), "Pod/NS/db: no sync has seen it become ready")
	}
	wantFailure(t, s.Try(binary, "sync", "out", "--timeout", "3s"), "did not become ready")
	s.syncWantValue("app", "old")
}

func TestSyncRemembersWhatItCannotRead(t *testing.T) {
	s := syncSite(t)
	group := s.namespace + ".example.com"
	s.syncApp("", removalCRD(group)+syncWidget(group, "name: one"))
	unserved := strings.Replace(removalCRD(group), "served: true", "served: false", 1)
	s.syncBundle("out", s.namespace, appPart(syncMap("app", "a")))
	s.removalApply(unserved)
	testcluster.Eventually(t, "the API to go", func() bool {
		return !strings.Contains(s.Try("kubectl", "api-resources", "--api-group", group).Stdout, "widgets")
	})
	wantFailure(t, s.Try(binary, "sync", "out", "--prune"), "cannot check the stale Widget/", "serves no version")

	s.removalApply(removalCRD(group))
	testcluster.Eventually(t, "the API", func() bool { return s.Try("kubectl", "get", "widgets."+group).Status == 0 })
	s.syncPrints(s.syncApp("", removalCRD(group), "--prune"), "pruned Widget/NS/one")
}

func TestSyncDryRunShowsWhatIsRemovedReplacedOrRefused(t *testing.T) {
	s := syncSite(t)
	database := strings.Replace(removalDatabase, "whenDeleted", "whenScaled", 1)
	s.syncApp("", database+syncJob("work", "a:1", "", ""), "--no-wait")
	s.kubectl("set", "env", "statefulset/db", "HOTFIX=on")
	s.kubectl("patch", "statefulset/db", "-p", `{"spec": {"revisionHistoryLimit": 3}}`)

	smaller := strings.Replace(database, "replicas: 2", "replicas: 1", 1)
	s.syncBundle("out", s.namespace, appPart(smaller+syncJob("work", "a:2", "", "")+syncJob("new", "", "", "")))
	result := s.Try(binary, "sync", "out", "--dry-run")
	wantFailure(t, result, "would fail at Job/"+s.namespace+"/new", "Required value", "the volume claims of 1")
	s.syncPrints(result, "revisionHistoryLimit", "3", "10", "HOTFIX")
	s.syncPrints(result, "Job/NS/work: it is deleted and created again")
}

func TestSyncDeletesNoOwnerOfData(t *testing.T) {
	s := syncSite(t)
	role := "---\n{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: NS}}\n"
	role = strings.Replace(role, "NS", s.namespace, 1)
	s.syncApp("", role+syncMap("owner", "a")+syncJob("work", "a:1", "", ""))
	setOwner := func(dependent, owner string) {
		const ref = `jsonpath="apiVersion": "{.apiVersion}", "kind": "{.kind}", ` +
			`"name": "{.metadata.name}", "uid": "{.metadata.uid}"`
		s.syncEdit(dependent, `{"metadata": {"ownerReferences": [{`+s.kubectl("get", owner, "-o", ref)+`}]}}`)
	}
	s.removalApply(removalClaim("a") + removalClaim("b") + removalNamespace(s.namespace+"-owned"))
	setOwner("pvc/a", "job/work")
	setOwner("pvc/b", "configmap/owner")
	setOwner("namespace/"+s.namespace+"-owned", "clusterrole/"+s.namespace)

	s.syncBundle("out", s.namespace, appPart(syncJob("work", "a:2", "", "")))
	wantFailure(t, s.Try(binary, "sync", "out"), "must be replaced, but deleting it would delete its volume claims")
	result := s.syncApp("", syncMap("app", "a"), "--prune")
	s.syncPrints(result, "kept ClusterRole/NS: deleting it would delete its Namespaces", "3 kept")
}
