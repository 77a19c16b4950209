package flux

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/deployer/layout"
	"github.com/aicr/aicr/pkg/internal/model/plan"
)

// Flux applies a commit's HelmReleases one by one, and a dependency that it has not reached yet is still Ready.
// So each HelmRelease has a revision, and a dependant waits for the one that was built with it. The revision covers
// those of the release's own dependencies, which carries the order through a release that has not changed.

const revisionAnnotation = "aicr.run/revision"

// readyExpression takes the place of Flux's own test, and so must repeat it.
const readyExpression = `dep.metadata.?annotations[?'` + revisionAnnotation + `'].orValue('') == '%s' &&
dep.metadata.generation == dep.status.observedGeneration &&
dep.status.conditions.exists(c, c.type == 'Ready' && c.status == 'True')`

// digestOf returns a short name for some content.
func digestOf(content []byte) string { return layout.Hash(string(content), 12) }

// dependenciesOf returns the HelmReleases that r waits for, which are all written by now.
func (w *writer) dependenciesOf(r plan.Release) []reference {
	var dependencies []reference
	for _, name := range r.Needs {
		needed, _ := w.Plan.Release(name)
		expression := fmt.Sprintf(readyExpression, w.revisions[name]) + installedVersionTest(needed)
		ref := reference{Name: name, ReadyExpr: expression}
		dependencies = append(dependencies, w.seenFrom(r, w.namespaceOf(needed), ref))
	}
	return dependencies
}

// installedVersionTest is for a release whose version is in its OCIRepository. Its HelmRelease stays Ready until
// the new chart has been pulled.
func installedVersionTest(r plan.Release) string {
	chart, _ := r.Chart()
	if !chart.IsOCI() || chart.InBundle() || chart.ByDigest() {
		return ""
	}
	version, _, _ := strings.Cut(strings.TrimPrefix(chart.Version, "v"), "+")
	if _, err := semver.StrictNewVersion(version); err != nil {
		return ""
	}
	return " &&\ndep.status.history[0].chartVersion.matches(r'^v?" + regexp.QuoteMeta(version) + `(\+|$)')`
}

// revisionOf identifies what a release installs and what it waits for. It leaves out where Flux and the bundle
// are, so that it follows from the plan alone.
func (w *writer) revisionOf(r plan.Release, spec releaseSpec) string {
	chart, _ := r.Chart()
	parts := []string{chart.Reference(), chart.Version, w.chartDigests[r.Name]}
	for _, name := range r.Needs {
		parts = append(parts, w.revisions[name])
	}
	spec.Chart = nil
	spec.ChartRef = nil
	spec.DependsOn = nil
	return digestOf(append(yml.Marshal(spec), strings.Join(parts, "\n")...))
}

// valuesKey returns the key of a ConfigMap or Secret for values that the bundle fixes. It is named after them, so
// that a HelmRelease changes with its values, and cannot read them before its turn.
func valuesKey(text []byte, extension string) string { return "values-" + digestOf(text) + extension }
