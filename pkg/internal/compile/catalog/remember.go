package catalog

import "github.com/aicr/aicr/pkg/internal/base/memo"

// rememberedBudget bounds the memory of a fleet whose clusters all differ, to 2048 results.
const rememberedBudget = 2048 * memo.Overhead

// Remember returns what compute gives, which must depend on the key and the catalog alone. Bundles
// of one catalog thus share work.
func Remember[T any](f *Files, key string, compute func() T) T {
	return memo.Do(f.remembered, key, func() (T, int) { return compute(), 0 })
}
