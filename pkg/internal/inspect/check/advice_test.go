package check

import (
	"fmt"
	"strings"
	"testing"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/helm"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/compile/render"
	"github.com/aicr/aicr/pkg/internal/model/plan"
	"github.com/aicr/aicr/pkg/internal/testkit/testcatalog"
)

// advised is a release with the files of its chart.
type advised struct {
	plan.Release
	values *yml.Node
	files  helm.Files
}

// advisedRelease has a chart of one ConfigMap, whose data is the given template.
func advisedRelease(name, defaults, data, given string) *advised {
	return &advised{
		Release: plan.Release{Name: name, Component: name, Namespace: name},
		values:  yml.ParseValues(&diag.Source{Name: "given.yaml", Text: given}, &diag.List{}),
		files: helm.Files{
			"Chart.yaml":       []byte("{apiVersion: v2, name: " + name + ", version: 1.0.0}"),
			"values.yaml":      []byte(defaults),
			"templates/a.yaml": []byte("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata:\n" + data),
		},
	}
}

func renderAdvised(cluster render.Cluster, releases ...*advised) []*render.Release {
	var p plan.Plan
	charts := plan.Charts{}
	for _, r := range releases {
		r.Content = plan.Chart{ChartRef: plan.ChartRef{Name: r.Name}, Values: r.values}
		p.Releases = append(p.Releases, r.Release)
		charts[r.Name] = plan.ChartData{Files: r.files}
	}
	return render.Renderer{Cluster: cluster, Charts: charts}.Plan(p)
}

func expectAdvice(t *testing.T, searchValues bool, want string, releases ...*advised) {
	t.Helper()
	rendered := renderAdvised(render.Cluster{KubeVersion: "1.34.0"}, releases...)
	for _, r := range rendered {
		if r.Err != nil {
			t.Fatal(r.Err)
		}
	}
	var got strings.Builder
	for _, f := range Advise(rendered, searchValues).Sorted() {
		hint, _, _ := strings.Cut(f.Hint, ";")
		fmt.Fprintf(&got, "%d %s %s: %s\n", f.Pos.Line, f.Code, f.Subject, hint)
	}
	testcatalog.Equal(t, got.String(), want)
}

func TestDeadValuesAreConfirmedByRendering(t *testing.T) {
	const defaults = "{driver: {policy: {parallel: 1}}, replicas: 1, extra: {active: false, size: 1}, unread: a}"
	r := advisedRelease("app", defaults, `
  a: "{{ .Values.driver.policy.parallel }} {{ .Values.replicas }}"
  b: "{{ if .Values.extra.active }}{{ .Values.extra.size }}{{ .Values.extra.undeclared }}{{ end }}"
  c: "{{ index .Values "printed" }} {{ if index .Values "tested" }}x{{ end }} {{ index .Values "flag" }}"
`, `driver: {parallel: 5}
replicsa: 2
unread: b
nodeSelector: {pool: gpu}
extra: {size: 2, undeclared: 3}
printed: a
tested: a
flag: false
enabled: true
gone: null
forManifests: {a: 1}
`)
	r.SchedulingPaths = []yml.Path{yml.Keys("nodeSelector")}
	r.ManifestValues = []yml.Path{yml.Keys("forManifests")}
	expectAdvice(t, true, `1 dead-value driver.parallel: did you mean driver.policy.parallel?
2 dead-value replicsa: did you mean replicas?
3 dead-value unread: remove it
4 dead-scheduling-path nodeSelector: correct the path in the component's registry entry, or remove it
`, r)
	expectAdvice(t, false, "", r)
}

func TestDeadKeysInListItems(t *testing.T) {
	r := advisedRelease("app", "{active: false}", `
  a: "{{ range .Values.hosts }}{{ .host }}{{ range .paths }}{{ .path }}{{ end }}
    {{- if $.Values.active }}{{ .secret }}{{ toJson .extra }}{{ end }}{{ end }}"
  b: {{ range .Values.whole }}{{ toJson . | quote }}{{ end }}
  c: "{{ range .Values.sets }}{{ range $key, $_ := . }}{{ $key }}{{ end }}{{ end }}"
  d: "{{ if .Values.active }}{{ range .Values.idle }}{{ toJson . }}{{ end }}{{ end }}"
`, `hosts:
  - {host: a, secret: b, extra: {any: 1}, paths: [{path: /, weight: 2}]}
  - hots: b
whole: [{size: 1, fast: true}]
sets: [{member: true}]
idle: [{size: 1}]
stray: [{size: 1}]
`)
	expectAdvice(t, true, `2 dead-value hosts[0].paths[0].weight: remove it
3 dead-value hosts[1].hots: did you mean hosts[1].host?
7 dead-value stray: remove it
`, r)
}

func TestValuesThatOnlyAnUncalledHelperReads(t *testing.T) {
	for call, want := range map[string]string{
		`include "outer" .`:               "1 dead-value orphan: remove it\n",
		`include (printf "out%s" "er") .`: "",
	} {
		data := `  a: "{{ if .Values.active }}{{ ` + call + ` }}{{ end }}"`
		r := advisedRelease("app", "{active: false, orphan: a}", data, "orphan: b\nnested: b\n")
		r.files["templates/_helpers.tpl"] = []byte(`
{{- define "uncalled" }}{{ if .Values.active }}{{ end }}{{ include "orphaned" . }}{{ end }}
{{- define "orphaned" }}{{ .Values.orphan }}{{ end }}
{{- define "outer" }}{{ template "inner" . }}{{ end }}
{{- define "inner" }}{{ .Values.nested }}{{ end }}`)
		expectAdvice(t, true, want, r)
	}
}

func TestSubchartValues(t *testing.T) {
	r := advisedRelease("app", "", "  a: b", "jobs: {install: true, size: 2}\nglobal: {zone: a}\n")
	r.values = r.values.Put(yml.Keys("jobs", "enabled"), yml.ParseSetValue("true", diag.At("--set")))
	r.files["Chart.yaml"] = []byte("{apiVersion: v2, name: app, version: 1.0.0, " +
		"dependencies: [{name: sub, alias: jobs, version: 1.0.0, condition: jobs.install}]}")
	sub := advisedRelease("sub", "", `  a: "{{ .Values.size }}{{ .Values.global.zone }}"`, "")
	for name, text := range sub.files {
		r.files["charts/sub/"+name] = text
	}
	expectAdvice(t, true, "0 dead-value jobs.enabled: did you mean jobs.install?\n", r)
}

func TestUnstableOutputHidesNoValue(t *testing.T) {
	r := advisedRelease("app", "", `
  a: {{ randAlpha 20 | quote }}
  b: "{{ index .Values "flag" }}{{ lookup "v1" "Secret" "a" "b" }}"
`, "flag: true\nstray: 1\n")
	found := map[string]string{}
	rendered := renderAdvised(render.Cluster{KubeVersion: "1.34.0"}, r)
	for _, f := range Advise(rendered, true) {
		found[f.Code] += f.Subject
	}
	testcatalog.Equal(t, fmt.Sprint(found), "map[dead-value:stray lookup: unstable-output:ConfigMap/a]")
}

func TestStaleAddresses(t *testing.T) {
	const service = "{apiVersion: v1, kind: Service, metadata: {name: api}}"
	operator := advisedRelease("operator", "", "  a: b\n---\n"+service, "")
	operator.Namespace = "privileged"
	operator.MovedFrom = "gpu"
	const given = `wrong: http://api.nowhere:80/x
right: api.privileged.svc.cluster.local
foreign: db.elsewhere.svc
image: registry.example:5000/a
`
	client := advisedRelease("client", "metrics: later.gpu.svc", "  a: {{ .Values.metrics }}", given)
	expectAdvice(t, false, `0 stale-address ConfigMap/a: it is the chart's default for metrics
1 stale-address wrong: write api.privileged
`, operator, client)
}
