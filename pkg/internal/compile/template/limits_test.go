package template

import (
	"strings"
	"testing"

	"github.com/aicr/aicr/pkg/diag"
)

func TestALimitIsReportedAtItsLine(t *testing.T) {
	for action, want := range map[string]string{
		`{{ repeat 8000000000 "x" }}`:                     "64 MiB",
		`{{ repeat 20000000 "x" }}`:                       "16 MiB",
		`{{ len (until 2000000000) }}`:                    "million steps",
		`{{ $d := dict }}{{ toJson (set $d "self" $d) }}`: "holds itself",
	} {
		var d diag.List
		Render(&diag.Source{Name: "m.yaml", Text: "a: b\nc: " + action}, Context{}, &d)
		if len(d) != 1 || d[0].Pos.Line != 2 || !strings.Contains(d[0].Message, want) {
			t.Errorf("%s gave %s, want %q at line 2", action, d, want)
		}
	}
}
