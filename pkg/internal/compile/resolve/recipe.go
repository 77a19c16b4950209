// Package resolve turns a catalog and a description of a cluster into a recipe.
package resolve

import (
	"fmt"
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/compile/catalog"
	"github.com/aicr/aicr/pkg/internal/model/spec"
	"github.com/aicr/aicr/pkg/internal/store/textfile"
)

// Recipe is the components of one cluster, with their order. It does not change once resolved.
type Recipe struct {
	yml.Origin
	spec.Header
	Metadata Metadata      `json:"metadata" doc:"How the recipe came about."`
	Criteria spec.Criteria `json:"criteria" doc:"The cluster that the recipe is for."`
	Content
	DeploymentOrder []string `json:"deploymentOrder,omitempty" doc:"The enabled components, in install order."`

	Catalog *catalog.Catalog `json:"-"`
	// Overlays and Mixins are those that applied, in order. A recipe read from a file has none.
	Overlays []*spec.Overlay `json:"-"`
	Mixins   []*spec.Mixin   `json:"-"`
}

// Content is what overlays and mixins contribute.
type Content struct {
	Constraints   []spec.Constraint `json:"constraints,omitempty" doc:"What must be true of the cluster."`
	ComponentRefs []*spec.Ref       `json:"componentRefs" doc:"The components, by name."`
	Machine       *spec.Machine     `json:"machine,omitempty" doc:"What the GPU nodes must be built with. The talos and omni deployers write it."`
	Validation    *spec.Validation  `json:"validation,omitempty" doc:"Checks for other tools."`
}

// Metadata says how a recipe came about.
type Metadata struct {
	Version            string              `json:"version,omitempty" doc:"The version of the tool that wrote the recipe."`
	AppliedOverlays    []string            `json:"appliedOverlays,omitempty" doc:"The overlays that were merged, in order."`
	ExcludedOverlays   []*yml.Node         `json:"excludedOverlays,omitempty" doc:"Written by NVIDIA AICR. It is only carried."`
	ConstraintWarnings []ConstraintWarning `json:"constraintWarnings,omitempty" doc:"Constraints that the snapshot failed without stopping the run."`
	Catalog            *catalog.Use        `json:"catalog,omitempty" doc:"The layers that the recipe must be bundled with."`
}

// ConstraintWarning records a failed constraint.
type ConstraintWarning struct {
	Overlay    string `json:"overlay,omitempty" doc:"Where the constraint was set."`
	Constraint string `json:"constraint" doc:"The constraint's name."`
	Expected   string `json:"expected" doc:"The constraint's value."`
	Actual     string `json:"actual,omitempty" doc:"The snapshot's reading."`
	Reason     string `json:"reason,omitempty" doc:"Why it failed."`
}

// Handle carries a recipe through a public package without exposing its fields.
type Handle struct{ recipe *Recipe }

// Seal returns the recipe as a Handle.
func (r *Recipe) Seal() Handle { return Handle{r} }

// Open returns the recipe.
func (h Handle) Open() *Recipe { return h.recipe }

// Ref returns the component of that name, or nil.
func (r *Recipe) Ref(name string) *spec.Ref {
	i, found := slices.BinarySearchFunc(r.ComponentRefs, name, func(ref *spec.Ref, name string) int { return strings.Compare(ref.Name, name) })
	if !found {
		return nil
	}
	return r.ComponentRefs[i]
}

// Names returns the names of all components, enabled or not.
func (r *Recipe) Names() []string {
	names := make([]string, len(r.ComponentRefs))
	for i, ref := range r.ComponentRefs {
		names[i] = ref.Name
	}
	return names
}

// Only returns the recipe with just the given components, in that order, and no edge to any other.
func (r *Recipe) Only(order []string) *Recipe {
	kept := make(map[string]bool, len(order))
	for _, name := range order {
		kept[name] = true
	}
	out := *r
	out.DeploymentOrder = order
	out.ComponentRefs = nil
	for _, ref := range r.ComponentRefs {
		if kept[ref.Name] {
			pruned := *ref
			pruned.DependencyRefs = slices.DeleteFunc(slices.Clone(ref.DependencyRefs), func(name string) bool { return !kept[name] })
			out.ComponentRefs = append(out.ComponentRefs, &pruned)
		}
	}
	return &out
}

// Read returns the recipe in a file, or nil. Registry defaults are not applied again.
func Read(c *catalog.Catalog, name string) (*Recipe, diag.List) {
	var d diag.List
	src := textfile.Read(name, "recipe", &d)
	if src == nil {
		return nil, d
	}
	src.Role = "recipe"
	doc := yml.ParseOne(src, &d)
	r := &Recipe{Catalog: c}
	if doc == nil || !spec.DecodeDocument(doc, spec.KindRecipe, spec.APIVersions(), r, &d) {
		return nil, d
	}
	catalog.CheckLists(doc, &d)
	checkUse(r.Metadata.Catalog, c.Use, &d)
	if d.HasErrors() {
		return nil, d
	}
	r.Header = spec.Header{APIVersion: spec.RecipeAPIVersion, Kind: spec.KindRecipe}
	r.Criteria.Normalize()
	r.finish(&d)
	r.DeploymentOrder = r.storedOrder(&d)
	if d.HasErrors() {
		return nil, d
	}
	return r, d
}

func checkUse(recorded *catalog.Use, given catalog.Use, d *diag.List) {
	if recorded == nil || recorded.Builtin == given.Builtin && recorded.DataLayers == given.DataLayers {
		return
	}
	describe := func(use catalog.Use) string {
		builtin := "with the built-in catalog"
		if !use.Builtin {
			builtin = "--external-only"
		}
		return fmt.Sprintf("%d --data and %s", use.DataLayers, builtin)
	}
	d.Errorf(recorded.At(), "the recipe was resolved with %s, but this run has %s", describe(*recorded), describe(given)).
		WithHint("a recipe holds only paths into its catalog, so give the same --data and --external-only flags again")
}

// finish sorts and checks the content, wherever it came from.
func (r *Recipe) finish(d *diag.List) {
	slices.SortFunc(r.ComponentRefs, func(a, b *spec.Ref) int { return strings.Compare(a.Name, b.Name) })
	slices.SortFunc(r.Constraints, func(a, b spec.Constraint) int { return strings.Compare(a.Name, b.Name) })
	for _, ref := range r.ComponentRefs {
		if ref.Overrides.IsEmpty() {
			ref.Overrides = nil
		}
		ref.Optional, ref.Type = false, typeOf(ref.Node, r.Catalog.Entry(ref.Name))
		if ref.Enabled() {
			checkRef(r.Catalog, ref, d)
		}
	}
	for i := range r.Constraints {
		checkConstraint(&r.Constraints[i], d)
	}
}
