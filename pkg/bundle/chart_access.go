package bundle

import (
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/deployer"
	"github.com/aicr/aicr/pkg/internal/model/plan"
	"github.com/aicr/aicr/pkg/internal/model/settings"
)

// withChartAccess passes --plain-http and --insecure-tls on to the charts that the installer will pull.
// If the bundle is pushed, the flags are there for its registry, and loosen nothing for another host.
func withChartAccess(p plan.Plan, options settings.Options) plan.Plan {
	isPushed := strings.HasPrefix(options.Previous, "oci://")
	return p.Map(func(r plan.Release) plan.Release {
		chart, ok := r.Chart()
		if !ok || chart.InBundle() || isPushed && hostOf(chart.Repository) != hostOf(options.Previous) {
			return r
		}
		chart.PlainHTTP = options.PlainHTTP && chart.IsOCI()
		chart.InsecureTLS = options.InsecureTLS && !chart.PlainHTTP && !strings.HasPrefix(chart.Repository, "http://")
		r.Content = chart
		return r
	})
}

func hostOf(address string) string {
	_, rest, _ := strings.Cut(address, "://")
	host, _, _ := strings.Cut(rest, "/")
	return host
}

// checkChartAccess warns of each chart that aicr has reached in a way that the installer lacks.
func (b *Bundle) checkChartAccess(p plan.Plan, charts plan.Charts, source *chartSource, d *diag.List) {
	if b.deployer.Renders {
		return
	}
	usesHelm := b.deployer.Installer == deployer.Helm
	for _, r := range p.Releases {
		chart, ok := r.Chart()
		if !ok || chart.InBundle() {
			continue
		}
		if tag := charts[r.Name].Version; missesTag(chart.ChartRef, tag, usesHelm) {
			const message = "the installer will not find the tag %s of %s by the version %s"
			d.Warnf(r.At("version"), message, tag, chart.Reference(), chart.Version).
				WithHint("write that tag as the version, or pin it with `aicr lock`")
		}
		if !usesHelm || chart.PlainHTTP {
			continue
		}
		if gap := source.client.HelmGap(chart.Repository, chart.InsecureTLS); gap != nil {
			d.Warnf(r.At("source"), "Helm will not reach %s as aicr does: %s", chart.Address(), gap.Reason).
				WithHint("%s, or use --vendor-charts", gap.Remedy)
		}
	}
}

// missesTag reports whether an installer would overlook the tag that aicr took for an OCI chart's version.
func missesTag(chart plan.ChartRef, tag string, usesHelm bool) bool {
	if !chart.IsOCI() || chart.ByDigest() || tag == "" || tag == chart.Version {
		return false
	}
	if strings.TrimPrefix(tag, "v") == strings.TrimPrefix(chart.Version, "v") {
		return !usesHelm // The scripts try both spellings.
	}
	if _, err := semver.NewVersion(chart.Version); err == nil {
		return true // A short version, such as 1.2, is taken for a tag.
	}
	return usesHelm && strings.HasPrefix(tag, "v") // Helm matches a range only against tags without a v.
}
