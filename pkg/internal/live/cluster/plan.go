package cluster

import (
	"time"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/model/plan"
	"github.com/aicr/aicr/pkg/internal/model/steps"
)

// bundle is all that a sync reads of a plan.
type bundle struct {
	name     string
	releases []*release
}

// release is one rendered release.
type release struct {
	name string
	pos  diag.Pos
	// mode is its syncMode.
	mode string
	// inlined is true if the Talos machine config holds its objects, so that a sync applies none.
	inlined bool
	wait    bool
	timeout time.Duration
	retries int
	files   []manifestFile
	gates   []plan.Gate
}

// manifestFile is objects that are applied together.
type manifestFile struct {
	// path is within the bundle.
	path string
	// alwaysAwaited is true for Namespaces, CRDs and hooks, without which later steps cannot work.
	alwaysAwaited bool
	objects       []kube.Object
}

func bundleOf(p plan.Plan) bundle {
	b := bundle{name: p.Name}
	for _, r := range p.Releases {
		b.releases = append(b.releases, releaseOf(r))
	}
	return b
}

func releaseOf(r plan.Release) *release {
	rendered, _ := r.Rendered()
	out := &release{
		name:    r.Name,
		pos:     r.At(),
		mode:    r.SyncMode,
		inlined: rendered.Inlined,
		wait:    r.Wait,
		timeout: time.Duration(r.Timeout),
		retries: r.Retries,
		gates:   r.WaitFor,
	}
	for _, planned := range rendered.Steps {
		out.files = append(out.files, manifestFile{
			path:          r.Folder + "/" + planned.File,
			alwaysAwaited: planned.Kind != steps.Objects,
			objects:       planned.Objects,
		})
	}
	return out
}
