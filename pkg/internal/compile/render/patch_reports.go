package render

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/kustomize"
	"github.com/aicr/aicr/pkg/internal/base/yml"
)

// The codes of findings about patches.
const (
	UnmatchedPatchCode = "unmatched-patch"
	InvalidPatchCode   = "invalid-patch"
)

// PatchHint goes with a PatchError.
const PatchHint = "compare its paths with the chart's output, which `helm template` prints"

// UnmatchedPatches returns an error for each patch that matches none of the chart's objects.
func (r *Release) UnmatchedPatches() diag.List {
	var d diag.List
	for _, step := range r.patched.steps {
		if len(step.Edits) > 0 {
			continue
		}
		e := d.Errorf(r.Patches()[step.Entry].Pos, "%s: this patch matches none of the chart's objects", r.Name)
		e.Hint = r.whyUnmatched(step)
		e.Code = UnmatchedPatchCode
		e.Release = r.Name
		if source, unknown := r.UnknownValues(); unknown {
			e.Severity = diag.Info
			e.Message += fmt.Sprintf(", unless the values in %s bring one", source)
		}
	}
	return d
}

// whyUnmatched names the first of a patch's conditions that no object meets.
func (r *Release) whyUnmatched(step kustomize.Step) string {
	var kinds, names []string
	var named []Object
	for _, o := range r.patched.original {
		kinds = append(kinds, o.Kind())
		if !accepts(step, step.Wanted.Kind, o.Kind()) {
			continue
		}
		names = append(names, o.Name())
		if accepts(step, step.Wanted.Name, o.Name()) {
			named = append(named, o)
		}
	}
	switch {
	case len(names) == 0:
		return "patches do not reach manifestFiles, and with these values the chart has no such kind; " +
			choose(step.Wanted.Kind, kinds)
	case len(named) == 0:
		return "none of that kind has the name; " + choose(step.Wanted.Name, names)
	}
	return r.whyNamedIsUnmatched(step, named)
}

func (r *Release) whyNamedIsUnmatched(step kustomize.Step, named []Object) string {
	wanted := step.Wanted.Namespace
	if !step.HasTarget {
		wanted = cmp.Or(wanted, "default")
	}
	// To Kustomize, an object without a namespace is in "default", whichever the release is in.
	isInNamespace := func(o Object) bool { return accepts(step, wanted, cmp.Or(o.Namespace(), "default")) }
	o := named[0]
	what := o.Kind() + " " + o.Name()
	isLeft := func(left Object) bool { return left.ID() == o.ID() }
	switch {
	case !slices.ContainsFunc(r.Objects, isLeft):
		return "an earlier patch has deleted or renamed " + what
	case slices.ContainsFunc(named, isInNamespace) && step.HasTarget:
		return fmt.Sprintf("compare the target's group, version and selectors with %s of %s", what, o.APIVersion())
	case slices.ContainsFunc(named, isInNamespace):
		return fmt.Sprintf("the apiVersion of %s is %s", what, o.APIVersion())
	case o.Namespace() == "":
		return "a patch sees objects as the chart writes them, and " + what +
			" has no namespace there; leave `namespace` out"
	}
	return fmt.Sprintf("the chart writes %s with `namespace: %s`; give the patch the same, or a target without one",
		what, o.Namespace())
}

// accepts reports whether a field of an object is what a patch wants. A target's fields are patterns.
func accepts(step kustomize.Step, wanted, actual string) bool {
	if !step.HasTarget {
		return wanted == actual
	}
	matched, _ := regexp.MatchString("^(?:"+wanted+")$", actual) // Kustomize has compiled it
	return wanted == "" || matched
}

func choose(word string, choices []string) string {
	return new(diag.Diagnostic).WithChoices(word, choices).Hint
}

// RefuseUnreachable reports each patch that needs more than a post-renderer can be relied on for: those are
// never given crds/, and get hooks under some versions only. renderers names the deployers that can do it.
func (r *Release) RefuseUnreachable(deployer, renderers string, d *diag.List) {
	r.refuseRepeats(deployer, renderers, d)
	r.refuseDuplicateKeys(deployer, renderers, d)
	for _, step := range r.patched.steps {
		for _, edit := range step.Edits {
			what, wayRound := unreachable(r.patched.original[edit.Index], kube.Object{Node: edit.After})
			if what == "" {
				continue
			}
			const message = "%s: this patch reaches %s, which the %s deployer cannot patch"
			d.Errorf(r.Patches()[step.Entry].Pos, message, r.Name, what, deployer).
				WithHint("%s; or use a deployer that renders the chart: %s", wayRound, renderers)
			break
		}
	}
}

// refuseRepeats reports an object that the chart's templates hold twice, since Kustomize then reads none of them.
func (r *Release) refuseRepeats(deployer, renderers string, d *diag.List) {
	first := map[kube.ID]Object{}
	for _, o := range r.patched.original {
		if o.FromCRDs || len(o.Hooks()) > 0 {
			continue
		}
		if other, isRepeat := first[o.ID()]; isRepeat {
			const message = "%s: its chart holds %s %s twice, so the %s deployer cannot patch it"
			d.Errorf(r.At("patches"), message, r.Name, o.Kind(), o.Name(), deployer).
				WithNote(other.Node.Pos, "the first is here").
				WithNote(o.Node.Pos, "the second is here").
				WithHint("switch one off in its values; or use a deployer that renders the chart: %s", renderers)
		}
		first[o.ID()] = o
	}
}

// refuseDuplicateKeys reports a map of the chart's output that has a key twice, which only Helm takes.
func (r *Release) refuseDuplicateKeys(deployer, renderers string, d *diag.List) {
	seen := map[*diag.Source]bool{}
	for _, o := range r.patched.original {
		src := o.Node.Pos.Source
		if o.FromCRDs || len(o.Hooks()) > 0 || seen[src] {
			continue
		}
		seen[src] = true
		var problems diag.List
		yml.ParseForHelm(src, &problems)
		for _, problem := range problems {
			if problem.ID == diag.DuplicateKey {
				const message = "%s: its chart's output has a %s, so the %s deployer cannot patch it"
				d.Errorf(r.At("patches"), message, r.Name, problem.Message, deployer).
					WithNote(problem.Pos, "the second is here").
					WithHint("avoid it in its values; or use a deployer that renders the chart: %s", renderers)
			}
		}
	}
}

func unreachable(before Object, after kube.Object) (what, wayRound string) {
	name := before.Kind() + " " + cmp.Or(before.Name(), before.Node.Get("metadata", "generateName").Str())
	switch {
	case before.FromCRDs:
		return name + " in the chart's crds/",
			"leave it out with a target that names other kinds, or change it in a copy of the chart"
	case len(before.Hooks()) > 0:
		return "the hook " + name,
			"leave hooks out with `annotationSelector: '!" + kube.HookAnnotation + "'` in the patch's target"
	case len(after.Hooks()) > 0:
		return name + " and makes it a hook", "delete the object with a patch, and put the hook into manifestFiles"
	}
	return "", ""
}
