package remote

import (
	"cmp"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/aicr/aicr/pkg/diag"
)

func bare(version string) string { return strings.TrimPrefix(version, "v") }

// isExact reports whether a version names one release, not a range.
func isExact(version string) bool {
	_, err := semver.NewVersion(version)
	core, _, _ := strings.Cut(strings.ReplaceAll(version, "+", "-"), "-")
	return err == nil && strings.Count(core, ".") == 2
}

// pickVersion returns the version that is spelt as wanted, or else the highest that fits.
func pickVersion(wanted string, versions []string) (string, bool) {
	for _, spelling := range []string{wanted, bare(wanted), "v" + wanted} {
		if slices.Contains(versions, spelling) {
			return spelling, true
		}
	}
	constraint, err := semver.NewConstraint(cmp.Or(wanted, "*"))
	// A constraint ignores build metadata, so it would take another build for the one named.
	if err != nil || isExact(wanted) && strings.Contains(wanted, "+") {
		return "", false
	}
	for _, v := range newestFirst(versions) {
		if constraint.Check(v) {
			return v.Original(), true
		}
	}
	return "", false
}

func newestFirst(versions []string) []*semver.Version {
	var parsed []*semver.Version
	for _, text := range versions {
		if v, err := semver.NewVersion(text); err == nil {
			parsed = append(parsed, v)
		}
	}
	slices.SortStableFunc(parsed, func(a, b *semver.Version) int { return b.Compare(a) })
	return parsed
}

func noSuchVersion(versions []string) error {
	if len(versions) == 0 {
		return failf(diag.NotFound, "the repository has no chart of that name")
	}
	err := failf(diag.NotFound, "the repository has no such version")
	var newest []string
	for _, v := range newestFirst(versions) {
		newest = append(newest, v.Original())
	}
	if len(newest) > 0 {
		err.hint = "the newest are " + strings.Join(newest[:min(len(newest), 5)], ", ")
	}
	return err
}
