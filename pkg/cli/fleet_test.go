package cli_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/aicr/aicr/pkg/cli"
	"github.com/aicr/aicr/pkg/internal/testkit/testcluster"
)

func TestLabelsAndFleets(t *testing.T) {
	t.Chdir(t.TempDir())
	testcluster.Files{
		"c/overlays/o.yaml": `metadata: {name: z-lab}
spec: {criteria: {service: lab}, componentRefs: [{name: app, manifestFiles: [m.yaml], overrides: {size: 1}}]}
---
metadata: {name: a-ams}
spec: {criteria: {service: lab, labels: {site: ams}}, componentRefs: [{name: app, overrides: {size: 2}}]}
`,
		"c/m.yaml":   `{apiVersion: v1, kind: ConfigMap, metadata: {name: m}, data: {a: "{{ .Values.app.size }} ${aicr:labels.site} ${aicr:cluster.name}"} }`,
		"fleet.yaml": "kind: Fleet\nspec: {defaults: {criteria: {service: lab}}, clusters: [{name: a, labels: {site: ams}}, {name: b, labels: {site: fra}}]}",
	}.Write(t, ".")
	const data = " --external-only --data c"
	for _, step := range []struct {
		args string
		code int
		want string
	}{
		{"query --service lab --label site=ams --selector components.app.values.size" + data, 0, "2\n"}, // the label outranks the name
		{"query --service lab --label site=fra --selector components.app.values.size" + data, 0, "1\n"},
		{"bundle --service lab" + data, 2, "m.yaml:1:66: error: the cluster has no label site"},
		{"bundle --service lab --label site=a --label site=b" + data, 1, "each key once"},
		{"recipe validate --strict" + data, 0, "0 errors"},
		{"recipe --service lab --label site=ams -o r.yaml" + data, 0, "Wrote"},
		{"bundle -r r.yaml --name a -o single" + data, 0, "Wrote"},
		{"fleet build fleet.yaml --shard 1/2" + data, 0, "Changed: a\n"},
		{"diff single fleet/a --exit-code", 0, "No changes"},
		{"fleet diff fleet.yaml --exit-code" + data, 1, "New: b\n"},
		{"fleet build fleet.yaml --check" + data, 0, "1 changed, 1 unchanged, 0 failed"},
		{"diff fleet/a fleet/b", 0, `"2 ams a" -> "1 fra b"`},
		{"fleet build fleet.yaml --shard 3/2" + data, 2, "there is no shard 3 of 2"},
		{"fleet build fleet.yaml -l site=osl" + data, 3, "no cluster has these labels"},
		{"fleet build fleet.yaml -l stie!=ams --strict" + data, 2, "no cluster has the label stie"},
		{"fleet build fleet.yaml -l site=ams --prune" + data, 2, "beyond --selector"},
		{"fleet build fleet.yaml -o f.tar.gz" + data, 1, "a fleet needs a folder"},
		{"lock --fleet fleet.yaml" + data, 0, "0 pins"},
	} {
		var out bytes.Buffer
		if code := cli.Run(t.Context(), cli.Process{Args: strings.Fields(step.args), Stdout: &out, Stderr: &out}); code != step.code || !strings.Contains(out.String(), step.want) {
			t.Errorf("aicr %s: want exit %d and %q, got %d:\n%s", step.args, step.code, step.want, code, &out)
		}
	}
}

func TestAFleetIsLockedThroughItsMirrors(t *testing.T) {
	t.Chdir(t.TempDir())
	origin := testcluster.ServeCharts(t)
	mirror := testcluster.ServeCharts(t, testcluster.Chart{Name: "app", Version: "1.0.0"})
	testcluster.Files{
		"c/overlays/o.yaml": "metadata: {name: lab}\nspec: {criteria: {service: lab}, componentRefs: [{name: app, source: '" + origin + "', version: 1.0.0}]}",
		"fleet.yaml":        "kind: Fleet\nspec: {defaults: {criteria: {service: lab}, chartMirrors: ['" + origin + "=" + mirror + "']}, clusters: [{name: a}]}",
	}.Write(t, ".")
	for flag, want := range map[string]int{"": 0, "--chart-mirror " + origin + "=" + origin: 3} {
		var out bytes.Buffer
		args := strings.Fields("lock --update --fleet fleet.yaml --external-only --data c " + flag)
		if code := cli.Run(t.Context(), cli.Process{Args: args, Stdout: &out, Stderr: &out}); code != want {
			t.Errorf("with %q: want exit %d, got %d:\n%s", flag, want, code, &out)
		}
	}
}
