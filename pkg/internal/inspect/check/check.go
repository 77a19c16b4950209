// Package check plays the install of a plan against a model of the cluster, and says what would fail.
package check

import (
	"slices"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/compile/render"
	"github.com/aicr/aicr/pkg/internal/model/plan"
)

// Target describes the cluster that a plan is checked against.
type Target struct {
	render.Cluster
	// PodSecurity is enforced in each namespace without a level of its own, except kube-system.
	PodSecurity string
	// Helm is 3 or 4, or 0 if the install must pass under both.
	Helm int
	// Existing are the objects that are already there.
	Existing []kube.Object
}

// DefaultPodSecurity returns the level that a plan's kind of cluster enforces.
func DefaultPodSecurity(p *plan.Plan) string {
	talos := p.Criteria.OS == "talos"
	for _, c := range p.Constraints {
		talos = talos || c.Name == "OS.release.ID" && c.Value == "talos"
	}
	if talos {
		return "baseline"
	}
	return "privileged"
}

// Install returns what would go wrong if the releases were installed in order.
func Install(name string, releases []*render.Release, target Target) diag.List {
	m := play(name, releases, target)
	if target.Helm == 0 && m.forked {
		target.Helm = 4
		for _, f := range play(name, releases, target).findings {
			same := func(g *diag.Diagnostic) bool { return g.Pos == f.Pos && g.Message == f.Message }
			if f.Severity == diag.Error && !slices.ContainsFunc(m.findings, same) {
				m.findings = append(m.findings, m.under(4, f))
			}
		}
	}
	return m.findings
}

// Charts returns what is wrong with the charts and values behind a plan of rendered manifests,
// whose objects no longer show it. searchValues is as for Advise.
func Charts(releases []*render.Release, target Target, searchValues bool) diag.List {
	m := newModel("", releases, target)
	for _, r := range releases {
		if r.Output == nil {
			continue
		}
		m.checkDemands(r)
		if searchValues {
			scopes := newScopes(r)
			checkValues(r, scopes, checkStability(r, scopes, &diag.List{}), &m.findings) // the build has reported what is unstable
		}
	}
	return m.findings
}

func play(name string, releases []*render.Release, target Target) *model {
	m := newModel(name, releases, target)
	for _, r := range releases {
		m.install(r)
	}
	m.settle()
	return m
}

// Waive turns each warning that its component waives into a remark with the reason.
func Waive(p *plan.Plan, findings diag.List) diag.List {
	byName := map[string]*plan.Release{}
	for _, r := range p.Releases {
		byName[r.Name] = r
		for _, waiver := range r.Waivers {
			if !slices.Contains(warningCodes(), waiver.Code) {
				e := findings.Errorf(waiver.At("code"), "%q is not the code of a warning, so it cannot be waived", waiver.Code)
				e.WithChoices(waiver.Code, warningCodes()).Code = InvalidWaiver
			}
		}
	}
	for _, f := range findings {
		if r := byName[f.Release]; r != nil {
			r.Waive(f, f.Code, f.Subject)
		}
	}
	return findings
}
