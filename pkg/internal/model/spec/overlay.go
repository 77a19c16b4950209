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
	// Names the overlay.
	Metadata Metadata `json:"metadata" required:"true"`
	// When the overlay applies and what it sets.
	Spec OverlaySpec `json:"spec"`
	// Builtin is true for an overlay of the built-in catalog.
	Builtin bool `json:"-"`
}

// Name returns the overlay's name.
func (o *Overlay) Name() string { return o.Metadata.Name }

// OverlaySpec is what an overlay sets.
type OverlaySpec struct {
	yml.Origin
	// The overlay that this one inherits from. The overlay named base always applies.
	Base string `json:"base,omitempty"`
	// The clusters that the overlay applies to. Without it the overlay applies only as a parent.
	Criteria *Criteria `json:"criteria,omitempty"`
	// What else must be true of a cluster that the overlay applies to. Any other is refused.
	Requires []Requirement `json:"requires,omitempty"`
	// Mixins to apply after all overlays.
	Mixins []string `json:"mixins,omitempty"`
	// What must be true of the cluster.
	Constraints []Constraint `json:"constraints,omitempty"`
	// Components to add or change.
	ComponentRefs []Ref `json:"componentRefs,omitempty"`
	// What the GPU nodes must be built with. The talos and omni deployers write it.
	Machine *Machine `json:"machine,omitempty"`
	// Checks for other tools. They are merged and carried, never run.
	Validation *Validation `json:"validation,omitempty"`
}

// Requirement lists the values that criteria may have. The value any allows leaving one out.
type Requirement struct {
	yml.Origin
	// The services that are allowed.
	Service []string `json:"service,omitempty"`
	// The accelerators that are allowed.
	Accelerator []string `json:"accelerator,omitempty"`
	// The operating systems that are allowed.
	OS []string `json:"os,omitempty"`
	// The intents that are allowed.
	Intent []string `json:"intent,omitempty"`
	// The platforms that are allowed.
	Platform []string `json:"platform,omitempty"`
	// Why any other value makes no sense.
	Reason string `json:"reason" required:"true"`
}

// Mixin is a fragment that overlays share.
type Mixin struct {
	yml.Origin
	Header
	// Names the mixin.
	Metadata Metadata `json:"metadata" required:"true"`
	// What the mixin sets.
	Spec MixinSpec `json:"spec"`
}

// Name returns the mixin's name.
func (m *Mixin) Name() string { return m.Metadata.Name }

// MixinSpec is what a mixin sets.
type MixinSpec struct {
	yml.Origin
	// What must be true of the cluster. No overlay or other mixin may use the same names.
	Constraints []Constraint `json:"constraints,omitempty"`
	// Components to add. On one that is already there, only namespace, manifestFiles and preManifestFiles may be
	// set.
	ComponentRefs []Ref `json:"componentRefs,omitempty"`
	// What the GPU nodes must be built with. The talos and omni deployers write it.
	Machine *Machine `json:"machine,omitempty"`
}

// Constraint is a condition on one reading of a cluster.
type Constraint struct {
	yml.Origin
	// The reading, as Type.subtype.key, such as K8s.server.version.
	Name string `json:"name" required:"true"`
	// An optional operator (>= <= > < == !=) and an operand.
	Value string `json:"value" required:"true"`
	// With warning, a failure does not stop the run.
	Severity string `json:"severity,omitempty"`
	// What to do when the constraint fails.
	Remediation string `json:"remediation,omitempty"`
	// The unit of the operand. It is only carried.
	Unit string `json:"unit,omitempty"`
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
	// The component, and the name of its Helm release.
	Name string `json:"name" required:"true"`
	// Apply this entry only if the component is otherwise in the recipe.
	Optional bool `json:"optional,omitempty"`
	// Helm or Kustomize. It is inferred when absent.
	Type string `json:"type"`
	// The namespace of the component's releases.
	Namespace string `json:"namespace,omitempty"`
	// A chart repository (https:// or oci://), a chart in the catalog (file://), or a Git repository for
	// Kustomize.
	Source string `json:"source"`
	// The chart's name in its repository. The default is the component's name.
	Chart string `json:"chart,omitempty"`
	// The chart's version.
	Version string `json:"version,omitempty"`
	// The Git revision of a Kustomize source.
	Tag string `json:"tag,omitempty"`
	// The folder with the kustomization, in the source or else in the catalog.
	Path string `json:"path,omitempty"`
	// Patch files in the catalog, applied to the Kustomize output.
	Patches []string `json:"patches,omitempty"`
	// A values file in the catalog, laid over components/NAME/values.yaml.
	ValuesFile string `json:"valuesFile,omitempty"`
	// Values laid over the values files. A null removes a value; enabled: false disables the component.
	Overrides *yml.Node `json:"overrides,omitempty"`
	// Components that must be installed first.
	DependencyRefs []string `json:"dependencyRefs,omitempty"`
	// Manifests in the catalog, installed before the chart.
	PreManifestFiles []string `json:"preManifestFiles,omitempty"`
	// Manifests in the catalog, installed after the chart or in its place.
	ManifestFiles []string `json:"manifestFiles,omitempty"`
	Delivery
	// Warnings of aicr check that are accepted for this component.
	Waivers []Waiver `json:"waivers,omitempty"`
	// Objects that other tools look for. They are only carried.
	ExpectedResources []Resource `json:"expectedResources,omitempty"`
	// For other tools. It is only carried.
	Cleanup bool `json:"cleanup,omitempty"`
	// For other tools. It is only carried.
	HealthCheckAsserts string `json:"healthCheckAsserts,omitempty"`
	// For other tools. It is only carried.
	HealthCheckSkip bool `json:"healthCheckSkip,omitempty"`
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
	// The warning's code, such as dead-value.
	Code string `json:"code" required:"true"`
	// The value's path, or the object as Kind/name. Without it, every warning with the code is waived.
	Subject string `json:"subject,omitempty"`
	// Why the warning does not matter.
	Reason string `json:"reason" required:"true"`
}

// Resource names a Kubernetes object.
type Resource struct {
	// The object's kind.
	Kind string `json:"kind"`
	// The object's name.
	Name string `json:"name"`
	// The object's namespace.
	Namespace string `json:"namespace,omitempty"`
}

// Validation lists checks by phase.
type Validation struct {
	// Checks before the install.
	Readiness *Phase `json:"readiness,omitempty"`
	// Checks of the install.
	Deployment *Phase `json:"deployment,omitempty"`
	// Benchmarks.
	Performance *Phase `json:"performance,omitempty"`
	// Conformance checks.
	Conformance *Phase `json:"conformance,omitempty"`
}

// Phase is one group of checks.
type Phase struct {
	// How long the phase may take.
	Timeout string `json:"timeout,omitempty"`
	// The component that the phase needs.
	Infrastructure string `json:"infrastructure,omitempty"`
	// Names of checks. An empty list clears the inherited ones.
	Checks []string `json:"checks,omitempty"`
	// Thresholds. An empty list clears the inherited ones.
	Constraints []Constraint `json:"constraints,omitempty"`
	// The nodes that the phase runs on.
	NodeSelection *NodeSelection `json:"nodeSelection,omitempty"`
}

// NodeSelection picks the nodes of a Phase.
type NodeSelection struct {
	// Node labels.
	Selector map[string]string `json:"selector,omitempty"`
	// The most nodes to use.
	MaxNodes int `json:"maxNodes,omitempty"`
	// Nodes to leave out.
	ExcludeNodes []string `json:"excludeNodes,omitempty"`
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
