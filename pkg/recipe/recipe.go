// Package recipe loads a layered catalog and resolves it into the recipe for one cluster. It also
// serves the authors of catalogs, with [Init], [Schema] and [Validate].
//
// Each function returns all its diagnostics. A pointer that it returns is nil exactly when they hold
// an error.
package recipe

import (
	"slices"

	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/compile/resolve"
)

// Recipe is the components of one cluster, in order. Package bundle compiles it.
type Recipe resolve.Handle

func wrap(resolved *resolve.Recipe) *Recipe {
	if resolved == nil {
		return nil
	}
	return new(Recipe(resolved.Seal()))
}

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
		components[i] = Component{
			Name:      ref.Name,
			Type:      ref.Type,
			Namespace: ref.Namespace,
			Source:    ref.Source,
			Chart:     ref.Chart,
			Version:   ref.Version,
			DependsOn: ref.DependencyRefs,
		}
	}
	return components
}

// Overlays returns the names of the overlays that were merged, in order.
func (r *Recipe) Overlays() []string {
	return slices.Clone(r.open().Metadata.AppliedOverlays)
}

// YAML returns the recipe file.
func (r *Recipe) YAML() []byte { return yml.Encode(yml.From(r.open())) }

// JSON returns the recipe file as JSON.
func (r *Recipe) JSON() []byte { return yml.EncodeJSON(yml.From(r.open())) }
