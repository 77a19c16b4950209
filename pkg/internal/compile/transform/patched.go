package transform

import (
	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/compile/planner"
	"github.com/aicr/aicr/pkg/internal/compile/render"
	"github.com/aicr/aicr/pkg/internal/model/plan"
)

// RenderPatched returns the plan with each patched chart replaced by its objects, for an engine that cannot patch.
func RenderPatched(p plan.Plan, renderer render.Renderer, d *diag.List) plan.Plan {
	rendered := renderer.Plan(p)
	p.Releases = make([]plan.Release, len(rendered))
	for i, r := range rendered {
		p.Releases[i] = r.Release
		if len(r.Patches()) == 0 || r.Report(d) != nil {
			continue
		}
		objects := make([]kube.Object, len(r.Objects))
		for j, o := range r.Objects {
			objects[j] = o.Object
		}
		p.Releases[i] = r.WithManifest("rendered.yaml", objects)
	}
	return planner.Link(p, d)
}
