package e2e

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/aicr/aicr/pkg/bundle"
	"github.com/aicr/aicr/pkg/internal/testkit/testcluster"
)

// syncPart is a component whose chart holds the given objects. Each needs the one before it.
type syncPart struct{ name, mode, objects string }

func syncSite(t *testing.T) site {
	t.Helper()
	t.Parallel()
	return newSite(t, testcluster.Helm4)
}

// syncBundle compiles the parts into the folder out, as the bundle of the given name.
func (s site) syncBundle(out, name string, parts ...syncPart) {
	s.t.Helper()
	var charts []testcluster.Chart
	for _, part := range parts {
		charts = append(charts, testcluster.Chart{Name: part.name, Version: "1.0.0", Files: testcluster.Files{"templates/all.yaml": part.objects}})
	}
	source := testcluster.ServeCharts(s.t, charts...)
	registry := header + "kind: ComponentRegistry\ncomponents:\n"
	refs := "\n  componentRefs:"
	needs := ""
	for _, part := range parts {
		registry += fmt.Sprintf("  - {name: %s, helm: {defaultRepository: %q, defaultChart: %[1]s, defaultVersion: 1.0.0, defaultNamespace: %[3]s}}\n", part.name, source, s.namespace)
		refs += fmt.Sprintf("\n    - {name: %s, syncMode: %s, dependencyRefs: [%s]}", part.name, cmp.Or(part.mode, "full"), needs)
		needs = part.name
	}
	files := catalog(source, s.namespace, refs)
	files["registry.yaml"] = registry
	s.bundle(out, files, "--deployer", "manifests", "--name", name)
}

// syncApp compiles one component into "out", and syncs it.
func (s site) syncApp(mode, objects string, flags ...string) testcluster.Result {
	s.t.Helper()
	s.syncBundle("out", s.namespace, syncPart{"app", mode, objects})
	return s.sync(flags...)
}

func (s site) sync(flags ...string) testcluster.Result {
	s.t.Helper()
	return s.Run(binary, append([]string{"sync", "out"}, flags...)...)
}

// syncInBackground starts a sync of "out", which ends with the test at the latest.
func (s site) syncInBackground(flags ...string) *exec.Cmd {
	s.t.Helper()
	cmd := exec.CommandContext(s.t.Context(), binary, append([]string{"sync", "out", "--kubeconfig", s.cluster.Kubeconfig}, flags...)...)
	cmd.Dir = s.Dir
	cmd.Env = []string{"HOME=" + s.Dir}
	if err := cmd.Start(); err != nil {
		s.t.Fatal(err)
	}
	s.t.Cleanup(func() { _ = cmd.Wait() }) // it has been killed
	return cmd
}

func (s site) kubectl(args ...string) string {
	s.t.Helper()
	return s.Run("kubectl", append([]string{"-n", s.namespace}, args...)...).Stdout
}

func (s site) syncEdit(object, patch string) {
	s.t.Helper()
	s.kubectl("patch", object, "--type=merge", "-p", patch)
}

func (s site) syncEventually(what string, holds func() bool) {
	s.t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.t.Fatal("gave up waiting for " + what)
		}
	}
}

func (s site) syncWantValue(name, want string) {
	s.t.Helper()
	if got := s.object(s.namespace, "configmaps/"+name).Data["v"]; got != want {
		s.t.Errorf("ConfigMap %s holds %q, want %q", name, got, want)
	}
}

func (s site) syncInventory(which string) string {
	s.t.Helper()
	return s.object("kube-system", "configmaps/aicr."+s.namespace+"."+which).Data["inventory.json"]
}

func (s site) syncJobUID(name string) string {
	s.t.Helper()
	return s.removalLives("/apis/batch/v1/namespaces/" + s.namespace + "/jobs/" + name).Metadata.UID
}

func (s site) syncPrints(result testcluster.Result, inOrder ...string) {
	s.t.Helper()
	var found bool
	rest := strings.Join(strings.Fields(result.Stdout), " ")
	for _, text := range inOrder {
		_, rest, found = strings.Cut(rest, strings.ReplaceAll(text, "NS", s.namespace))
		if !found {
			s.t.Fatalf("stdout lacks %q, or has it too early:\n%s%s", text, result.Stdout, result.Stderr)
		}
	}
}

func syncMap(name, value string) string { return "---\n" + configMap(name, "v: "+value) }

func syncSecret(value string) string {
	return "---\n{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {password: " + value + "}}\n"
}

const syncHeld = testcluster.HoldAnnotation + ": held"

func syncHook(event string, weight int) string {
	return fmt.Sprintf("helm.sh/hook: %s, helm.sh/hook-weight: '%d'", event, weight)
}

func syncJob(name, image, annotations, podAnnotations string) string {
	return fmt.Sprintf(`---
apiVersion: batch/v1
kind: Job
metadata: {name: %s, annotations: {%s}}
spec:
  template:
    metadata: {annotations: {%s}}
    spec: {restartPolicy: Never, containers: [{name: main, image: %q}]}
`, name, annotations, podAnnotations, image)
}

func TestSyncWaitsForCRDsAndHealth(t *testing.T) {
	s := syncSite(t)
	group := s.namespace + ".example.com"
	pod := "---\n{apiVersion: v1, kind: Pod, metadata: {name: operator, annotations: {" + syncHeld + "}}, spec: {containers: [{name: main, image: 'a:1'}]}}\n"
	s.kubectl("create", "namespace", s.namespace)
	s.removalAwait("serviceaccount/default")
	widget := syncPart{"user", "", "{apiVersion: " + group + "/v1, kind: Widget, metadata: {name: one}}\n" + syncMap("late", "a")}
	for _, mode := range []string{"full", "one-time"} {
		s.syncBundle("out", s.namespace, syncPart{"operator", mode, removalCRD(group) + pod}, widget)
		wantFailure(t, s.Try(binary, "sync", "out", "--timeout", "3s"), "did not become ready", "operator")
		s.wantAbsent(s.namespace, "configmaps/late")
	}
	s.kubectl("annotate", "pod/operator", testcluster.HoldAnnotation+"-")
	s.syncPrints(s.sync(), "created Widget/NS/one")
	s.syncPrints(s.sync(), "5 objects: 5 in-sync.")
}

func TestSyncRunsHooksOnceAndInOrder(t *testing.T) {
	s := syncSite(t)
	others := syncJob("a", "a:1", syncHook("pre-install", 10), "") + syncJob("z", "a:1", syncHook("post-install", -5), "") + syncMap("app", "a")
	for _, event := range []string{"pre-install", "post-install"} {
		others += "---\n{apiVersion: v1, kind: ServiceAccount, metadata: {name: hooks, annotations: {" + syncHook(event, -9) + "}}}\n"
	}
	s.syncPrints(s.syncApp("", others+syncJob("b", "a:1", syncHook("pre-install", 9), "")),
		"created Job/NS/b", "created Job/NS/a", "created ConfigMap/NS/app", "created Job/NS/z")
	a := s.syncJobUID("a")
	b := s.syncJobUID("b")
	s.kubectl("delete", "job/z")
	s.syncPrints(s.syncApp("", others+syncJob("b", "a:2", syncHook("pre-install", 9), "")), "updated Job/NS/b", "5 in-sync, 1 updated")
	if s.syncJobUID("a") != a || s.syncJobUID("b") == b {
		t.Error("only the changed hook must be replaced")
	}
}

func TestSyncReplacesAJobOnlyWithAValidOne(t *testing.T) {
	s := syncSite(t)
	s.syncApp("", syncJob("work", "a:1", "", ""))
	first := s.syncJobUID("work")
	s.syncBundle("out", s.namespace, syncPart{"app", "", syncJob("work", "", "", "")})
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
	s.syncPrints(s.syncApp("", syncMap("app", "old")+syncMap("gone", "a")+syncSecret("first-word"), "--dry-run"), "would create ConfigMap/NS/app")
	s.wantAbsent(s.namespace, "")
	s.wantAbsent("kube-system", "configmaps/aicr."+s.namespace+".components")
	s.deployDecoy().Run(binary, "sync", "out", "--context", testcluster.Context)
	inventory := s.syncInventory("components")

	result := s.syncApp("", syncMap("app", "new")+syncSecret("other-word"), "--dry-run", "--prune")
	s.syncPrints(result, "would update Secret/NS/login", "***", "would update ConfigMap/NS/app", "old", "new", "would prune ConfigMap/NS/gone")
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
	s.syncPrints(table, "OBJECT RELEASE PHASE MODE LAST CHANGE LAST ERROR", "ConfigMap/NS/edited app drifted full 20", "2 out of sync")
	var status struct {
		Total, OutOfSync int
		Objects          []bundle.ObjectStatus
	}
	result := s.Try(binary, "status", "out", "--format", "json")
	if err := json.Unmarshal([]byte(result.Stdout), &status); err != nil || result.Status == 0 || status.Total != 4 || status.OutOfSync != 2 || len(status.Objects) != 4 {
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
	s.syncPrints(s.syncApp("one-time", syncMap("app", "b")+syncMap("deleted", "b"), "--prune"), "kept ConfigMap/NS/dropped: its mode is one-time")
	s.syncWantValue("app", "a")
	s.syncWantValue("deleted", "b")

	s.syncApp("full", syncMap("app", "b")+syncMap("last", "a"), "--prune")
	s.syncWantValue("app", "b")
	s.syncWantValue("deleted", "b")
	s.syncApp("one-time", syncMap("app", "c"))
	s.syncWantValue("app", "b")
	s.syncBundle("out", s.namespace, syncPart{"other", "", syncMap("other", "a")})
	s.sync("--prune")
	for _, name := range []string{"app", "last", "dropped", "theirs"} {
		s.object(s.namespace, "configmaps/"+name)
	}
}

func TestSyncCompressesALargeInventory(t *testing.T) {
	s := syncSite(t)
	s.syncApp("", "{{ range until 100 }}\n"+syncMap(strings.Repeat("n", 240)+"{{ . }}", "a")+"{{ end }}", "--no-wait")
	if s.kubectl("-n", "kube-system", "get", "configmap/aicr."+s.namespace+".components", "-o", "jsonpath={.binaryData}") == "" || s.syncInventory("components") != "" {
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
	s.syncBundle("out", s.namespace, syncPart{"app", "", syncMap("early", "a") + hook}, syncPart{"next", "", syncMap("late", "a")})
	first := s.syncInBackground()
	s.syncEventually("the hook's Pod", func() bool {
		return len(testcluster.List[testcluster.Object](t, s.cluster, corePath(s.namespace, "pods"))) > 0
	})
	wantFailure(t, s.Try(binary, "sync", "out"), "another sync of this bundle is running")
	if err := first.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	s.wantAbsent(s.namespace, "configmaps/late")
	components := s.syncInventory("components")
	generated := s.syncInventory("generated")
	if !strings.Contains(components, `"late"`) || strings.Contains(components, `"Namespace"`) || !strings.Contains(generated, `"Namespace"`) {
		t.Errorf("the inventories are\n%s\n%s", components, generated)
	}

	job := s.syncJobUID("migrate")
	s.kubectl("annotate", "pods", "--all", testcluster.HoldAnnotation+"-")
	s.syncPrints(s.syncApp("", hook, "--prune", "--timeout", "15s"), "pruned ConfigMap/NS/early")
	if s.syncJobUID("migrate") != job {
		t.Error("the hook ran twice")
	}
	if _, held := s.cluster.Object(t, "/apis/coordination.k8s.io/v1/namespaces/kube-system/leases/aicr."+s.namespace); held {
		t.Error("the Lease is still there")
	}
}

func TestSyncPrunesOnlyOursAndKeepsData(t *testing.T) {
	s := syncSite(t)
	group := s.namespace + ".example.com"
	s.syncApp("", removalCRD(group)+removalNamespace(s.namespace+"-more")+removalClaim("data")+removalDatabase+
		"\n---\n{apiVersion: "+group+"/v1, kind: Widget, metadata: {name: store}}\n"+syncMap("stale", "a")+syncMap("unmarked", "a")+syncMap("taken", "a"), "--no-wait")
	widgetPath := "/apis/" + group + "/v1/namespaces/" + s.namespace + "/widgets/store"
	s.removalApply(fmt.Sprintf("{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: owned, ownerReferences: [{apiVersion: %s/v1, kind: Widget, name: store, uid: %s}]}, %s}\n"+
		"---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: unlisted, labels: {bundle.aicr/name: %s}}}", group, s.removalLives(widgetPath).Metadata.UID, removalClaimSpec, s.namespace))
	s.kubectl("label", "configmap/unmarked", "bundle.aicr/name-")
	s.kubectl("label", "configmap/taken", "bundle.aicr/name=other", "--overwrite")
	s.syncPrints(s.syncApp("", syncMap("app", "a")), "stale (--prune deletes it) ConfigMap/NS/stale")
	s.syncWantValue("stale", "a")

	result := s.sync("--prune")
	for _, text := range []string{"taken: it belongs to bundle other", "unmarked: it has no bundle label", "kept StatefulSet/NS/db", "kept Widget/NS/store", "1 pruned"} {
		s.syncPrints(result, text)
	}
	s.wantAbsent(s.namespace, "configmaps/stale")
	for _, path := range []string{"configmaps/unlisted", "configmaps/unmarked", "configmaps/taken", "persistentvolumeclaims/data", "persistentvolumeclaims/owned"} {
		s.object(s.namespace, path)
	}
	s.object(s.namespace+"-more", "")
	s.removalLives(widgetPath)
}

func TestSyncKeepsAResourceWhoseStatefulSetOwnsClaims(t *testing.T) {
	s := syncSite(t)
	group := s.namespace + ".example.com"
	widget := func(name string) string {
		return "\n---\n{apiVersion: " + group + "/v1, kind: Widget, metadata: {name: " + name + "}}\n"
	}
	s.syncApp("", removalCRD(group)+widget("store")+widget("idle"))
	owner := fmt.Sprintf("{name: db, ownerReferences: [{apiVersion: %s/v1, kind: Widget, name: store, uid: %s}]}",
		group, s.kubectl("get", "widgets."+group+"/store", "-o", "jsonpath={.metadata.uid}"))
	s.removalApply(strings.Replace(removalDatabase, "{name: db}", owner, 1))
	s.syncEventually("the StatefulSet to own a claim", func() bool {
		return strings.Contains(s.kubectl("get", "pvc", "-o", "jsonpath={.items[*].metadata.ownerReferences[*].kind}"), "StatefulSet")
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
	for _, s.namespace = range []string{name, name + "-new"} {
		s.syncBundle("out", name, syncPart{"app", "", "{apiVersion: " + group + "/v1, kind: Widget, metadata: {name: one}}"})
		s.sync("--prune", "--timeout", "15s")
		s.removalLives("/apis/" + group + "/v1/widgets/one")
	}
}

func TestSyncSharedNamespaceAndAdopt(t *testing.T) {
	s := syncSite(t)
	s.syncBundle("other", s.namespace+"-other", syncPart{"app", "", removalNamespace(s.namespace) + syncMap("theirs", "theirs")})
	s.Run(binary, "sync", "other")
	s.kubectl("create", "configmap", "loose", "--from-literal=v=loose")
	s.syncBundle("out", s.namespace, syncPart{"app", "", removalNamespace(s.namespace) + syncMap("theirs", "a") + syncMap("loose", "a")})
	wantFailure(t, s.Try(binary, "sync", "out"), "loose is left alone", "theirs is left alone", "--adopt")
	s.syncWantValue("loose", "loose")
	wantFailure(t, s.Try(binary, "sync", "out", "--adopt"), "it belongs to bundle "+s.namespace+"-other")
	s.syncWantValue("loose", "a")

	s.syncBundle("out", s.namespace, syncPart{"app", "", syncMap("loose", "a")})
	s.sync()
	s.syncPrints(s.Run(binary, "status", "out"), "ConfigMap/NS/theirs app kept", "0 out of sync")
	s.syncApp("", syncMap("app", "a"), "--prune")
	s.wantAbsent(s.namespace, "configmaps/loose")
	s.syncWantValue("theirs", "theirs")
	s.syncPrints(s.Run(binary, "status", "other"), "2 objects: 2 in-sync")
}

func TestSyncGoesOnPastAForbiddenDelete(t *testing.T) {
	s := syncSite(t)
	s.syncApp("", syncMap("a", "a")+syncMap("b", "a")+syncMap("c", "a"))
	s.syncBundle("out", s.namespace, syncPart{"app", "", syncMap("app", "a")})
	s.removalApply(strings.ReplaceAll(`{apiVersion: v1, kind: ServiceAccount, metadata: {name: syncer}}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: NS}, rules: [
  {apiGroups: ["", coordination.k8s.io], resources: [namespaces, configmaps, leases], verbs: [get, list, create, update, patch]},
  {apiGroups: ["", coordination.k8s.io], resources: [configmaps, leases], resourceNames: [a, c, aicr.NS], verbs: [delete]}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: NS},
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: NS}, subjects: [{kind: ServiceAccount, name: syncer, namespace: NS}]}`, "NS", s.namespace))
	desk := s.deployDecoy()
	desk.Run("kubectl", "config", "set-credentials", "syncer", "--token", strings.TrimSpace(s.kubectl("create", "token", "syncer")))
	desk.Run("kubectl", "config", "set-context", testcluster.Context, "--user", "syncer")

	wantFailure(t, s.Try(binary, "sync", "out", "--prune", "--kubeconfig", filepath.Join(s.Dir, "config"), "--context", testcluster.Context),
		"cannot prune ConfigMap/"+s.namespace+"/b", "forbidden")
	s.wantAbsent(s.namespace, "configmaps/a")
	s.wantAbsent(s.namespace, "configmaps/c")
	s.syncPrints(s.Try(binary, "status", "out"), "ConfigMap/NS/b app stale", "forbidden", "1 out of sync")
	s.syncPrints(s.sync("--prune"), "pruned ConfigMap/NS/b")
}

func TestSyncWatches(t *testing.T) {
	s := syncSite(t)
	s.syncBundle("out", s.namespace, syncPart{"app", "", syncMap("app", "a")})
	watcher := s.syncInBackground("--watch", "1s")
	repaired := func() bool {
		object, _ := s.cluster.Object(t, corePath(s.namespace, "configmaps/app"))
		return object.Data["v"] == "a"
	}
	s.syncEventually("the first round", repaired)
	s.syncEdit("configmap/app", `{"data": {"v": "b"}}`)
	s.syncEventually("a later round", repaired)
	if err := cmp.Or(watcher.Process.Signal(os.Interrupt), watcher.Wait()); err != nil {
		t.Errorf("after an interrupt: %v", err)
	}
}

func TestSyncLeavesWhatControllersFillIn(t *testing.T) {
	s := syncSite(t)
	objects := func(password string) string {
		return strings.ReplaceAll(`{apiVersion: v1, kind: Secret, metadata: {name: cert}, data: {tls.crt: ""}, stringData: {password: "`+password+`"}}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: NS}, rules: [],
  aggregationRule: {clusterRoleSelectors: [{matchLabels: {rbac.authorization.k8s.io/aggregate-to-view: "true"}}]}}
---
{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, metadata: {name: NS}, webhooks: [
  {name: a.example.com, sideEffects: None, admissionReviewVersions: [v1], clientConfig: {caBundle: "", service: {name: a, namespace: NS}}}]}
`, "NS", s.namespace)
	}
	s.syncApp("", objects("word"))
	s.kubectl("patch", "secret/cert", "--field-manager=operator", "-p", `{"data": {"tls.crt": "YWJj"}}`)
	s.kubectl("patch", "validatingwebhookconfiguration", s.namespace, "--field-manager=operator", "-p",
		`{"webhooks": [{"name": "a.example.com", "clientConfig": {"caBundle": "YWJj"}}]}`)
	s.syncEventually("the role's rules", func() bool {
		return s.kubectl("get", "clusterrole", s.namespace, "-o", "jsonpath={.rules[*].verbs}") != ""
	})
	s.syncPrints(s.syncApp("", objects("")), "updated Secret/NS/cert", "3 in-sync, 1 updated")
	if data := s.object(s.namespace, "secrets/cert").Data; data["tls.crt"] != "YWJj" || data["password"] != "" {
		t.Errorf("the Secret holds %v", data)
	}
	wantFailure(t, s.Try(binary, "status", "out", "--inventory-namespace", "absent"), `"absent" not found`)
}

func TestSyncWaitsForFinalizers(t *testing.T) {
	s := syncSite(t)
	group := s.namespace + ".example.com"
	held := "\n---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: held, finalizers: [example.com/a]}, data: {v: a}}\n"
	widget := "---\n{apiVersion: " + group + "/v1, kind: Widget, metadata: {name: one, finalizers: [example.com/a]}}\n"
	s.syncApp("", removalCRD(group)+held+widget)
	s.syncApp("", removalCRD(group)+held+widget+syncMap("operator", "a"))
	s.syncBundle("out", s.namespace, syncPart{"app", "", held})
	wantFailure(t, s.Try(binary, "sync", "out", "--prune", "--timeout", "3s"), "cannot prune Widget/", "example.com/a")
	s.syncWantValue("operator", "a")

	s.kubectl("delete", "configmap/held", "--wait=false")
	s.syncPrints(s.Try(binary, "status", "out"), "ConfigMap/NS/held app missing", "Widget/NS/one app stale", "3 out of sync")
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

func TestSyncRefusesWhatItCannotApplyAsWritten(t *testing.T) {
	s := syncSite(t)
	s.syncBundle("out", s.namespace, syncPart{"app", "", syncSecret("987654") + "---\n{apiVersion: v1, kind: Secret, metadata: {name: typo}, strngData: {a: b}}\n" +
		"---\n{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {ports: [{port: 80}], selectr: {a: b}}}"})
	result := s.Try(binary, "sync", "out")
	wantFailure(t, result, "login: it is not a valid Secret", "strngData", "selectr")
	if strings.Contains(result.Stdout+result.Stderr+s.syncInventory("components"), "987654") {
		t.Error("the output or the inventory shows the password")
	}
}

func TestSyncNamespaceOfAOneTimeRelease(t *testing.T) {
	s := syncSite(t)
	once := syncPart{"once", "one-time", syncMap("once", "a")}
	s.syncBundle("out", s.namespace, once, syncPart{"app", "", syncMap("app", "a")})
	s.sync()
	s.kubectl("delete", "namespace", s.namespace)
	s.syncPrints(s.sync(), "created Namespace/NS", "created ConfigMap/NS/app", "2 created")
	labelled := func(tier string) syncPart {
		return syncPart{"app", "", "{apiVersion: v1, kind: Namespace, metadata: {name: " + s.namespace + ", labels: {tier: " + tier + "}}}"}
	}
	s.syncBundle("out", s.namespace, once, labelled("gold"))
	s.syncPrints(s.sync(), "updated Namespace/NS", "gold")
	s.syncBundle("other", s.namespace+"-other", labelled("tin"))
	wantFailure(t, s.Try(binary, "sync", "other", "--dry-run"), "conflict", "tier")
}
