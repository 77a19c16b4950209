package layout

import (
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/fileset"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/compile/render"
	"github.com/aicr/aicr/pkg/internal/model/plan"
	"github.com/aicr/aicr/pkg/internal/model/spec"
)

// Flattener is a Target of rendered manifests. Flatten is given a plan with all its charts, and
// sets each release's Rendered before Emit.
type Flattener interface {
	Flatten(p *plan.Plan, cluster render.Cluster, d *diag.List)
}

// AddSteps adds a release's rendered steps to its folder.
func AddSteps(files fileset.Set, r *plan.Release) {
	for _, step := range r.Rendered.Steps {
		files.Add(r.Folder+"/"+step.File, kube.Encode(step.Objects))
	}
}

// ReadSteps is the inverse of AddSteps.
func (s Stored) ReadSteps(r *plan.Release, d *diag.List) {
	FillSteps(r, d, func(step plan.Step) []kube.Object { return s.Objects(r.Folder+"/"+step.File, d) })
}

// FillSteps gives a release of bundle.yaml the objects of its steps, which then stand for its chart.
func FillSteps(r *plan.Release, d *diag.List, objectsOf func(plan.Step) []kube.Object) {
	if r.Rendered == nil {
		d.Errorf(r.At(), "release %s has no rendered steps", r.Name).WithHint("build the bundle again")
		return
	}
	r.Chart = nil
	r.OwnsCRDs = true
	for i, step := range r.Rendered.Steps {
		r.Rendered.Steps[i].Objects = objectsOf(step)
		r.Add(step.File, r.Rendered.Steps[i].Objects)
	}
}

// UniteNamespaces gives each copy of a Namespace what all the releases say of it, for an engine
// that takes only the first.
func UniteNamespaces(releases []*plan.Release) {
	var declared []kube.Object
	for _, r := range releases {
		declared = append(declared, slices.DeleteFunc(r.Rendered.Objects(), func(o kube.Object) bool {
			return !o.IsNamespace() || o.Annotation(render.ImpliedAnnotation) != ""
		})...)
	}
	merged, names := plan.MergeNamespaces(declared)
	for _, r := range releases {
		for _, step := range r.Rendered.Steps {
			for i, o := range step.Objects {
				if at := slices.Index(names, o.Name()); at >= 0 && o.IsNamespace() {
					step.Objects[i] = merged[at]
				}
			}
		}
	}
}

// Identity returns what a cluster tells objects apart by.
func Identity(o kube.Object) [4]string {
	return [4]string{kube.Group(o.APIVersion()), o.Kind(), o.Namespace(), o.Name()}
}

// Alike reports whether one object can stand for the other, as an account does that a chart
// repeats for its pre and post hooks.
func Alike(a, b kube.Object) bool {
	return yml.Equal(a.WithAnnotation(render.HookAnnotation, "").Node, b.WithAnnotation(render.HookAnnotation, "").Node)
}

// CheckRepeats reports objects that differ from an earlier one of their name, which alone is applied.
func CheckRepeats(releases []*plan.Release, d *diag.List) {
	type holder struct {
		release *plan.Release
		object  kube.Object
	}
	seen := map[[4]string]holder{}
	for _, r := range releases {
		for _, o := range r.Rendered.Objects() {
			first, again := seen[Identity(o)]
			switch {
			case !again:
				seen[Identity(o)] = holder{r, o}
			case o.IsCRD() && !yml.Equal(o.Node.Get("spec"), first.object.Node.Get("spec")):
				d.Warnf(r.At(), "the CRD %s of %s is not applied, and differs from the one in %s", o.Name(), r.Name, first.release.Name).WithHint("keep it in one place")
			case !o.IsCRD() && !o.IsNamespace() && !Alike(o, first.object):
				d.Errorf(r.At(), "%s %s is in the bundle twice, and differs: in %s and in %s", o.Kind(), o.Name(), first.release.Name, r.Name).WithHint("keep it in one place")
			}
		}
	}
}

// CheckUnordered reports what goes wrong when an engine applies releases all at once, as Talos and Omni do.
func CheckUnordered(engine string, releases []*plan.Release, d *diag.List) {
	scopes := kube.NewScopes()
	namespaces := append(kube.BuiltinNamespaces(), "")
	for _, r := range releases {
		for _, o := range r.Rendered.Objects() {
			scopes.Learn(o.Defines())
			if o.IsNamespace() {
				namespaces = append(namespaces, o.Name())
			}
		}
	}
	for _, r := range releases {
		var hooks, strangers []string
		for _, o := range r.Rendered.Objects() {
			if o.Annotation(render.HookAnnotation) != "" {
				hooks = append(hooks, o.Kind()+"/"+o.Name())
			}
			if _, known := scopes.Of(o); !known {
				strangers = append(strangers, o.Kind()+"/"+o.Name())
			}
			if !slices.Contains(namespaces, o.Namespace()) {
				namespaces = append(namespaces, o.Namespace()) // once is enough
				d.Warnf(r.At(), "nothing that %s applies creates the namespace %s, of %s/%s in %s", engine, o.Namespace(), o.Kind(), o.Name(), r.Name).
					WithHint("until it exists, that blocks other objects too; declare it in the component's manifests")
			}
		}
		if hooks != nil && render.HooksOf(r) == "" {
			d.Errorf(r.At(), "%s keeps no order, and %s has install hooks: %s", engine, r.Name, strings.Join(hooks, ", ")).
				WithHint("give the component `hooks: keep` to apply them as ordinary objects, or `hooks: drop`")
		}
		if strangers != nil {
			d.Warnf(r.At(), "nothing that %s applies has the CRD of %s, in %s", engine, strings.Join(slices.Compact(strangers), ", "), r.Name).
				WithHint("if an operator creates that CRD, this can block the operator itself; apply it afterwards with `aicr sync`")
		}
	}
}

// MachinePatch returns the Talos config patch for the GPU nodes, or nil if they need none.
func MachinePatch(m *spec.Machine) []byte {
	if m == nil || len(m.KernelModules)+len(m.Sysctls) == 0 {
		return nil
	}
	type kernel struct {
		Modules []spec.KernelModule `json:"modules,omitempty"`
	}
	var patch struct {
		Machine struct {
			Kernel  kernel            `json:"kernel,omitempty"`
			Sysctls map[string]string `json:"sysctls,omitempty"`
		} `json:"machine"`
	}
	patch.Machine.Kernel.Modules = m.KernelModules
	patch.Machine.Sysctls = m.Sysctls
	return yml.Marshal(patch)
}

type schematic struct {
	Customization struct {
		SystemExtensions struct {
			OfficialExtensions []string `json:"officialExtensions"`
		} `json:"systemExtensions"`
	} `json:"customization"`
}

// Schematic returns the Talos Image Factory's description of an image with the machine's extensions.
func Schematic(m *spec.Machine) []byte {
	var image schematic
	if m != nil {
		image.Customization.SystemExtensions.OfficialExtensions = slices.Sorted(slices.Values(m.Extensions))
	}
	return yml.Marshal(image)
}

// DroppedHooks returns the part of a README that lists the hooks which were left out, if any were.
func DroppedHooks(p *plan.Plan) string {
	var lines string
	for _, r := range p.Releases {
		for _, hook := range r.Rendered.DroppedHooks {
			lines += "- " + r.Name + ": " + Code(hook) + "\n"
		}
	}
	if lines == "" {
		return ""
	}
	return "\n## Hooks that are left out\n\n" + lines
}
