package planner

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"maps"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/aicr/aicr/pkg/internal/model/plan"
	"github.com/aicr/aicr/pkg/internal/testkit/testcluster"
)

const chartYAML = "apiVersion: v2\nname: demo\nversion: 1.2.0\n"

func TestLocalCharts(t *testing.T) {
	var archive bytes.Buffer
	zipped := gzip.NewWriter(&archive)
	w := tar.NewWriter(zipped)
	chart := fstest.MapFS{"demo/Chart.yaml": {Data: []byte(chartYAML)}}
	if err := errors.Join(w.AddFS(chart), w.Close(), zipped.Close()); err != nil {
		t.Fatal(err)
	}
	files := testcluster.Files{
		"demo/Chart.yaml":       chartYAML,
		"demo/.helmignore":      "*.bak",
		"demo/a.bak":            "",
		"demo/templates/a.yaml": "",
		"needy/Chart.yaml":      chartYAML + "dependencies: [{name: db}]",
		"demo.tgz":              archive.String(),
	}
	runWithCharts(t, func(r plan.Release, data plan.ChartData) string {
		c, _ := r.Chart()
		held := bytes.Equal(data.Archive, archive.Bytes()) && c.Digest == plan.Digest(data.Archive)
		names := slices.Sorted(maps.Keys(data.Files))
		return fmt.Sprintf("%s %s at %s archive=%t %v", c.Name, c.Version, c.Path, held, names)
	}, []fixture{
		{
			name:  "folder",
			refs:  "name: app, source: file://demo",
			files: files,
			want:  `demo 1.2.0 at chart archive=false [.helmignore Chart.yaml templates/a.yaml]`,
		},
		{
			name:  "archive",
			refs:  "name: app, source: file://demo.tgz, version: v1.2.0",
			files: files,
			want:  `demo 1.2.0 at demo-1.2.0.tgz archive=true []`,
		},
		{
			name:  "another version",
			refs:  "name: app, source: file://demo, version: 2.0.0",
			files: files,
			want: `
c/overlays/base.yaml:5:47: error: the chart demo has version 1.2.0, not 2.0.0
  5 |   - {name: app, source: file://demo, version: 2.0.0}
    |                                               ^
  hint: make the two agree`,
		},
		{
			name:  "another name",
			refs:  "name: app, source: file://demo, chart: web",
			files: files,
			want: `
c/overlays/base.yaml:5:45: error: the chart demo is named demo, not web
  5 |   - {name: app, source: file://demo, chart: web}
    |                                             ^
  hint: make the two agree`,
		},
		{
			name:  "missing dependency",
			refs:  "name: app, source: file://needy",
			files: files,
			want: "c/overlays/base.yaml:5:25: error: cannot use the chart needy: " +
				"its dependency db is not in its charts/ folder; run `helm dependency build`" + `
  5 |   - {name: app, source: file://needy}
    |                         ^
  hint: file:// names a chart's folder or its .tgz archive`,
		},
		{
			name: "not an archive",
			refs: "name: app, source: file://cm.yaml",
			want: `
c/overlays/base.yaml:5:25: error: cannot use the chart cm.yaml: it is not a gzipped chart archive
  5 |   - {name: app, source: file://cm.yaml}
    |                         ^
  hint: file:// names a chart's folder or its .tgz archive`,
		},
	})
}
