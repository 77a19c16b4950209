package bundle

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/kustomize"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/compile/render"
	"github.com/aicr/aicr/pkg/internal/deployer"
	"github.com/aicr/aicr/pkg/internal/deployer/all"
	"github.com/aicr/aicr/pkg/internal/model/plan"
	"github.com/aicr/aicr/pkg/internal/model/settings"
)

const patchesUnchecked = "the patches of %s were not checked: %s"

// tryPatches runs the patches that are left to the installer, and reports those that it would skip or fail on.
// It fetches the patched charts alone, and the bundle does not depend on them. The pass that renders a chart
// into the bundle judges its patches itself.
func tryPatches(
	ctx context.Context, p plan.Plan, renderer render.Renderer, chosen deployer.Deployer, sources settings.Sources,
	d *diag.List,
) {
	patched := p
	patched.Releases = slices.DeleteFunc(slices.Clone(p.Releases), func(r plan.Release) bool {
		return len(r.Patches()) == 0
	})
	if len(patched.Releases) == 0 || chosen.Renders || chosen.RendersPatched {
		return
	}
	var fetching diag.List
	source := openSources(sources, &diag.List{}) // compiling has reported what is wrong with them
	renderer.Charts = source.fetch(ctx, patched, renderer.Charts, &fetching)
	for _, problem := range fetching {
		if problem.Class == diag.Checksum || problem.Class == diag.Interrupted {
			d.Add(diag.List{problem})
		}
	}
	if !d.HasErrors() {
		reportAllPatches(renderer.Plan(p), chosen, fetching, d)
	}
}

func reportAllPatches(releases []*render.Release, chosen deployer.Deployer, fetching diag.List, d *diag.List) {
	seesAllAPIs := true
	for _, r := range releases {
		switch {
		case len(r.Patches()) == 0:
		case errors.Is(r.Err, render.ErrNoChart):
			warnUnfetched(r, fetching, d)
		default:
			reportPatches(r, chosen, seesAllAPIs || !r.AsksForAPIs, d)
		}
		seesAllAPIs = seesAllAPIs && r.Err == nil
	}
}

func warnUnfetched(r *render.Release, fetching diag.List, d *diag.List) {
	warning := d.Warnf(r.At("patches"), patchesUnchecked, r.Name, r.Err).
		WithHint("fetch it with `aicr lock`, or name a folder that has it with --chart-dir")
	for _, problem := range fetching {
		if problem.Pos == r.At("version") {
			warning.WithNote(problem.Pos, "%s", problem.Message)
		}
	}
}

// reportPatches judges the patches of one release. isExact is false if its chart may give other objects
// once it sees the CRDs of the charts that were not fetched.
func reportPatches(r *render.Release, chosen deployer.Deployer, isExact bool, d *diag.List) {
	if _, isPatch := errors.AsType[*render.PatchError](r.Err); isPatch && isExact {
		r.Report(d)
		return
	}
	if r.Err != nil {
		warning := d.Warnf(r.At("patches"), patchesUnchecked, r.Name, strings.Join(strings.Fields(r.Err.Error()), " ")).
			WithHint("`aicr check` renders the chart with all that comes before it")
		if !isExact || errors.Is(r.Err, render.ErrNeedsSecrets) {
			warning.Severity = diag.Info
		}
		return
	}
	renders := func(other deployer.Deployer) bool { return other.Renders || other.RendersPatched }
	r.RefuseUnreachable(chosen.Name, strings.Join(all.Names(renders), ", "), d)
	unmatched := r.UnmatchedPatches()
	for _, e := range unmatched {
		e.Severity = max(e.Severity, diag.Warning)
		if !isExact {
			e.Severity = diag.Info
			e.Hint += "; the CRDs of an earlier chart may bring it, which `aicr check` tells"
		}
	}
	d.Add(unmatched)
}

// unmatchedInKustomizations returns, as errors of a check, the build's warnings of Kustomize patches that match
// nothing. The bundle keeps only their result.
func unmatchedInKustomizations(p plan.Plan, build diag.List) diag.List {
	var findings diag.List
	for _, warning := range build {
		if warning.ID != kustomize.UnmatchedPatch {
			continue
		}
		for _, r := range p.Releases {
			isListed := func(file *yml.Node) bool { return file.Pos == warning.Notes[0].Pos }
			if r.Phase == plan.Main && slices.ContainsFunc(r.Fields.Get("patches").List(), isListed) {
				e := findings.Errorf(warning.Pos, "%s: %s", r.Name, warning.Message).WithHint("%s", warning.Hint)
				e.Code = render.UnmatchedPatchCode
				e.Release = r.Name
			}
		}
	}
	return findings
}
