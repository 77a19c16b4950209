package e2e

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/aicr/aicr/pkg/bundle"
	"github.com/aicr/aicr/pkg/internal/testkit/testcluster"
)

// statusOf runs aicr status on the bundle out, which must show no secret, and returns its releases by name.
func (s site) statusOf() map[string]bundle.ReleaseStatus {
	s.t.Helper()
	result := s.Try(binary, "status", "out", "--format", "json")
	if leak := canaryForms().FindString(result.Stdout + result.Stderr); leak != "" {
		s.t.Errorf("status shows a secret: %s", leak)
	}
	var report bundle.Report
	if err := json.Unmarshal([]byte(result.Stdout), &report); err != nil {
		s.t.Fatalf("%v\n%s%s", err, result.Stdout, result.Stderr)
	}
	byName := map[string]bundle.ReleaseStatus{}
	for _, release := range report.Releases {
		byName[release.Name] = release
	}
	return byName
}

// wantState checks a release's phase, and its reason, error and objects as "Kind/name phase reason diff".
// A mention that starts with ! must be absent.
func wantState(t *testing.T, release bundle.ReleaseStatus, phase string, mentions ...string) {
	t.Helper()
	text := release.Reason + "\n" + release.Error + "\n"
	for _, o := range release.Objects {
		text += fmt.Sprintf("%s/%s %s %s\n%s", o.Kind, o.Name, o.Phase, o.Reason, o.Diff)
	}
	if release.Phase != phase {
		t.Errorf("%s is %s, want %s:\n%s", release.Name, release.Phase, phase, text)
	}
	for _, mention := range mentions {
		words, unwanted := strings.CutPrefix(mention, "!")
		if strings.Contains(text, words) == unwanted {
			t.Errorf("the status of %s does not fit %q:\n%s", release.Name, mention, text)
		}
	}
}

// statusChart has what the server and controllers rewrite, a custom resource of its own crds/, and hooks.
func (s site) statusChart() testcluster.Chart {
	chart := s.deployCRDChart("one")
	chart.Files["templates/all.yaml"] = `apiVersion: apps/v1
kind: Deployment
metadata: {name: web, creationTimestamp: null}
spec:
  replicas: 1
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      hostNetwork: false
      containers:
        - name: web
          image: web:1
          resources: {requests: {cpu: 0.001, memory: 1024Ki}}
          env: [{name: A, value: ""}{{ if not .Values.next }}, {name: OLD, value: old}{{ end }}]
---
{apiVersion: v1, kind: Secret, metadata: {name: cert}, stringData: {tls.crt: "", own: ours}}
---
{apiVersion: ` + s.namespace + `.test/v1, kind: Cat, metadata: {name: tom, labels: {color: grey}}}
---
apiVersion: batch/v1
kind: Job
metadata: {name: once}
spec:
  ttlSecondsAfterFinished: 600
  template: {spec: {restartPolicy: Never, containers: [{name: c, image: once}]}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: first, annotations: {helm.sh/hook: pre-install}}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: again, annotations: {helm.sh/hook: pre-upgrade}}}
---
{{ if .Values.next }}
{apiVersion: v1, kind: ConfigMap, metadata: {name: added}}
---
{apiVersion: v1, kind: Service, metadata: {name: bad}, spec: {ports: [{port: 70000}]}}
{{ else }}
{apiVersion: v1, kind: ConfigMap, metadata: {name: dropped}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data}
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Mi}}}
{{ end }}`
	return chart
}

func TestStatusTellsChangesAndDriftFromWhatOthersDo(t *testing.T) {
	testcluster.EachHelm(t, func(t *testing.T, helm testcluster.Helm) {
		s := newSite(t, helm)
		kubectl := func(args ...string) { s.Run("kubectl", append(args, "--namespace", s.namespace)...) }
		files := s.deployCatalog(testcluster.ServeCharts(t, s.statusChart()), deployComponent{
			name: "app", entry: "ownsCRDs: true, install: {wait: false}",
			ref: "overrides: {big: 12345678901, unset: null}, preManifestFiles: [namespace.yaml]",
		})
		files["namespace.yaml"] = privilegedNamespace(s.namespace)
		s.bundle("out", files, "--name", s.namespace)
		wantState(t, s.statusOf()["app"], "missing", "Deployment/web missing", "Cat/tom missing",
			"CustomResourceDefinition/cats.", "ConfigMap/first hook pre-install", "!ConfigMap/again", "!failed")

		s.Run("out/deploy.sh")
		kubectl("autoscale", "deployment/web", "--max=3")
		kubectl("scale", "deployment/web", "--replicas=2")
		kubectl("set", "env", "deployment/web", "ADDED=by-hand")
		kubectl("patch", "secret/cert", "-p", `{"stringData": {"tls.crt": "filled"}}`)
		kubectl("delete", "job/once", "--wait=false")
		status := s.statusOf()
		wantState(t, status["app-pre"], "in-sync")
		wantState(t, status["app"], "in-sync", "!Job/once")

		kubectl("set", "image", "deployment/web", "web=web:2")
		kubectl("label", "cats."+s.namespace+".test/tom", "color-")
		kubectl("delete", "configmap/app")
		kubectl("patch", "secret/cert", "-p", `{"stringData": {"own": "`+canary+`"}}`)
		wantState(t, s.statusOf()["app"], "drifted", "web:2", "Cat/tom drifted", "ConfigMap/app missing",
			"Secret/cert drifted", "ConfigMap/again hook pre-upgrade", "!replicas", "!ADDED", "!tls.crt")

		kubectl("label", "namespace/"+s.namespace, "pod-security.kubernetes.io/warn=baseline", "--overwrite")
		kubectl("label", "crd/dogs."+s.namespace+".test", "revision-")
		status = s.statusOf()
		wantState(t, status["app-pre"], "changed", "not as declared: Namespace/", `-> "privileged"`, "kubectl-label")
		wantState(t, status["app"], "changed", "not as declared: CustomResourceDefinition/dogs.", "!cats.")

		s.deployValues("002-app", "next: true")
		wantState(t, s.statusOf()["app"], "changed", "values: next", "OLD", "ConfigMap/added missing",
			"ConfigMap/dropped stale", "PersistentVolumeClaim/data kept", "Service/bad failed", "70000", "!ADDED")
	})
}

func TestStatusFollowsSecretsAndPatchesAndShowsNoSecret(t *testing.T) {
	testcluster.EachHelm(t, func(t *testing.T, helm testcluster.Helm) {
		locked := newVault(newSite(t, helm))
		v := locked.unlocked()
		chart := appChart()
		chart.Files["templates/leak.yaml"] = configMap("leak", `url: {{ print "x://u:" .Values.greeting "@h" | b64enc }}
  file: {{ .Values.file | quote }}`) + `{{ if .Values.explain }}{{ fail (trunc 12 .Values.greeting) }}{{ end }}`
		source := testcluster.ServeCharts(t, chart)
		files := v.deployCatalog(source, deployComponent{name: "app", ref: `preManifestFiles: [db.sops.yaml],
        patches: [patch.yaml], valuesFrom: [{sops: a.sops.yaml}, {secret: {name: db, key: pin}, path: pin},
          {env: APP_TOKEN, path: greeting}]`})
		files["patch.yaml"] = "{target: {name: app}, patch: '[{op: add, path: /metadata/labels, value: {a: b}}]'}"
		files["a.sops.yaml"] = v.key.Encrypt("a.yaml", "{file: "+canary+", port: 5432}")
		db := "{apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {pin: " + canary + "}}"
		files["db.sops.yaml"] = v.key.Encrypt("db.yaml", db, "--encrypted-regex", "^stringData$")
		v.bundle("out", files, "--name", v.namespace)
		status := v.statusOf()
		wantState(t, status["app-pre"], "missing", "Secret/db missing")
		wantState(t, status["app"], "missing", "Secret db in namespace "+v.namespace+" does not exist")

		v = v.with("APP_TOKEN=" + canary + "-first")
		v.Run("out/deploy.sh")
		status = v.statusOf()
		wantState(t, status["app-pre"], "in-sync")
		wantState(t, status["app"], "in-sync")
		wantState(t, locked.statusOf()["app"], "changed", "APP_TOKEN is not set", "sops cannot decrypt")
		wantState(t, v.with("APP_TOKEN=a-new-token").statusOf()["app"], "changed",
			"values: greeting", "ConfigMap/app changed", "ConfigMap/leak changed", "!new-token")

		v.Run("helm", "upgrade", "app", "app", "--repo", source, "--namespace", v.namespace, "--reuse-values")
		wantState(t, v.statusOf()["app"], "changed", "without its patches", "ConfigMap/app changed", "!values:")

		v.deployValues("002-app", "explain: true")
		wantState(t, v.statusOf()["app"], "changed", "execution error")
	})
}
