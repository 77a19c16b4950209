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
	mu        sync.Mutex
	freeBytes int
	entries   map[any]*entry
	// recentKeys are those of the finished entries, the latest used first.
	recentKeys list.List
}

type entry struct {
	once   sync.Once
	result any
	// size and element, its place in recentKeys, are set once the result is there.
	size    int
	element *list.Element
}

// New returns a Cache for results of about budget bytes in all.
func New(budget int) *Cache {
	return &Cache{freeBytes: budget, entries: map[any]*entry{}}
}

// Do returns what compute gives, which must depend on the key alone and must not be changed.
// compute also estimates the result's size in bytes. Callers with one key wait for one call.
func Do[K comparable, T any](c *Cache, key K, compute func() (result T, size int)) T {
	if c == nil {
		result, _ := compute()
		return result
	}
	e := c.entryFor(key)
	e.once.Do(func() {
		result, size := compute()
		e.result = result
		c.store(key, e, size)
	})
	return e.result.(T)
}

// entryFor returns the key's entry, which may be new, and marks it as used.
func (c *Cache) entryFor(key any) *entry {
	c.mu.Lock()
	defer c.mu.Unlock()
	e, found := c.entries[key]
	if !found {
		e = &entry{}
		c.entries[key] = e
	}
	if e.element != nil {
		c.recentKeys.MoveToFront(e.element)
	}
	return e
}

// store counts a finished entry against the budget, and evicts entries until the rest fit.
func (c *Cache) store(key any, e *entry, size int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	e.size = size + Overhead
	e.element = c.recentKeys.PushFront(key)
	c.freeBytes -= e.size
	for c.freeBytes < 0 && c.recentKeys.Len() > 0 {
		oldest := c.recentKeys.Remove(c.recentKeys.Back())
		c.freeBytes += c.entries[oldest].size
		delete(c.entries, oldest)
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
