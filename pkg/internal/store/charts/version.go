package charts

import (
	"cmp"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/store/transport"
)

// versionsInHint is how many versions are offered in place of one that does not exist.
const versionsInHint = 5

// isExact reports whether a version names one release, not a range such as 1.2.
func isExact(version string) bool {
	if _, err := semver.NewVersion(version); err != nil {
		return false
	}
	withoutBuild, _, _ := strings.Cut(version, "+")
	core, _, _ := strings.Cut(withoutBuild, "-")
	return strings.Count(core, ".") == 2
}

// satisfies reports whether a version is the wanted one, or in the wanted range. "" wants any.
func satisfies(version, wanted string) bool {
	_, fits := pickVersion(wanted, []string{version})
	return fits || wanted == ""
}

// pickVersion returns the version that is spelt as wanted, or else the highest that fits.
func pickVersion(wanted string, versions []string) (string, bool) {
	for _, spelling := range []string{wanted, strings.TrimPrefix(wanted, "v"), "v" + wanted} {
		if slices.Contains(versions, spelling) {
			return spelling, true
		}
	}
	// A constraint ignores build metadata, so it would take another build for the one named.
	if isExact(wanted) && strings.Contains(wanted, "+") {
		return "", false
	}
	constraint, err := semver.NewConstraint(cmp.Or(wanted, "*"))
	if err != nil {
		return "", false
	}
	for _, version := range newestFirst(versions) {
		if constraint.Check(version) {
			return version.Original(), true
		}
	}
	return "", false
}

// newestFirst leaves out what is not a semantic version.
func newestFirst(versions []string) []*semver.Version {
	var parsed []*semver.Version
	for _, text := range versions {
		if version, err := semver.NewVersion(text); err == nil {
			parsed = append(parsed, version)
		}
	}
	slices.SortStableFunc(parsed, func(a, b *semver.Version) int { return b.Compare(a) })
	return parsed
}

func noSuchVersion(versions []string) error {
	if len(versions) == 0 {
		return transport.Errorf(diag.NotFound, "the repository has no chart of that name")
	}
	var newest []string
	for _, version := range newestFirst(versions) {
		if len(newest) < versionsInHint {
			newest = append(newest, version.Original())
		}
	}
	err := transport.Errorf(diag.NotFound, "the repository has no such version")
	if len(newest) > 0 {
		err.Hint = "the newest are " + strings.Join(newest, ", ")
	}
	return err
}
