// Package recipe loads a layered catalog and resolves it into the recipe for one cluster.
//
// Each function returns all its diagnostics. Its result is nil exactly when they hold an error.
package recipe

import (
	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/compile/catalog"
	"github.com/aicr/aicr/pkg/internal/compile/resolve"
	"github.com/aicr/aicr/pkg/internal/model/spec"
)

// Layers say what makes up a catalog. The zero value is the built-in catalog alone.
type Layers struct {
	// Dirs are catalog folders, laid over the built-in catalog in order.
	Dirs []string
	// ExternalOnly leaves the built-in catalog out.
	ExternalOnly bool
}

// Catalog is a loaded catalog. It is safe for concurrent use.
type Catalog struct{ loaded *catalog.Catalog }

// Load reads and checks a catalog.
func Load(layers Layers) (*Catalog, diag.List) {
	loaded, d := catalog.Load(catalog.Options(layers))
	if loaded == nil {
		return nil, d
	}
	return &Catalog{loaded}, d
}

// Criteria describe a cluster. An empty field is no choice.
type Criteria struct {
	Service     string
	Accelerator string
	OS          string
	Intent      string
	Platform    string
	Nodes       int
	// Labels are facts of the user's own, which overlays select on and values refer to.
	Labels map[string]string
}

// Query asks for a recipe.
type Query struct {
	Criteria
	// Snapshot is a file of readings. It supplies the criteria that are empty, and must meet the
	// recipe's constraints.
	Snapshot string
	// AllowPartial makes a criterion that no overlay serves a warning instead of an error.
	AllowPartial bool
	// CriteriaStrict refuses values that only the catalog's Dirs declare.
	CriteriaStrict bool
	// ToolVersion is recorded in the recipe.
	ToolVersion string
}

// Resolve returns the recipe for a cluster.
func (c *Catalog) Resolve(q Query) (*Recipe, diag.List) {
	query := resolve.Query{
		Criteria: spec.Criteria(q.Criteria), AllowPartial: q.AllowPartial, CriteriaStrict: q.CriteriaStrict, Version: q.ToolVersion,
	}
	var d diag.List
	if q.Snapshot != "" {
		query.Snapshot, d = resolve.ReadSnapshot(q.Snapshot)
		if d.HasErrors() {
			return nil, d
		}
	}
	r, more := resolve.Resolve(c.loaded, query)
	return wrap(r, append(d, more...))
}

// ReadRecipe returns the recipe in a YAML or JSON file, whose paths lead into this catalog.
func (c *Catalog) ReadRecipe(path string) (*Recipe, diag.List) {
	return wrap(resolve.Read(c.loaded, path))
}

func wrap(r *resolve.Recipe, d diag.List) (*Recipe, diag.List) {
	if r == nil {
		return nil, d
	}
	return new(Recipe(r.Seal())), d
}

// Recipe is the components of one cluster, in order. Package bundle compiles it.
type Recipe resolve.Handle

func (r *Recipe) open() *resolve.Recipe { return resolve.Handle(*r).Open() }

// Component is one enabled component of a recipe.
type Component struct {
	Name string
	// Type is "Helm" or "Kustomize".
	Type string
	// Namespace, Source, Chart and Version are empty where the recipe does not set them.
	Namespace string
	Source    string
	Chart     string
	Version   string
	DependsOn []string
}

// Components returns the enabled components in install order.
func (r *Recipe) Components() []Component {
	enabled := r.open().Only(r.open().DeploymentOrder)
	components := make([]Component, len(enabled.DeploymentOrder))
	for i, name := range enabled.DeploymentOrder {
		ref := enabled.Ref(name)
		components[i] = Component{ref.Name, ref.Type, ref.Namespace, ref.Source, ref.Chart, ref.Version, ref.DependencyRefs}
	}
	return components
}

// Overlays returns the names of the overlays that were merged, in order.
func (r *Recipe) Overlays() []string {
	return append([]string(nil), r.open().Metadata.AppliedOverlays...)
}

// YAML returns the recipe file.
func (r *Recipe) YAML() []byte { return yml.Encode(yml.From(r.open())) }

// JSON returns the recipe file as JSON.
func (r *Recipe) JSON() []byte { return yml.EncodeJSON(yml.From(r.open())) }
