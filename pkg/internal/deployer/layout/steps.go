package layout

import (
	"slices"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/fileset"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/model/plan"
	"github.com/aicr/aicr/pkg/internal/model/steps"
)

// Steps returns the steps of a rendered release.
func Steps(r plan.Release) []steps.Step {
	rendered, _ := r.Rendered()
	return rendered.Steps
}

// Objects returns the objects of a rendered release, in order.
func Objects(r plan.Release) []kube.Object {
	rendered, _ := r.Rendered()
	return rendered.Objects()
}

// AddSteps adds a rendered release's steps to its folder.
func AddSteps(files fileset.Set, r plan.Release) {
	for _, step := range Steps(r) {
		files.Add(r.Folder+"/"+step.File, kube.Encode(step.Objects))
	}
}

// ReadSteps is the inverse of AddSteps.
func ReadSteps(s Stored, r plan.Release, d *diag.List) plan.Release {
	return FillSteps(r, d, func(step steps.Step) []kube.Object { return s.Objects(r.Folder+"/"+step.File, d) })
}

// FillSteps returns a rendered release of bundle.yaml with the objects of its steps.
func FillSteps(r plan.Release, d *diag.List, objectsOf func(steps.Step) []kube.Object) plan.Release {
	rendered, ok := r.Rendered()
	if !ok {
		d.Errorf(r.At(), "release %s has no rendered steps", r.Name).WithHint("build the bundle again")
		return r
	}
	rendered.Steps = slices.Clone(rendered.Steps)
	for i, step := range rendered.Steps {
		rendered.Steps[i].Objects = objectsOf(step)
	}
	r.Content = rendered
	return r
}

// CheckRepeats reports rendered objects that differ from an earlier one of their name, which alone is applied.
func CheckRepeats(p plan.Plan, d *diag.List) {
	type holder struct {
		release string
		object  kube.Object
	}
	const (
		crdDiffers    = "the CRD %s of %s is not applied, and differs from the one in %s"
		objectDiffers = "%s %s is in the bundle twice, and differs: in %s and in %s"
		hint          = "keep it in one place"
	)
	seen := map[kube.ID]holder{}
	for _, r := range p.Releases {
		for _, o := range Objects(r) {
			first, repeated := seen[o.ID()]
			switch {
			case !repeated:
				seen[o.ID()] = holder{release: r.Name, object: o}
			case o.IsCRD() && !yml.Equal(o.Node.Get("spec"), first.object.Node.Get("spec")):
				d.Warnf(r.At(), crdDiffers, o.Name(), r.Name, first.release).WithHint(hint)
			case !o.IsCRD() && !o.IsNamespace() && !steps.Alike(o, first.object):
				d.Errorf(r.At(), objectDiffers, o.Kind(), o.Name(), first.release, r.Name).WithHint(hint)
			}
		}
	}
}
