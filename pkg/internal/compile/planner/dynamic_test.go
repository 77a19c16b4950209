package planner

import (
	"testing"

	"github.com/aicr/aicr/pkg/internal/model/settings"
	"github.com/aicr/aicr/pkg/internal/testkit/testcluster"
)

func TestDynamic(t *testing.T) {
	const reader = "manifestFiles: [m.yaml], "
	run(t, showValues, []fixture{
		{
			name:  "moves",
			refs:  overriding("{m: {a: 1}}"),
			flags: settings.Settings{Dynamic: []string{"app:m.a", "app:absent"}},
			want:  `{"m": {}} dynamic {"absent": "", "m": {"a": 1}}`,
		},
		{
			name:  "a child before its parent",
			refs:  overriding("{m: {a: 1, b: 2}}"),
			flags: settings.Settings{Dynamic: []string{"app:m.a", "app:m"}},
			want:  `{} dynamic {"m": {"a": 1, "b": 2}}`,
		},
		{
			name:  "list item",
			refs:  overriding("{l: [1]}"),
			flags: settings.Settings{Dynamic: []string{"app:l[0]"}},
			want: `
--dynamic app:l[0]: error: a list item cannot be dynamic, since Helm replaces lists whole
  hint: name the list`,
		},
		{
			name:  "no chart",
			refs:  "name: app, manifestFiles: [cm.yaml]",
			flags: settings.Settings{Dynamic: []string{"app:a"}},
			want: `
--dynamic app:a: error: app has no chart: its manifests are rendered when the bundle is built, ` +
				`so --dynamic would have no effect
  hint: give the value with --set`,
		},
		{
			name: "printed or compared by a manifest",
			refs: reader + overriding("{printed: a, compared: a, free: a}"),
			files: testcluster.Files{
				"m.yaml": `apiVersion: v1
kind: Secret
metadata:
  name: {{ .Values.app.printed }}{{ if eq .Values.app.compared "b" }}b{{ end }}`,
			},
			flags: settings.Settings{Dynamic: []string{"app:printed", "app:compared", "app:free"}},
			want: `
--dynamic app:compared: error: compared is rendered into c/m.yaml when the bundle is built, ` +
				`so editing it later would not take effect there
  hint: give it its value with --set, and leave out --dynamic
--dynamic app:printed: error: printed is rendered into c/m.yaml when the bundle is built, ` +
				`so editing it later would not take effect there
  hint: give it its value with --set, and leave out --dynamic`,
		},
	})
}
