package bundle_test

import (
	"strings"
	"testing"

	"github.com/aicr/aicr/pkg/bundle"
)

func driftedReport() *bundle.Report {
	return &bundle.Report{DryRun: true, Releases: []bundle.ReleaseStatus{
		{Name: "db", Namespace: "data", Phase: "in-sync", Health: "settled", Revision: 1},
		{Name: "web", Namespace: "web", Phase: "drifted", Health: "failed", Revision: 3, Objects: []bundle.ObjectStatus{
			{Kind: "ConfigMap", Namespace: "web", Name: "a", Phase: "drifted", Diff: "    ~ data.x: 1 -> 2\n"},
			{Kind: "Job", Namespace: "web", Name: "b", Phase: "in-sync", Health: "failed", HealthMessage: "it gave up"},
		}},
	}}
}

func TestAReportAsText(t *testing.T) {
	const want = `RELEASE  NAMESPACE  PHASE    HEALTH   REVISION
db       data       in-sync  settled  1
web      web        drifted  failed   3

web: drifted
  drifted ConfigMap/web/a
      ~ data.x: 1 -> 2
  Job/web/b is failed: it gave up

2 releases: 1 drifted, 1 in-sync.
`
	report := driftedReport()
	if got := report.Text(); got != want {
		t.Errorf("got:\n%s", got)
	}
	if got := report.Health(); got != "failed" {
		t.Errorf("the health is %q", got)
	}
}

func TestAClustersTextStaysTextInMarkdown(t *testing.T) {
	report := driftedReport()
	report.Releases[1].Name = "<b>\n\n# web"
	report.Releases[1].Reason = "```\n</details>\n# title"
	got := report.Markdown()
	for _, want := range []string{
		"<code>&lt;b&gt;  # web</code>", "````diff\n```\n</details>\n# title\n", "gave up\n````\n",
	} {
		if !strings.Contains(got, want) {
			t.Errorf("%q is not in:\n%s", want, got)
		}
	}
}

func TestAMarkdownReportFitsIntoAComment(t *testing.T) {
	report := driftedReport()
	report.Releases[1].Reason = strings.Repeat("a long reason\n", 500)
	for range 999 {
		report.Releases = append(report.Releases, report.Releases[1])
	}
	got := report.Markdown()
	if len(got) > 65_536 || !strings.HasSuffix(got, "more, too long to show here.\n") {
		t.Errorf("it has %d bytes, and ends in %q", len(got), got[len(got)-80:])
	}
}
