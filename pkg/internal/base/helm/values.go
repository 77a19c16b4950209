package helm

import (
	"slices"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/aicr/aicr/pkg/internal/base/yml"
)

// Values returns the values that the templates see: the given ones over the defaults of the chart
// and its enabled subcharts.
func (c *Chart) Values(given *yml.Node) (*yml.Node, error) {
	_, renderValues, err := c.prepare(Request{Values: given, KubeVersion: "1.0.0"})
	if err != nil {
		return nil, err
	}
	return yml.From(renderValues["Values"]), nil
}

// DefaultsFile is the values.yaml of a chart or subchart. Keys lead to its values in the top chart's.
type DefaultsFile struct {
	Name, Text string
	Keys       []string
}

// DefaultsFiles returns the chart's values.yaml and those of its subcharts, the weakest first.
func (c *Chart) DefaultsFiles() []DefaultsFile { return defaultsFiles(c.loaded, nil) }

func defaultsFiles(c *chart.Chart, keys []string) []DefaultsFile {
	var files []DefaultsFile
	for _, sub := range c.Dependencies() {
		key := sub.Name()
		for _, declaration := range declarationsOf(c, sub) {
			if declaration.Alias != "" {
				key = declaration.Alias
			}
		}
		files = append(files, defaultsFiles(sub, appendToCopy(keys, key))...)
	}
	for _, file := range c.Raw {
		if file.Name == chartutil.ValuesfileName {
			name := c.ChartFullPath() + "/" + file.Name
			files = append(files, DefaultsFile{Name: name, Text: string(file.Data), Keys: keys})
		}
	}
	return files
}

// appendToCopy extends a path that other branches of a walk share.
func appendToCopy[Path ~[]Step, Step any](path Path, step Step) Path {
	return append(slices.Clip(path), step)
}

// withEnabledSubcharts returns a copy of the chart that has just the subcharts that the values
// enable, and the values as Helm holds them.
func (c *Chart) withEnabledSubcharts(given *yml.Node) (*chart.Chart, chartutil.Values, error) {
	enabled := clone(c.loaded)
	values, _ := given.ForHelm().(map[string]any) // absent values are none
	if err := chartutil.ProcessDependenciesWithMerge(enabled, values); err != nil {
		return nil, nil, err
	}
	return enabled, values, nil
}

// clone copies all that Helm changes while it picks subcharts and merges values.
func clone(c *chart.Chart) *chart.Chart {
	metadata := *c.Metadata
	metadata.Dependencies = nil
	for _, dependency := range c.Metadata.Dependencies {
		metadata.Dependencies = append(metadata.Dependencies, new(*dependency))
	}
	out := &chart.Chart{
		Raw:       c.Raw,
		Metadata:  &metadata,
		Lock:      c.Lock,
		Templates: c.Templates,
		Values:    runtime.DeepCopyJSON(c.Values),
		Schema:    c.Schema,
		Files:     c.Files,
	}
	for _, sub := range c.Dependencies() {
		out.AddDependency(clone(sub))
	}
	return out
}
