package flux

import (
	"bytes"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/fileset"
	"github.com/aicr/aicr/pkg/internal/base/helm"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/deployer/layout"
	"github.com/aicr/aicr/pkg/internal/model/plan"
)

// A catalog's chart keeps its version when its files change, and Flux packages a chart again only for a new version.
// So its defaults are copied to a file that is named after the chart's content, which the HelmRelease lists in
// valuesFiles. Flux then counts the HelmRelease's changes of chart in the version, as in 1.0.0+3.
//
// The chart and the HelmRelease reach the cluster apart, through two GitRepositories. Whichever is first, the file
// is missing until the other has caught up, so a chart never meets the values of another commit.

const defaultsHeader = "# The chart's own defaults. This file's name tells Flux when the chart has changed.\n"

// addChartInGit adds a release's chart to the bundle, and returns it as a HelmRelease names it.
func (w *writer) addChartInGit(r plan.Release) *helmChart {
	files := fileset.Set{}
	layout.AddChart(files, r, w.Charts)
	digest := digestOf(files.Checksums().Format())
	w.chartDigests[r.Name] = digest
	layout.AddChart(w.files, r, w.Charts)

	chart, hasChart := r.Chart()
	spec := chartSpec{Chart: "./" + w.git.Join(r.Folder, chart.Path), SourceRef: w.gitSource()}
	if hasChart && !chart.FromCatalog() { // its archive is named after its version
		return &helmChart{Spec: spec}
	}
	defaults, ok := w.defaultsOf(r)
	if !ok {
		spec.ReconcileStrategy = "Revision" // which upgrades it at every commit
		return &helmChart{Spec: spec}
	}
	name := r.Folder + "/defaults-" + digest + ".yaml"
	w.files.Add(name, append([]byte(defaultsHeader), defaults...))
	spec.ValuesFiles = []string{"./" + w.git.Join(name)}
	return &helmChart{Spec: spec}
}

// defaultsOf returns the text of a chart's values.yaml, and whether Flux can take that from another file.
func (w *writer) defaultsOf(r plan.Release) ([]byte, bool) {
	chart, _ := r.Chart()
	data := w.Charts[r.Name]
	files := data.Files
	if data.Archive != nil {
		files, _ = helm.Unpack(data.Archive) // The planner has loaded it.
	}
	text, exists := files[layout.ValuesFile]
	if !exists && data.Archive == nil { // Flux only replaces the file
		layout.AddEmptyDefaults(w.files, r.Folder, chart.Path)
		return nil, true
	}
	text = bytes.TrimPrefix(text, []byte("\ufeff"))
	documents := yml.ParseForHelm(&diag.Source{Text: string(text)}, &diag.List{})
	return text, exists && len(documents) <= 1 // Flux would read only the first
}
