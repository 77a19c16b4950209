package outdated

import (
	"cmp"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/aicr/aicr/pkg/internal/compile/resolve"
)

// Versions are what a repository offers a pin.
type Versions struct {
	// Newest is the newest release, or else the current version.
	Newest string
	// Candidates are the newer releases that the pin allows, newest first, spelt as they would be written.
	Candidates []string
	// BeyondRange is true if the pin's range rules Newest out.
	BeyondRange bool
}

// Versions picks from all that is listed. It passes over pre-releases and what is no exact version.
func (p *Pin) Versions(current string, listed []string) Versions {
	found := Versions{Newest: current}
	installed, err := semver.NewVersion(current)
	if err != nil {
		return found
	}
	allowed, _ := semver.NewConstraint(p.Scalar.Text) // resolving the recipe has checked it
	for i, version := range releasesAbove(installed, listed) {
		fits := !p.IsRange() || allowed.Check(version)
		text := p.spell(version.Original(), listed)
		if i == 0 {
			found.Newest = text
			found.BeyondRange = !fits
		}
		if fits {
			found.Candidates = append(found.Candidates, text)
		}
	}
	return found
}

// releasesAbove returns them newest first. Of those that rank equally, such as two builds, it keeps one.
func releasesAbove(installed *semver.Version, listed []string) []*semver.Version {
	var releases []*semver.Version
	for _, text := range listed {
		version, err := semver.NewVersion(text)
		if err == nil && resolve.IsExactVersion(text) && version.Prerelease() == "" && version.GreaterThan(installed) {
			releases = append(releases, version)
		}
	}
	slices.SortFunc(releases, func(a, b *semver.Version) int {
		return cmp.Or(
			b.Compare(a),
			cmp.Compare(len(b.Metadata()), len(a.Metadata())), // so that build 10 is above build 9
			cmp.Compare(b.Metadata(), a.Metadata()),
			cmp.Compare(a.Original(), b.Original()),
		)
	})
	return slices.CompactFunc(releases, (*semver.Version).Equal)
}

// spell keeps the user's way with the leading v, since a value may take an image's tag from the version.
// Where the user has followed the repository and that has changed its way, so does the result.
func (p *Pin) spell(version string, listed []string) string {
	if p.IsRange() {
		return version
	}
	own := strings.TrimPrefix(version, "v")
	if strings.HasPrefix(p.Scalar.Text, "v") {
		own = "v" + own
	}
	if slices.Contains(listed, p.Scalar.Text) && !slices.Contains(listed, own) {
		return version
	}
	return own
}
