// Package plan turns a recipe into ordered releases. It settles order, namespaces, final values
// and waits once, for every output format.
package plan

import (
	"cmp"
	"fmt"
	"io/fs"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/helm"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/memo"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/compile/resolve"
	"github.com/aicr/aicr/pkg/internal/model/spec"
)

// DefaultName is the name of a bundle that was given none.
const DefaultName = "default"

// Plan is everything that a bundle installs. Its tagged fields are what bundle.yaml records.
type Plan struct {
	Name string `json:"name" required:"true"`
	// Named is true unless the name is the default, which does not tell this bundle from others.
	Named       bool              `json:"named,omitempty"`
	Criteria    spec.Criteria     `json:"criteria"`
	Constraints []spec.Constraint `json:"constraints,omitempty"`
	Releases    []*Release        `json:"releases" required:"true"`

	// Recipe holds the enabled components only.
	Recipe *resolve.Recipe `json:"-"`
}

// Phase is a release's place within its component.
type Phase string

// The phases, in install order.
const (
	Pre  Phase = "pre"
	Main Phase = "main"
	Post Phase = "post"
)

// Release is one step of the install.
type Release struct {
	yml.Origin
	Name      string `json:"name" required:"true"`
	Folder    string `json:"folder" required:"true"`
	Component string `json:"component" required:"true"`
	// Alias is the component's first other name in the registry.
	Alias     string `json:"alias,omitempty"`
	Phase     Phase  `json:"phase" required:"true"`
	Namespace string `json:"namespace" required:"true"`
	// CreateNamespace is true if neither this release nor an earlier one declares Namespace.
	CreateNamespace bool `json:"createNamespace"`
	// Declares names the Namespaces.
	Declares []string `json:"declares,omitempty"`
	// Needs are the earlier releases that must be ready first.
	Needs []string `json:"needs,omitempty"`
	// Chart is nil for a release that is made of Manifests.
	Chart   *Chart        `json:"chart,omitempty"`
	Wait    bool          `json:"wait"`
	Timeout spec.Duration `json:"timeout"`
	Retries int           `json:"retries"`
	// OwnsCRDs is true if the chart's crds/ are to be upgraded with it.
	OwnsCRDs bool `json:"ownsCRDs,omitempty"`
	// PodSecurity and Creates are what the registry says of the things that an operator makes later.
	PodSecurity string        `json:"podSecurity,omitempty"`
	Creates     []string      `json:"creates,omitempty"`
	Waivers     []spec.Waiver `json:"waivers,omitempty"`
	// LaterImages are pulled once the release runs, and appear in none of its objects.
	LaterImages []spec.ImageText `json:"laterImages,omitempty"`
	// MovedFrom is the registry's namespace for the component, if that is not Namespace.
	MovedFrom string `json:"movedFrom,omitempty"`
	// SchedulingPaths are the registry's that hold a value. ManifestValues are the values that the
	// component's own manifests read, so that its chart need not.
	SchedulingPaths []yml.Path `json:"schedulingPaths,omitempty"`
	ManifestValues  []yml.Path `json:"manifestValues,omitempty"`

	// Rendered is set by the deployers that do without Helm.
	Rendered *Rendered `json:"rendered,omitempty"`

	// Values and ClusterValues are the chart's; ClusterValues are those that operators may edit.
	Values        *yml.Node `json:"-"`
	ClusterValues *yml.Node `json:"-"`
	// Inputs are the values that the component's manifests were rendered with.
	Inputs *yml.Node `json:"-"`
	// Namespaces are applied before the release, outside Helm.
	Namespaces []kube.Object `json:"-"`
	Manifests  []Manifest    `json:"-"`
	// Ref and Entry are the component in the recipe and in the registry.
	Ref   *spec.Ref       `json:"-"`
	Entry *spec.Component `json:"-"`
}

// Manifest is the rendered objects of one file.
type Manifest struct {
	// Name is the file's base name.
	Name    string
	Objects []kube.Object

	origin *rendering
}

// Chart is a Helm chart in a repository, in the bundle, or both.
type Chart struct {
	// Repository is empty for a chart from the catalog.
	Repository string `json:"repository,omitempty"`
	// MirrorOf is the repository that the recipe names, if Repository is a mirror.
	MirrorOf string `json:"mirrorOf,omitempty"`
	Name     string `json:"name" required:"true"`
	Version  string `json:"version" required:"true"`
	// Digest is the archive's SHA-256, where it is known.
	Digest string `json:"digest,omitempty"`
	// Path is the chart's archive or folder within the release's folder, if the bundle holds it.
	Path string `json:"path,omitempty"`

	// DigestPos is where a lock pins Digest.
	DigestPos diag.Pos `json:"-"`
	// Found is the exact version of an Archive that was fetched.
	Found string `json:"-"`
	// Archive or Files is the chart itself, where it is at hand.
	Archive []byte     `json:"-"`
	Files   helm.Files `json:"-"`
	// Shared, if set, holds what other bundles of the same run have rendered.
	Shared *memo.Cache `json:"-"`
}

// At returns the place that decides a field of the release's component: in the catalog if the plan
// was just made, and otherwise in bundle.yaml.
func (r *Release) At(field ...string) diag.Pos {
	if r.Ref == nil {
		return r.Origin.At(append([]string{"chart"}, field...)...)
	}
	if r.Ref.Node.Get(field...) == nil || len(field) == 0 {
		return r.Ref.At("name")
	}
	return r.Ref.At(field...)
}

// Source returns the repository that the recipe names.
func (c *Chart) Source() string { return cmp.Or(c.MirrorOf, c.Repository) }

// Clone returns a plan whose releases and charts can be changed without changing p's.
func (p *Plan) Clone() *Plan {
	out := *p
	out.Releases = make([]*Release, len(p.Releases))
	for i, r := range p.Releases {
		out.Releases[i] = new(*r)
		if r.Chart != nil {
			out.Releases[i].Chart = new(*r.Chart)
		}
	}
	return &out
}

// IsOCI reports whether the chart's repository is an OCI registry.
func (c *Chart) IsOCI() bool { return strings.HasPrefix(c.Repository, "oci://") }

// Reference returns the repository and name as one address.
func (c *Chart) Reference() string { return strings.TrimRight(c.Repository, "/") + "/" + c.Name }

// KubeVersion returns the condition that the cluster's version must meet, or "".
func (p *Plan) KubeVersion() string {
	for _, c := range p.Constraints {
		if c.Name == spec.KubeVersionConstraint && !c.IsWarning() {
			return c.Value
		}
	}
	return ""
}

// BaseFunc returns the files of a component's remote Kustomize base, or reports why not.
type BaseFunc func(*spec.Ref, *diag.List) fs.FS

// Make returns the plan for a recipe, or nil if there is an error.
func Make(r *resolve.Recipe, settings Settings, base BaseFunc) (*Plan, diag.List) {
	var d diag.List
	f := parseFlags(r, settings, &d)
	p := &Plan{
		Name: cmp.Or(settings.Name, DefaultName), Named: settings.Name != "" && settings.Name != DefaultName,
		Criteria: r.Criteria, Constraints: r.Constraints, Recipe: r.Only(f.enabled(r, &d)),
	}
	if !kube.IsLabel(p.Name) {
		d.Errorf(settings.at("name", p.Name), "%q cannot name a bundle", p.Name).WithHint("use up to 63 lower-case letters, digits and dashes")
	}
	references := ReferencesOf(r, p.Name)
	for _, name := range p.Recipe.DeploymentOrder {
		c := component{recipe: p.Recipe, ref: r.Ref(name), entry: r.Catalog.Entry(name), flags: f, base: base, references: references, d: &d}
		p.Releases = append(p.Releases, c.releases()...)
	}
	f.warnUnused(&d)
	for i, release := range p.Releases {
		release.Folder = fmt.Sprintf("%03d-%s", i+1, release.Name)
	}
	checkNames(p.Releases, &d)
	p.Link(&d)
	if d.HasErrors() {
		return nil, d
	}
	return p, d
}
