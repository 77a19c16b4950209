// Package testcharts gives tests what 13 public charts send to a cluster. The manifests keep their
// own licences, so they live beside the repository, in ../shared/real-manifests.
package testcharts

import (
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aicr/aicr/pkg/internal/base/helm"
	"github.com/aicr/aicr/pkg/internal/testkit/need"
)

// Release is a chart's rendered output, hooks and crds/ included.
type Release struct {
	Name, Namespace string
	// Level is the Pod Security level that the namespace is given.
	Level string
	// Files are named after their templates.
	Files []helm.File
}

// KubeVersion is what the charts were rendered for.
const KubeVersion = "1.34.3"

const manifestSuffix = ".yaml.gz"

// Rendered returns the releases in an order in which they install. Without the manifests it skips the test.
func Rendered(t testing.TB) []Release {
	t.Helper()
	dir := need.SharedData(t, "real-manifests")
	index, err := os.ReadFile(filepath.Join(dir, "README.md"))
	if err != nil {
		t.Fatal(err)
	}
	var releases []Release
	for line := range strings.Lines(string(index)) {
		// A row of the table is: | `NN-NAME.yaml.gz` | namespace | level |
		cells := strings.Fields(strings.NewReplacer("|", " ", "`", " ").Replace(line))
		if len(cells) != 3 || !strings.HasSuffix(cells[0], manifestSuffix) {
			continue
		}
		file := cells[0]
		text, err := unzip(filepath.Join(dir, file))
		if err != nil {
			t.Fatal(err)
		}
		_, name, _ := strings.Cut(strings.TrimSuffix(file, manifestSuffix), "-")
		releases = append(releases, Release{Name: name, Namespace: cells[1], Level: cells[2], Files: split(text)})
	}
	manifests, _ := filepath.Glob(filepath.Join(dir, "*"+manifestSuffix))
	if len(releases) == 0 || len(releases) != len(manifests) {
		t.Fatalf("the README in %s lists %d of %d manifests", dir, len(releases), len(manifests))
	}
	return releases
}

func unzip(name string) (string, error) {
	file, err := os.Open(name)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }() // it was only read
	reader, err := gzip.NewReader(file)
	if err != nil {
		return "", fmt.Errorf("%s: %w", name, err)
	}
	text, err := io.ReadAll(reader)
	return string(text), err
}

// split cuts the output of helm template at its Source comments.
func split(text string) []helm.File {
	var files []helm.File
	for _, part := range strings.Split("\n"+text, "\n---\n# Source: ")[1:] {
		name, body, _ := strings.Cut(part, "\n")
		files = append(files, helm.File{Name: name, Text: body + "\n", CRDs: isInCRDs(name)})
	}
	return files
}

// isInCRDs reports whether a file is in a chart's crds/. templates/crds/ is an ordinary folder of templates.
func isInCRDs(name string) bool {
	parent, _, found := strings.Cut(name, "/crds/")
	return found && !strings.Contains(parent+"/", "/templates/")
}
