package rollout

import (
	"context"
	"slices"
	"strconv"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/live/forecast"
	"github.com/aicr/aicr/pkg/internal/live/releases"
	"github.com/aicr/aicr/pkg/internal/model/plan"
)

// predict reports the dangers of the releases that have been rendered, in place of what the server has said of them.
func (s *syncer) predict(ctx context.Context) {
	if s.Predict == nil {
		return
	}
	states := s.changingStates()
	if !slices.ContainsFunc(states, isInstalled) {
		return
	}
	for _, finding := range s.Predict(ctx, s.describeUpgrade(ctx, states)) {
		s.d = slices.DeleteFunc(s.d, func(e *diag.Diagnostic) bool {
			isSame := e.Code == "" && e.Release == finding.Release && e.Subject == finding.Subject
			return isSame && forecast.IsFailure(finding)
		})
		s.d = append(s.d, withoutSecrets(finding, states))
	}
}

// changingStates returns the releases that get other objects, or that have left the bundle.
func (s *syncer) changingStates() []releases.State {
	states := slices.Concat(s.states, s.stale)
	parties := releases.Parties(s.bundle.Plan, states)
	return slices.DeleteFunc(states, func(state releases.State) bool {
		if state.Contents == nil {
			return state.Phase != releases.Changed || state.Error == "" || state.Stored == nil
		}
		return !slices.ContainsFunc(parties, func(p releases.Party) bool { return p.ID == state.ID })
	})
}

func isInstalled(state releases.State) bool { return state.Phase != releases.Missing }

func (s *syncer) describeUpgrade(ctx context.Context, states []releases.State) forecast.Upgrade {
	u := forecast.Upgrade{Prunes: s.Prune, Server: forecast.Server{Conn: s.conn}}
	if s.helmMajor == "" {
		_ = s.readHelmVersion(ctx) // without it, the prediction holds for either
	}
	u.Helm, _ = strconv.Atoi(s.helmMajor)
	for _, state := range states {
		if isInstalled(state) {
			u.From = append(u.From, installedRelease(state))
		}
		if state.Phase == releases.Stale {
			continue
		}
		next := forecast.Release{Release: state.Release, IsUnrendered: state.Contents == nil}
		if contents := state.Contents; contents != nil {
			next.Objects = slices.Concat(contents.Wanted, contents.Hooks)
			next.CRDs = contents.CRDs
			u.Accepted = append(u.Accepted, contents.Accepted...)
		}
		u.To = append(u.To, next)
	}
	var manifests []kube.Object
	for _, r := range slices.Concat(u.To, u.From) {
		manifests = slices.Concat(manifests, r.Objects, r.CRDs)
	}
	u.Live = u.Server.Find(ctx, manifests)
	s.alignCRDs(ctx, &u)
	keepExisting(&u)
	return u
}

// alignCRDs gives each live CRD that is already as in the new crds/ the very words of that. The server has
// filled in defaults and dropped empty fields, which would pass for a change that Helm skips.
func (s *syncer) alignCRDs(ctx context.Context, u *forecast.Upgrade) {
	for _, next := range u.To {
		for _, crd := range next.CRDs {
			at := slices.IndexFunc(u.Live, func(live kube.Object) bool { return live.ID() == crd.ID() })
			spec := crd.Node.Get("spec")
			bare := kube.New(crd.APIVersion(), crd.Kind(), crd.Name(), diag.Pos{})
			bare.Node = bare.Node.With("spec", spec)
			if at >= 0 && releases.Matches(ctx, s.conn, bare) {
				u.Live[at].Node = u.Live[at].Node.With("spec", spec)
			}
		}
	}
}

// installedRelease returns what Helm has stored. That leaves open where the chart is from.
func installedRelease(state releases.State) forecast.Release {
	chart, isChart := state.Release.Chart()
	old := forecast.Release{Release: plan.Release{Name: state.Name, Namespace: state.Namespace}}
	if isChart || state.Phase == releases.Stale {
		chart.Name = state.Stored.Chart
		chart.Version = state.Stored.ChartVersion
		old.Content = plan.Chart{ChartRef: chart.ChartRef, Values: state.Stored.Values()}
	}
	if state.Contents == nil {
		old.Objects = slices.Concat(state.Stored.Objects(), state.Stored.Hooks())
		return old
	}
	old.Objects = slices.Concat(state.Contents.Held, state.Stored.Hooks())
	old.CRDs = state.Contents.CRDs
	return old
}

// keepExisting takes what is gone out of the installed releases, but for what Helm can no longer read.
func keepExisting(u *forecast.Upgrade) {
	live := map[kube.ID]kube.Object{}
	for _, o := range u.Live {
		live[o.ID()] = o
	}
	for i, old := range u.From {
		u.From[i].Objects = slices.DeleteFunc(old.Objects, func(o kube.Object) bool {
			return live[o.ID()].Node == nil && u.Server.Serves(o)
		})
		at := slices.IndexFunc(u.To, func(r forecast.Release) bool { return r.Name == old.Name })
		if at >= 0 {
			u.From[i].CRDs = installedCRDs(old, u.To[at], live)
		}
	}
}

// installedCRDs returns the old chart's crds/, of which Helm keeps no objects. One that a release holds is not
// among them.
func installedCRDs(old, next forecast.Release, live map[kube.ID]kube.Object) []kube.Object {
	before, _ := old.Chart()
	after, _ := next.Chart()
	isUntouched := before.Version == after.Version && !after.FromCatalog() && !next.OwnsCRDs
	var crds []kube.Object
	for _, crd := range old.CRDs {
		stored := live[crd.ID()]
		if stored.Node == nil || stored.Annotation(kube.ReleaseNameAnnotation) != "" {
			continue
		}
		if !isUntouched {
			crd.Node = crd.Node.With("spec", stored.Node.Get("spec")).Delete(yml.Keys("status"))
		}
		crds = append(crds, crd)
	}
	return crds
}

// withoutSecrets masks a finding for every release, since it may quote an object that moves. The lines of
// Helm's output are not shown at all.
func withoutSecrets(finding *diag.Diagnostic, states []releases.State) *diag.Diagnostic {
	masked := *finding
	masked.Notes = nil
	for _, state := range states {
		masked.Message = state.Mask(masked.Message)
		masked.Hint = state.Mask(masked.Hint)
		masked.Subject = state.Mask(masked.Subject)
	}
	if releases.IsInOutput(masked.Pos) || masked.Pos.Source == nil {
		masked.Pos = diag.Pos{}
		if at := slices.IndexFunc(states, func(s releases.State) bool { return s.Name == finding.Release }); at >= 0 {
			masked.Pos = states[at].Release.At()
		}
	}
	return &masked
}
