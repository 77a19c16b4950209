package diff

import (
	"sync"

	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/compile/render"
)

// secondRendering gives the objects of a release once more. It renders when first asked.
type secondRendering func() map[kube.ID]render.Object

func renderAgain(r *render.Release) secondRendering {
	return sync.OnceValue(func() map[kube.ID]render.Object {
		again := *r
		again.Objects = r.ObjectsAgain()
		return objectsOf(&again)
	})
}

// markRandom marks the fields of an object that would differ even if nothing had changed.
func (again secondRendering) markRandom(id kube.ID, fields []Change) {
	for i, c := range fields {
		if c.Old != nil && c.New != nil {
			second := again()[id].Node.Lookup(c.path)
			fields[i].Random = second != nil && !yml.Equal(second, c.New)
		}
	}
}
