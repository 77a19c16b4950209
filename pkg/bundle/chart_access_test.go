package bundle

import (
	"testing"

	"github.com/aicr/aicr/pkg/internal/model/plan"
	"github.com/aicr/aicr/pkg/internal/model/settings"
)

func TestAccessFlagsReachOnlyTheChartsThatTheyAreFor(t *testing.T) {
	tests := []struct {
		repository, path, output string
		plain, insecure          bool
	}{
		{repository: "oci://lab.example/charts", output: "out", plain: true},
		{repository: "https://lab.example", output: "out", insecure: true},
		{repository: "http://lab.example", output: "out"},
		{repository: "oci://lab.example/charts", path: "app.tgz", output: "out"},
		{repository: "oci://lab.example/charts", output: "oci://lab.example/bundle:1", plain: true},
		{repository: "oci://public.example/charts", output: "oci://lab.example/bundle:1"},
	}
	for _, test := range tests {
		var options settings.Options
		options.PlainHTTP = true
		options.InsecureTLS = true
		options.Previous = test.output
		content := plan.Chart{ChartRef: plan.ChartRef{Repository: test.repository, Path: test.path}}
		p := withChartAccess(plan.Plan{Releases: []plan.Release{{Content: content}}}, options)
		if chart, _ := p.Releases[0].Chart(); chart.PlainHTTP != test.plain || chart.InsecureTLS != test.insecure {
			t.Errorf("%+v: got %+v", test, chart.ChartRef)
		}
	}
}

func TestTagsThatAnInstallerMisses(t *testing.T) {
	tests := []struct {
		version, tag   string
		byHelm, engine bool
	}{
		{"1.0.0", "1.0.0", false, false},
		{"1.0.0", "v1.0.0", false, true},
		{"v1.0.0", "1.0.0", false, true},
		{"1.2", "1.2.3", true, true},
		{"^1", "1.2.3", false, false},
		{"^1", "v1.2.3", true, false},
	}
	for _, test := range tests {
		chart := plan.ChartRef{Repository: "oci://lab.example", Version: test.version}
		if missesTag(chart, test.tag, true) != test.byHelm || missesTag(chart, test.tag, false) != test.engine {
			t.Errorf("wrong for %+v", test)
		}
	}
}
