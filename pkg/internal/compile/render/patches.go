package render

import (
	"errors"
	"slices"

	"github.com/aicr/aicr/pkg/internal/base/helm"
	"github.com/aicr/aicr/pkg/internal/base/kustomize"
	"github.com/aicr/aicr/pkg/internal/base/memo"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/model/plan"
)

// PatchError is the Err of a release with a patch that Kustomize cannot apply.
type PatchError struct {
	Patch  plan.Patch
	Reason string
}

func (e *PatchError) Error() string { return "Kustomize cannot apply this patch: " + e.Reason }

// patched is a chart's output after the patches of its release.
type patched struct {
	objects []Object
	// original is the output before them.
	original []Object
	steps    []kustomize.Step
}

// withPatches returns the chart's crds/ and the objects of one of its renderings, patched.
func (r *Release) withPatches(templates rendering) (patched, error) {
	objects := slices.Concat(r.crds, templates.objects)
	if len(r.Patches()) == 0 {
		return patched{objects: objects}, nil
	}
	type key struct {
		output  *helm.Output
		patches string
	}
	entries := yml.From(r.Patches())
	result := memo.Do(r.chart.cache, key{output: templates.output, patches: string(entries.AppendJSON(nil))},
		func() (application, int) { return apply(objects, entries.List()), templates.size })
	return r.edit(objects, result)
}

// Patched returns some of the chart's objects as the release's patches leave them.
func (r *Release) Patched(objects []Object) []Object {
	if len(r.Patches()) == 0 {
		return objects
	}
	result, err := r.edit(objects, apply(objects, yml.From(r.Patches()).List()))
	if err != nil {
		return objects
	}
	return result.objects
}

// application is what Kustomize made of some patches. It holds no position, so that bundles can share it.
type application struct {
	steps []kustomize.Step
	err   error
}

func apply(objects []Object, entries []*yml.Node) application {
	steps, err := kustomize.Apply(Bare(objects), entries)
	return application{steps: steps, err: err}
}

func (r *Release) edit(original []Object, result application) (patched, error) {
	if failure, failed := errors.AsType[*kustomize.EntryError](result.err); failed {
		return patched{}, &PatchError{Patch: r.Patches()[failure.Entry], Reason: failure.Reason}
	}
	objects := slices.Clone(original)
	files := patchFiles{}
	for _, step := range result.steps {
		patch := r.Patches()[step.Entry]
		places := newPatchPlaces(patch, files)
		for _, edit := range step.Edits {
			o := &objects[edit.Index]
			o.Node = places.restore(o.Node, edit.After, nil)
			o.PatchedAt = patch.Pos
		}
	}
	objects = slices.DeleteFunc(objects, func(o Object) bool { return o.Node == nil })
	return patched{objects: objects, original: original, steps: result.steps}, nil
}
