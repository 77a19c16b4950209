package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aicr/aicr/pkg/internal/testkit/testcluster"
)

func TestSyncPrunesOnlyOursAndKeepsData(t *testing.T) {
	s := syncSite(t)
	group := s.namespace + ".example.com"
	withData := removalCRD(group) + removalNamespace(s.namespace+"-more") + removalClaim("data") + removalDatabase +
		syncWidget(group, "name: store")
	s.syncApp("", withData+syncMap("stale", "a")+syncMap("unmarked", "a")+syncMap("taken", "a"), "--no-wait")
	const byHand = `{apiVersion: v1, kind: PersistentVolumeClaim, metadata: %s, %s}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: unlisted, labels: {bundle.aicr/name: %s}}}`
	s.removalApply(fmt.Sprintf(byHand, s.ownedByWidget("owned", group, "store"), removalClaimSpec, s.namespace))
	s.kubectl("label", "configmap/unmarked", "bundle.aicr/name-")
	s.kubectl("label", "configmap/taken", "bundle.aicr/name=other", "--overwrite")
	s.syncPrints(s.syncApp("", syncMap("app", "a")), "stale (--prune deletes it) ConfigMap/NS/stale")
	s.syncWantValue("stale", "a")

	result := s.sync("--prune")
	for _, text := range []string{
		"taken: it belongs to bundle other", "unmarked: it has no bundle label",
		"kept StatefulSet/NS/db", "kept Widget/NS/store", "1 pruned",
	} {
		s.syncPrints(result, text)
	}
	s.wantAbsent(s.namespace, "configmaps/stale")
	for _, path := range []string{
		"configmaps/unlisted", "configmaps/unmarked", "configmaps/taken",
		"persistentvolumeclaims/data", "persistentvolumeclaims/owned",
	} {
		s.object(s.namespace, path)
	}
	s.object(s.namespace+"-more", "")
	s.removalLives("/apis/" + group + "/v1/namespaces/" + s.namespace + "/widgets/store")
}

func TestSyncKeepsAResourceWhoseStatefulSetOwnsClaims(t *testing.T) {
	s := syncSite(t)
	group := s.namespace + ".example.com"
	s.syncApp("", removalCRD(group)+syncWidget(group, "name: store")+syncWidget(group, "name: idle"))
	s.removalApply(strings.Replace(removalDatabase, "{name: db}", s.ownedByWidget("db", group, "store"), 1))
	testcluster.Eventually(t, "the StatefulSet to own a claim", func() bool {
		owners := s.kubectl("get", "pvc", "-o", "jsonpath={.items[*].metadata.ownerReferences[*].kind}")
		return strings.Contains(owners, "StatefulSet")
	})

	result := s.syncApp("", removalCRD(group), "--prune")
	s.syncPrints(result, "kept Widget/NS/store")
	s.syncPrints(result, "pruned Widget/NS/idle")
	s.object(s.namespace, "persistentvolumeclaims/data-db-0")
}

// Offline, a kind whose CRD is not in the bundle is taken to be namespaced.
func TestSyncKeepsAClusterObjectWhoseReleaseMoves(t *testing.T) {
	s := syncSite(t)
	name := s.namespace
	group := s.namespace + ".example.com"
	s.removalApply(strings.Replace(removalCRD(group), "Namespaced", "Cluster", 1))
	s.AwaitCRDs("crd/widgets." + group)
	for _, namespace := range []string{name, name + "-new"} {
		s.namespace = namespace
		s.syncBundle("out", name, appPart(syncWidget(group, "name: one")))
		s.sync("--prune", "--timeout", "15s")
		s.removalLives("/apis/" + group + "/v1/widgets/one")
	}
}

func TestSyncSharedNamespaceAndAdopt(t *testing.T) {
	s := syncSite(t)
	namespace := removalNamespace(s.namespace)
	s.syncBundle("other", s.namespace+"-other", appPart(namespace+syncMap("theirs", "theirs")))
	s.Run(binary, "sync", "other")
	s.kubectl("create", "configmap", "loose", "--from-literal=v=loose")
	s.syncBundle("out", s.namespace, appPart(namespace+syncMap("theirs", "a")+syncMap("loose", "a")))
	wantFailure(t, s.Try(binary, "sync", "out"), "loose is left alone", "theirs is left alone", "--adopt")
	s.syncWantValue("loose", "loose")
	wantFailure(t, s.Try(binary, "sync", "out", "--adopt"), "it belongs to bundle "+s.namespace+"-other")
	s.syncWantValue("loose", "a")

	s.syncBundle("out", s.namespace, appPart(syncMap("loose", "a")))
	s.sync()
	s.syncPrints(s.Run(binary, "status", "out"), "ConfigMap/NS/theirs app kept", "0 out of sync")
	s.syncApp("", syncMap("app", "a"), "--prune")
	s.wantAbsent(s.namespace, "configmaps/loose")
	s.syncWantValue("theirs", "theirs")
	s.syncPrints(s.Run(binary, "status", "other"), "2 objects: 2 in-sync")
}

// syncerAccount may sync ConfigMaps, and delete a and c but not b.
const syncerAccount = `{apiVersion: v1, kind: ServiceAccount, metadata: {name: syncer}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: NS}
rules:
  - apiGroups: ["", coordination.k8s.io]
    resources: [namespaces, configmaps, leases]
    verbs: [get, list, create, update, patch]
  - apiGroups: ["", coordination.k8s.io]
    resources: [configmaps, leases]
    resourceNames: [a, c, aicr.NS]
    verbs: [delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: NS}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: NS}
subjects: [{kind: ServiceAccount, name: syncer, namespace: NS}]
`

func TestSyncGoesOnPastAForbiddenDelete(t *testing.T) {
	s := syncSite(t)
	s.syncApp("", syncMap("a", "a")+syncMap("b", "a")+syncMap("c", "a"))
	s.syncBundle("out", s.namespace, appPart(syncMap("app", "a")))
	s.removalApply(strings.ReplaceAll(syncerAccount, "NS", s.namespace))
	token := strings.TrimSpace(s.kubectl("create", "token", "syncer"))
	desk := s.deployDecoy()
	desk.Run("kubectl", "config", "set-credentials", "syncer", "--token", token)
	desk.Run("kubectl", "config", "set-context", testcluster.Context, "--user", "syncer")

	kubeconfig := filepath.Join(s.Dir, "config")
	result := s.Try(binary, "sync", "out", "--prune", "--kubeconfig", kubeconfig, "--context", testcluster.Context)
	wantFailure(t, result, "cannot prune ConfigMap/"+s.namespace+"/b", "forbidden")
	s.wantAbsent(s.namespace, "configmaps/a")
	s.wantAbsent(s.namespace, "configmaps/c")
	s.syncPrints(s.Try(binary, "status", "out"), "ConfigMap/NS/b app stale", "forbidden", "1 out of sync")
	s.syncPrints(s.sync("--prune"), "pruned ConfigMap/NS/b")
}

func TestSyncWaitsForFinalizers(t *testing.T) {
	s := syncSite(t)
	group := s.namespace + ".example.com"
	const held = `
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: held, finalizers: [example.com/a]}, data: {v: a}}
`
	widget := syncWidget(group, "name: one, finalizers: [example.com/a]")
	s.syncApp("", removalCRD(group)+held+widget)
	s.syncApp("", removalCRD(group)+held+widget+syncMap("operator", "a"))
	s.syncBundle("out", s.namespace, appPart(held))
	wantFailure(t, s.Try(binary, "sync", "out", "--prune", "--timeout", "3s"), "cannot prune Widget/", "example.com/a")
	s.syncWantValue("operator", "a")

	s.kubectl("delete", "configmap/held", "--wait=false")
	s.syncPrints(s.Try(binary, "status", "out"),
		"ConfigMap/NS/held app missing", "Widget/NS/one app stale", "3 out of sync")
	second := s.syncInBackground("--prune")
	for _, object := range []string{"configmap/held", "widgets." + group + "/one"} {
		s.syncEdit(object, `{"metadata": {"finalizers": null}}`)
	}
	if err := second.Wait(); err != nil {
		t.Fatal(err)
	}
	s.syncWantValue("held", "a")
	s.wantAbsent(s.namespace, "configmaps/operator")
}
