// Package layout is the files, folders and objects that several deployers write, and reads them back.
package layout

import (
	"bytes"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/fileset"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/model/plan"
)

// The files of a release's folder.
const (
	NamespacesFile    = "namespaces.yaml"
	ValuesFile        = "values.yaml"
	ClusterValuesFile = "cluster-values.yaml"
)

// EscapedBraces is the template that prints two braces.
const EscapedBraces = `{{ "{{" }}`

const clusterValuesHeader = "# Values for this cluster alone. " +
	"They win over values.yaml, and edits here survive a rebuild.\n"

// AddFolder adds what a release installs to its folder: its Namespaces, its values, and its chart
// if the bundle holds or generates that.
func AddFolder(files fileset.Set, r plan.Release, charts plan.Charts) {
	dir := r.Folder + "/"
	if len(r.Namespaces) > 0 {
		files.Add(dir+NamespacesFile, kube.Encode(r.Namespaces))
	}
	AddChart(files, r, charts)
	AddEncrypted(files, r)
	chart, ok := r.Chart()
	if !ok {
		return
	}
	files.Add(dir+ValuesFile, yml.Encode(chart.Values))
	clusterValues := []byte(clusterValuesHeader)
	if !chart.ClusterValues.IsEmpty() {
		clusterValues = append(clusterValues, yml.Encode(chart.ClusterValues)...)
	}
	files.Add(dir+ClusterValuesFile, clusterValues)
}

// AddChart adds a release's chart to its folder, if the bundle holds it. For manifests it generates one.
func AddChart(files fileset.Set, r plan.Release, charts plan.Charts) {
	switch content := r.Content.(type) {
	case plan.Manifests:
		addGeneratedChart(files, r, content)
	case plan.Chart:
		if content.InBundle() {
			addChartData(files, r.Folder+"/"+content.Path, charts[r.Name])
		}
	}
}

func addChartData(files fileset.Set, path string, data plan.ChartData) {
	if data.Archive != nil {
		files.Add(path, data.Archive)
	}
	for name, content := range data.Files {
		files.Add(path+"/"+name, content)
	}
}

// emptyDefaults is no part of the chart when that is read back.
const emptyDefaults = "# This chart has no defaults. aicr has added the file, which its engine needs.\n"

// AddEmptyDefaults adds a values.yaml to a chart without one, which lies at chartPath in a release's folder.
func AddEmptyDefaults(files fileset.Set, folder, chartPath string) {
	files.Add(path.Join(folder, chartPath, ValuesFile), []byte(emptyDefaults))
}

type chartMetadata struct {
	APIVersion string `json:"apiVersion"`
	Name       string `json:"name"`
	Version    string `json:"version"`
}

// ChartFile returns the Chart.yaml of a generated chart.
func ChartFile(name string) []byte {
	return yml.Marshal(chartMetadata{APIVersion: "v2", Name: name, Version: "0.1.0"})
}

func addGeneratedChart(files fileset.Set, r plan.Release, manifests plan.Manifests) {
	files.Add(r.Folder+"/Chart.yaml", ChartFile(r.Name))
	for i, name := range FileNames(manifests.Files) {
		// Helm runs the file as a template once more, and must find nothing to do.
		text := bytes.ReplaceAll(kube.Encode(manifests.Files[i].Objects), []byte("{{"), []byte(EscapedBraces))
		files.Add(r.Folder+"/templates/"+name, text)
	}
}

// ReadFolder is the inverse of AddFolder.
func ReadFolder(s Stored, r plan.Release, d *diag.List) plan.Release {
	dir := r.Folder + "/"
	r.Namespaces = s.Objects(dir+NamespacesFile, d)
	chart, ok := r.Chart()
	if !ok {
		r.Content = readGeneratedChart(s, dir+"templates/", d)
		return r
	}
	chart.Values = s.Values(dir+ValuesFile, d)
	chart.ClusterValues = s.Values(dir+ClusterValuesFile, d)
	r.Content = chart
	return r
}

func readGeneratedChart(s Stored, templates string, d *diag.List) plan.Manifests {
	var manifests plan.Manifests
	for _, name := range slices.Sorted(maps.Keys(s.under(templates))) {
		src := s.Source(templates+name, d)
		if src == nil {
			continue
		}
		docs := yml.ParseRendered(src, strings.ReplaceAll(src.Text, EscapedBraces, "{{"), nil, d)
		manifests.Files = append(manifests.Files, plan.Manifest{Name: path.Base(name), Objects: kube.Objects(docs, d)})
	}
	return manifests
}
