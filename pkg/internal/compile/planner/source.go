package planner

import (
	"bytes"
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/fileset"
	"github.com/aicr/aicr/pkg/internal/base/helm"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/kustomize"
	"github.com/aicr/aicr/pkg/internal/base/sops"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/compile/catalog"
	"github.com/aicr/aicr/pkg/internal/model/plan"
)

// localChartFolder is where a bundle holds a chart that is a folder in the catalog.
const localChartFolder = "chart"

// chartRef returns the component's chart. One from the catalog is also added to c.charts.
func (c *component) chartRef() plan.ChartRef {
	local, isLocal := c.ref.LocalSource()
	if !isLocal {
		return plan.ChartRef{Repository: c.ref.Source, Name: cmp.Or(c.ref.Chart, c.ref.Name), Version: c.ref.Version}
	}
	chart, data, err := readChart(c.files(), path.Clean(local))
	if err != nil {
		c.d.Errorf(c.ref.At("source"), "cannot use the chart %s: %v", local, err).
			WithHint("file:// names a chart's folder or its .tgz archive")
		return plan.ChartRef{}
	}
	data.Files = data.Files.WithoutControlFiles(c.ref.At("source"), c.d)
	c.charts[c.ref.Name] = data
	c.checkChartDefaults(path.Clean(local), data.Files)
	if c.ref.Version != "" && strings.TrimPrefix(c.ref.Version, "v") != strings.TrimPrefix(chart.Version, "v") {
		c.d.Errorf(c.ref.At("version"), "the chart %s has version %s, not %s", local, chart.Version, c.ref.Version).
			WithHint("make the two agree")
	} else if c.ref.Chart != "" && c.ref.Chart != chart.Name {
		c.d.Errorf(c.ref.At("chart"), "the chart %s is named %s, not %s", local, chart.Name, c.ref.Chart).
			WithHint("make the two agree")
	}
	return chart
}

// checkChartDefaults looks at the defaults of a chart in a folder, which are easily taken for a values file.
func (c *component) checkChartDefaults(dir string, files helm.Files) {
	const name = "values.yaml"
	if bytes.Contains(files[name], []byte(referenceStart)) || bytes.Contains(files[name], []byte(sops.Marker)) {
		defaults := c.files().Values(path.Join(dir, name), diag.Pos{}, &diag.List{}) // Helm judges the file
		warnUnreplaced(defaults, "a chart's own files", c.d)
		c.refuseCiphertext(defaults, "this is", encryptedValuesHint)
	}
}

// readChart returns the chart in a folder or an archive of the catalog.
func readChart(catalogFiles *catalog.Files, name string) (plan.ChartRef, plan.ChartData, error) {
	archive, files, err := readChartFiles(catalogFiles, name)
	if err != nil {
		return plan.ChartRef{}, plan.ChartData{}, err
	}
	if dir := bundleAmong(files); dir != "" {
		const message = "its folder %s is a bundle, which each build would copy into the next; " +
			"remove it and choose another --output, or list it in .helmignore"
		return plan.ChartRef{}, plan.ChartData{}, fmt.Errorf(message, dir)
	}
	metadata, err := helm.Inspect(files)
	if err != nil {
		return plan.ChartRef{}, plan.ChartData{}, err
	}
	chart := plan.ChartRef{Name: metadata.Name, Version: metadata.Version}
	if archive != nil {
		return chart.WithArchive(archive), plan.ChartData{Archive: archive}, nil
	}
	chart.Path = localChartFolder
	return chart, plan.ChartData{Files: files}, nil
}

// readChartFiles returns no archive for a folder.
func readChartFiles(catalogFiles *catalog.Files, name string) (archive []byte, files helm.Files, err error) {
	info, err := catalogFiles.Stat(name)
	if err != nil {
		return nil, nil, err
	}
	if info.IsDir() {
		files, err = helm.ReadDir(catalogFiles, name)
		return nil, files, err
	}
	archive, err = yml.ReadFS(catalogFiles, name, helm.MaxUnpackedSize)
	if err != nil {
		return nil, nil, err
	}
	files, err = helm.Unpack(archive)
	return archive, files, err
}

// bundleAmong returns the folder of a bundle that was written into a chart, or "".
func bundleAmong(files helm.Files) string {
	for _, name := range slices.Sorted(maps.Keys(files)) {
		dir := path.Dir(name)
		if path.Base(name) == fileset.ChecksumsFile && files[path.Join(dir, fileset.RecordFile)] != nil {
			return dir
		}
	}
	return ""
}

// kustomize returns the objects of a Kustomize component.
func (c *component) kustomize() []kube.Object {
	tree, dir, complete := c.kustomizeBase()
	var patches []kustomize.Patch
	for _, file := range c.ref.Node.Get("patches").List() {
		src := c.files().Text(file.Text, file.Pos, c.d)
		patches = append(patches, kustomize.Patch{Pos: file.Pos, Source: src})
		complete = complete && src != nil
	}
	if !complete {
		return nil
	}
	var found diag.List
	objects := kustomize.Build(tree, dir, patches, c.ref.At("path"), &found)
	if _, isRemote := tree.(remoteTree); isRemote { // only its authors can change it
		found = found.Without(kustomize.DeprecatedField)
	}
	c.d.Add(found)
	c.refuseEncryptedObjects(objects)
	return c.references.expandObjects(objects, c.d)
}

// kustomizeBase returns the tree and the folder in it that hold the component's kustomization.
func (c *component) kustomizeBase() (tree kustomize.Tree, dir string, found bool) {
	local, isLocal := c.ref.LocalSource()
	if isLocal || c.ref.Source == "" {
		dir, found = c.files().Find(path.Join(local, c.ref.Path), c.ref.At("path"), c.d)
		return c.files(), dir, found
	}
	fetched := c.base(c.ref, c.d)
	dir = path.Clean(strings.TrimPrefix(c.ref.Path, "/"))
	return remoteTree{FS: fetched, source: c.ref.Source}, dir, fetched != nil
}

// remoteTree names the files of a fetched base as Kustomize's own addresses do.
type remoteTree struct {
	fs.FS
	source string
}

func (t remoteTree) Name(name string) string { return t.source + "//" + name }
