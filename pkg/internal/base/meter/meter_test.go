package meter_test

import (
	"strings"
	"testing"
	"text/template"

	"github.com/Masterminds/sprig/v3"

	"github.com/aicr/aicr/pkg/internal/base/meter"
)

func run(t *testing.T, text string) (string, *meter.Error) {
	t.Helper()
	m := meter.New()
	parsed, err := template.New("t").Funcs(m.Funcs(sprig.TxtFuncMap())).Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	m.Instrument(parsed)
	out := m.NewBuffer()
	if err := parsed.Execute(out, nil); err != nil && m.Err() == nil {
		t.Fatal(err)
	}
	return out.String(), m.Err()
}

func TestWorkWithoutBoundIsStopped(t *testing.T) {
	const (
		steps  = "million steps"
		length = "64 MiB"
		long   = `{{ $s := repeat 100000 "x" }}`
		cycle  = `{{ $d := dict }}{{ $_ := set $d "d" $d }}`
	)
	for text, want := range map[string]string{
		`{{ until 2000000000 }}`:                                    steps,
		`{{ untilStep 0 9223372036854775807 9223372036854775806 }}`: steps,
		`{{ seq 9000000000 -1 0 }}`:                                 steps,
		`{{ randAlpha 2000000000 }}`:                                steps,
		`{{ uniq (until 100000) }}`:                                 steps,
		`{{ repeat 9223372036854775807 "xx" }}`:                     length,
		`{{ indent 8000000000 "x" }}`:                               length,
		`{{ printf (repeat 1000 "%999999[1]d") 1 }}`:                length,
		long + `{{ replace "x" $s $s }}`:                            length,
		long + `{{ regexReplaceAll "x" $s $s }}`:                    length,
		long + `{{ wrapWith 1 $s $s }}`:                             length,
		long + `{{ join $s (until 100000) }}`:                       length,
		long + `{{ range 99 }}{{ $s = print $s $s }}{{ end }}`:      length,
		cycle + `{{ $d }}`:                                          "holds itself",
		cycle + `{{ quote $d }}`:                                    "holds itself",
		cycle + `{{ dict $d 1 }}`:                                   "holds itself",
		cycle + `{{ $_ := merge $d $d }}`:                           "holds itself",

		`{{ $l := list }}{{ range 99 }}{{ $l = list $l $l }}{{ end }}{{ toJson $l }}`:         steps,
		`{{ define "a" }}{{ range 1 }}{{ template "a" }}{{ end }}{{ end }}{{ template "a" }}`: "levels",
	} {
		t.Run(text, func(t *testing.T) {
			if _, err := run(t, text); err == nil || !strings.Contains(err.Reason, want) {
				t.Errorf("got %v, want %q", err, want)
			}
		})
	}
}

func TestALargeMapMayBeFilledAndRead(t *testing.T) {
	got, err := run(t, `{{ $d := dict }}{{ range $i := 20000 }}{{ $_ := set $d (print $i) (hasKey $d "1") }}{{ end }}`+
		`{{ len $d }}`)
	if err != nil || got != "20000" {
		t.Errorf("got %q, %v", got, err)
	}
}
