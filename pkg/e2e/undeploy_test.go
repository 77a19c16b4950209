package e2e

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/aicr/aicr/pkg/internal/testkit/testcluster"
)

// removalPart is a component whose chart has a ConfigMap of its name, and the given templates and crds/.
type removalPart struct{ name, namespace, needs, objects, crds string }

// removalBundle compiles the parts into the folder out; name is its --name, if any.
func (s site) removalBundle(out, name string, parts ...removalPart) {
	s.t.Helper()
	var charts []testcluster.Chart
	for _, part := range parts {
		files := testcluster.Files{
			"templates/cm.yaml":   configMap(part.name, "a: b"),
			"templates/more.yaml": part.objects,
		}
		if part.crds != "" {
			files["crds/crd.yaml"] = part.crds
		}
		charts = append(charts, testcluster.Chart{Name: part.name, Version: "1.0.0", Files: files})
	}
	source := testcluster.ServeCharts(s.t, charts...)
	registry := header + "kind: ComponentRegistry\ncomponents:\n"
	refs := "\n  componentRefs:"
	for _, part := range parts {
		chart := chartDefaults(source, part.name, cmp.Or(part.namespace, s.namespace))
		registry += fmt.Sprintf("  - {name: %s, helm: %s}\n", part.name, chart)
		refs += fmt.Sprintf("\n    - {name: %s, dependencyRefs: [%s]}", part.name, part.needs)
	}
	files := catalog(source, s.namespace, refs)
	files["registry.yaml"] = registry
	if name == "" {
		s.bundle(out, files)
	} else {
		s.bundle(out, files, "--name", name)
	}
}

func (s site) removalApply(objects string) {
	s.t.Helper()
	testcluster.Files{"objects.yaml": "---\n" + objects}.Write(s.t, s.Dir)
	s.Run("kubectl", "apply", "-n", s.namespace, "-f", "objects.yaml")
}

func (s site) removalLives(path string) testcluster.Object {
	s.t.Helper()
	object, found := s.cluster.Object(s.t, path)
	if !found || object.Metadata.DeletionTimestamp != "" {
		s.t.Fatalf("%s is absent or being deleted", path)
	}
	return object
}

// removalAwait waits for a core object that a controller makes.
func (s site) removalAwait(object string) {
	s.t.Helper()
	s.Run("kubectl", "wait", "--for=create", "-n", s.namespace, object)
}

func removalSays(t *testing.T, result testcluster.Result, mentions ...string) {
	t.Helper()
	for _, text := range mentions {
		if !strings.Contains(result.Stderr, text) {
			t.Errorf("stderr lacks %q:\n%s", text, result.Stderr)
		}
	}
}

func removalCRD(group string) string {
	return `---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.` + group + `}
spec:
  group: ` + group + `
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
`
}

const removalClaimSpec = "spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}"

func removalClaim(name string) string {
	return "---\n{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: " + name + "}, " +
		removalClaimSpec + "}\n"
}

func removalNamespace(name string) string {
	return "---\n{apiVersion: v1, kind: Namespace, metadata: {name: " + name + "}}\n"
}

// removalDatabase asks Kubernetes to delete its claims, data-db-0 and data-db-1, along with it.
const removalDatabase = `---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  replicas: 2
  podManagementPolicy: Parallel
  persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete}
  selector: {matchLabels: {app: db}}
  template: {metadata: {labels: {app: db}}, spec: {containers: [{name: c, image: db}]}}
  volumeClaimTemplates: [{metadata: {name: data}, ` + removalClaimSpec + `}]
`

func TestUndeployOrderAndOptions(t *testing.T) {
	t.Parallel()
	s := newSite(t, testcluster.Helm4)
	s.removalBundle("out", s.namespace, removalPart{name: "a", objects: removalClaim("files")},
		removalPart{name: "b", needs: "a"}, removalPart{name: "c", needs: "b"})
	s.Run("out/deploy.sh", "--no-wait")

	versions := func() string {
		namespace := s.Run("kubectl", "get", "namespace/"+s.namespace, "-o", "jsonpath={.metadata.resourceVersion}")
		objects := s.Run("kubectl", "get", "configmaps,secrets,pvc", "-n", s.namespace,
			"-o", "jsonpath={.items[*].metadata.resourceVersion}")
		return namespace.Stdout + objects.Stdout
	}
	before := versions()
	removalSays(t, s.Run("out/undeploy.sh", "--dry-run", "--delete-pvcs", "--delete-namespaces"),
		"removing release a", "claim files in namespace "+s.namespace+" would be deleted",
		"namespace "+s.namespace+" would be deleted")
	wantFailure(t, s.Try("out/undeploy.sh", "--keep-namespaces", "--delete-namespaces"), "contradict")
	if after := versions(); after != before {
		t.Errorf("the objects' versions went from %s to %s", before, after)
	}

	s.Run("out/003-c/undeploy.sh")
	s.wantReleases(s.namespace, "a", "b")
	result := s.Run("out/undeploy.sh", "--keep-namespaces", "--skip-preflight")
	if !regexp.MustCompile(`(?s)removing release b .*removing release a `).MatchString(result.Stderr) {
		t.Errorf("want b removed before a:\n%s", result.Stderr)
	}
	s.wantReleases(s.namespace)
	s.object(s.namespace, "persistentvolumeclaims/files")

	removalSays(t, s.Run("out/undeploy.sh", "--delete-pvcs", "--delete-namespaces"), "removed nothing")
	s.wantAbsent(s.namespace, "")
}

func TestUndeployKeepsData(t *testing.T) {
	testcluster.EachHelm(t, func(t *testing.T, helm testcluster.Helm) {
		s := newSite(t, helm)
		group := s.namespace + ".example.com"
		extra := s.namespace + "-extra"
		s.removalBundle("out", s.namespace, removalPart{name: "app", crds: removalCRD("fixed." + group),
			objects: removalCRD(group) + removalNamespace(extra) + removalDatabase + `---
{"apiVersion": "v1", "kind": "List", "items": [{"apiVersion": "v1", "kind": "PersistentVolumeClaim",
  "metadata": {"name": "files", "annotations": {"helm.sh/resource-policy": "keep"}}, ` + removalClaimSpec + `}]}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: farewell, annotations: {helm.sh/hook: pre-delete}}}
`})
		s.Run("out/deploy.sh", "--no-wait", "--retries", "0")
		s.removalAwait("pvc/data-db-0")
		s.removalApply("{apiVersion: " + group + "/v1, kind: Widget, metadata: {name: precious}}")

		result := s.Run("out/undeploy.sh")
		s.wantReleases(s.namespace)
		s.wantAbsent(s.namespace, "configmaps/app")
		s.object(s.namespace, "configmaps/farewell")
		removalSays(t, result, "delete pvc files", "delete pvc data-db-0", "delete crd widgets."+group,
			"delete crd widgets.fixed."+group, "delete namespace "+extra, "delete namespace "+s.namespace+"\n")
		s.removalLives("/apis/" + group + "/v1/namespaces/" + s.namespace + "/widgets/precious")
		s.removalLives("/apis/apiextensions.k8s.io/v1/customresourcedefinitions/widgets.fixed." + group)
		s.object(extra, "")
		s.object(s.namespace, "persistentvolumeclaims/data-db-0")
		s.object(s.namespace, "persistentvolumeclaims/files")

		offered := regexp.MustCompile(`.* delete pvc files .*`).FindString(result.Stderr)
		s.With("KUBECONFIG=absent").Run("bash", "-c", offered)
		s.wantAbsent(s.namespace, "persistentvolumeclaims/files")

		s.Run("out/deploy.sh", "--no-wait", "--retries", "0")
		s.object(s.namespace, "configmaps/app")
	})
}

// The failed revision lacks a claim that the deployed one has, and holds an object that never applies.
func TestUndeployAfterAFailedUpgrade(t *testing.T) {
	testcluster.EachHelm(t, func(t *testing.T, helm testcluster.Helm) {
		for name, fault := range map[string]string{
			"hook": "{apiVersion: v1, kind: ConfigMap," +
				" metadata: {name: Bad_Name, annotations: {helm.sh/hook: pre-upgrade}}}",
			"object": "{apiVersion: v1, kind: ConfigMap, metadata: {name: Bad_Name}}",
		} {
			s := newSite(t, helm)
			s.removalBundle("old", s.namespace,
				removalPart{name: "app", objects: removalClaim("old") + removalClaim("both")})
			s.removalBundle("new", s.namespace,
				removalPart{name: "app", objects: removalClaim("both") + "---\n" + fault})
			s.Run("old/deploy.sh", "--no-wait")
			wantFailure(t, s.Try("new/001-app/install.sh"), "Bad_Name")

			t.Log("undeploying after a bad", name)
			s.Run("new/undeploy.sh")
			s.wantReleases(s.namespace)
			s.object(s.namespace, "persistentvolumeclaims/old")
			s.object(s.namespace, "persistentvolumeclaims/both")
		}
	})
}

func TestUndeployDeletesOnlyOurUnusedClaims(t *testing.T) {
	t.Parallel()
	s := newSite(t, testcluster.Helm3)
	s.removalApply(removalNamespace(s.namespace) + removalClaim("data-db-1") + removalClaim("theirs"))
	time.Sleep(time.Second) // Creation times are in whole seconds.
	// All unnamed bundles are one to the scripts, so this release has a name that no other test's needs.
	s.removalBundle("out", "", removalPart{name: "claims",
		objects: removalDatabase + removalClaim("files") + removalClaim("mounted")})
	s.removalBundle("other", "", removalPart{name: "other"})
	s.Run("out/deploy.sh", "--no-wait")
	s.removalAwait("pvc/data-db-0")
	s.removalApply(`{apiVersion: v1, kind: Pod, metadata: {name: reader}, spec: {containers: [{name: c, image: c}],
  volumes: [{name: v, persistentVolumeClaim: {claimName: mounted}}]}}`)
	s.Run("out/undeploy.sh")

	s.Run("other/undeploy.sh", "--delete-pvcs")
	s.object(s.namespace, "persistentvolumeclaims/files")

	removalSays(t, s.Run("out/undeploy.sh", "--delete-pvcs"), "claim mounted in namespace "+s.namespace+" is kept")
	for _, name := range []string{"files", "data-db-0"} {
		s.wantAbsent(s.namespace, "persistentvolumeclaims/"+name)
	}
	for _, name := range []string{"theirs", "data-db-1", "mounted"} {
		s.object(s.namespace, "persistentvolumeclaims/"+name)
	}
}

func TestUndeployDeletesOnlyOurUnusedNamespaces(t *testing.T) {
	t.Parallel()
	s := newSite(t, testcluster.Helm4)
	older := s.namespace + "-older"
	system := "kube-" + s.namespace
	managed := s.namespace + "-managed"
	s.removalApply(`{apiVersion: v1, kind: Namespace, metadata: {name: ` + older + `,
  labels: {app.kubernetes.io/managed-by: Helm},
  annotations: {meta.helm.sh/release-name: a, meta.helm.sh/release-namespace: ` + older + `}}}`)
	s.removalBundle("out", s.namespace, removalPart{name: "a", namespace: older, objects: removalNamespace(older)},
		removalPart{name: "b", namespace: system}, removalPart{name: "c", namespace: managed}, removalPart{name: "d"})
	s.Run("out/deploy.sh", "--no-wait")
	s.removalApply(configMap("notes", "a: b"))
	owner := s.Run("kubectl", "create", "clusterrole", managed, "--verb=get", "--resource=pods", "-o",
		"jsonpath={.metadata.uid}").Stdout
	inManaged := s
	inManaged.namespace = managed
	inManaged.removalApply(`{apiVersion: v1, kind: Secret, metadata: {name: key,
  ownerReferences: [{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole,
    name: ` + managed + `, uid: "` + owner + `"}]}}`)

	removalSays(t, s.Run("out/undeploy.sh", "--delete-namespaces"), "ConfigMap notes uses it", "the system uses it",
		"ClusterRole "+managed+" uses it")
	for _, namespace := range []string{s.namespace, older, system, managed} {
		s.object(namespace, "")
	}
}

func TestUndeployRefusesToTakeASharedNamespace(t *testing.T) {
	t.Parallel()
	s := newSite(t, testcluster.Helm3)
	s.removalBundle("out", s.namespace, removalPart{name: "app", namespace: s.namespace + "-home",
		objects: removalNamespace(s.namespace)})
	s.Run("out/deploy.sh", "--no-wait")
	s.removalApply(configMap("notes", "a: b"))

	result := s.Try("out/undeploy.sh")
	wantFailure(t, result, "would take namespace "+s.namespace, "ConfigMap notes")
	s.wantReleases(s.namespace+"-home", "app")

	s.Run("bash", "-c", regexp.MustCompile(`.* annotate namespace .*`).FindString(result.Stderr))
	s.Run("out/undeploy.sh")
	s.wantReleases(s.namespace + "-home")
	s.object(s.namespace, "configmaps/notes")
}
