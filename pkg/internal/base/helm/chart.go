// Package helm is the one importer of Helm: it loads charts.
package helm

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	helm "helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chart/loader"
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
}

// Inspect returns a chart's metadata, or the reason why Helm would not install it.
func Inspect(files Files) (Metadata, error) {
	c, err := load(files)
	if err != nil {
		return Metadata{}, err
	}
	if c.Metadata.Type == "library" {
		return Metadata{}, fmt.Errorf("%s is a library chart, which cannot be installed", c.Name())
	}
	for _, dependency := range c.Metadata.Dependencies {
		if !slices.ContainsFunc(c.Dependencies(), func(sub *helm.Chart) bool { return sub.Name() == dependency.Name }) {
			return Metadata{}, fmt.Errorf("its dependency %s is not in its charts/ folder; run `helm dependency build`", dependency.Name)
		}
	}
	return Metadata{c.Name(), c.Metadata.Version}, nil
}

func load(files Files) (*helm.Chart, error) {
	buffered := make([]*loader.BufferedFile, 0, len(files))
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if len(files[name]) > maxFileSize {
			return nil, fmt.Errorf("%s is over Helm's limit of 5 MiB a file", name)
		}
		buffered = append(buffered, &loader.BufferedFile{Name: name, Data: []byte(strings.TrimPrefix(string(files[name]), "\ufeff"))})
	}
	return loader.LoadFiles(buffered)
}
