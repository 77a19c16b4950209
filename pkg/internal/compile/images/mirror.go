package images

import (
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/compile/render"
	"github.com/aicr/aicr/pkg/internal/model/plan"
)

// Mirrors move images to other registries.
type Mirrors struct{ rules *plan.Mirrors }

// ParseMirrors reads the arguments of --image-mirror.
func ParseMirrors(arguments []string, d *diag.List) Mirrors {
	before := len(*d)
	m := Mirrors{plan.ParseMirrors("image-mirror", arguments, d)}
	if len(*d) > before {
		return m
	}
	for _, argument := range arguments {
		for _, side := range strings.SplitN(argument, "=", 2) {
			if image := strings.TrimRight(side, "/") + "/x"; !startsWithHost(image) || !referencePattern.MatchString(image) {
				d.Errorf(diag.At("--image-mirror "+argument), "%q is not a registry or a path in one", side).
					WithHint("start with the host, and give no scheme or tag, as in docker.io/library=registry.example.com/hub")
			}
		}
	}
	return m
}

// Apply moves the images of a plan whose charts are at hand, and warns of each one that stays.
func (m Mirrors) Apply(p *plan.Plan, cluster render.Cluster, d *diag.List) {
	releases := render.Plan(p, cluster)
	for _, r := range releases {
		r.Report(d)
	}
	if d.HasErrors() {
		return
	}
	due := make([][]string, len(releases))
	for i, r := range releases {
		due[i] = slices.DeleteFunc(Of(r, d), func(image string) bool { return m.move(image, false) == image })
	}
	// Before the values, since one that no object uses must not count as a use.
	m.rules.WarnUnused("image", d)
	for i, r := range releases {
		m.moveValues(r, due[i])
		m.moveManifests(r.Release)
	}
	for i, r := range render.Plan(p, cluster) {
		if r.Report(d) != nil {
			continue
		}
		for _, image := range Of(r, &diag.List{}) {
			if slices.Contains(due[i], image) {
				d.Warnf(r.At(), "release %s still uses %s, which --image-mirror could not move", r.Name, image).
					WithHint("add the value that holds it to imagePaths in the registry, or use --set; FROM must not be longer than that value")
			}
		}
	}
}

// move returns a text at its mirror. A prefix is a text that image names are appended to.
func (m Mirrors) move(text string, isPrefix bool) string {
	name := withHost(text)
	version := ""
	if !isPrefix && strings.Contains(name, "/") {
		name, version = cutVersion(qualify(text))
	}
	if moved := m.rules.Rewrite(name); moved != name {
		return moved + version
	}
	return text
}

func (m Mirrors) moveValues(r *render.Release, images []string) {
	if len(r.Entry.ImagePaths) == 0 {
		return
	}
	effective := effectiveValues(r)
	for _, path := range r.Entry.ImagePaths {
		old := effective.Lookup(path)
		if !old.Is(yml.String) || old.Text == "" || strings.Contains(old.Text, "{{") {
			continue
		}
		moved := m.move(old.Text, slices.ContainsFunc(images, func(image string) bool { return strings.HasPrefix(image, old.Text+"/") }))
		if moved == old.Text {
			continue
		}
		tree := &r.Values
		if r.ClusterValues.Lookup(path) != nil {
			tree = &r.ClusterValues
		}
		// Helm replaces lists whole, so a default list comes along.
		if i := slices.IndexFunc(path, func(step yml.Step) bool { return step.Index >= 0 }); i >= 0 && (*tree).Lookup(path[:i]) == nil {
			*tree = (*tree).Put(path[:i], effective.Lookup(path[:i]))
		}
		*tree = (*tree).Set(path, yml.Text(moved, r.Entry.At("imagePaths")))
	}
}

func (m Mirrors) moveManifests(r *plan.Release) {
	for _, file := range r.Manifests {
		for i, o := range file.Objects {
			for _, u := range usesIn(o) {
				old := o.Node.Lookup(u.start)
				if moved := m.move(old.Text, strings.HasPrefix(u.image, old.Text+"/")); moved != old.Text {
					file.Objects[i].Node = file.Objects[i].Node.Set(u.start, yml.Text(moved, old.Pos))
				}
			}
		}
	}
}
