package charts

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/helm"
	"github.com/aicr/aicr/pkg/internal/store/digest"
	"github.com/aicr/aicr/pkg/internal/store/transport"
)

const maxChartYAMLSize = 4 << 20

// localChart is an archive in a chart folder.
type localChart struct {
	path string
	helm.Metadata
}

// CheckFolders reports each chart folder that cannot be read, for a run that may ask for no chart.
func (c *Client) CheckFolders(d *diag.List) {
	for _, dir := range c.access.ChartDirs {
		listFolder(dir, d)
	}
}

func listFolder(dir string, d *diag.List) []fs.DirEntry {
	entries, err := os.ReadDir(dir)
	if err != nil {
		d.Errorf(diag.At("--chart-dir "+dir), "cannot read the chart folder: %v", err).WithClass(diag.NotFound)
	}
	return entries
}

// scanFolders finds the charts in folders, whatever their files are called.
func scanFolders(dirs []string) (found []localChart, d diag.List) {
	for _, dir := range dirs {
		for _, entry := range listFolder(dir, &d) {
			path := filepath.Join(dir, entry.Name())
			if !isFile(path) {
				continue
			}
			metadata, err := readMetadata(path)
			if err == nil {
				found = append(found, localChart{path: path, Metadata: metadata})
			} else if strings.HasSuffix(path, ".tgz") {
				d.Warnf(diag.At(path), "this file is passed over, because no Chart.yaml can be read from it: %v", err)
			}
		}
	}
	return found, d
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// readMetadata reads an archive only as far as its Chart.yaml, which Helm puts first.
func readMetadata(path string) (helm.Metadata, error) {
	var metadata helm.Metadata
	file, err := os.Open(path)
	if err != nil {
		return metadata, err
	}
	defer file.Close()
	unzipped, err := gzip.NewReader(file)
	if err != nil {
		return metadata, err
	}
	entries := tar.NewReader(io.LimitReader(unzipped, helm.MaxUnpackedSize))
	for {
		header, err := entries.Next()
		if err != nil {
			return metadata, err
		}
		if _, name, _ := strings.Cut(header.Name, "/"); name == "Chart.yaml" {
			err := yaml.NewDecoder(io.LimitReader(entries, maxChartYAMLSize)).Decode(&metadata)
			return metadata, err
		}
	}
}

// fromFolders returns nil and no error if no folder has the chart.
func fromFolders(local []localChart, q query) (*Chart, error) {
	if q.manifest != "" && q.digest == "" {
		// Only the registry knows which archive a manifest's digest stands for.
		return nil, nil
	}
	version, paths := bestVersion(local, q)
	if len(paths) == 0 {
		return nil, nil
	}
	var first []byte
	for i, path := range paths {
		archive, err := readArchive(path)
		if err != nil {
			return nil, err
		}
		if digest.Of(archive) == q.digest {
			return q.accept(archive, version, path)
		}
		if i == 0 {
			first = archive
		}
		// Without a pin, nothing says which of two archives is meant.
		if q.digest == "" && !bytes.Equal(archive, first) {
			return nil, transport.Errorf(diag.Invalid, "%s and %s both hold it, with different bytes", paths[0], path).
				WithHint("remove one of them")
		}
	}
	return q.accept(first, version, paths[0])
}

// bestVersion returns the version that fits a query best, and the files that hold it.
func bestVersion(local []localChart, q query) (version string, paths []string) {
	var versions []string
	pathsOf := map[string][]string{}
	for _, chart := range local {
		if chart.Name == q.chartName() {
			versions = append(versions, chart.Version)
			pathsOf[chart.Version] = append(pathsOf[chart.Version], chart.path)
		}
	}
	version, ok := pickVersion(q.version, versions)
	if !ok {
		return "", nil
	}
	return version, pathsOf[version]
}

func readArchive(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	archive, err := transport.ReadBody(file, 0, transport.MaxChartSize)
	if err != nil {
		return nil, transport.Errorf(diag.Invalid, "%s: %v", path, err)
	}
	return archive, nil
}
