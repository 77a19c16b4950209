package layout

import (
	"bytes"
	"path"
	"strconv"
	"strings"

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

// escapedBraces is the template that prints two braces.
const escapedBraces = `{{ "{{" }}`

const clusterValuesHeader = "# Values for this cluster alone. They win over values.yaml, and edits here survive a rebuild.\n"

// AddFolder adds what a release installs to its folder: its Namespaces, its values, and its chart
// if the bundle holds or generates that.
func AddFolder(files fileset.Set, r *plan.Release) {
	dir := r.Folder + "/"
	if len(r.Namespaces) > 0 {
		files.Add(dir+NamespacesFile, kube.Encode(r.Namespaces))
	}
	AddChart(files, r)
	if r.Chart == nil {
		return
	}
	files.Add(dir+ValuesFile, yml.Encode(r.Values))
	clusterValues := []byte(clusterValuesHeader)
	if !r.ClusterValues.IsEmpty() {
		clusterValues = append(clusterValues, yml.Encode(r.ClusterValues)...)
	}
	files.Add(dir+ClusterValuesFile, clusterValues)
}

// AddChart adds a release's chart to its folder, if the bundle holds or generates it.
func AddChart(files fileset.Set, r *plan.Release) {
	dir := r.Folder + "/"
	if r.Chart == nil {
		addGeneratedChart(files, dir, r)
		return
	}
	if r.Chart.Path != "" && r.Chart.Archive != nil {
		files.Add(dir+r.Chart.Path, r.Chart.Archive)
	}
	for name, data := range r.Chart.Files {
		files.Add(dir+r.Chart.Path+"/"+name, data)
	}
}

type chartMetadata struct {
	APIVersion string `json:"apiVersion"`
	Name       string `json:"name"`
	Version    string `json:"version"`
}

// ChartFile returns the Chart.yaml of a generated chart.
func ChartFile(name string) []byte { return yml.Marshal(chartMetadata{"v2", name, "0.1.0"}) }

func addGeneratedChart(files fileset.Set, dir string, r *plan.Release) {
	files.Add(dir+"Chart.yaml", ChartFile(r.Name))
	for i, name := range FileNames(r.Manifests) {
		// Helm runs the file as a template once more, and must find nothing to do.
		text := bytes.ReplaceAll(r.Manifests[i].YAML(), []byte("{{"), []byte(escapedBraces))
		files.Add(dir+"templates/"+name, text)
	}
}

// FileNames returns a name for each manifest that Helm will not skip, and that is distinct even on
// a file system that ignores case.
func FileNames(manifests []plan.Manifest) []string {
	names := make([]string, len(manifests))
	taken := map[string]bool{}
	for i, m := range manifests {
		stem := strings.Map(func(r rune) rune {
			if r == '.' || kube.IsLabelValue(string(r)) || r == '_' {
				return r
			}
			return '-'
		}, strings.TrimSuffix(m.Name, path.Ext(m.Name)))
		stem = strings.TrimLeft(stem, "._-")
		if stem == "" {
			stem = "manifest"
		}
		names[i] = stem + ".yaml"
		for n := 2; taken[strings.ToLower(names[i])]; n++ {
			names[i] = stem + "-" + strconv.Itoa(n) + ".yaml"
		}
		taken[strings.ToLower(names[i])] = true
	}
	return names
}
