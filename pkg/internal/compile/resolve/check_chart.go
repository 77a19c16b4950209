package resolve

import (
	"net/url"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/model/lockfile"
	"github.com/aicr/aicr/pkg/internal/model/spec"
)

func checkRepository(ref *spec.Ref, d *diag.List) {
	// url.Parse puts the scheme in lower case, which Helm would not.
	scheme, _, _ := strings.Cut(ref.Source, "://")
	address, err := url.Parse(ref.Source)
	if err != nil || address.Host == "" || !slices.Contains([]string{"https", "http", "oci"}, scheme) {
		d.Errorf(ref.At("source"), "%q is not a chart repository", ref.Source).
			WithHint("start it with https:// or oci://, or with file:// for a chart inside the catalog")
		return
	}
	hasTagOrDigest := scheme == "oci" && strings.ContainsAny(address.Path, ":@")
	namesFile := strings.HasSuffix(address.Path, ".tgz") || strings.HasSuffix(address.Path, "/index.yaml")
	if hasTagOrDigest || namesFile {
		d.Errorf(ref.At("source"), "%q names more than a chart repository", ref.Source).
			WithHint("end it before the chart's name or index.yaml, and give `chart` and `version` apart")
	}
}

func checkChartName(ref *spec.Ref, d *diag.List) {
	isOneArgument := !strings.HasPrefix(ref.Chart, "-") && !strings.ContainsAny(ref.Chart, " \t")
	namesRepository := strings.Contains(ref.Chart, "/") && !strings.HasPrefix(ref.Source, "oci://")
	if !isOneArgument || namesRepository {
		d.Errorf(ref.At("chart"), "%q cannot name a chart", ref.Chart).
			WithHint("give the chart's bare name, without a repository before it")
	}
}

func checkChartVersion(ref *spec.Ref, d *diag.List) {
	if ref.Version == "" || ref.Version == "v" {
		d.Errorf(ref.At("source"), "%s has a source but no version", ref.Name).
			WithHint("add `version`, the chart's exact version")
		return
	}
	if IsExactVersion(ref.Version) {
		return
	}
	if _, err := semver.NewConstraint(ref.Version); err != nil {
		d.Errorf(ref.At("version"), "%q is not a chart version", ref.Version).
			WithHint("write a semantic version, such as 1.2.3")
		return
	}
	const message = "the version of %s is a range, so two installs of one bundle can differ"
	warning := d.Warnf(ref.At("version"), message, ref.Name).
		WithID(diag.UnpinnedRange).
		WithHint("write an exact version, or pin one with `aicr lock`")
	key, _ := lockfile.KeyOf(ref)
	warning.Subject = key.String()
}

// IsExactVersion demands all three numbers, since to Helm 1.2 is the newest 1.2.x.
func IsExactVersion(version string) bool {
	if _, err := semver.NewVersion(version); err != nil {
		return false
	}
	numbers, _ := spec.ParseVersion(version)
	return len(numbers) == 3
}
