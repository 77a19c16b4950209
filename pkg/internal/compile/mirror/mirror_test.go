package mirror_test

import (
	"strings"
	"testing"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/compile/mirror"
	"github.com/aicr/aicr/pkg/internal/model/settings"
)

func parse(t *testing.T, arguments ...string) mirror.Rules {
	t.Helper()
	var d diag.List
	rules := mirror.Parse("image-mirror", arguments, settings.Origins{}, &d)
	if len(d) > 0 {
		t.Fatal(d)
	}
	return rules
}

func TestTheLongestRuleThatEndsAtASlashWins(t *testing.T) {
	rules := parse(t, "a.invalid=short.invalid", "a.invalid/team/=long.invalid/x/")
	for address, want := range map[string]string{
		"a.invalid":           "short.invalid",
		"a.invalid/app":       "short.invalid/app",
		"a.invalid/team/app":  "long.invalid/x/app",
		"a.invalid/teams/app": "short.invalid/teams/app",
		"a.invalid:5000/app":  "a.invalid:5000/app",
		"b.invalid/a.invalid": "b.invalid/a.invalid",
	} {
		if got := rules.Rewrite(address); got != want {
			t.Errorf("%s becomes %s, want %s", address, got, want)
		}
	}
}

func TestBadChartMirrors(t *testing.T) {
	// Each follows a good rule for oci://a.invalid.
	for argument, want := range map[string]string{
		"oci://b.invalid":                             "--chart-mirror needs FROM=TO",
		"=oci://m.invalid":                            "--chart-mirror needs FROM=TO",
		"oci://b.invalid= oci://m.invalid":            "--chart-mirror needs FROM=TO",
		"oci://a.invalid/=oci://n.invalid":            "oci://a.invalid already has a mirror",
		"b.invalid=oci://m.invalid":                   `"b.invalid" is not a chart repository`,
		"oci://b.invalid=ftp://m.invalid":             `"ftp://m.invalid" is not a chart repository`,
		"oci://b.invalid=https://me:SECRET@m.invalid": "a mirror cannot hold credentials",
		"oci://b.invalid=https://m.invalid?t=SECRET":  "a mirror cannot have a query",
	} {
		var d diag.List
		mirror.ParseCharts(settings.Sources{ChartMirrors: []string{"oci://a.invalid=oci://m.invalid", argument}}, &d)
		if len(d) != 1 || !d.HasErrors() || !strings.HasPrefix(d[0].Message, want) {
			t.Errorf("%s: got %q, want the error %q", argument, d, want)
		}
		if strings.Contains(d.String(), "SECRET") {
			t.Errorf("the secret is quoted in %q", d)
		}
	}
}

func TestARuleThatALongerOneHidesIsUnused(t *testing.T) {
	var d diag.List
	rules := parse(t, "a.invalid=m.invalid", "a.invalid/team=n.invalid")
	rules.WarnUnused("image", []string{"a.invalid/team/app", "b.invalid/app"}, &d)
	if len(d) != 1 || d[0].Severity != diag.Warning || d[0].Message != "no image starts with a.invalid" {
		t.Errorf("got %q", d)
	}
}
