package flatten

import (
	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/compile/render"
)

// CheckAhead reports what is lost or exposed when the first of releases is rendered ahead of time for an engine
// that would otherwise render it itself. The others are those after it. All were rendered twice, and isKept
// says which objects go into the bundle.
func CheckAhead(releases []*render.Release, isKept func(render.Object) bool, d *diag.List) {
	r := releases[0]
	for i, o := range r.Objects {
		switch {
		case !isKept(o):
		case i >= len(r.Again) || !yml.Equal(o.Node, r.Again[i].Node):
			reportUnstable(r, o, d)
		case holdsSecret(o):
			warnPlainSecret(r, o, d)
		}
	}
	checkLaterCRDs(r, releases, d)
}
