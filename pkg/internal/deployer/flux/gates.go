package flux

import (
	"slices"

	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/deployer/layout"
	"github.com/aicr/aicr/pkg/internal/model/plan"
)

// healthCheck takes the place of Flux's own judgement, for all of a release's objects of one kind.
type healthCheck struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Current    string `json:"current"`
}

// gateLimit cannot tell whether a chart holds the object. check can.
func gateLimit(r plan.Release, g plan.Gate) *layout.Limit {
	manifests, hasManifests := r.Manifests()
	isGated := func(o kube.Object) bool { return o.Kind() == g.Kind && o.Name() == g.Name }
	switch {
	case kube.IsBuiltinGroup(kube.Group(g.APIVersion)):
		return &layout.Limit{
			Reason: "it takes expressions only for custom resources",
			Hint:   "Flux waits for a release's workloads by itself; gate on the resource from which this one is made",
		}
	case !r.Wait:
		return &layout.Limit{Reason: "the release does not wait", Hint: "remove `install: {wait: false}`"}
	case hasManifests && !slices.ContainsFunc(manifests.Objects(), isGated):
		return &layout.Limit{
			Reason: "it waits only for a release's own objects, and " + r.Name + " does not hold this one",
			Hint:   "make the release that holds the object the last of a component, and give the gate to that",
		}
	}
	return layout.CELLimit(g)
}

// healthChecks returns one for each kind, as Flux demands.
func healthChecks(r plan.Release) []healthCheck {
	var checks []healthCheck
	for _, g := range r.WaitFor {
		if gateLimit(r, g) != nil {
			continue
		}
		current := "(" + layout.GateCEL(g, "") + ")"
		hasKind := func(check healthCheck) bool {
			return check.Kind == g.Kind && kube.Group(check.APIVersion) == kube.Group(g.APIVersion)
		}
		if i := slices.IndexFunc(checks, hasKind); i >= 0 {
			checks[i].Current += " && " + current
		} else {
			checks = append(checks, healthCheck{APIVersion: g.APIVersion, Kind: g.Kind, Current: current})
		}
	}
	return checks
}

// timeoutOf is the longest of a release and its gates, since one wait covers them all.
func timeoutOf(r plan.Release) string {
	timeout := r.Timeout
	for _, g := range r.WaitFor {
		if gateLimit(r, g) == nil {
			timeout = max(timeout, g.Timeout)
		}
	}
	return timeout.String()
}
