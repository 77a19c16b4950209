package template

import (
	"fmt"
	"testing"

	"github.com/aicr/aicr/pkg/diag"
)

func TestVarsRead(t *testing.T) {
	for text, want := range map[string]string{
		`{{ .Values.app.envVars }} # .Vars.a`:                        `[]`,
		`{{ if .Vars.a }}{{ $.Vars.b.c | quote }}{{ end }}`:          `["a" "b.c"]`,
		`{{ index .Vars "a-b" }}{{ hasKey .Vars.m "k" }}`:            `["a-b" "m.k"]`,
		`{{ define "x" }}{{ default 1 (.root.Vars.a) }}{{ end }}`:    `["a"]`,
		`{{ range $k, $v := .Vars }}{{ end }}{{ index . "Vars" }}`:   `["" ""]`,
		`{{ index .Vars .Vars.key }}{{ dict "all" .Vars "b" true }}`: `["" "key" ""]`,
	} {
		if got := fmt.Sprintf("%q", VarsRead(&diag.Source{Text: text})); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}
