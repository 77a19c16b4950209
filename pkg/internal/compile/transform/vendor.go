package transform

import (
	"slices"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/compile/planner"
	"github.com/aicr/aicr/pkg/internal/compile/render"
	"github.com/aicr/aicr/pkg/internal/model/plan"
)

// Vendor returns the plan with each fetched chart as part of the bundle.
func Vendor(p plan.Plan, renderer render.Renderer, d *diag.List) plan.Plan {
	rendered := renderer.Plan(p)
	p.Releases = make([]plan.Release, len(rendered))
	for i, r := range rendered {
		p.Releases[i] = vendor(r, d)
	}
	return planner.Link(p, d)
}

func vendor(r *render.Release, d *diag.List) plan.Release {
	out := r.Release
	chart, ok := r.Chart()
	if !ok || chart.FromCatalog() {
		return out
	}
	chart.Version = r.Data.Version
	chart.ChartRef = chart.WithArchive(r.Data.Archive)
	out.Content = chart
	if e := r.Report(d); e != nil {
		// The cluster may have what the chart misses here, and the install does not depend on this.
		e.Severity = diag.Warning
		e.Message += "; it is vendored, but a Namespace in it would go unnoticed"
	}
	out.Namespaces = slices.Concat(r.Namespaces, chartNamespaces(r, d))
	return out
}

// chartNamespaces has each Namespace that a chart renders made beforehand, marked as the release's
// own, so that Helm finds a place for the release and takes the namespace over.
func chartNamespaces(r *render.Release, d *diag.List) []kube.Object {
	var namespaces []kube.Object
	for _, o := range r.Objects {
		if !o.IsNamespace() || o.FromCRDs {
			continue
		}
		if render.HasStandIn(o.Name()) {
			const message = "the chart of %s names a Namespace through valuesFrom, so it is not prepared"
			d.Warnf(r.At("valuesFrom"), message, r.Name).WithHint("give the name as a plain value")
			continue
		}
		if len(o.Hooks()) > 0 {
			const message = "the chart of %s makes Namespace %s as a hook, " +
				"so Helm would delete it with all that is in it"
			d.Errorf(r.At(), message, r.Name, o.Name()).
				WithNote(o.Node.Pos, "rendered here").
				WithHint("switch it off in the chart's values, and declare the Namespace in a pre-manifest")
			continue
		}
		namespaces = append(namespaces, kube.New("v1", "Namespace", o.Name(), r.At()).
			WithLabel("app.kubernetes.io/managed-by", "Helm").
			WithAnnotation(kube.ReleaseNameAnnotation, r.Name).
			WithAnnotation(kube.ReleaseNamespaceAnnotation, r.Namespace).
			WithAnnotation(kube.PolicyAnnotation, "keep"))
	}
	return namespaces
}
