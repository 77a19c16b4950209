package planner

import (
	"testing"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/model/settings"
)

func FuzzFlags(f *testing.F) {
	for _, seed := range []string{
		`app:a\.b[0].c={x,y}`,
		`app:a={"b":[1,null]}`,
		"app:l[0]",
		"app:enabled=false",
		"a/b=c,d=",
		"k=v:NoSchedule, *",
		":=",
		"app:a=\xff",
	} {
		f.Add(seed)
	}
	r := fixture{registry: scheduled, refs: "name: app, overrides: {l: [1], s: x}, " + remote}.recipe(f, f.TempDir())
	f.Fuzz(func(t *testing.T, text string) {
		one := []string{text}
		for _, s := range []settings.Settings{
			{Set: one},
			{SetJSON: one},
			{Dynamic: one},
			{SystemNodeSelector: one},
			{SystemNodeTolerations: one},
			{WorkloadGate: text},
		} {
			p, _, d := makePlan(r, s)
			if d.HasErrors() {
				continue
			}
			chart, _ := p.Releases[0].Chart()
			for _, n := range []*yml.Node{chart.Values, chart.ClusterValues} {
				var d diag.List
				back := yml.ParseValues(&diag.Source{Text: string(yml.Encode(n))}, &d)
				if d.HasErrors() || !yml.Equal(n, back) {
					t.Errorf("%+v wrote values that read back differently: %s\n%s", s, d, yml.Encode(n))
				}
			}
		}
	})
}
