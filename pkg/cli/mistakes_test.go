package cli_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/aicr/aicr/pkg/cli"
	"github.com/aicr/aicr/pkg/internal/testcluster"
)

// Each of these inputs would otherwise be dropped with exit 0 and no word.
func TestNothingIsDroppedSilently(t *testing.T) {
	const (
		lab      = "metadata: {name: lab}\nspec:\n  criteria: {service: lab}\n  componentRefs:\n"
		web      = "    - {name: web, source: 'https://charts.example.com', version: 1.0.0, manifestFiles: [m.yaml], overrides: {tag: a}}\n"
		manifest = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: x}\n"
	)
	for _, c := range []struct{ file, text, flags, want string }{
		{"c/m.yaml", manifest + "data: {a: {{ .Values.web.typo | quote }} }", "", "m.yaml:4:33: error: this prints a value that is not set"},
		{"c/m.yaml", strings.Replace(manifest, "ConfigMap", "namespace", 1), "", `m.yaml:2:7: error: there is no kind "namespace"`},
		{"c/overlays/lab.yaml", lab + web + "    - {name: wbe, optional: true, namespace: x}\n", "", "lab.yaml:6:14: warning: the optional entry is dropped"},
		{"c/overlay/x.yaml", "", "", "c/overlay: warning: the folder is not read"},
		{"c/registry.yaml", "defaultTolerations: {system: [{operator: exist}]}", "", `registry.yaml:1:42: error: unknown operator "exist"`},
		{"s.yaml", "measurements: [{type: k8s}]", "-s s.yaml", `s.yaml:1:23: warning: readings of type "k8s" are not used`},
		{"unused", "", "--set web:a=1,b=2", `warning: --set takes one assignment, so the value is the text "1,b=2"`},
		{"bundle/001-web/cluster-values.yaml", "mine: 1", "--dynamic web:tag", "warning: your edited file was kept, and lacks the dynamic value tag"},
	} {
		t.Run(c.want, func(t *testing.T) {
			t.Chdir(t.TempDir())
			var stdout, stderr bytes.Buffer
			build := func(flags string) {
				args := strings.Fields("bundle --external-only --data c --service lab " + flags)
				cli.Run(t.Context(), cli.Process{Args: args, Stdout: &stdout, Stderr: &stderr})
			}
			testcluster.Files{"c/overlays/lab.yaml": lab + web, "c/m.yaml": manifest}.Write(t, ".")
			if build(""); stderr.Len() > 0 {
				t.Fatalf("the sound catalog gives:\n%s", &stderr)
			}
			testcluster.Files{c.file: c.text}.Write(t, ".")
			if build(c.flags); !strings.Contains(stderr.String(), c.want) {
				t.Errorf("got:\n%s", &stderr)
			}
		})
	}
}
