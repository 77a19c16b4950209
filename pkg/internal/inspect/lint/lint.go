// Package lint finds what is wrong or idle in a whole catalog, beyond any one recipe.
package lint

import (
	"cmp"
	"io/fs"
	"maps"
	"slices"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/compile/catalog"
	"github.com/aicr/aicr/pkg/internal/compile/resolve"
	"github.com/aicr/aicr/pkg/internal/model/plan"
	"github.com/aicr/aicr/pkg/internal/model/spec"
)

// The codes of findings.
const (
	DoesNotLoad        = "does-not-load"
	RecipeWarning      = "recipe-warning"
	DoesNotResolve     = "does-not-resolve"
	DoesNotBundle      = "does-not-bundle"
	UnreachableOverlay = "unreachable-overlay"
	UnusedMixin        = "unused-mixin"
	UnusedFile         = "unused-file"
	ShadowedSetting    = "shadowed-setting"
)

// Catalog loads a catalog, resolves and plans a recipe for each overlay, and returns those recipes
// and the findings.
func Catalog(options catalog.Options) ([]*resolve.Recipe, diag.List) {
	var d diag.List
	c, found := catalog.Load(options)
	add(&d, found, DoesNotLoad)
	if c == nil {
		return nil, d
	}
	var recipes []*resolve.Recipe
	reached := map[*spec.Overlay]bool{c.Base: true}
	tried := map[string]bool{}
	try := func(cluster spec.Criteria, o *spec.Overlay) {
		if !tried[cluster.String()] {
			tried[cluster.String()] = true
			if r := build(c, cluster, o, &d); r != nil {
				recipes = append(recipes, r)
			}
		}
	}
	for _, o := range c.Overlays {
		var broken diag.List
		chain := resolve.Chain(c, o, &broken)
		add(&d, broken, DoesNotResolve)
		if o.Spec.Criteria != nil && o != c.Base {
			try(resolve.Example(c, o), o)
			for _, ancestor := range chain {
				reached[ancestor] = true
			}
		}
	}
	if len(tried) == 0 && c.Base != nil {
		var anyCluster spec.Criteria
		anyCluster.Normalize()
		try(anyCluster, c.Base)
	}
	reportIdle(c, reached, &d)
	reportUnusedFiles(c, &d)
	reportShadowed(c, recipes, &d)
	return recipes, d.Sorted()
}

// add gives each error the code. A warning stops nothing, so it gets another.
func add(d *diag.List, found diag.List, code string) {
	for _, f := range found {
		if f.Severity != diag.Info {
			coded := *f
			coded.Code = cmp.Or(f.Code, RecipeWarning)
			if f.Severity == diag.Error {
				coded.Code = cmp.Or(f.Code, code)
			}
			*d = append(*d, &coded)
		}
	}
}

func build(c *catalog.Catalog, cluster spec.Criteria, o *spec.Overlay, d *diag.List) *resolve.Recipe {
	start := len(*d)
	r, found := resolve.Resolve(c, resolve.Query{Criteria: cluster, AllowAny: true})
	add(d, found, DoesNotResolve)
	if r != nil && len(r.DeploymentOrder) > 0 {
		// A remote base is out of reach here; the rest of its component is still planned.
		_, found = plan.Make(r, plan.Settings{}, func(*spec.Ref, *diag.List) fs.FS { return nil })
		add(d, found.Without(diag.UnknownLabel), DoesNotBundle)
	}
	for _, f := range (*d)[start:] {
		if f.Pos.Line == 0 {
			f.Pos = o.At("spec", "criteria")
		} else if f.Severity == diag.Error {
			f.Notes = append(slices.Clip(f.Notes), diag.Note{Message: "in the recipe for " + cluster.String()})
		}
	}
	return r
}

func warn(d *diag.List, code string, pos diag.Pos, format string, args ...any) *diag.Diagnostic {
	e := d.Warnf(pos, format, args...)
	e.Code = code
	return e
}

func reportIdle(c *catalog.Catalog, reached map[*spec.Overlay]bool, d *diag.List) {
	listed := map[string]bool{}
	for _, o := range c.Overlays {
		if !reached[o] {
			warn(d, UnreachableOverlay, o.At("metadata", "name"), "overlay %s never applies: it has no criteria, and none that does inherits from it", o.Name()).
				WithHint("give it criteria (`criteria: {}` always matches), or remove it")
		}
		for _, name := range o.Spec.Mixins {
			listed[name] = true
		}
	}
	for _, name := range slices.Sorted(maps.Keys(c.Mixins)) {
		if at := c.Mixins[name].At("metadata", "name"); !listed[name] && isOwn(c, at) {
			warn(d, UnusedMixin, at, "no overlay lists mixin %s", name).WithHint("add it to an overlay's mixins, or remove it")
		}
	}
}

// isOwn reports whether a place is the user's to change: in a --data layer, or anywhere if there is none.
func isOwn(c *catalog.Catalog, pos diag.Pos) bool {
	return c.Use.DataLayers == 0 || !catalog.IsBuiltin(pos.File())
}
