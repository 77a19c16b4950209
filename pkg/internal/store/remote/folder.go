package remote

import (
	"archive/tar"
	"compress/gzip"
	"io"
	"os"
	"path/filepath"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/helm"
)

// localChart is an archive in a chart folder.
type localChart struct {
	path string
	helm.Metadata
}

// CheckFolders reports each chart folder that cannot be read, for a run that may ask for no chart.
func (c *Client) CheckFolders(d *diag.List) {
	for _, dir := range c.config.ChartDirs {
		listFolder(dir, d)
	}
}

func listFolder(dir string, d *diag.List) []os.DirEntry {
	entries, err := os.ReadDir(dir)
	if err != nil {
		d.Errorf(diag.At("--chart-dir "+dir), "cannot read the chart folder: %v", err).WithClass(diag.NotFound)
	}
	return entries
}

func scanFolders(dirs []string) (found []localChart, d diag.List) {
	for _, dir := range dirs {
		for _, entry := range listFolder(dir, &d) {
			path := filepath.Join(dir, entry.Name())
			if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
				continue
			}
			if metadata, err := peek(path); err == nil {
				found = append(found, localChart{path, metadata})
			} else if strings.HasSuffix(path, ".tgz") {
				d.Warnf(diag.At(path), "this file is passed over, because no Chart.yaml can be read from it: %v", err)
			}
		}
	}
	return found, d
}

// peek reads an archive only as far as its Chart.yaml, which Helm puts first.
func peek(path string) (metadata helm.Metadata, err error) {
	file, err := os.Open(path)
	if err != nil {
		return metadata, err
	}
	defer func() { _ = file.Close() }()
	unzipped, err := gzip.NewReader(file)
	if err != nil {
		return metadata, err
	}
	for reader := tar.NewReader(io.LimitReader(unzipped, helm.MaxUnpackedSize)); ; {
		header, err := reader.Next()
		if err != nil {
			return metadata, err
		}
		if _, name, _ := strings.Cut(header.Name, "/"); name == "Chart.yaml" {
			err = yaml.NewDecoder(io.LimitReader(reader, maxManifestSize)).Decode(&metadata)
			return metadata, err
		}
	}
}

// fromFolders returns nil and no error if no folder has the chart.
func fromFolders(charts []localChart, w want) (*Chart, error) {
	if w.manifest != "" && w.digest == "" {
		// Only the registry knows which archive a manifest's digest stands for.
		return nil, nil
	}
	var versions []string
	for _, local := range charts {
		if local.Name == w.chartName() {
			versions = append(versions, local.Version)
		}
	}
	version, ok := pickVersion(w.version, versions)
	var first []byte
	var firstPath string
	for _, local := range charts {
		if !ok || local.Name != w.chartName() || local.Version != version {
			continue
		}
		file, err := os.Open(local.path)
		if err != nil {
			return nil, err
		}
		archive, err := readBody(file, 0, maxArchiveSize, "")
		switch {
		case err != nil:
			return nil, failf(diag.Invalid, "%s: %v", local.path, err)
		case digestOf(archive) == w.digest:
			return w.accept(archive, version, local.path)
		case firstPath == "":
			first = archive
			firstPath = local.path
		case w.digest == "" && digestOf(archive) != digestOf(first):
			err := failf(diag.Invalid, "%s and %s both hold it, with different bytes", firstPath, local.path)
			err.hint = "remove one of them"
			return nil, err
		}
	}
	if firstPath == "" {
		return nil, nil
	}
	return w.accept(first, version, firstPath)
}
