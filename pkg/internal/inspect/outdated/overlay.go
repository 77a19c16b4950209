package outdated

import (
	"fmt"
	"slices"

	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/compile/catalog"
	"github.com/aicr/aicr/pkg/internal/compile/resolve"
	"github.com/aicr/aicr/pkg/internal/model/spec"
)

// versionsOverlay is the part of spec.Overlay that sets versions for every cluster.
type versionsOverlay struct {
	spec.Header
	Metadata spec.Metadata `json:"metadata"`
	Spec     struct {
		Criteria      struct{}     `json:"criteria"`
		ComponentRefs []versionRef `json:"componentRefs"`
	} `json:"spec"`
}

type versionRef struct {
	Name string `json:"name"`
	// Optional keeps the entry from adding the component to a cluster that lacks it.
	Optional bool   `json:"optional"`
	Version  string `json:"version"`
}

// Overlay returns an overlay that makes the moves, and a path for it that no layer of the catalog has.
func (moves Moves) Overlay(c *catalog.Catalog) (path string, text []byte) {
	const stem = "chart-versions"
	name := stem
	for i := 2; c.Overlay(name) != nil || c.Files.Has(overlayPath(name)); i++ {
		name = fmt.Sprintf("%s-%d", stem, i)
	}
	overlay := versionsOverlay{
		Header:   spec.Header{APIVersion: spec.RecipeAPIVersion, Kind: spec.KindOverlay},
		Metadata: spec.Metadata{Name: name},
	}
	for _, m := range moves {
		for _, component := range m.Pin.Components {
			ref := versionRef{Name: component, Optional: true, Version: m.Version}
			overlay.Spec.ComponentRefs = append(overlay.Spec.ComponentRefs, ref)
		}
	}
	return overlayPath(name), yml.Marshal(overlay)
}

func overlayPath(name string) string { return "overlays/" + name + ".yaml" }

// OverlayOverreaches reports whether the overlay for a built-in pin would also set the version in a recipe that
// does not use the pin. Any overlay's own version wins over it, but a mixin's does not.
func (p *Pin) OverlayOverreaches(r *resolve.Recipe) bool {
	return slices.ContainsFunc(p.Components, func(name string) bool {
		ref := r.Ref(name)
		if ref == nil || !ref.Enabled() || PinID(ref) == p.ID {
			return false
		}
		source := ref.Node.Get("version").At().Source
		return !slices.ContainsFunc(r.Overlays, func(o *spec.Overlay) bool { return o.At().Source == source })
	})
}
