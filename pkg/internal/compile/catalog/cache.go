package catalog

import (
	"sync"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/memo"
)

// rememberedBudget bounds the memory of a fleet whose clusters all differ, to 2048 results.
const rememberedBudget = 2048 * memo.Overhead

// Remember returns what compute gives, which must depend on the key and the catalog alone. Bundles
// of one catalog thus share work.
func Remember[T any](f *Files, key string, compute func() T) T {
	return memo.Do(f.remembered, key, func() (T, int) { return compute(), 0 })
}

// fileCache lets many bundles share one reading of a file. Its zero value is empty.
type fileCache[T any] struct {
	// byName holds a cachedFile[T] for each reference.
	byName sync.Map
}

type cachedFile[T any] struct {
	content     *T
	diagnostics diag.List
}

// get returns what load gives, and repeats its diagnostics. A nil is not kept, since the error that
// goes with it names the place of one reference.
func (c *fileCache[T]) get(name string, d *diag.List, load func(*diag.List) *T) *T {
	var file cachedFile[T]
	if cached, found := c.byName.Load(name); found {
		file = cached.(cachedFile[T])
	} else {
		file.content = load(&file.diagnostics)
		if file.content != nil {
			c.byName.Store(name, file)
		}
	}
	d.Add(file.diagnostics)
	return file.content
}
