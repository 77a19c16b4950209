package helm

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"helm.sh/helm/v3/pkg/engine"
)

func install() Request { return Request{Release: "r", Namespace: "ns", KubeVersion: "1.33.0"} }

// chartWith returns a chart that has the template, helpers, a file, an aliased subchart and a library.
func chartWith(t *testing.T, template string) *Chart {
	t.Helper()
	const dependencies = "dependencies: [{name: sub, version: 1.0.0, alias: other}, {name: lib, version: 1.0.0}]\n"
	texts := map[string]string{
		"Chart.yaml":                  chartYAML + dependencies,
		"values.yaml":                 "size: 2097152\nmap: {b: [1, x], a: null}\nself: '{{ tpl .Values.self . }}'\n",
		"files/a.txt":                 "one\ntwo\n",
		"templates/t.yaml":            template,
		"templates/_helpers.tpl":      `{{ define "name" }}top of {{ .Chart.Name }}{{ end }}`,
		"charts/sub/Chart.yaml":       "apiVersion: v2\nname: sub\nversion: 1.0.0\n",
		"charts/sub/values.yaml":      "own: 1\n",
		"charts/sub/templates/_h.tpl": `{{ define "name" }}sub{{ end }}`,
		"charts/sub/templates/s.yaml": `{{ include "name" . }} {{ .Values }} {{ .Template }} {{ .Chart.IsRoot }}`,
		"charts/lib/Chart.yaml":       "apiVersion: v2\nname: lib\nversion: 1.0.0\ntype: library\n",
		"charts/lib/templates/_l.tpl": `{{ define "lib" }}lib{{ end }}`,
		"charts/lib/templates/x.yaml": `{{ fail "a library's own files are not run" }}`,
	}
	files := Files{}
	for name, text := range texts {
		files[name] = []byte(text)
	}
	c, err := Load(files)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestTemplatesRunAsInHelm(t *testing.T) {
	for _, template := range []string{
		`{{ .Values.size }} {{ .Values.none }} {{ .Values.map.a }} {{ .Values.map }}`,
		`{{ .Release }} {{ keys . | sortAlpha }}`,
		`{{ .Capabilities.KubeVersion }} {{ .Chart.Name }} {{ typeOf . }} {{ .Subcharts.other.Values.own }}`,
		`{{ .Files.Get "files/a.txt" }} {{ (.Files.Glob "files/*").AsConfig }} {{ .Files.Lines "files/a.txt" }}`,
		`{{ with .Values.map }}{{ toYaml . }} {{ toYamlPretty . }} {{ toJson . }} {{ toToml . }}{{ end }}`,
		`{{ fromYaml "a: 1" }} {{ fromJson "{\"a\": 1}" }} {{ fromToml "a = 1" }} {{ fromYaml "[" }} {{ fromJson "" }}`,
		`{{ fromYamlArray "[1]" }} {{ fromJsonArray "[1]" }} {{ fromYamlArray "a: b" }} {{ fromJsonArray "{" }}`,
		`{{ template "lib" }}`,
		`{{ tpl "{{ define \"name\" }}own{{ end }}{{ include \"name\" . }}" . }} {{ include "name" . }}`,
		`[{{ tpl "" . }}] [{{ tpl "a <no value>" . }}] [{{ tpl "{{/* */}}" . }}] [{{ tpl "{{ .Values.none }}" . }}]`,
		`{{ range 5 }}{{ if eq . 1 }}{{ continue }}{{ else if eq . 3 }}{{ break }}{{ end }}{{ . }}{{ end }}`,
		`{{ printf "%05d %v" 3 nil }} {{ print 1 2 "a" }} {{ html "<" }} {{ seq 9 -2 1 }}`,
		`{{ $_ := set . "root" . }}{{ .root.root.Chart.Name }} {{ (merge (dict) .).Release.Name }}`,
		`{{ getHostByName "localhost" }} {{ lookup "v1" "Pod" "" "" }}`,
		`{{ required "give it" .Values.none }}`,
		`{{ define "f" }}{{ fail "no: never" }}{{ end }}{{ include "f" . }}`,
		`{{ .Values.none.deeper }}`,
		`{{ upper .Values.size }}`,
		`{{ include "missing" . }}`,
		`{{ tpl "{{ nothing }}" . }}`,
		`{{ env "HOME" }}`,
	} {
		got, want := renderBothWays(t, chartWith(t, template))
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s (-Helm +ours):\n%s", template, diff)
		}
	}
}

// renderBothWays returns the files that each engine gives, and its error under the name "error".
func renderBothWays(t *testing.T, c *Chart) (ours, helms map[string]string) {
	t.Helper()
	var results []map[string]string
	for i := range 2 {
		enabled, values, err := c.prepare(install())
		if err != nil {
			t.Fatal(err)
		}
		render := newExecution().run
		if i == 1 {
			render = engine.Render
		}
		files, err := render(enabled, values)
		if err != nil {
			files = map[string]string{"error": err.Error()}
		}
		results = append(results, files)
	}
	return results[0], results[1]
}

func TestTemplatesWithoutBoundAreStoppedAtTheirLine(t *testing.T) {
	for template, want := range map[string]string{
		`{{ tpl .Values.self . }}`:                                      "5000 levels",
		`{{ define "a" }}{{ template "a" }}{{ end }}{{ template "a" }}`: "5000 levels",
		`{{ range 10000000000 }}{{ end }}`:                              "20 million steps",
		`{{ range 100 }}{{ repeat 1000000 "x" }}{{ end }}`:              "64 MiB",
		`{{ $_ := set . "d" . }}{{ toYaml .d }}`:                        "holds itself",
	} {
		_, err := chartWith(t, "a: b\n"+template).Render(install())
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "/t.yaml:2:") {
			t.Errorf("%s gave %.300v, want %q and the file", template, err, want)
		}
	}
}

func TestLoadCountsWhatSubchartsMultiply(t *testing.T) {
	aliased := Files{}
	prefix := ""
	for range 4 {
		text := chartYAML + "dependencies:\n"
		for i := range 10 {
			text += fmt.Sprintf("- {name: app, version: 1.0.0, alias: a%d}\n", i)
		}
		aliased[prefix+"Chart.yaml"] = []byte(text)
		prefix += "charts/app/"
	}
	anchored := "a: &a " + strings.Repeat("x", 100_000) + "\nb: [" + strings.Repeat("*a, ", 1000) + "]\n"
	for want, files := range map[string]Files{
		"1000 subcharts":    aliased,
		"values.yaml: line": {"Chart.yaml": []byte(chartYAML), "values.yaml": []byte(anchored)},
		"256 MiB": {
			"Chart.yaml":     []byte(chartYAML),
			"charts/sub.tgz": zipped(entry(t, "sub/large", MaxUnpackedSize-entryOverhead-100)),
		},
	} {
		if _, err := Load(files); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestUnpackNeedsTheEndOfTheArchive(t *testing.T) {
	whole := zipped(append(entry(t, "app/Chart.yaml", len(chartYAML)), make([]byte, 1024)...))
	if _, err := Unpack(whole[:len(whole)-4]); err == nil {
		t.Error("an archive without its last bytes was read")
	}
	if _, err := Unpack(append(whole, 0, 0, 0)); err != nil {
		t.Errorf("padding after an archive gave %v", err)
	}
}

func TestSchemaReferencesThatMultiplyAreRefused(t *testing.T) {
	definitions := `"d40": {}`
	for i := range 40 {
		definitions += fmt.Sprintf(`, "d%d": {"allOf": [{"$ref": "#/$defs/d%d"}, {"$ref": "#/$defs/d%[2]d"}]}`, i, i+1)
	}
	_, err := compileSchema([]byte(`{"properties": {"a": {"$ref": "#/$defs/d0"}}, "$defs": {` + definitions + `}}`))
	if err == nil || !strings.Contains(err.Error(), "over the limit") {
		t.Errorf("got %v", err)
	}
}
