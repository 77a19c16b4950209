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
	spec.Recipe

	Catalog *catalog.Catalog `json:"-"`
	// Overlays and Mixins are those that applied, in order. A recipe read from a file has none.
	Overlays []*spec.Overlay `json:"-"`
	Mixins   []*spec.Mixin   `json:"-"`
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
	if doc == nil || !spec.DecodeDocument(doc, spec.KindRecipe, spec.APIVersions(), &r.Recipe, &d) {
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

func checkUse(recorded *spec.CatalogUse, given spec.CatalogUse, d *diag.List) {
	if recorded == nil || recorded.Builtin == given.Builtin && recorded.DataLayers == given.DataLayers {
		return
	}
	describe := func(use spec.CatalogUse) string {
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
