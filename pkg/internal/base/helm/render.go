package helm

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	helm "helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/engine"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"

	"github.com/aicr/aicr/pkg/internal/base/yml"
)

// Chart is a loaded chart. It is safe for concurrent use.
type Chart struct{ loaded *helm.Chart }

// Load returns the chart that the files make up.
func Load(files Files) (*Chart, error) {
	loaded, err := load(files)
	if err != nil {
		return nil, err
	}
	return &Chart{loaded}, nil
}

// Request is one install of a chart.
type Request struct {
	Release, Namespace string
	Values             *yml.Node
	// KubeVersion and APIVersions describe the cluster, as .Capabilities does.
	KubeVersion string
	APIVersions []string
}

// File is a rendered template, or a file of a crds/ folder.
type File struct {
	// Name starts with the chart's name, as in Helm's "# Source:" comments.
	Name, Text string
	CRDs       bool
}

// Output is what a chart renders to.
type Output struct {
	// Files are sorted by name.
	Files []File
	// Lookups are the kinds that templates asked the cluster for. They found nothing.
	Lookups []string
	// LookupAPIs are the API versions that they asked in.
	LookupAPIs []string
}

// Render runs the chart's templates as a first install would, without the network.
func (c *Chart) Render(r Request) (*Output, error) {
	enabled, top, err := c.prepare(r)
	if err != nil {
		return nil, err
	}
	cluster := &emptyCluster{}
	rendered, err := engine.RenderWithClientProvider(enabled, top, cluster)
	out := &Output{Lookups: slices.Compact(slices.Sorted(slices.Values(cluster.kinds))), LookupAPIs: slices.Compact(slices.Sorted(slices.Values(cluster.apis)))}
	if err != nil && len(out.Lookups) > 0 {
		return nil, fmt.Errorf("%w (with no cluster, lookup found no %s)", err, strings.Join(out.Lookups, " or "))
	} else if err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(rendered)) {
		if !strings.HasSuffix(name, "NOTES.txt") && !strings.HasPrefix(path.Base(name), "_") && strings.TrimSpace(rendered[name]) != "" {
			out.Files = append(out.Files, File{name, rendered[name], false})
		}
	}
	return out, nil
}

// CRDs returns the files of the crds/ folders of the chart and of the subcharts that the values enable.
func (c *Chart) CRDs(given *yml.Node) ([]File, error) {
	enabled, _, err := c.enable(given)
	if err != nil {
		return nil, err
	}
	var files []File
	for _, crd := range enabled.CRDObjects() {
		files = append(files, File{crd.Filename, string(crd.File.Data), true})
	}
	return files, nil
}

func (c *Chart) enable(given *yml.Node) (*helm.Chart, map[string]any, error) {
	enabled := clone(c.loaded)
	native, _ := given.ForHelm().(map[string]any) // absent values are none
	return enabled, native, chartutil.ProcessDependenciesWithMerge(enabled, native)
}

// prepare returns a copy of the chart with just the enabled subcharts, and what its templates see.
func (c *Chart) prepare(r Request) (*helm.Chart, chartutil.Values, error) {
	version, err := semver.NewVersion(r.KubeVersion)
	if err != nil {
		return nil, nil, fmt.Errorf("%q is not a Kubernetes version", r.KubeVersion)
	}
	capabilities := chartutil.DefaultCapabilities.Copy()
	capabilities.APIVersions = r.APIVersions
	capabilities.KubeVersion = chartutil.KubeVersion{
		Version: "v" + version.String(), Major: fmt.Sprint(version.Major()), Minor: fmt.Sprint(version.Minor()),
	}
	enabled, given, err := c.enable(r.Values)
	if err != nil {
		return nil, nil, err
	}
	options := chartutil.ReleaseOptions{Name: r.Release, Namespace: r.Namespace, Revision: 1, IsInstall: true}
	// Helm's own schema check would follow references onto the network.
	top, err := chartutil.ToRenderValuesWithSchemaValidation(enabled, given, options, capabilities, true)
	return enabled, top, err
}

// Values returns the values that the templates see: the given ones over the defaults of the chart
// and its enabled subcharts.
func (c *Chart) Values(given *yml.Node) (*yml.Node, error) {
	_, top, err := c.prepare(Request{Values: given, KubeVersion: "1.0.0"})
	if err != nil {
		return nil, err
	}
	return yml.From(top["Values"]), nil
}

// DefaultsFile is the values.yaml of a chart or subchart. Keys lead to its values in the top chart's.
type DefaultsFile struct {
	Name, Text string
	Keys       []string
}

// DefaultsFiles returns the chart's values.yaml and those of its subcharts, the weakest first.
func (c *Chart) DefaultsFiles() []DefaultsFile { return defaultsFiles(c.loaded, nil) }

func defaultsFiles(c *helm.Chart, keys []string) []DefaultsFile {
	var files []DefaultsFile
	for _, sub := range c.Dependencies() {
		key := sub.Name()
		for _, dependency := range c.Metadata.Dependencies {
			if dependency.Name == sub.Name() && dependency.Alias != "" {
				key = dependency.Alias
			}
		}
		files = append(files, defaultsFiles(sub, append(slices.Clip(keys), key))...)
	}
	for _, f := range c.Raw {
		if f.Name == chartutil.ValuesfileName {
			files = append(files, DefaultsFile{c.ChartFullPath() + "/" + f.Name, string(f.Data), keys})
		}
	}
	return files
}

// clone copies all that Helm changes while it picks subcharts and merges values.
func clone(c *helm.Chart) *helm.Chart {
	metadata := *c.Metadata
	metadata.Dependencies = nil
	for _, dependency := range c.Metadata.Dependencies {
		metadata.Dependencies = append(metadata.Dependencies, new(*dependency))
	}
	out := &helm.Chart{Raw: c.Raw, Metadata: &metadata, Lock: c.Lock, Templates: c.Templates, Schema: c.Schema, Files: c.Files}
	out.Values, _ = cloneValue(c.Values).(map[string]any)
	for _, sub := range c.Dependencies() {
		out.AddDependency(clone(sub))
	}
	return out
}

func cloneValue(value any) any {
	switch v := value.(type) {
	case map[string]any:
		out := make(map[string]any, len(v))
		for key, item := range v {
			out[key] = cloneValue(item)
		}
		return out
	case []any:
		out := make([]any, len(v))
		for i, item := range v {
			out[i] = cloneValue(item)
		}
		return out
	}
	return value
}

// emptyCluster answers the template function lookup, and notes what it was asked.
type emptyCluster struct {
	dynamic.NamespaceableResourceInterface
	apis, kinds []string
}

func (e *emptyCluster) GetClientFor(apiVersion, kind string) (dynamic.NamespaceableResourceInterface, bool, error) {
	e.apis = append(e.apis, apiVersion)
	e.kinds = append(e.kinds, kind)
	return e, false, nil
}

func (e *emptyCluster) Get(_ context.Context, name string, _ metav1.GetOptions, _ ...string) (*unstructured.Unstructured, error) {
	return nil, apierrors.NewNotFound(schema.GroupResource{}, name)
}

func (e *emptyCluster) List(context.Context, metav1.ListOptions) (*unstructured.UnstructuredList, error) {
	return nil, apierrors.NewNotFound(schema.GroupResource{}, "")
}
