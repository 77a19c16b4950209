package bundle_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/aicr/aicr/pkg/bundle"
	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/testkit/testcatalog"
	"github.com/aicr/aicr/pkg/recipe"
)

// webCatalog takes more fields of the component web, which start at line 8, and more files.
const webCatalog = `
-- registry.yaml --
kind: ComponentRegistry
components: [{name: web, imagePaths: [image]}]
-- overlays/lab.yaml --
kind: RecipeMetadata
metadata: {name: lab}
spec:
  criteria: {platform: lab}
  componentRefs:
    - name: web
      source: file://chart
%s
-- chart/Chart.yaml --
{apiVersion: v2, name: web, version: 1.0.0}
-- chart/values.yaml --
{image: quay.io/web:1, replicas: 2}
-- chart/templates/web.yaml --
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: {{ .Values.replicas }}
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: web, image: "{{ .Values.image }}"}]}
%s`

func webRecipe(t *testing.T, fields, files string) *recipe.Recipe {
	t.Helper()
	fields = "      " + strings.ReplaceAll(fields, "\n", "\n      ")
	testcatalog.Write(t, fmt.Sprintf(webCatalog, strings.ReplaceAll(fields, "      - name:", "    - name:"), files))
	return resolveIn(t, ".", "lab")
}

func patchedWeb(t *testing.T, patch, files string) *recipe.Recipe {
	t.Helper()
	return webRecipe(t, "patches: [p.yaml]", "-- p.yaml --\n"+patch+files)
}

func findingsOf(t *testing.T, b *bundle.Bundle, options bundle.CheckOptions) diag.List {
	t.Helper()
	checked, d := b.Check(t.Context(), options)
	quiet(t, d)
	return checked.Findings
}

func diffText(t *testing.T, before, after *bundle.Bundle) string {
	t.Helper()
	changes, d := bundle.Diff(t.Context(), before, after, bundle.DiffOptions{})
	quiet(t, d)
	if all := changes.Markdown() + string(changes.JSON()); strings.Contains(all, "ENC[") {
		t.Errorf("ciphertext in %s", all)
	}
	return changes.Text()
}

const (
	webPatch    = "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\n"
	hookAndCRDs = `-- chart/templates/hook.yaml --
{apiVersion: v1, kind: ConfigMap, metadata: {name: setup, annotations: {helm.sh/hook: pre-install}}}
-- chart/crds/class.yaml --
{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: high}, value: 1}
`
)

func TestAFaultInAPatchedFieldIsAtThePatchsLine(t *testing.T) {
	r := patchedWeb(t, webPatch+`spec:
  minReadySeconds: 5
  replica: 3
---
target: {kind: Deployment}
patch: |
  - {op: add, path: /metadata/labels, value: {a: soon}}
  - {op: add, path: /spec/paused, value: soon}
`, "")
	b := compile(t, r, "helm", bundle.Options{})
	var got []string
	for _, f := range findingsOf(t, b, bundle.CheckOptions{}) {
		got = append(got, f.Pos.String()+" "+f.Code)
	}
	assertLines(t, got, "p.yaml:6:12 unknown-field", "p.yaml:11:42 wrong-type")

	stored, d := bundle.Open(t.Context(), write(t, b), bundle.Access{})
	quiet(t, d)
	got = nil
	for _, f := range findingsOf(t, stored, bundle.CheckOptions{}) {
		got = append(got, strings.TrimSpace(f.Pos.SourceLine()))
	}
	assertLines(t, got, "replica: 3", "value: soon")
}

func TestAPatchThatMatchesNothing(t *testing.T) {
	r := patchedWeb(t, "target: {name: wbe}\npatch: '[{op: remove, path: /spec}]'\n", "")
	const want = "p.yaml:1:9: %s: web: this patch matches none of the chart's objects\n" +
		`  hint: none of that kind has the name; did you mean "web"?`
	for name, severity := range map[string]string{"helm": "warning", "argocd": "error", "manifests": "error"} {
		_, d := bundle.Build(t.Context(), r, optionsFor(name, bundle.Options{}))
		testcatalog.Expect(t, d, fmt.Sprintf(want, severity))
	}
	findings := findingsOf(t, compile(t, r, "helm", bundle.Options{}), bundle.CheckOptions{})
	testcatalog.Expect(t, findings, fmt.Sprintf(want, "error"))
}

func TestAKustomizePatchThatMatchesNothingFailsTheCheck(t *testing.T) {
	r := webRecipe(t, "- name: k\ntype: Kustomize\npath: k\npatches: [p.yaml]", `-- k/kustomization.yaml --
{resources: [a.yaml], namePrefix: x-}
-- k/a.yaml --
{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}
-- p.yaml --
{target: {name: a}, patch: '- {op: add, path: /data, value: {k: v}}'}
---
{target: {name: b}, patch: '- {op: remove, path: /data}'}
`)
	findings := findingsOf(t, compile(t, r, "helm", bundle.Options{}), bundle.CheckOptions{})
	testcatalog.Expect(t, findings, "p.yaml:3:10: error: k: this patch matches none of the kustomization's objects")
}

func TestAPatchOnAHookOrOnCRDsWorksOrIsRefused(t *testing.T) {
	const label = "patch: '- {op: add, path: /metadata/labels, value: {patched: here}}'\n"
	for kind, what := range map[string]string{"ConfigMap": "the hook ConfigMap setup", "PriorityClass": "crds/"} {
		r := patchedWeb(t, "target: {kind: "+kind+"}\n"+label, hookAndCRDs)
		for _, name := range []string{"helm", "helmfile", "flux"} {
			assertRefused(t, r, optionsFor(name, bundle.Options{}), what+", which the "+name+" deployer cannot patch")
		}
		var all strings.Builder
		b := compile(t, r, "manifests", bundle.Options{})
		for _, path := range b.Paths() {
			if strings.HasPrefix(path, b.Releases()[0].Folder) {
				all.Write(b.File(path))
			}
		}
		if count := strings.Count(all.String(), "patched: here"); count != 1 {
			t.Errorf("%s: %d objects are patched", kind, count)
		}
	}
	r := patchedWeb(t, "target: {kind: Deployment|ConfigMap, annotationSelector: '!helm.sh/hook'}\n"+label, hookAndCRDs)
	_, d := bundle.Build(t.Context(), r, bundle.Options{})
	quiet(t, d)
}

func TestTheValuesOfAChartThatIsRenderedForItsPatchesAreChecked(t *testing.T) {
	r := webRecipe(t, "patches: [p.yaml]\noverrides: {replica: 1}", "-- p.yaml --\n"+webPatch)
	findings := findingsOf(t, compile(t, r, "argocd", bundle.Options{}), bundle.CheckOptions{})
	if len(findings) != 1 || findings[0].Code != "dead-value" {
		t.Errorf("got %s", findings)
	}
}

func TestPatchesOfAChartThatCannotBeHad(t *testing.T) {
	const remote = "- name: far\nsource: oci://charts.example.invalid\nversion: 1.0.0\n"
	options := bundle.Options{}
	options.Offline = true
	_, d := bundle.Build(t.Context(), webRecipe(t, remote, ""), options)
	quiet(t, d)

	b, d := bundle.Build(t.Context(), webRecipe(t, remote+"patches: [p.yaml]", "-- p.yaml --\n"+webPatch), options)
	if b == nil || len(d) != 1 || d[0].Severity != diag.Warning || len(d[0].Notes) != 1 {
		t.Errorf("got %s", d)
	}
}

func TestDiffShowsAPatchAndItsEffect(t *testing.T) {
	const secret = `---
target: {kind: Secret}
patch: '- {op: add, path: /stringData, value: {greeting: %s}}'
-- chart/templates/secret.yaml --
{apiVersion: v1, kind: Secret, metadata: {name: s}}
`
	web := func(replicas, greeting string) *bundle.Bundle {
		r := patchedWeb(t, webPatch+"spec: {replicas: "+replicas+"}\n", fmt.Sprintf(secret, greeting))
		return compile(t, r, "helm", bundle.Options{})
	}
	testcatalog.Equal(t, diffText(t, web("3", "hi"), web("4", "ho")), `
~ web (changed, namespace web)
    patches:
      ~ [0].patch.spec.replicas: 3 -> 4
      ~ [1].patch[0].value.greeting: "(masked)" -> "(masked, new)"
    objects:
      ~ Deployment web
          ~ spec.replicas: 3 -> 4
      ~ Secret s
          ~ stringData.greeting: "(masked)" -> "(masked, new)"
Releases: 0 added, 0 removed, 0 moved, 1 changed.`)
}

func TestOmitCannotChangeWhatAPatchMeans(t *testing.T) {
	const omitted = `"${aicr:vars.a:omit}"`
	for patch, want := range map[string]string{
		"target: {name: " + omitted + "}\npatch: [{op: remove, path: /spec/replicas}]\n":        "more objects",
		"target: {name: web}\npatch: [{op: add, path: /spec/paused, value: " + omitted + "}]\n": "has no value",
	} {
		_, d := bundle.Build(t.Context(), patchedWeb(t, patch, ""), bundle.Options{})
		if !d.HasErrors() || !strings.Contains(d.String(), want) || !strings.Contains(d.String(), "p.yaml:") {
			t.Errorf("want an error that says %q, got:\n%s", want, d)
		}
	}
}

func TestCiphertextCannotComeInByAnotherWay(t *testing.T) {
	const encrypted = "a: ENC[AES256_GCM,data:AA==,iv:AA==,tag:AA==,type:str]\n"
	const file = `"${aicr:file:s.yaml}"`
	for _, c := range []struct{ fields, files string }{
		{"patches: [p.yaml]", "-- p.yaml --\ntarget: {name: web}\npatch: [{op: add, path: /a, value: " + file + "}]\n"},
		{"patches: [p.yaml]", "-- p.yaml --\n{apiVersion: v1, kind: Secret, metadata: {name: a}, a: " + file + "}\n"},
		{"", "-- chart/values.yaml --\n" + encrypted},
	} {
		r := webRecipe(t, c.fields, c.files+"-- s.yaml --\n"+encrypted)
		if _, d := bundle.Build(t.Context(), r, bundle.Options{}); !strings.Contains(d.String(), "SOPS ciphertext") {
			t.Errorf("%sgot:\n%s", c.files, d)
		}
	}
}

func TestARefusalNamesOnlyDeployersThatCan(t *testing.T) {
	for entry, want := range map[string]bool{
		"{secret: {name: a}}": true, "{secret: {name: a, key: a}, path: a}": false,
	} {
		r := webRecipe(t, "valuesFrom: ["+entry+"]", "")
		_, d := bundle.Build(t.Context(), r, bundle.Options{Deployer: "argocd"})
		if !strings.Contains(d.String(), "flux") || strings.Contains(d.String(), "sveltos") != want {
			t.Errorf("%s: got:\n%s", entry, d)
		}
	}
}
