package cli_test

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/aicr/aicr/pkg/internal/testkit/testcatalog"
	"github.com/aicr/aicr/pkg/internal/testkit/testcluster"
)

// diffCatalog has a local chart, and one that is not at hand.
const diffCatalog = `-- c/overlays/base.yaml --
metadata: {name: base}
spec:
  componentRefs:
    - {name: web, source: "file://web", namespace: web}
    - {name: far, source: "https://127.0.0.1/charts", version: 1.0.0}
-- c/overlays/lab.yaml --
metadata: {name: lab}
spec: {criteria: {service: lab}}
-- c/web/Chart.yaml --
{apiVersion: v2, name: web, version: 1.0.0}
-- c/web/values.yaml --
{app: web, replicas: 1, keep: true, login: "", env: [], args: [], auth: {password: ""}}
-- c/web/crds/a.yaml --
{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: as.example.com}}
-- c/web/templates/all.yaml --
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: {{ .Values.replicas }}
  selector: {matchLabels: {app: {{ .Values.app }} }}
  template: {spec: {containers: [{name: web, env: {{ toJson .Values.env }}, args: {{ toJson .Values.args }} }]}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: web}, data: {users: "admin {{ .Values.auth.password }}"}}
---
{apiVersion: v1, kind: Secret, metadata: {name: web}, data: {url: {{ printf "db://u:%s@db" (urlquery .Values.login) | b64enc }} }}
{{- if .Values.keep }}
---
{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}}
---
{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: bs.example.com}}
{{- end }}`

const bundleLab = "bundle CATALOG --service lab "

func TestDiffOfOneRemovedComponent(t *testing.T) {
	refs := ""
	files := ""
	for i := range 15 {
		refs += fmt.Sprintf("\n    - {name: c%02d, manifestFiles: [m%d.yaml]}", i, i)
		files += fmt.Sprintf("\n-- c/m%d.yaml --\n{apiVersion: v1, kind: ConfigMap, metadata: {name: m%d}}", i, i)
	}
	testcatalog.Write(t, "-- c/overlays/lab.yaml --\nmetadata: {name: lab}\nspec:\n  criteria: {service: lab}\n  componentRefs:"+refs+files)
	for _, flags := range []string{"-o old", "-o old.tar.gz", "-o new --set c01:enabled=false"} {
		says(t, bundleLab+flags, "exit 0")
	}
	const want = `
- c01 (removed, namespace c01)
    objects:
      - ConfigMap m1
Releases: 0 added, 1 removed, 0 moved, 0 changed.`
	expect(t, "diff old new", "exit 0"+want)
	expect(t, "diff old.tar.gz new --exit-code", "exit 1"+want)
	expect(t, "diff old old.tar.gz --exit-code", "exit 0\nNo changes.")
	says(t, "diff old old -t json", `"releases": []`)
	says(t, "diff new old", "+ c01 (added", "1 added, 0 removed, 0 moved, 0 changed")
	says(t, "diff old absent --exit-code", "exit 3", "absent: error")
}

func TestHelmfileOwnsWhatTheScriptsInstalled(t *testing.T) {
	testcatalog.Write(t, diffCatalog)
	says(t, bundleLab+"-o old", "exit 0")
	says(t, bundleLab+"-o new -d helmfile", "exit 0")
	if got := says(t, "diff old new", `"helm" -> "helmfile"`); strings.Contains(got, "as its own") {
		t.Error(got)
	}
}

func TestTheDefaultNameCannotPrune(t *testing.T) {
	testcatalog.Write(t, diffCatalog)
	says(t, bundleLab+"-d manifests --name default --set far:enabled=false", "exit 0")
	if got := aicr(t, "sync bundle --prune --kubeconfig absent"); !strings.Contains(got, "other than default") {
		t.Error(got)
	}
}

func TestDiffFlagsDangers(t *testing.T) {
	edited := func(old, with string) string { return strings.Replace(diffCatalog, old, with, 1) }
	for _, c := range []struct{ catalog, flags, want string }{
		{edited("namespace: web", "namespace: www"), "", "web: it moves from namespace web to www"},
		{diffCatalog, "--set web:app=www", "web: spec.selector of Deployment web is immutable"},
		{diffCatalog, "--set web:keep=false", "web: PersistentVolumeClaim data is removed"},
		{diffCatalog, "--set web:enabled=false", "web: CustomResourceDefinition bs.example.com is removed"},
		{edited("as.example.com}", "as.example.com, labels: {a: b}}"), "", "as.example.com is changed in the chart's crds/"},
		{diffCatalog, "--name other", "will not see the installed releases"},
	} {
		t.Run(c.want, func(t *testing.T) {
			testcatalog.Write(t, diffCatalog)
			old := t.TempDir() + "/old.tar.gz"
			says(t, bundleLab+"-o "+old, "exit 0")
			testcatalog.Write(t, c.catalog)
			says(t, bundleLab+c.flags, "exit 0")
			says(t, "diff "+old+" bundle", "DANGER", c.want)
			says(t, "diff "+old+" bundle -t markdown", "**Dangerous: ", c.want)
			says(t, "diff "+old+" bundle -t json", `"dangers"`, strings.TrimPrefix(c.want, "web: "))
		})
	}
}

func TestDiffMasksSecrets(t *testing.T) {
	for name, c := range map[string]struct{ component, values string }{
		"in a Secret":     {"web", `{login: "@"}`},
		"escaped":         {"web", `{login: "a&b @"}`},
		"variable":        {"web", `{env: [{name: DB_PASSWORD, value: "@"}]}`},
		"in a ConfigMap":  {"web", `{auth: {password: "@-long"}}`},
		"flag":            {"web", `{args: ["--db-password=@"]}`},
		"flag and value":  {"web", `{args: [--api-key, "@"]}`},
		"in a URL":        {"far", `{db: "postgres://u:@\x40db"}`},
		"in a file":       {"far", `{config: "user = u\ntoken = '@'"}`},
		"private key":     {"far", `{tls: "-----BEGIN EC PRIVATE KEY-----\n@"}`},
		"by name":         {"far", `{auth: {apiKey: "@"}}`},
		"unread variable": {"far", `{env: [{name: TOKEN, value: "@"}]}`},
		"unread Secret":   {"far", `{extra: [{kind: Secret, stringData: {a: "@"}}]}`},
	} {
		t.Run(name, func(t *testing.T) {
			testcatalog.Write(t, diffCatalog)
			says(t, bundleLab+"-o none", "exit 0")
			for out, secret := range map[string]string{"old": "zq1", "new": "zq2-longer"} {
				key, value, _ := strings.Cut(strings.ReplaceAll(c.values[1:len(c.values)-1], "@", secret), ": ")
				testcluster.Files{"v.yaml": value}.Write(t, ".")
				says(t, bundleLab+"--set-file "+c.component+":"+key+"=v.yaml -o "+out, "exit 0")
			}
			for _, pair := range []string{"old new", "none new", "old none"} {
				for _, format := range []string{"text", "json", "markdown"} {
					got := says(t, "diff "+pair+" -t "+format, "exit 0", "(masked")
					if strings.Contains(got, "zq") || strings.Contains(got, base64.StdEncoding.EncodeToString([]byte("db://u"))) {
						t.Errorf("diff %s shows a secret:\n%s", pair, got)
					}
				}
			}
		})
	}
}

func TestDiffShowsOrdinaryValues(t *testing.T) {
	testcatalog.Write(t, diffCatalog)
	says(t, bundleLab+"-o old --set web:replicas=2", "exit 0")
	says(t, bundleLab+"-o new --set web:replicas=3 --set web:login=zq --set far:size=big", "exit 0")
	says(t, "diff old new", "~ replicas: 2 -> 3", "~ spec.replicas: 2 -> 3", `+ size: "big"`, "objects not compared: its chart is not at hand")
	if got := says(t, "diff old new -t json"); !json.Valid([]byte(strings.TrimPrefix(got, "exit 0"))) {
		t.Errorf("this is not JSON:\n%s", got)
	}
}

func TestDiffMasksASecretsEncodedCopy(t *testing.T) {
	testcatalog.Write(t, `-- c/overlays/lab.yaml --
{metadata: {name: lab}, spec: {criteria: {service: lab}, componentRefs: [{name: db, manifestFiles: [m.yaml]}]}}
-- c/m.yaml --
{apiVersion: v1, kind: Secret, metadata: {name: db, annotations: {copy: {{ b64enc .Values.db.word }} }}, stringData: {a: {{ .Values.db.word }} }}`)
	says(t, bundleLab+"-o old --set db:word=first", "exit 0")
	says(t, bundleLab+"-o new --set db:word=second", "exit 0")
	says(t, "diff old new", `annotations.copy: "(masked)" -> "(masked, new)"`)
}

func TestDiffShowsWhatOnlyRefersToSecrets(t *testing.T) {
	testcatalog.Write(t, diffCatalog)
	says(t, bundleLab+"-o old", "exit 0")
	says(t, bundleLab+`-o new --set web:existingSecret=shop --set-json web:env=[{"name":"A","valueFrom":{"secretKeyRef":{"name":"shop"}}}] `+
		`--set-json web:args=["--title=shop","--use-token=true","--password=$(A)","--db=db://u:$(A)@db:80"]`, "exit 0")
	says(t, "diff old new", `args[0]: "--title=shop"`, `args[1]: "--use-token=true"`, `args[2]: "--password=$(A)"`, `args[3]: "--db=db://u:$(A)@db:80"`)
}

func TestDiffShowsWhatStandsNearASecretsName(t *testing.T) {
	testcatalog.Write(t, diffCatalog)
	const flags = `-o v%[1]d --set far:image=r.example:5000/vault-token:1.%[1]d ` +
		`--set-json web:args=["--use-credentials","--v=%[1]d","--debug=%[2]t"] --set-json web:env=[{"name":"USE_TOKEN","value":"true"}]`
	says(t, bundleLab+fmt.Sprintf(flags, 1, true), "exit 0")
	says(t, bundleLab+fmt.Sprintf(flags, 2, false), "exit 0")
	says(t, "diff v1 v2", `-> "r.example:5000/vault-token:1.2"`, `[0].args[1]: "--v=1" -> "--v=2"`, `[0].args[2]: "--debug=true" -> "--debug=false"`)
}

func TestDiffFetchesCharts(t *testing.T) {
	l := newLab(t)
	newer := chart("web", "2.0.0")
	newer.Files["templates/claim.yaml"] = "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}}"
	l.publish(chart("web", "1.0.0"), newer)
	for _, version := range []string{"1.0.0", "2.0.0"} {
		l.ask("web " + version)
		l.run("lock", 0)
		l.run("bundle -o "+version, 0)
	}
	l.emptyCache()
	const diff = "AICR_CACHE_DIR=cache diff 2.0.0 1.0.0"
	expectParts(t, diff, "exit 0", `chart.version: "2.0.0" -> "1.0.0"`, "objects not compared")
	expectParts(t, diff+" --fetch --offline", "exit 6", "web 1.0.0", "web 2.0.0")
	for _, flag := range []string{" --fetch", " --offline"} {
		expectParts(t, diff+flag, "exit 0", "DANGER web: PersistentVolumeClaim data is removed")
	}

	l.emptyCache()
	l.publish(republished(chart("web", "1.0.0")), newer)
	expectParts(t, diff+" --fetch", "exit 4", "1.0.0/bundle.yaml:", l.digest(chart("web", "1.0.0")))
}

func TestDiffShowsObjectsThatComeWithAnotherReleasesAPI(t *testing.T) {
	testcatalog.Write(t, `-- c/overlays/lab.yaml --
metadata: {name: lab}
spec:
  criteria: {service: lab}
  componentRefs: [{name: api, manifestFiles: [crd.yaml]}, {name: web, source: "file://web"}]
-- c/crd.yaml --
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: probes.example.com}
spec: {group: example.com, names: {kind: Probe, plural: probes}, scope: Namespaced, versions: [{name: v1, served: true}]}
-- c/web/Chart.yaml --
{apiVersion: v2, name: web, version: 1.0.0}
-- c/web/templates/all.yaml --
{apiVersion: v1, kind: ConfigMap, metadata: {name: web}, data: {chance: {{ randAlpha 20 }} }}
{{- if .Capabilities.APIVersions.Has "example.com/v1" }}
---
{apiVersion: example.com/v1, kind: Probe, metadata: {name: web}}
{{- end }}`)
	says(t, bundleLab+"-o old --set api:enabled=false", "exit 0")
	says(t, bundleLab+"-o new", "exit 0")
	says(t, "diff old new", "~ web (changed, namespace web)\n    objects:\n      + Probe web\nReleases:")
	expect(t, "diff new new", "exit 0\nNo changes.")
}
