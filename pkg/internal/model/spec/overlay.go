package spec

import (
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/yml"
)

// Overlay is a layer of a recipe that applies when its criteria match.
type Overlay struct {
	yml.Origin
	Header
	Metadata Metadata    `json:"metadata" required:"true" doc:"Names the overlay."`
	Spec     OverlaySpec `json:"spec" doc:"When the overlay applies and what it sets."`
	// Builtin is true for an overlay of the built-in catalog.
	Builtin bool `json:"-"`
}

// Name returns the overlay's name.
func (o *Overlay) Name() string { return o.Metadata.Name }

// OverlaySpec is what an overlay sets.
type OverlaySpec struct {
	yml.Origin
	Base          string        `json:"base,omitempty" doc:"The overlay that this one inherits from. The overlay named base always applies."`
	Criteria      *Criteria     `json:"criteria,omitempty" doc:"The clusters that the overlay applies to. Without it the overlay applies only as a parent."`
	Requires      []Requirement `json:"requires,omitempty" doc:"What else must be true of a cluster that the overlay applies to. Any other is refused."`
	Mixins        []string      `json:"mixins,omitempty" doc:"Mixins to apply after all overlays."`
	Constraints   []Constraint  `json:"constraints,omitempty" doc:"What must be true of the cluster."`
	ComponentRefs []Ref         `json:"componentRefs,omitempty" doc:"Components to add or change."`
	Machine       *Machine      `json:"machine,omitempty" doc:"What the GPU nodes must be built with. The talos and omni deployers write it."`
	Validation    *Validation   `json:"validation,omitempty" doc:"Checks for other tools. They are merged and carried, never run."`
}

// Requirement lists the values that criteria may have. The value any allows leaving one out.
type Requirement struct {
	yml.Origin
	Service     []string `json:"service,omitempty" doc:"The services that are allowed."`
	Accelerator []string `json:"accelerator,omitempty" doc:"The accelerators that are allowed."`
	OS          []string `json:"os,omitempty" doc:"The operating systems that are allowed."`
	Intent      []string `json:"intent,omitempty" doc:"The intents that are allowed."`
	Platform    []string `json:"platform,omitempty" doc:"The platforms that are allowed."`
	Reason      string   `json:"reason" required:"true" doc:"Why any other value makes no sense."`
}

// Mixin is a fragment that overlays share.
type Mixin struct {
	yml.Origin
	Header
	Metadata Metadata  `json:"metadata" required:"true" doc:"Names the mixin."`
	Spec     MixinSpec `json:"spec" doc:"What the mixin sets."`
}

// Name returns the mixin's name.
func (m *Mixin) Name() string { return m.Metadata.Name }

// MixinSpec is what a mixin sets.
type MixinSpec struct {
	yml.Origin
	Constraints   []Constraint `json:"constraints,omitempty" doc:"What must be true of the cluster. No overlay or other mixin may use the same names."`
	ComponentRefs []Ref        `json:"componentRefs,omitempty" doc:"Components to add. On one that is already there, only namespace, manifestFiles and preManifestFiles may be set."`
	Machine       *Machine     `json:"machine,omitempty" doc:"What the GPU nodes must be built with. The talos and omni deployers write it."`
}

// Constraint is a condition on one reading of a cluster.
type Constraint struct {
	yml.Origin
	Name        string `json:"name" required:"true" doc:"The reading, as Type.subtype.key, such as K8s.server.version."`
	Value       string `json:"value" required:"true" doc:"An optional operator (>= <= > < == !=) and an operand."`
	Severity    string `json:"severity,omitempty" doc:"With warning, a failure does not stop the run."`
	Remediation string `json:"remediation,omitempty" doc:"What to do when the constraint fails."`
	Unit        string `json:"unit,omitempty" doc:"The unit of the operand. It is only carried."`
}

// IsWarning reports whether a failure of the constraint lets the run go on.
func (c *Constraint) IsWarning() bool { return strings.EqualFold(c.Severity, "warning") }

// The types of component.
const (
	TypeHelm      = "Helm"
	TypeKustomize = "Kustomize"
)

// Ref is a component as a recipe uses it.
type Ref struct {
	yml.Origin
	Name             string    `json:"name" required:"true" doc:"The component, and the name of its Helm release."`
	Optional         bool      `json:"optional,omitempty" doc:"Apply this entry only if the component is otherwise in the recipe."`
	Type             string    `json:"type" doc:"Helm or Kustomize. It is inferred when absent."`
	Namespace        string    `json:"namespace,omitempty" doc:"The namespace of the component's releases."`
	Source           string    `json:"source" doc:"A chart repository (https:// or oci://), a chart in the catalog (file://), or a Git repository for Kustomize."`
	Chart            string    `json:"chart,omitempty" doc:"The chart's name in its repository. The default is the component's name."`
	Version          string    `json:"version,omitempty" doc:"The chart's version."`
	Tag              string    `json:"tag,omitempty" doc:"The Git revision of a Kustomize source."`
	Path             string    `json:"path,omitempty" doc:"The folder with the kustomization, in the source or else in the catalog."`
	Patches          []string  `json:"patches,omitempty" doc:"Patch files in the catalog, applied to the Kustomize output."`
	ValuesFile       string    `json:"valuesFile,omitempty" doc:"A values file in the catalog, laid over components/NAME/values.yaml."`
	Overrides        *yml.Node `json:"overrides,omitempty" doc:"Values laid over the values files. A null removes a value; enabled: false disables the component."`
	DependencyRefs   []string  `json:"dependencyRefs,omitempty" doc:"Components that must be installed first."`
	PreManifestFiles []string  `json:"preManifestFiles,omitempty" doc:"Manifests in the catalog, installed before the chart."`
	ManifestFiles    []string  `json:"manifestFiles,omitempty" doc:"Manifests in the catalog, installed after the chart or in its place."`
	Delivery
	Waivers            []Waiver   `json:"waivers,omitempty" doc:"Warnings of aicr check that are accepted for this component."`
	ExpectedResources  []Resource `json:"expectedResources,omitempty" doc:"Objects that other tools look for. They are only carried."`
	Cleanup            bool       `json:"cleanup,omitempty" doc:"For other tools. It is only carried."`
	HealthCheckAsserts string     `json:"healthCheckAsserts,omitempty" doc:"For other tools. It is only carried."`
	HealthCheckSkip    bool       `json:"healthCheckSkip,omitempty" doc:"For other tools. It is only carried."`
}

// Enabled reports whether the recipe leaves the component switched on.
func (r *Ref) Enabled() bool { return !r.Overrides.Get("enabled").IsFalse() }

// ItemAt returns the position of item i of one of the ref's lists.
func (r *Ref) ItemAt(field string, i int) diag.Pos {
	return r.Node.Lookup(yml.Path{yml.Key(field), yml.Index(i)}).At()
}

// LocalSource returns the catalog path of a file:// source. For Kustomize, file:/// is a Git address.
func (r *Ref) LocalSource() (string, bool) {
	path, ok := strings.CutPrefix(r.Source, "file://")
	return path, ok && (r.Type != TypeKustomize || !strings.HasPrefix(path, "/"))
}

// Waiver accepts a warning of aicr check.
type Waiver struct {
	yml.Origin
	Code    string `json:"code" required:"true" doc:"The warning's code, such as dead-value."`
	Subject string `json:"subject,omitempty" doc:"The value's path, or the object as Kind/name. Without it, every warning with the code is waived."`
	Reason  string `json:"reason" required:"true" doc:"Why the warning does not matter."`
}

// Resource names a Kubernetes object.
type Resource struct {
	Kind      string `json:"kind" doc:"The object's kind."`
	Name      string `json:"name" doc:"The object's name."`
	Namespace string `json:"namespace,omitempty" doc:"The object's namespace."`
}

// Validation lists checks by phase.
type Validation struct {
	Readiness   *Phase `json:"readiness,omitempty" doc:"Checks before the install."`
	Deployment  *Phase `json:"deployment,omitempty" doc:"Checks of the install."`
	Performance *Phase `json:"performance,omitempty" doc:"Benchmarks."`
	Conformance *Phase `json:"conformance,omitempty" doc:"Conformance checks."`
}

// Phase is one group of checks.
type Phase struct {
	Timeout        string         `json:"timeout,omitempty" doc:"How long the phase may take."`
	Infrastructure string         `json:"infrastructure,omitempty" doc:"The component that the phase needs."`
	Checks         []string       `json:"checks,omitempty" doc:"Names of checks. An empty list clears the inherited ones."`
	Constraints    []Constraint   `json:"constraints,omitempty" doc:"Thresholds. An empty list clears the inherited ones."`
	NodeSelection  *NodeSelection `json:"nodeSelection,omitempty" doc:"The nodes that the phase runs on."`
}

// NodeSelection picks the nodes of a Phase.
type NodeSelection struct {
	Selector     map[string]string `json:"selector,omitempty" doc:"Node labels."`
	MaxNodes     int               `json:"maxNodes,omitempty" doc:"The most nodes to use."`
	ExcludeNodes []string          `json:"excludeNodes,omitempty" doc:"Nodes to leave out."`
}

// ReportRepeats reports each name that a list of named entries holds twice.
func ReportRepeats(list *yml.Node, what string, d *diag.List) {
	if len(list.List()) < 2 {
		return
	}
	first := map[string]*yml.Node{}
	for _, item := range list.Items {
		name := item.Get("name")
		if earlier := first[name.Str()]; earlier != nil {
			d.Errorf(name.Pos, "%s %q is listed twice", what, name.Text).WithNote(earlier.Pos, "first listed here").
				WithHint("join the two entries")
		} else if name.Str() != "" {
			first[name.Text] = name
		}
	}
}
