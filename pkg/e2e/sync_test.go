package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/aicr/aicr/pkg/bundle"
	"github.com/aicr/aicr/pkg/internal/testkit/testcluster"
)

func TestSyncWaitsForCRDsAndHealth(t *testing.T) {
	s := syncSite(t)
	group := s.namespace + ".example.com"
	const pod = `---
apiVersion: v1
kind: Pod
metadata: {name: operator, annotations: {` + syncHeld + `}}
spec: {containers: [{name: main, image: 'a:1'}]}
`
	s.kubectl("create", "namespace", s.namespace)
	s.removalAwait("serviceaccount/default")
	widget := syncPart{name: "user", objects: syncWidget(group, "name: one") + syncMap("late", "a")}
	for _, mode := range []string{"full", "one-time"} {
		operator := syncPart{name: "operator", mode: mode, objects: removalCRD(group) + pod}
		s.syncBundle("out", s.namespace, operator, widget)
		wantFailure(t, s.Try(binary, "sync", "out", "--timeout", "3s"), "did not become ready", "operator")
		s.wantAbsent(s.namespace, "configmaps/late")
	}
	s.kubectl("annotate", "pod/operator", testcluster.HoldAnnotation+"-")
	s.syncPrints(s.sync(), "created Widget/NS/one")
	s.syncPrints(s.sync(), "5 objects: 5 in-sync.")
}

func TestSyncWaitsForGatesAndStatusShowsHealth(t *testing.T) {
	s := syncSite(t)
	const gate = "{apiVersion: v1, kind: ConfigMap, name: work, jsonPath: .data.v, value: done}"
	operator := syncPart{name: "operator", objects: syncMap("operator", "a"), gate: gate}
	s.syncBundle("out", s.namespace, operator, appPart(syncJob("app", "a:1", "", syncHeld)))
	s.kubectl("create", "namespace", s.namespace)
	s.kubectl("create", "configmap", "work", "--from-literal=v=busy")
	wantFailure(t, s.Try(binary, "sync", "out", "--timeout", "2s"), "a gate of operator did not open", `is "busy"`)
	if jobs := s.kubectl("get", "jobs", "-o", "name"); jobs != "" {
		t.Errorf("the dependant did not wait: %s", jobs)
	}
	s.syncPrints(s.sync("--no-wait"), "created Job/NS/app")
	s.syncPrints(s.Try(binary, "status", "out", "--format", "json"), `"health": "progressing"`)
	s.syncEdit("configmap/work", `{"data": {"v": "done"}}`)
	testcluster.Eventually(t, "the Job's Pod", func() bool { return s.kubectl("get", "pods", "-o", "name") != "" })
	s.kubectl("annotate", "pods", "--all", testcluster.HoldAnnotation+"-")
	s.sync()
}

func TestSyncRunsHooksOnceAndInOrder(t *testing.T) {
	s := syncSite(t)
	others := syncJob("a", "a:1", syncHook("pre-install", 10), "") +
		syncJob("z", "a:1", syncHook("post-install", -5), "") +
		syncMap("app", "a")
	for _, event := range []string{"pre-install", "post-install"} {
		const account = "---\n{apiVersion: v1, kind: ServiceAccount, metadata: {name: hooks, annotations: {%s}}}\n"
		others += fmt.Sprintf(account, syncHook(event, -9))
	}
	result := s.syncApp("", others+syncJob("b", "a:1", syncHook("pre-install", 9), ""))
	s.syncPrints(result, "created Job/NS/b", "created Job/NS/a", "created ConfigMap/NS/app", "created Job/NS/z")
	a := s.syncJobUID("a")
	b := s.syncJobUID("b")
	s.kubectl("delete", "job/z")
	result = s.syncApp("", others+syncJob("b", "a:2", syncHook("pre-install", 9), ""))
	s.syncPrints(result, "updated Job/NS/b", "5 in-sync, 1 updated")
	if s.syncJobUID("a") != a || s.syncJobUID("b") == b {
		t.Error("only the changed hook must be replaced")
	}
}

func TestSyncRunsAnUpgradeHookOnlyWhenItsReleaseChanges(t *testing.T) {
	s := syncSite(t)
	hook := syncJob("migrate", "a:1", syncHook("pre-upgrade", 0), "")
	s.syncApp("", hook+syncMap("app", "a"))
	s.syncPrints(s.sync(), "3 objects: 3 in-sync.")
	if jobs := s.kubectl("get", "jobs", "-o", "name"); jobs != "" {
		t.Errorf("it ran with no upgrade: %s", jobs)
	}
	s.syncPrints(s.syncApp("", hook+syncMap("app", "b")), "created Job/NS/migrate", "updated ConfigMap/NS/app")
	s.syncPrints(s.sync(), "3 objects: 3 in-sync.")
	s.syncPrints(s.syncApp("", hook+syncMap("app", "c")), "updated Job/NS/migrate", "updated ConfigMap/NS/app")
}

func TestSyncReplacesAJobOnlyWithAValidOne(t *testing.T) {
	s := syncSite(t)
	s.syncApp("", syncJob("work", "a:1", "", ""))
	first := s.syncJobUID("work")
	s.syncBundle("out", s.namespace, appPart(syncJob("work", "", "", "")))
	wantFailure(t, s.Try(binary, "sync", "out"), "Required value")
	if s.syncJobUID("work") != first {
		t.Error("the Job was replaced")
	}
	wantFailure(t, s.Try(binary, "sync", "out", "--dry-run"), "Required value")
	s.syncApp("", syncJob("work", "a:2", "", ""))
	if s.syncJobUID("work") == first {
		t.Error("the Job was not replaced")
	}
}

func TestSyncDryRunAndContext(t *testing.T) {
	s := syncSite(t)
	first := s.syncApp("", syncMap("app", "old")+syncMap("gone", "a")+syncSecret("first-word"), "--dry-run")
	s.syncPrints(first, "would create ConfigMap/NS/app")
	s.wantAbsent(s.namespace, "")
	s.wantAbsent("kube-system", "configmaps/aicr."+s.namespace+".components")
	s.deployDecoy().Run(binary, "sync", "out", "--context", testcluster.Context)
	inventory := s.syncInventory("components")

	result := s.syncApp("", syncMap("app", "new")+syncSecret("other-word"), "--dry-run", "--prune")
	s.syncPrints(result, "would update Secret/NS/login", "***",
		"would update ConfigMap/NS/app", "old", "new",
		"would prune ConfigMap/NS/gone")
	for _, secret := range []string{"first-word", "other-word", "Zmlyc3Qtd29y", "b3RoZXItd29y"} {
		if strings.Contains(result.Stdout+result.Stderr, secret) {
			t.Errorf("the output shows %s", secret)
		}
	}
	s.syncWantValue("app", "old")
	s.syncWantValue("gone", "a")
	if s.syncInventory("components") != inventory {
		t.Error("the inventory changed")
	}
}

func TestSyncRepairsDriftAndStatusReportsIt(t *testing.T) {
	s := syncSite(t)
	s.syncApp("", syncMap("edited", "a")+syncMap("deleted", "a")+syncSecret("word"))
	s.syncEdit("configmap/edited", `{"data": {"v": "b", "extra": "c"}}`)
	s.syncEdit("secret/login", `{"stringData": {"token": "mine"}}`)
	s.kubectl("delete", "configmap/deleted")

	table := s.Try(binary, "status", "out")
	wantFailure(t, table, "2 of 4 objects are out of sync")
	s.syncPrints(table, "OBJECT RELEASE PHASE MODE LAST CHANGE LAST ERROR",
		"ConfigMap/NS/edited app drifted full 20", "2 out of sync")
	var status struct {
		Total, OutOfSync int
		Objects          []bundle.ObjectStatus
	}
	result := s.Try(binary, "status", "out", "--format", "json")
	err := json.Unmarshal([]byte(result.Stdout), &status)
	if err != nil || result.Status == 0 || status.Total != 4 || status.OutOfSync != 2 || len(status.Objects) != 4 {
		t.Errorf("status exited %d (%v):\n%s", result.Status, err, result.Stdout)
	}

	s.sync()
	s.syncWantValue("deleted", "a")
	if data := s.object(s.namespace, "configmaps/edited").Data; len(data) != 1 || data["v"] != "a" {
		t.Errorf("the ConfigMap holds %v", data)
	}
	if s.object(s.namespace, "secrets/login").Data["token"] == "" {
		t.Error("a key that only the cluster had is gone from the Secret")
	}
	s.syncPrints(s.Run(binary, "status", "out"), "0 out of sync")
}

func TestSyncOneTimeAndModeChanges(t *testing.T) {
	s := syncSite(t)
	s.kubectl("create", "namespace", s.namespace)
	s.kubectl("create", "configmap", "theirs", "--from-literal=v=theirs")
	s.syncApp("one-time", syncMap("theirs", "a")+syncMap("app", "a")+syncMap("deleted", "a")+syncMap("dropped", "a"))
	s.syncWantValue("theirs", "theirs")
	s.kubectl("delete", "configmap/deleted")
	s.sync()
	s.wantAbsent(s.namespace, "configmaps/deleted")
	result := s.syncApp("one-time", syncMap("app", "b")+syncMap("deleted", "b"), "--prune")
	s.syncPrints(result, "kept ConfigMap/NS/dropped: its mode is one-time")
	s.syncWantValue("app", "a")
	s.syncWantValue("deleted", "b")

	s.syncApp("full", syncMap("app", "b")+syncMap("last", "a"), "--prune")
	s.syncWantValue("app", "b")
	s.syncWantValue("deleted", "b")
	s.syncApp("one-time", syncMap("app", "c"))
	s.syncWantValue("app", "b")
	s.syncBundle("out", s.namespace, syncPart{name: "other", objects: syncMap("other", "a")})
	s.sync("--prune")
	for _, name := range []string{"app", "last", "dropped", "theirs"} {
		s.object(s.namespace, "configmaps/"+name)
	}
}

func TestSyncCompressesALargeInventory(t *testing.T) {
	s := syncSite(t)
	s.syncApp("", "{{ range until 100 }}\n"+syncMap(strings.Repeat("n", 240)+"{{ . }}", "a")+"{{ end }}", "--no-wait")
	inventory := "configmap/aicr." + s.namespace + ".components"
	compressed := s.kubectl("-n", "kube-system", "get", inventory, "-o", "jsonpath={.binaryData}")
	if compressed == "" || s.syncInventory("components") != "" {
		t.Error("the inventory is not compressed")
	}
	s.syncPrints(s.syncApp("", syncMap("app", "a"), "--prune"), "100 pruned")
	if got := s.syncInventory("components"); strings.Count(got, `"kind"`) != 1 {
		t.Errorf("the inventory is %s", got)
	}
}

func TestSyncKilledWhileItHoldsTheLease(t *testing.T) {
	s := syncSite(t)
	hook := syncJob("migrate", "a:1", syncHook("post-install", 0), syncHeld)
	next := syncPart{name: "next", objects: syncMap("late", "a")}
	s.syncBundle("out", s.namespace, appPart(syncMap("early", "a")+hook), next)
	first := s.syncInBackground()
	testcluster.Eventually(t, "the hook's Pod", func() bool {
		return len(testcluster.List[testcluster.Object](t, s.cluster, corePath(s.namespace, "pods"))) > 0
	})
	wantFailure(t, s.Try(binary, "sync", "out"), "another sync of this bundle is running")
	if err := first.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	s.wantAbsent(s.namespace, "configmaps/late")
	components := s.syncInventory("components")
	generated := s.syncInventory("generated")
	namespaceApart := strings.Contains(generated, `"Namespace"`) && !strings.Contains(components, `"Namespace"`)
	if !strings.Contains(components, `"late"`) || !namespaceApart {
		t.Errorf("the inventories are\n%s\n%s", components, generated)
	}

	job := s.syncJobUID("migrate")
	s.kubectl("annotate", "pods", "--all", testcluster.HoldAnnotation+"-")
	s.syncPrints(s.syncApp("", hook, "--prune", "--timeout", "15s"), "pruned ConfigMap/NS/early")
	if s.syncJobUID("migrate") != job {
		t.Error("the hook ran twice")
	}
	lease := "/apis/coordination.k8s.io/v1/namespaces/kube-system/leases/aicr." + s.namespace
	if _, held := s.cluster.Object(t, lease); held {
		t.Error("the Lease is still there")
	}
}

func TestSyncWatches(t *testing.T) {
	s := syncSite(t)
	s.syncBundle("out", s.namespace, appPart(syncMap("app", "a")))
	watcher := s.syncInBackground("--watch", "1s")
	repaired := func() bool {
		object, _ := s.cluster.Object(t, corePath(s.namespace, "configmaps/app"))
		return object.Data["v"] == "a"
	}
	testcluster.Eventually(t, "the first round", repaired)
	s.syncEdit("configmap/app", `{"data": {"v": "b"}}`)
	testcluster.Eventually(t, "a later round", repaired)
	if err := watcher.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	if err := watcher.Wait(); err != nil {
		t.Errorf("after an interrupt: %v", err)
	}
}

// withPlaceholders has each kind of field that a chart leaves empty for a controller.
const withPlaceholders = `apiVersion: v1
kind: Secret
metadata: {name: cert}
data: {tls.crt: ""}
stringData: {password: "PASSWORD"}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: NS}
rules: []
aggregationRule:
  clusterRoleSelectors: [{matchLabels: {rbac.authorization.k8s.io/aggregate-to-view: "true"}}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: NS}
webhooks:
  - name: a.example.com
    sideEffects: None
    admissionReviewVersions: [v1]
    clientConfig: {caBundle: "", service: {name: a, namespace: NS}}
`

func TestSyncLeavesWhatControllersFillIn(t *testing.T) {
	s := syncSite(t)
	objects := func(password string) string {
		return strings.NewReplacer("NS", s.namespace, "PASSWORD", password).Replace(withPlaceholders)
	}
	s.syncApp("", objects("word"))
	s.kubectl("patch", "secret/cert", "--field-manager=operator", "-p", `{"data": {"tls.crt": "YWJj"}}`)
	s.kubectl("patch", "validatingwebhookconfiguration", s.namespace, "--field-manager=operator", "-p",
		`{"webhooks": [{"name": "a.example.com", "clientConfig": {"caBundle": "YWJj"}}]}`)
	testcluster.Eventually(t, "the role's rules", func() bool {
		return s.kubectl("get", "clusterrole", s.namespace, "-o", "jsonpath={.rules[*].verbs}") != ""
	})
	s.syncPrints(s.syncApp("", objects("")), "updated Secret/NS/cert", "3 in-sync, 1 updated")
	if data := s.object(s.namespace, "secrets/cert").Data; data["tls.crt"] != "YWJj" || data["password"] != "" {
		t.Errorf("the Secret holds %v", data)
	}
	wantFailure(t, s.Try(binary, "status", "out", "--inventory-namespace", "absent"), `"absent" not found`)
}

func TestSyncRefusesWhatItCannotApplyAsWritten(t *testing.T) {
	s := syncSite(t)
	const withTypos = `---
{apiVersion: v1, kind: Secret, metadata: {name: typo}, strngData: {a: b}}
---
{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {ports: [{port: 80}], selectr: {a: b}}}`
	s.syncBundle("out", s.namespace, appPart(syncSecret("987654")+withTypos))
	result := s.Try(binary, "sync", "out")
	wantFailure(t, result, "login: it is not a valid Secret", "strngData", "selectr")
	if strings.Contains(result.Stdout+result.Stderr+s.syncInventory("components"), "987654") {
		t.Error("the output or the inventory shows the password")
	}
}

func TestSyncNamespaceOfAOneTimeRelease(t *testing.T) {
	s := syncSite(t)
	once := syncPart{name: "once", mode: "one-time", objects: syncMap("once", "a")}
	s.syncBundle("out", s.namespace, once, appPart(syncMap("app", "a")))
	s.sync()
	s.kubectl("delete", "namespace", s.namespace)
	s.syncPrints(s.sync(), "created Namespace/NS", "created ConfigMap/NS/app", "2 created")
	labelled := func(tier string) syncPart {
		const namespace = "{apiVersion: v1, kind: Namespace, metadata: {name: %s, labels: {tier: %s}}}"
		return appPart(fmt.Sprintf(namespace, s.namespace, tier))
	}
	s.syncBundle("out", s.namespace, once, labelled("gold"))
	s.syncPrints(s.sync(), "updated Namespace/NS", "gold")
	s.syncBundle("other", s.namespace+"-other", labelled("tin"))
	wantFailure(t, s.Try(binary, "sync", "other", "--dry-run"), "conflict", "tier")
}
