package bundle_test

import (
	"path/filepath"
	"regexp"
	"testing"

	"github.com/aicr/aicr/pkg/bundle"
	"github.com/aicr/aicr/pkg/internal/testkit/golden"
	"github.com/aicr/aicr/pkg/internal/testkit/testcluster"
	"github.com/aicr/aicr/pkg/recipe"
)

func TestGoldenVendored(t *testing.T) {
	charts := t.TempDir()
	web := testcluster.Chart{Name: "web", Version: "1.10.0", Files: testcluster.Files{
		"templates/map.yaml": "{apiVersion: v1, kind: ConfigMap, metadata: {name: web}}\n",
	}}
	testcluster.Files{"web.tgz": string(web.Archive(t))}.Write(t, charts)
	c, d := recipe.Load(recipe.Layers{Dirs: []string{catalogs + "shapes"}, ExternalOnly: true})
	quiet(t, d)
	r, d := c.Resolve(recipe.Query{Criteria: recipe.Criteria{Platform: "pre-chart-post"}, ToolVersion: "test"})
	quiet(t, d)
	from := bundle.Sources{Access: bundle.Access{ChartDirs: []string{charts}, Offline: true}}
	b, d := bundle.Build(t.Context(), r, bundle.Options{Sources: from, VendorCharts: true})
	quiet(t, d)
	const want = "../../testdata/golden/helm/vendored"
	golden.Golden(t, want, write(t, b), golden.WithoutDigests, withoutArchives)
}

// withoutArchives masks archives and their digests, since gzip's output may change with Go's version.
func withoutArchives(path string, data []byte) []byte {
	if filepath.Ext(path) == ".tgz" {
		return []byte("ARCHIVE\n")
	}
	return regexp.MustCompile(`sha256:[0-9a-f]{64}`).ReplaceAll(data, []byte("sha256:DIGEST"))
}
