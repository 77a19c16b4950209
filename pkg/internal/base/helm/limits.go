package helm

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"

	"github.com/aicr/aicr/pkg/internal/base/yml"
)

// maxCharts bounds a chart with its subcharts, each of which counts once for every alias.
const maxCharts = 1000

var errTooManyCharts = fmt.Errorf("it is over the limit of %d subcharts", maxCharts)

// loadCost is what Helm's loader would spend on a chart. Its own limits start anew in each archive.
type loadCost struct {
	size     int64
	archives int
}

// add counts the files, and those in the archives of their subcharts.
func (c *loadCost) add(files Files) error {
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if err := c.addFile(name, files[name]); err != nil {
			return err
		}
	}
	return nil
}

func (c *loadCost) addFile(name string, data []byte) error {
	c.size += int64(len(data)) + entryOverhead
	if c.size > MaxUnpackedSize {
		return errTooLarge
	}
	switch path.Base(name) {
	case "Chart.yaml", "Chart.lock", "values.yaml", "requirements.yaml", "requirements.lock":
		if err := yml.CheckAliases(string(data)); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	isSubchart := strings.HasPrefix(name, "charts/") && path.Base(path.Dir(name)) == "charts"
	if isSubchart && path.Ext(name) == ".tgz" && strings.IndexAny(path.Base(name), "_.") != 0 {
		return c.addArchive(name, data)
	}
	return nil
}

func (c *loadCost) addArchive(name string, archive []byte) error {
	c.archives++
	if c.archives > maxCharts {
		return errTooManyCharts
	}
	files, err := unpack(archive, MaxUnpackedSize-c.size)
	if err != nil {
		return fmt.Errorf("with %s: %w", name, err)
	}
	return c.add(files)
}

// chartCount returns how many charts Helm makes of one, or just over maxCharts.
func chartCount(c *chart.Chart) int {
	count := 1
	for _, sub := range c.Dependencies() {
		count = min(count+len(valuesKeys(c, sub))*chartCount(sub), maxCharts+1)
	}
	return count
}
