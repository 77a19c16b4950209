// Package images finds the container images that releases use.
package images

import (
	"cmp"
	"slices"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/compile/render"
	"github.com/aicr/aicr/pkg/internal/model/spec"
)

// Of returns the images of a rendered release as they are written, sorted and distinct.
func Of(r *render.Release, d *diag.List) []string {
	found := later(r, d)
	for _, o := range r.Objects {
		for _, use := range UsesIn(o.Object) {
			found = append(found, use.Image)
		}
	}
	found = withoutStandIns(r, found, d)
	slices.Sort(found)
	return slices.Compact(found)
}

// withoutStandIns leaves out the images that valuesFrom has a part in.
func withoutStandIns(r *render.Release, images []string, d *diag.List) []string {
	known := slices.DeleteFunc(slices.Clone(images), render.HasStandIn)
	if len(known) < len(images) {
		d.Warnf(r.At("valuesFrom"), "an image of %s is named through valuesFrom, so it is not known", r.Name).
			WithHint("give the image as a plain value, so that it can be listed and mirrored")
	}
	return known
}

// Resolved returns a release's later images without placeholders, for a bundle that keeps no values.
func Resolved(r *render.Release, d *diag.List) []spec.ImageText {
	var texts []spec.ImageText
	for _, image := range later(r, d) {
		texts = append(texts, spec.ImageText(image))
	}
	return texts
}

// later returns the images that the registry declares for a release.
func later(r *render.Release, d *diag.List) []string {
	if len(r.LaterImages) == 0 {
		return nil
	}
	values := EffectiveValues(r)
	chart, _ := r.Chart()
	version := cmp.Or(r.Data.Version, chart.Version)
	var found []string
	for _, text := range r.LaterImages {
		image := text.Expand(values, version)
		if !IsReference(image) {
			d.Warnf(r.At(), "the later image %s of %s gives %q, which is not an image", text, r.Name, image).
				WithHint("set the values that it names, or correct laterImages in the registry")
			continue
		}
		found = append(found, image)
	}
	return found
}

// EffectiveValues returns what the templates of a release saw, or nil if it has no chart.
func EffectiveValues(r *render.Release) *yml.Node {
	if r.Loaded == nil {
		return nil
	}
	values, _ := r.Loaded.Values(r.Request.Values) // rendering took the same step, and reports its error
	return values
}
