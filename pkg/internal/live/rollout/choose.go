package rollout

import (
	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/model/plan"
)

// Chosen tells the releases that --only and --skip leave from the others, as Sync does. It reports a name
// that stands for no step.
func Chosen(p plan.Plan, only, skip []string, d *diag.List) func(plan.Release) bool {
	folders := map[string]bool{}
	for _, i := range chooseSteps(p, only, skip, d) {
		folders[p.Releases[i].Folder] = true
	}
	return func(r plan.Release) bool { return folders[r.Folder] }
}
