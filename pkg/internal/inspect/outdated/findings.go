package outdated

import (
	"regexp"
	"slices"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/inspect/check"
)

// Deprecated is the code of the warning about a version that its makers have given up.
const Deprecated = "deprecated-chart"

// Findings are all that the checks say of one bundle.
type Findings struct {
	// Install is about its build and a first install, and Upgrade about the step from the current bundle.
	Install, Upgrade diag.List
}

// Against returns the errors and warnings that a candidate has and the current bundle has not. isMoved says which
// releases have another chart. Such a release must render, and pass its upgrade, whatever the current one does.
func Against(candidate, current Findings, isMoved func(release string) bool) diag.List {
	ofOthers := slices.DeleteFunc(slices.Clone(current.Upgrade), func(f *diag.Diagnostic) bool {
		return isMoved(f.Release)
	})
	installs := slices.DeleteFunc(slices.Clone(current.Install), func(f *diag.Diagnostic) bool {
		return isMoved(f.Release) && stopsRendering(f)
	})
	m := newMatcher()
	onInstall := m.without(candidate.Install, installs)
	onUpgrade := m.without(candidate.Upgrade, slices.Concat(candidate.Install, installs, ofOthers))
	return slices.Concat(onInstall, onUpgrade).Sorted()
}

func stopsRendering(f *diag.Diagnostic) bool {
	codes := []string{check.TemplateFails, check.ValuesSchema, check.KubeVersion}
	return f.Code == check.Unchecked || f.Severity == diag.Error && slices.Contains(codes, f.Code)
}

// identity is equal for one finding under two versions of a chart.
type identity struct {
	severity                        diag.Severity
	code, release, subject, message string
}

// matcher overlooks what changes with every version: the version in an object's name, and the lines and
// sizes in a message.
type matcher struct{ version, number *regexp.Regexp }

func newMatcher() matcher {
	return matcher{version: regexp.MustCompile(`\d+[._-]\d+[._-]\d+`), number: regexp.MustCompile(`\d+`)}
}

func (m matcher) identify(f *diag.Diagnostic) identity {
	return identity{
		severity: f.Severity,
		code:     f.Code,
		release:  f.Release,
		subject:  m.version.ReplaceAllString(f.Subject, "0"),
		message:  m.number.ReplaceAllString(f.Message, "0"),
	}
}

// without returns the errors and warnings that are not known. A known one excuses only one of its like.
func (m matcher) without(findings, known diag.List) diag.List {
	excused := map[identity]int{}
	for _, f := range known {
		excused[m.identify(f)]++
	}
	var added diag.List
	for _, f := range findings {
		id := m.identify(f)
		excused[id]--
		if excused[id] < 0 && f.Severity != diag.Info {
			added = append(added, f)
		}
	}
	return added
}
