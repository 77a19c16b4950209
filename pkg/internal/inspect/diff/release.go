package diff

import (
	"errors"
	"slices"
	"sync"

	"github.com/aicr/aicr/pkg/internal/base/sops"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/compile/render"
	"github.com/aicr/aicr/pkg/internal/model/plan"
)

// releasePair is one release in both bundles. A side is nil if its bundle lacks the release.
type releasePair struct {
	before, after *render.Release
	// sameInput is true for the same chart with the same values and patches. Its objects can then differ only
	// by chance, as in a generated password.
	sameInput bool
}

// sides returns the one or two that are there.
func (p releasePair) sides() []*render.Release {
	return slices.DeleteFunc([]*render.Release{p.before, p.after}, func(r *render.Release) bool { return r == nil })
}

// release returns how a release differs, or nil if it does not.
func (c comparison) release(before, after *render.Release) *Release {
	out := c.compareInputs(before, after)
	pair := releasePair{before: before, after: after}
	inputsEqual := out.Change == Changed && len(out.Settings)+len(out.Encrypted) == 0 && out.hasSameInput()
	pair.sameInput = out.Change == Changed && out.hasSameInput() && pair.hasSameChart() && pair.hasSameStandIns()

	// Finding these searches every object, and most releases have nothing to mask.
	known := sync.OnceValue(func() secrets { return c.secrets.withSecretValues(pair.sides()...) })
	c.compareObjects(out, pair, known)
	out.Images = pair.imageChanges(known)
	if inputsEqual && len(out.Objects)+len(out.Images) == 0 {
		return nil
	}
	out.Chart = pair.chartChange()
	if !pair.sameInput {
		out.NotCompared = whyNotCompared(pair.renderError())
	}
	return out
}

// compareInputs compares all of a release but its objects.
func (c comparison) compareInputs(before, after *render.Release) *Release {
	if before == nil {
		return &Release{Name: after.Name, Namespace: after.Namespace, Change: Added}
	}
	if after == nil {
		return &Release{Name: before.Name, Namespace: before.Namespace, Change: Removed}
	}
	out := &Release{
		Name:      after.Name,
		Namespace: after.Namespace,
		Change:    Changed,
		Settings:  changes(nil, yml.From(settingsOf(before, after)), yml.From(settingsOf(after, before))),
	}
	// A rendered release has no chart and no values left, which is no change to the cluster.
	if keepsValues(before) == keepsValues(after) {
		out.Values = c.secrets.maskValues(before, after)
		out.Patches = c.secrets.patchChanges(before, after)
	}
	out.ValuesFrom = changes(nil, referencesOf(before), referencesOf(after))
	out.Encrypted = c.secrets.encryptedChanges(before, after)
	if before.Namespace != after.Namespace {
		out.Change = Moved
	}
	return out
}

func (r *Release) hasSameInput() bool { return len(r.Values)+len(r.ValuesFrom)+len(r.Patches) == 0 }

// hasSameStandIns is true also where a SOPS file has new values under its old keys.
func (p releasePair) hasSameStandIns() bool {
	return slices.EqualFunc(p.before.ValuesFrom(), p.after.ValuesFrom(), func(a, b plan.ValueSource) bool {
		return slices.EqualFunc(a.File.Documents, b.File.Documents, func(a, b *yml.Node) bool {
			return yml.Equal(sops.StandIn(a), sops.StandIn(b))
		})
	})
}

func (p releasePair) hasSameChart() bool {
	return hasChart(p.before) && hasChart(p.after) && keepsValues(p.before) == keepsValues(p.after) &&
		*comparableChart(p.before, p.after) == *comparableChart(p.after, p.before)
}

// renderError returns why the chart of one side has not rendered, the new side's reason first.
func (p releasePair) renderError() error {
	if p.after != nil && p.after.Err != nil {
		return p.after.Err
	}
	if p.before != nil {
		return p.before.Err
	}
	return nil
}

func whyNotCompared(renderError error) string {
	_, isPatch := errors.AsType[*render.PatchError](renderError)
	switch {
	case renderError == nil:
		return ""
	case errors.Is(renderError, render.ErrNoChart):
		return renderError.Error()
	case errors.Is(renderError, render.ErrNeedsSecrets):
		return render.ErrNeedsSecrets.Error()
	case isPatch:
		return "one of its patches cannot be applied"
	default:
		return "its chart does not render"
	}
}

func isRendered(r *render.Release) bool {
	_, rendered := r.Rendered()
	return rendered
}

func keepsValues(r *render.Release) bool {
	chart, _ := r.Chart()
	return !isRendered(r) && !chart.Prerendered
}

func hasChart(r *render.Release) bool {
	_, ok := r.Chart()
	return ok
}

// valuesOf returns all the values that Helm is given for a release.
func valuesOf(r *render.Release) *yml.Node {
	return yml.Merge(yml.NewMap(r.At()), r.ChartValues())
}
