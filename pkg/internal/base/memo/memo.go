// Package memo lets the builds of one run share large results, within a bound on memory.
package memo

import (
	"container/list"
	"context"
	"sync"
)

// Overhead is added to the size of each result, so that empty results are bounded too.
const Overhead = 1 << 10

// Cache holds results by key, and forgets the least recently used. A nil Cache holds nothing.
type Cache struct {
	mu     sync.Mutex
	free   int
	byKey  map[any]*entry
	recent list.List
}

type entry struct {
	once   sync.Once
	result any
	// size and place are set once the result is there.
	size  int
	place *list.Element
}

// New returns a Cache for results of about budget bytes in all.
func New(budget int) *Cache { return &Cache{free: budget, byKey: map[any]*entry{}} }

// Do returns what compute gives, which must depend on the key alone and must not be changed.
// compute also estimates the result's size in bytes. Callers with one key wait for one call.
func Do[K comparable, T any](c *Cache, key K, compute func() (result T, size int)) T {
	if c == nil {
		result, _ := compute()
		return result
	}
	e := c.use(key)
	e.once.Do(func() {
		var size int
		e.result, size = compute()
		c.admit(key, e, size)
	})
	return e.result.(T)
}

func (c *Cache) use(key any) *entry {
	c.mu.Lock()
	defer c.mu.Unlock()
	e := c.byKey[key]
	if e == nil {
		e = &entry{}
		c.byKey[key] = e
	} else if e.place != nil {
		c.recent.MoveToFront(e.place)
	}
	return e
}

func (c *Cache) admit(key any, e *entry, size int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	e.size = size + Overhead
	e.place = c.recent.PushFront(key)
	for c.free -= e.size; c.free < 0 && c.recent.Len() > 0; {
		oldest := c.recent.Remove(c.recent.Back())
		c.free += c.byKey[oldest].size
		delete(c.byKey, oldest)
	}
}

type contextKey struct{}

// With returns a context whose builds share c. They must all get their charts from the same places.
func With(ctx context.Context, c *Cache) context.Context {
	return context.WithValue(ctx, contextKey{}, c)
}

// From returns the context's Cache, or nil.
func From(ctx context.Context) *Cache {
	c, _ := ctx.Value(contextKey{}).(*Cache)
	return c
}
