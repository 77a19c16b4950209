package helm

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"strings"

	"helm.sh/helm/v3/pkg/chart"

	"github.com/aicr/aicr/pkg/internal/base/yml"
)

// MaxReleaseSize is the most that a release's Secret can hold.
const MaxReleaseSize = 1 << 20

// storedRelease is the bulk of what Helm keeps in a release's Secret. Of a chart, that is the top one.
type storedRelease struct {
	Chart    *chart.Chart
	Config   *yml.Node
	Manifest string
}

// Oversize returns the size of the release's Secret if that is over the limit, and otherwise 0.
func (c *Chart) Oversize(given *yml.Node, output []File) int {
	var manifest strings.Builder
	for _, file := range output {
		manifest.WriteString("---\n# Source: " + file.Name + "\n" + file.Text)
	}
	release := storedRelease{Chart: c.loaded, Config: given, Manifest: manifest.String()}
	data, _ := json.Marshal(release) // it was all read from YAML

	// Helm uses the slowest compression. The quicker tests settle nearly every case.
	if base64.StdEncoding.EncodedLen(len(data)) <= MaxReleaseSize {
		return 0
	}
	if secretSize(data, gzip.BestSpeed) <= MaxReleaseSize {
		return 0
	}
	if size := secretSize(data, gzip.BestCompression); size > MaxReleaseSize {
		return size
	}
	return 0
}

// secretSize returns the length of data once it is gzipped and in base64.
func secretSize(data []byte, level int) int {
	var compressed bytes.Buffer
	w, _ := gzip.NewWriterLevel(&compressed, level) // the levels are valid, and a buffer does not fail
	_, _ = w.Write(data)
	_ = w.Close()
	return base64.StdEncoding.EncodedLen(compressed.Len())
}
