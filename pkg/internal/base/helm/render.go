package helm

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/Masterminds/semver/v3"
	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/aicr/aicr/pkg/internal/base/yml"
)

// Request is one install or upgrade of a chart.
type Request struct {
	Release, Namespace string
	Values             *yml.Node
	// KubeVersion and APIVersions describe the cluster, as .Capabilities does.
	KubeVersion string
	APIVersions []string
	// IgnoreFail has the function fail do nothing, and ForMissing, if set, is what required gives for a missing
	// value. Both are for a rendering that lacks some of the real values.
	IgnoreFail bool
	ForMissing string
	// IsUpgrade renders the release's second revision.
	IsUpgrade bool
	// Lookup, if set, is the cluster that the function lookup asks. It gives an object, a list if name is
	// empty, or nil.
	Lookup func(apiVersion, kind, namespace, name string) *yml.Node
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
	// Lookups are the kinds that templates asked the cluster for.
	Lookups []string
	// LookupAPIs are the API versions that they asked in.
	LookupAPIs []string
}

// Render runs the chart's templates without the network.
func (c *Chart) Render(r Request) (*Output, error) {
	enabled, renderValues, err := c.prepare(r)
	if err != nil {
		return nil, err
	}
	templates := newExecution()
	templates.ignoreFail = r.IgnoreFail
	templates.forMissing = r.ForMissing
	templates.cluster = r.Lookup
	rendered, err := templates.run(enabled, renderValues)
	lookups := sortedSet(templates.lookupKinds)
	if err != nil && len(lookups) > 0 && r.Lookup == nil {
		return nil, fmt.Errorf("%w (with no cluster, lookup found no %s)", err, strings.Join(lookups, " or "))
	}
	if err != nil {
		return nil, err
	}
	return &Output{Files: manifestFiles(rendered), Lookups: lookups, LookupAPIs: sortedSet(templates.lookupAPIs)}, nil
}

func sortedSet(items []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(items)))
}

// manifestFiles returns the rendered templates that Helm would install, sorted by name.
func manifestFiles(rendered map[string]string) []File {
	var files []File
	for _, name := range slices.Sorted(maps.Keys(rendered)) {
		isNotes := strings.HasSuffix(name, "NOTES.txt")
		isBlank := strings.TrimSpace(rendered[name]) == ""
		if !isNotes && !isBlank {
			files = append(files, File{Name: name, Text: rendered[name]})
		}
	}
	return files
}

// CRDs returns the files of the crds/ folders of the chart and of the subcharts that the values enable.
func (c *Chart) CRDs(given *yml.Node) ([]File, error) {
	enabled, _, err := c.withEnabledSubcharts(given)
	if err != nil {
		return nil, err
	}
	var files []File
	for _, crd := range enabled.CRDObjects() {
		files = append(files, File{Name: crd.Filename, Text: string(crd.File.Data), CRDs: true})
	}
	return files, nil
}

// prepare returns a copy of the chart with just the enabled subcharts, and what its templates see.
func (c *Chart) prepare(r Request) (*chart.Chart, chartutil.Values, error) {
	capabilities, err := r.capabilities()
	if err != nil {
		return nil, nil, err
	}
	enabled, values, err := c.withEnabledSubcharts(r.Values)
	if err != nil {
		return nil, nil, err
	}
	options := chartutil.ReleaseOptions{Name: r.Release, Namespace: r.Namespace, Revision: 1, IsInstall: true}
	if r.IsUpgrade {
		options.Revision = 2
		options.IsInstall = false
		options.IsUpgrade = true
	}
	const skipSchema = true // Helm's own schema check would follow references onto the network
	renderValues, err := chartutil.ToRenderValuesWithSchemaValidation(
		enabled, values, options, capabilities, skipSchema)
	return enabled, renderValues, err
}

func (r Request) capabilities() (*chartutil.Capabilities, error) {
	version, err := semver.NewVersion(r.KubeVersion)
	if err != nil {
		return nil, fmt.Errorf("%q is not a Kubernetes version", r.KubeVersion)
	}
	capabilities := chartutil.DefaultCapabilities.Copy()
	capabilities.APIVersions = r.APIVersions
	capabilities.KubeVersion = chartutil.KubeVersion{
		Version: "v" + version.String(),
		Major:   strconv.FormatUint(version.Major(), 10),
		Minor:   strconv.FormatUint(version.Minor(), 10),
	}
	return capabilities, nil
}
