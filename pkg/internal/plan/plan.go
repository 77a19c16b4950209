// Package plan turns a recipe into ordered releases. It settles order, namespaces, final values
// and waits once, for every output format.
package plan

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/catalog"
	"github.com/aicr/aicr/pkg/internal/chart"
	"github.com/aicr/aicr/pkg/internal/kube"
	"github.com/aicr/aicr/pkg/internal/resolve"
	"github.com/aicr/aicr/pkg/internal/values"
)

// DefaultName is the name of a bundle that was given none.
const DefaultName = "default"

// Plan is everything that a bundle installs. Its tagged fields are what bundle.yaml records.
type Plan struct {
	Name string `json:"name" required:"true"`
	// Named is true if the name was chosen, so that it tells this bundle from others.
	Named       bool                 `json:"named,omitempty"`
	Criteria    catalog.Criteria     `json:"criteria"`
	Constraints []catalog.Constraint `json:"constraints,omitempty"`
	Releases    []*Release           `json:"releases" required:"true"`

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
	Name      string `json:"name" required:"true"`
	Folder    string `json:"folder" required:"true"`
	Component string `json:"component" required:"true"`
	Phase     Phase  `json:"phase" required:"true"`
	Namespace string `json:"namespace" required:"true"`
	// CreateNamespace is true if neither this release nor an earlier one declares Namespace.
	CreateNamespace bool `json:"createNamespace"`
	// Declares names the Namespaces.
	Declares []string `json:"declares,omitempty"`
	// Needs are the earlier releases that must be ready first.
	Needs []string `json:"needs,omitempty"`
	// Chart is nil for a release that is made of Manifests.
	Chart   *Chart           `json:"chart,omitempty"`
	Wait    bool             `json:"wait"`
	Timeout catalog.Duration `json:"timeout"`
	Retries int              `json:"retries"`
	// OwnsCRDs is true if the chart's crds/ are to be upgraded with it.
	OwnsCRDs bool `json:"ownsCRDs,omitempty"`

	// Values and ClusterValues are the chart's; ClusterValues are those that operators may edit.
	Values        *values.Node `json:"-"`
	ClusterValues *values.Node `json:"-"`
	// Namespaces are applied before the release, outside Helm.
	Namespaces []kube.Object `json:"-"`
	Manifests  []Manifest    `json:"-"`
	// Ref and Entry are the component in the recipe and in the registry.
	Ref   *catalog.Ref       `json:"-"`
	Entry *catalog.Component `json:"-"`
}

// Manifest is the rendered objects of one file.
type Manifest struct {
	// Name is the file's base name.
	Name    string
	Objects []kube.Object
}

// Chart is a Helm chart in a repository, in the bundle, or both.
type Chart struct {
	// Repository is empty for a chart from the catalog.
	Repository string `json:"repository,omitempty"`
	Name       string `json:"name" required:"true"`
	Version    string `json:"version" required:"true"`
	// Digest is the archive's SHA-256, where it is known.
	Digest string `json:"digest,omitempty"`
	// Path is the chart's archive or folder within the release's folder, if the bundle holds it.
	Path string `json:"path,omitempty"`

	// Archive or Files is what lies at Path.
	Archive []byte      `json:"-"`
	Files   chart.Files `json:"-"`
}

// IsOCI reports whether the chart's repository is an OCI registry.
func (c *Chart) IsOCI() bool { return strings.HasPrefix(c.Repository, "oci://") }

// Reference returns the repository and name as one address.
func (c *Chart) Reference() string { return strings.TrimRight(c.Repository, "/") + "/" + c.Name }

// KubeVersion returns the condition that the cluster's version must meet, or "".
func (p *Plan) KubeVersion() string {
	for _, c := range p.Constraints {
		if c.Name == resolve.KubeVersionConstraint && !c.IsWarning() {
			return c.Value
		}
	}
	return ""
}

// Make returns the plan for a recipe, or nil if there is an error.
func Make(r *resolve.Recipe, settings Settings) (*Plan, diag.List) {
	var d diag.List
	f := parseFlags(r, settings, &d)
	p := &Plan{
		Name: cmp.Or(settings.Name, DefaultName), Named: settings.Name != "",
		Criteria: r.Criteria, Constraints: r.Constraints, Recipe: r.Only(f.enabled(r, &d)),
	}
	if !kube.IsLabel(p.Name) {
		d.Errorf(settings.at("name", p.Name), "%q cannot name a bundle", p.Name).WithHint("use up to 63 lower-case letters, digits and dashes")
	}
	for _, name := range p.Recipe.DeploymentOrder {
		c := component{recipe: p.Recipe, ref: r.Ref(name), entry: r.Catalog.Entry(name), flags: f, d: &d}
		p.Releases = append(p.Releases, c.releases()...)
	}
	f.warnUnused(&d)
	for i, release := range p.Releases {
		release.Folder = fmt.Sprintf("%03d-%s", i+1, release.Name)
	}
	checkNames(p.Releases, &d)
	link(p.Releases, &d)
	if d.HasErrors() {
		return nil, d
	}
	return p, d
}
