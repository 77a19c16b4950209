package catalog

import "sync"

// maxRemembered bounds the memory of a fleet whose clusters all differ.
const maxRemembered = 2048

// Remember returns what compute gives, which must depend on the key and the catalog alone. Bundles
// of one catalog thus share work.
func Remember[T any](f *Files, key string, compute func() T) T {
	f.mu.Lock()
	result, known := f.remembered[key].(func() T)
	if !known {
		if f.remembered == nil || len(f.remembered) >= maxRemembered {
			f.remembered = map[string]any{}
		}
		result = sync.OnceValue(compute)
		f.remembered[key] = result
	}
	f.mu.Unlock()
	return result()
}
