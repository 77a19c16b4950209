package plan

import (
	"slices"

	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/model/steps"
)

// Content is what a release installs: a Chart, Manifests, or Rendered steps.
type Content interface{ isContent() }

// Chart is a Helm chart with its values.
type Chart struct {
	ChartRef
	Values *yml.Node
	// ClusterValues are those that operators may edit in the bundle. They win over Values.
	ClusterValues *yml.Node
	// ValuesFrom are read by the installer, and laid over both in order.
	ValuesFrom []ValueSource
	// Patches change the chart's output, in order.
	Patches []Patch
}

// Manifests are a recipe's own objects.
type Manifests struct {
	Files []Manifest
	// Encrypted are files of Secrets, which the installer decrypts. Objects leaves them out.
	Encrypted []EncryptedFile
	// Values are those that the files were rendered with.
	Values *yml.Node
}

// Manifest is the objects of one file.
type Manifest struct {
	// Name is the file's base name.
	Name    string
	Objects []kube.Object
}

// Rendered is objects that are applied as they are, without Helm.
type Rendered struct {
	Steps []steps.Step
	// Inlined is true if the machine config holds the steps.
	Inlined bool
	// DroppedHooks name the hooks that are left out, each with its events.
	DroppedHooks []string
	// From is the Chart or the Manifests that were rendered. A bundle keeps neither their values nor their objects.
	From Content
}

func (Chart) isContent()     {}
func (Manifests) isContent() {}
func (Rendered) isContent()  {}

// Chart returns the release's content, if that is a chart.
func (r Release) Chart() (Chart, bool) {
	chart, ok := r.Content.(Chart)
	return chart, ok
}

// Manifests returns the release's content, if that is manifests.
func (r Release) Manifests() (Manifests, bool) {
	manifests, ok := r.Content.(Manifests)
	return manifests, ok
}

// Rendered returns the release's content, if that is rendered steps.
func (r Release) Rendered() (Rendered, bool) {
	rendered, ok := r.Content.(Rendered)
	return rendered, ok
}

// UpgradesCRDs reports whether an upgrade also changes the CRDs that go in first, which Helm alone would not.
func (r Release) UpgradesCRDs() bool {
	_, rendered := r.Rendered()
	return rendered || r.OwnsCRDs
}

// ChartValues returns all that Helm is given, or nil if the release has no chart.
func (r Release) ChartValues() *yml.Node {
	chart, _ := r.Chart()
	return yml.Merge(chart.Values, chart.ClusterValues)
}

// Objects returns the objects of all files, in order.
func (m Manifests) Objects() []kube.Object {
	var objects []kube.Object
	for _, file := range m.Files {
		objects = append(objects, file.Objects...)
	}
	return objects
}

// Objects returns the objects of all steps, in order.
func (r Rendered) Objects() []kube.Object {
	var objects []kube.Object
	for _, step := range r.Steps {
		objects = append(objects, step.Objects...)
	}
	return objects
}

// WithManifest returns a release of manifests with the objects of one more file. The Namespaces
// among them go to the release's Namespaces.
func (r Release) WithManifest(name string, objects []kube.Object) Release {
	namespaces, others := SplitNamespaces(objects)
	r.Namespaces = slices.Concat(r.Namespaces, namespaces)
	if len(others) > 0 {
		manifests, _ := r.Manifests()
		manifests.Files = append(slices.Clip(manifests.Files), Manifest{Name: name, Objects: others})
		r.Content = manifests
	}
	return r
}
