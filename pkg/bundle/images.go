package bundle

import (
	"context"
	"maps"
	"slices"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/compile/images"
	"github.com/aicr/aicr/pkg/internal/compile/render"
)

// Image is a container image that a bundle uses.
type Image struct {
	Reference string `json:"image"`
	// Releases use the image, and are in install order.
	Releases []string `json:"releases"`
}

// Name returns the name that labels the bundle's releases.
func (b *Bundle) Name() string { return b.plan.Name }

// ImagesOptions say how a bundle's charts are found and rendered.
type ImagesOptions struct {
	Sources
	// KubeVersion defaults to the oldest that the bundle allows.
	KubeVersion string
	// APIVersions hold GROUP/VERSION, for built-in APIs that are off by default.
	APIVersions []string
}

// Images renders every release and returns the images, sorted.
func (b *Bundle) Images(ctx context.Context, options ImagesOptions) ([]Image, diag.List) {
	var d diag.List
	cluster := render.NewCluster(b.plan, options.KubeVersion, &d).Enable(options.APIVersions, &d)
	p := b.withCharts(ctx, options.Sources, false, &d)
	if d.HasErrors() {
		return nil, d
	}
	users := map[string][]string{}
	for _, r := range render.Plan(p, cluster) {
		if r.Report(&d) != nil {
			continue
		}
		for _, image := range images.Of(r, &d) {
			users[image] = append(users[image], r.Name)
		}
	}
	if d.HasErrors() {
		return nil, d
	}
	list := []Image{}
	for _, image := range slices.Sorted(maps.Keys(users)) {
		list = append(list, Image{image, users[image]})
	}
	return list, d
}
