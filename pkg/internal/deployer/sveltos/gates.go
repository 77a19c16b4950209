package sveltos

import (
	"fmt"
	"path"
	"strings"

	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/deployer/layout"
	"github.com/aicr/aicr/pkg/internal/model/plan"
)

type celRule struct {
	Name string `json:"name"`
	Rule string `json:"rule"`
}

// gateChecks returns the checks that hold back a release's dependants. feature is what installs the release.
func (w *writer) gateChecks(r plan.Release, feature string) []healthCheck {
	var checks []healthCheck
	for i, g := range r.WaitFor {
		if layout.CELLimit(g) != nil {
			continue
		}
		check := healthCheck{
			Name:      fmt.Sprintf("gate-%d-%s", i+1, strings.ToLower(g.Kind)),
			FeatureID: feature,
			Group:     kube.Group(g.APIVersion),
			Version:   path.Base(g.APIVersion),
			Kind:      g.Kind,
			CEL:       []celRule{{Name: "open", Rule: layout.GateCEL(g, "resource")}},
		}
		// In a namespace Sveltos would find nothing of a cluster-wide kind, which a chart's CRD may define.
		if namespaced, _ := w.scopes.Of(kube.New(g.APIVersion, g.Kind, g.Name, g.Pos)); namespaced {
			check.Namespace = g.Namespace
		}
		checks = append(checks, check)
	}
	return checks
}
