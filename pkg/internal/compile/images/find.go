// Package images finds the container images that releases use, and moves them to mirrors.
package images

import (
	"cmp"
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/helm"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/compile/render"
	"github.com/aicr/aicr/pkg/internal/model/plan"
	"github.com/aicr/aicr/pkg/internal/model/spec"
)

// use is an image in an object.
type use struct {
	image string
	// start leads to the text that holds the start of image.
	start yml.Path
}

// Of returns the images of a rendered release as they are written, sorted and distinct.
func Of(r *render.Release, d *diag.List) []string {
	found := later(r, d)
	for _, o := range r.Objects {
		for _, u := range usesIn(o.Object) {
			found = append(found, u.image)
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

// later returns the images that the registry declares for a release.
func later(r *render.Release, d *diag.List) []string {
	if len(r.LaterImages) == 0 {
		return nil
	}
	effective := effectiveValues(r)
	version := ""
	if r.Chart != nil {
		version = cmp.Or(r.Chart.Found, r.Chart.Version)
	}
	var found []string
	for _, text := range r.LaterImages {
		if image := text.Expand(effective, version); referencePattern.MatchString(image) {
			found = append(found, image)
		} else {
			d.Warnf(r.At(), "the later image %s of %s gives %q, which is not an image", text, r.Name, image).
				WithHint("set the values that it names, or correct laterImages in the registry")
		}
	}
	return found
}

// Settle replaces each release's later images by what they stand for, for a bundle that keeps no values.
func Settle(p *plan.Plan, d *diag.List) {
	for _, r := range p.Releases {
		if len(r.LaterImages) == 0 || r.Chart == nil {
			continue
		}
		loaded, _ := render.Load(r.Chart) // rendering reports a chart that does not load
		found := later(&render.Release{Release: r, Loaded: loaded, Request: helm.Request{Values: r.Values}}, d)
		r.LaterImages = nil
		for _, image := range found {
			r.LaterImages = append(r.LaterImages, spec.ImageText(image))
		}
	}
}

// effectiveValues returns what the templates of a release saw, or nil if it has no chart.
func effectiveValues(r *render.Release) *yml.Node {
	if r.Loaded == nil {
		return nil
	}
	effective, _ := r.Loaded.Values(r.Request.Values) // rendering took the same step
	return effective
}

func usesIn(o kube.Object) []use {
	hooks := o.Hooks()
	isTest := len(hooks) > 0 && !slices.ContainsFunc(hooks, func(hook string) bool { return !strings.HasPrefix(hook, "test") })
	if isTest || o.Kind() == "CustomResourceDefinition" {
		return nil
	}
	group, _, _ := strings.Cut(o.APIVersion(), "/")
	custom := strings.Contains(group, ".") && !strings.HasSuffix(group, ".k8s.io")
	var uses []use
	o.Node.Walk(func(path yml.Path, n *yml.Node) bool {
		if keyAt(path, 1) == "metadata" || custom && n.Get("enabled").IsFalse() {
			return false
		}
		image, start := inPod(path, n)
		if image == "" && custom {
			image, start = inGroup(path, n)
		}
		if image != "" {
			uses = append(uses, use{image, slices.Concat(path, start)})
		}
		return true
	})
	return uses
}

// keyAt returns the key that is back steps from the end of a path.
func keyAt(path yml.Path, back int) string {
	if len(path) < back {
		return ""
	}
	return path[len(path)-back].Key
}

// inPod returns the image of a container, of a volume, or of a variable that hands one to an operator.
func inPod(path yml.Path, n *yml.Node) (string, yml.Path) {
	switch keyAt(path, 2) {
	case "containers", "initContainers", "ephemeralContainers":
		return n.Get("image").Str(), yml.Keys("image")
	case "volumes":
		return n.Get("image", "reference").Str(), yml.Keys("image", "reference")
	case "env":
		name := n.Get("name").Str()
		value := n.Get("value").Str()
		if strings.Contains(name, "IMAGE") && strings.Contains(value, "/") && hasVersion(value) && referencePattern.MatchString(value) {
			return value, yml.Keys("value")
		}
	}
	return "", nil
}

// inGroup returns the image that the fields of a map in a custom resource spell.
func inGroup(path yml.Path, n *yml.Node) (string, yml.Path) {
	image := ""
	start := ""
	if n.Get("image").Is(yml.String) {
		image = n.Get("image").Text
		start = "image"
	} else if strings.HasSuffix(strings.ToLower(keyAt(path, 1)), "image") {
		image = n.Get("repository").Str()
		start = "repository"
		if image != "" && n.Get("name").Str() != "" {
			image = n.Get("name").Text
			start = "name"
		}
	}
	if image == "" {
		return "", nil
	}
	for _, key := range []string{"repository", "registry"} {
		if prefix := n.Get(key).Str(); prefix != "" && key != start && (!strings.Contains(image, "/") || !startsWithHost(image)) {
			image = strings.TrimRight(prefix, "/") + "/" + image
			start = key
		}
	}
	version := cmp.Or(n.Get("tag").Str(), n.Get("version").Str())
	switch {
	case version == "" || hasVersion(image):
	case strings.HasPrefix(version, "sha256:"):
		image += "@" + version
	default:
		image += ":" + version
	}
	if !referencePattern.MatchString(image) {
		return "", nil
	}
	return image, yml.Keys(start)
}
