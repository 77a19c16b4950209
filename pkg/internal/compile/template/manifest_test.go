package template

import (
	"strings"
	"testing"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
)

const head = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n"

func render(name, text string) ([]kube.Object, string) {
	var d diag.List
	const values = "{zero: 0, disabled: false, blank: '', big: 2000000, nought: 0.0, mode: 0644, " +
		"map: {b: 2, a: 1, c: 3}}"
	context := Context{
		Component:    "app",
		Values:       yml.ParseValues(&diag.Source{Text: values}, &d),
		Release:      "app-pre",
		Namespace:    "ns",
		ChartName:    "chart",
		ChartVersion: "1.2.3",
	}
	objects := Render(&diag.Source{Name: name, Text: text}, context, &d)
	return objects, d.String()
}

func TestTemplates(t *testing.T) {
	for template, want := range map[string]string{
		`{{ .Release.Name }} {{ .Release.Namespace }} {{ .Release.Service }}`: "app-pre ns Helm",
		`{{ .Chart.Name }} {{ .Chart.Version }}`:                              "chart 1.2.3",

		`{{ with .Values.app }}{{ .zero | default 1 }} {{ .disabled | default true }}{{ end }}`: "0 false",
		`{{ with .Values.app }}{{ .blank | default "x" }} {{ .absent | default "y" }}{{ end }}`: "x y",
		`{{ with .Values.app }}{{ not .nought }} {{ .nought }} {{ toYaml .nought }}{{ end }}`:   "true 0.0 0.0",
		`{{ eq (toString .Values.app.absent) "false" }} {{ "a <nil> b" }}`:                      "false a <nil> b",

		`{{ toJson (pick .Values.app "mode" "nought" "map") }}`: `{"map":{"a":1,"b":2,"c":3},"mode":420,"nought":0.0}`,

		`{{ with dict "Values" .Values.app }}{{ .Values.big }}{{ end }}`:                         "2000000",
		`{{ define "a" }}{{ .Values.big }}{{ end }}{{ template "a" dict "Values" .Values.app }}`: "2000000",

		`{{ .Values.app.big }}`:                                  "2000000",
		`{{ keys .Values.app.map }}{{ values .Values.app.map }}`: "[a b c][1 2 3]",
		`{{ toYaml .Values.app.map | replace "\n" ";" }}`:        "a: 1;b: 2;c: 3",
		`{{ "a\n\nb" | nindent 2 | replace "\n" ";" }}`:          ";  a;;  b",
		`{{ "{{ .Release.Name }}" }}`:                            "{{ .Release.Name }}",
	} {
		objects, d := render("m.yaml", head+"text: '"+template+"'")
		if d != "" || objects[0].Node.Get("text").Str() != want {
			t.Errorf("%s gave %s%s, want %s", template, d, kube.Encode(objects), want)
		}
	}
}

func TestRawFileIsNotATemplate(t *testing.T) {
	objects, d := render("m.raw.yml", head+"text: '{{ $labels.job }}'")
	if d != "" || objects[0].Node.Get("text").Str() != "{{ $labels.job }}" {
		t.Errorf("got %s%s", d, kube.Encode(objects))
	}
}

func TestNoFunctionDependsOnTheMachine(t *testing.T) {
	all := functions()
	for _, name := range []string{
		"now", "date", "ago", "env", "expandenv", "getHostByName", "uuidv4",
		"randAlpha", "randBytes", "randInt", "shuffle", "genCA", "bcrypt",
	} {
		if all[name] != nil {
			t.Errorf("templates can call %s", name)
		}
	}
}

func TestDiagnostics(t *testing.T) {
	const valuesHint = `the values are under (index .Values "app"); ` +
		"braces meant for the cluster need a file named *.raw.yaml\n"
	for _, c := range []struct{ name, text, want string }{
		{name: "empty output", text: "{{ if .Values.app.disabled }}\n" + head + "{{ end }}\n---\n# nothing\n"},
		{name: "only a definition", text: `{{ define "a" }}{{ end }}`},
		{
			name: "braces for the cluster",
			text: head + "x: '{{ $labels.job }}'",
			want: `m.yaml:4: error: template error: undefined variable "$labels"
  4 | x: '{{ $labels.job }}'
  hint: if the braces are meant for the cluster, name the file *.raw.yaml, or write {{ "{{" }}
`,
		},
		{
			name: "missing value",
			text: head + "x: {{ .Values.app.absent }}",
			want: `m.yaml:4:7: error: this prints a value that is not set
  4 | x: {{ .Values.app.absent }}
    |       ^
  hint: ` + "set it, or add `| default …`; " + valuesHint,
		},
		{
			name: "required",
			text: head + `x: {{ required "set the size" .Values.app.size }}`,
			want: `m.yaml:4:7: error: template error: at <required "set the size" .Values.app.size>: ` +
				`error calling required: set the size
  4 | x: {{ required "set the size" .Values.app.size }}
    |       ^
  hint: ` + valuesHint,
		},
		{
			name: "line after a loop",
			text: head + "{{- range until 5 }}\nk{{ . }}: 1\n{{- end }}\nkind: Secret\n",
			want: `m.yaml:7:1: error: duplicate key "kind"
  7 | kind: Secret
    | ^
  m.yaml:2:1: note: first set here
    2 | kind: ConfigMap
      | ^
  hint: keep one of the two
`,
		},
		{
			name: "line after inserted and skipped text",
			text: head + "x: {{ toYaml .Values.app.map | nindent 2 }}\n{{ if false }}\n\n{{ end }}\n---\nreplicas: 1\n",
			want: `m.yaml:9:1: error: this is not a Kubernetes object: it needs apiVersion and kind
  9 | replicas: 1
    | ^
  hint: a manifest holds whole objects; chart values belong in valuesFile
`,
		},
		{
			name: "no name",
			text: "apiVersion: v1\nkind: Pod\nmetadata: {generateName: a}\n",
			want: `m.yaml:3:11: error: this Pod has no metadata.name
  3 | metadata: {generateName: a}
    |           ^
  hint: Helm tracks objects by name, so generateName is not enough
`,
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			if _, got := render("m.yaml", c.text); got != c.want {
				t.Errorf("got:\n%s\nwant:\n%s", got, c.want)
			}
		})
	}
}

func TestUnsetValuesAreNoticed(t *testing.T) {
	const missing = "error: this prints a value that is not set"
	for template, want := range map[string]string{
		`{{ printf "%s:%s" "image" .Values.app.tag | quote }}`: missing,
		`{{ print "v" .Values.app.tag }}`:                      missing,
		`{{ toString .Values.app.tag | quote }}`:               missing,

		`{{ .Values.big | default 1 }}`: "warning: .Values.big is never set: the values are under the component's name",

		`{{ if not (or $.Values.zero false) }}a{{ end }}`:    "warning: .Values.zero is never set",
		`{{ range list 1 }}{{ not $.Values.zero }}{{ end }}`: "warning: .Values.zero is never set",
		`{{ if true }}{{ not .Values.zero }}{{ end }}`:       "warning: .Values.zero is never set",
		`{{ if .Release.IsInstall }}a{{ end }}`:              "warning: .Release.IsInstall is never set in a manifest",
		`{{ with .Capabilities.KubeVersion }}a{{ end }}`:     "warning: .Capabilities is never set in a manifest",
	} {
		_, got := render("m.yaml", head+"x: "+template)
		if !strings.HasPrefix(got, "m.yaml:4:") || !strings.Contains(got, want) {
			t.Errorf("%s gave:\n%swant at line 4: %s", template, got, want)
		}
	}
}

func podWithAnnotations(annotations string) string {
	return "{apiVersion: v1, kind: Pod, metadata: {name: a, annotations: {" + annotations + "}}}"
}

func TestMisspeltHookIsRefused(t *testing.T) {
	_, got := render("m.yaml", podWithAnnotations("helm.sh/hook: post-instal"))
	isPlaced := strings.HasPrefix(got, `m.yaml:1:77: error: Helm has no hook "post-instal"`)
	if !isPlaced || !strings.Contains(got, `did you mean "post-install"?`) {
		t.Errorf("got:\n%s", got)
	}
}

func TestOnlyDeleteHooksStay(t *testing.T) {
	const others = "helm.sh/hook-delete-policy: hook-succeeded, helm.sh/hook-weight: '1', own: x"
	for hooks, want := range map[string]string{
		"pre-install, POST-UPGRADE,pre-rollback,crd-install,test": "own: x\n",

		"post-install,pre-delete": `helm.sh/hook: pre-delete
helm.sh/hook-delete-policy: hook-succeeded
helm.sh/hook-weight: "1"
own: x
`,
	} {
		objects, d := render("m.yaml", podWithAnnotations("helm.sh/hook: '"+hooks+"', "+others))
		if got := d + string(yml.Encode(objects[0].Node.Get("metadata", "annotations"))); got != want {
			t.Errorf("%s gave:\n%s\nwant:\n%s", hooks, got, want)
		}
	}
}
