// Package helm is the one importer of Helm: it loads charts, renders them without a cluster, and
// tells what they ask of their values.
package helm

import (
	"bytes"
	"fmt"
	"maps"
	"slices"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chart/loader"
	"helm.sh/helm/v3/pkg/chartutil"
)

// MaxUnpackedSize is the largest chart that is loaded.
const MaxUnpackedSize = 256 << 20

// maxFileSize is the largest file in a chart that Helm loads.
const maxFileSize = 5 << 20

// Files are a chart's files by their path within it.
type Files map[string][]byte

// Metadata is what Chart.yaml says of a chart.
type Metadata struct {
	Name, Version string
	Deprecated    bool
}

// Chart is a loaded chart. It is safe for concurrent use.
type Chart struct{ loaded *chart.Chart }

// Load returns the chart that the files make up.
func Load(files Files) (*Chart, error) {
	if err := new(loadCost).add(files); err != nil {
		return nil, err
	}
	buffered := make([]*loader.BufferedFile, 0, len(files))
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if len(files[name]) > maxFileSize {
			return nil, fmt.Errorf("%s is over Helm's limit of 5 MiB a file", name)
		}
		data := bytes.TrimPrefix(files[name], []byte("\ufeff")) // as Helm's own loaders do
		buffered = append(buffered, &loader.BufferedFile{Name: name, Data: data})
	}
	loaded, err := loader.LoadFiles(buffered)
	if err != nil {
		return nil, err
	}
	if chartCount(loaded) > maxCharts {
		return nil, errTooManyCharts
	}
	return &Chart{loaded: loaded}, nil
}

// Inspect returns a chart's metadata, or the reason why Helm would not install it.
func Inspect(files Files) (Metadata, error) {
	c, err := Load(files)
	if err != nil {
		return Metadata{}, err
	}
	if isLibrary(c.loaded) {
		return Metadata{}, fmt.Errorf("%s is a library chart, which cannot be installed", c.loaded.Name())
	}
	for _, dependency := range c.loaded.Metadata.Dependencies {
		if !hasSubchart(c.loaded, dependency.Name) {
			return Metadata{}, fmt.Errorf(
				"its dependency %s is not in its charts/ folder; run `helm dependency build`", dependency.Name)
		}
	}
	declared := c.loaded.Metadata
	return Metadata{Name: declared.Name, Version: declared.Version, Deprecated: declared.Deprecated}, nil
}

func isLibrary(c *chart.Chart) bool { return c.Metadata.Type == "library" }

func hasSubchart(c *chart.Chart, name string) bool {
	return slices.ContainsFunc(c.Dependencies(), func(sub *chart.Chart) bool { return sub.Name() == name })
}

// declarationsOf returns the entries of Chart.yaml that name a subchart. Aliases allow several.
func declarationsOf(parent, sub *chart.Chart) []*chart.Dependency {
	var declarations []*chart.Dependency
	for _, dependency := range parent.Metadata.Dependencies {
		if dependency.Name == sub.Name() {
			declarations = append(declarations, dependency)
		}
	}
	return declarations
}

// Name returns the name in Chart.yaml.
func (c *Chart) Name() string { return c.loaded.Name() }

// RefusesKube returns the chart's kubeVersion if the given version does not meet it, and otherwise "".
func (c *Chart) RefusesKube(version string) string {
	constraint := c.loaded.Metadata.KubeVersion
	if constraint == "" || chartutil.IsCompatibleRange(constraint, "v"+version) {
		return ""
	}
	return constraint
}

// Mentions reports whether a template or a default value of the chart or a subchart holds the text.
func (c *Chart) Mentions(text string) bool { return mentions(c.loaded, []byte(text)) }

func mentions(c *chart.Chart, text []byte) bool {
	for _, file := range c.Raw {
		if bytes.Contains(file.Data, text) {
			return true
		}
	}
	return slices.ContainsFunc(c.Dependencies(), func(sub *chart.Chart) bool { return mentions(sub, text) })
}
