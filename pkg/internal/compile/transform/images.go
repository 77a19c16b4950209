package transform

import (
	"errors"
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/compile/images"
	"github.com/aicr/aicr/pkg/internal/compile/mirror"
	"github.com/aicr/aicr/pkg/internal/compile/render"
	"github.com/aicr/aicr/pkg/internal/model/plan"
	"github.com/aicr/aicr/pkg/internal/model/settings"
)

// ImageMirrors move images to other registries.
type ImageMirrors struct{ rules mirror.Rules }

// ParseImageMirrors reads the arguments of --image-mirror.
func ParseImageMirrors(arguments []string, origins settings.Origins, d *diag.List) ImageMirrors {
	var found diag.List
	rules := mirror.Parse("image-mirror", arguments, origins, &found)
	d.Add(found)
	if len(found) > 0 {
		return ImageMirrors{}
	}
	const hint = "start with the host, and give no scheme or tag, as in docker.io/library=registry.example.com/hub"
	for _, rule := range rules {
		for _, prefix := range []string{rule.From, rule.To} {
			image := prefix + "/x"
			if !images.StartsWithHost(image) || !images.IsReference(image) {
				d.Errorf(rule.Pos, "%q is not a registry or a path in one", prefix).WithHint(hint)
			}
		}
	}
	return ImageMirrors{rules: rules}
}

// Apply returns the plan with its images moved, and warns of each one that stays.
func (m ImageMirrors) Apply(p plan.Plan, renderer render.Renderer, d *diag.List) plan.Plan {
	rendered := renderer.Plan(p)
	for _, r := range rendered {
		r.Report(d)
	}
	if d.HasErrors() {
		return p
	}
	var names []string
	toMove := map[string][]string{}
	p.Releases = make([]plan.Release, len(rendered))
	for i, r := range rendered {
		for _, image := range images.Of(r, d) {
			name, _ := images.Split(image)
			names = append(names, name)
			if m.moveImage(image) != image {
				toMove[r.Name] = append(toMove[r.Name], image)
			}
		}
		p.Releases[i] = m.moveRelease(r, toMove[r.Name])
	}
	m.rules.WarnUnused("image", names, d)
	for _, r := range renderer.Plan(p) {
		warnUnmoved(r, toMove[r.Name], d)
	}
	return p
}

func warnUnmoved(r *render.Release, toMove []string, d *diag.List) {
	if errors.Is(r.Err, render.ErrNeedsSecrets) || r.Report(d) != nil { // the first has been reported
		return
	}
	const hint = "add the value that holds it to imagePaths in the registry, or use --set; " +
		"FROM must not be longer than that value"
	for _, image := range images.Of(r, &diag.List{}) {
		if slices.Contains(toMove, image) {
			d.Warnf(r.At(), "release %s still uses %s, which --image-mirror could not move", r.Name, image).
				WithHint(hint)
		}
	}
}

func (m ImageMirrors) moveImage(image string) string {
	name, version := images.Split(image)
	if moved := m.rules.Rewrite(name); moved != name {
		return moved + version
	}
	return image
}

// moveText returns a value at its mirror. It holds one of the given images, or the start of one.
func (m ImageMirrors) moveText(text string, among []string) string {
	isPrefix := slices.ContainsFunc(among, func(image string) bool { return strings.HasPrefix(image, text+"/") })
	if !isPrefix {
		return m.moveImage(text)
	}
	prefix := images.WithHost(text)
	if moved := m.rules.Rewrite(prefix); moved != prefix {
		return moved
	}
	return text
}

func (m ImageMirrors) moveRelease(r *render.Release, toMove []string) plan.Release {
	out := r.Release
	switch content := r.Content.(type) {
	case plan.Chart:
		content.Patches = m.movePatches(content.Patches, toMove)
		out.Content = m.moveValues(content, r, toMove)
	case plan.Manifests:
		out.Content = m.moveManifests(content)
	}
	return out
}

func (m ImageMirrors) moveValues(chart plan.Chart, r *render.Release, toMove []string) plan.Chart {
	if len(r.ImagePaths) == 0 {
		return chart
	}
	// What is read here goes into the bundle, so it must hold no stand-in.
	effective, _ := r.Loaded.Values(r.ChartValues())
	for _, path := range r.ImagePaths {
		old := effective.Lookup(path)
		if !old.Is(yml.String) || old.Text == "" || strings.Contains(old.Text, "{{") {
			continue
		}
		moved := yml.Text(m.moveText(old.Text, toMove), r.ImagePathsPos)
		switch {
		case moved.Text == old.Text:
		case chart.ClusterValues.Lookup(path) != nil:
			chart.ClusterValues = chart.ClusterValues.Set(path, moved)
		default:
			chart.Values = withDefaultList(chart.Values, effective, path).Set(path, moved)
		}
	}
	return chart
}

// movePatches moves the images that patches themselves put into the chart's objects.
func (m ImageMirrors) movePatches(patches []plan.Patch, toMove []string) []plan.Patch {
	patches = slices.Clone(patches)
	for i, patch := range patches {
		body := yml.ParseOne(&diag.Source{Text: patch.Text}, &diag.List{}) // the planner has encoded it
		moved := body
		body.Walk(func(path yml.Path, n *yml.Node) bool {
			if n.Is(yml.String) && slices.Contains(toMove, n.Text) && namesImage(body, path) {
				moved = moved.Put(path, yml.Text(m.moveImage(n.Text), n.Pos))
			}
			return true
		})
		if moved != body {
			patches[i].Text = string(yml.Encode(moved))
		}
	}
	return patches
}

// namesImage tells an image from a container that is named after it, as nginx is.
func namesImage(patch *yml.Node, path yml.Path) bool {
	text := patch.Lookup(path).Text
	field := path.String()
	if len(path) == 2 && path[1].Key == "value" {
		field = patch.Lookup(path[:1]).Get("path").Str()
	}
	return strings.ContainsAny(text, "/:") || strings.HasSuffix(strings.ToLower(field), "image")
}

// withDefaultList copies the chart's own list on the way to a path into the values, since Helm replaces lists whole.
func withDefaultList(values, effective *yml.Node, path yml.Path) *yml.Node {
	i := slices.IndexFunc(path, func(step yml.Step) bool { return step.Index >= 0 })
	if i < 0 || values.Lookup(path[:i]) != nil {
		return values
	}
	return values.Put(path[:i], effective.Lookup(path[:i]))
}

func (m ImageMirrors) moveManifests(manifests plan.Manifests) plan.Manifests {
	files := make([]plan.Manifest, len(manifests.Files))
	for i, file := range manifests.Files {
		files[i].Name = file.Name
		for _, o := range file.Objects {
			files[i].Objects = append(files[i].Objects, m.moveObject(o))
		}
	}
	manifests.Files = files
	return manifests
}

func (m ImageMirrors) moveObject(o kube.Object) kube.Object {
	out := o
	for _, use := range images.UsesIn(o) {
		old := o.Node.Lookup(use.Start)
		if moved := m.moveText(old.Text, []string{use.Image}); moved != old.Text {
			out.Node = out.Node.Set(use.Start, yml.Text(moved, old.Pos))
		}
	}
	return out
}
