package fleet

import (
	"context"
	"fmt"
	"sync"

	"github.com/aicr/aicr/pkg/bundle"
	"github.com/aicr/aicr/pkg/diag"
)

// checker checks each distinct result once.
type checker struct {
	mu      sync.Mutex
	results map[string]*checkResult
}

// checkResult outlives the bundle, so it holds only the diagnostics.
type checkResult struct {
	once        sync.Once
	diagnostics diag.List
	started     bool
}

func newChecker() *checker { return &checker{results: map[string]*checkResult{}} }

// check checks the upgrade from installed, or the first install if that is nil.
func (c *checker) check(ctx context.Context, b, installed *bundle.Bundle, options bundle.CheckOptions) diag.List {
	result := c.resultFor(checkKey(b, installed, options))
	ranHere := false
	result.once.Do(func() {
		ranHere = true
		result.diagnostics, result.started = runCheck(ctx, b, installed, options)
	})
	if result.started || ranHere {
		return result.diagnostics
	}
	// A setting is wrong, and each cluster is to be told of its own line.
	own, _ := runCheck(ctx, b, installed, options)
	return own
}

func (c *checker) resultFor(key string) *checkResult {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.results[key] == nil {
		c.results[key] = &checkResult{}
	}
	return c.results[key]
}

// checkKey is equal for two checks that find the same.
func checkKey(b, installed *bundle.Bundle, options bundle.CheckOptions) string {
	options.Sources = bundle.Sources{} // they differ only in the settings' places
	key := fmt.Sprintf("%#v", options)
	if len(options.Existing) > 0 { // those objects may be marked as one bundle's
		key += b.Name()
	}
	if installed == nil {
		return key + b.Fingerprint()
	}
	if installed.Name() != b.Name() { // a finding names both
		key += installed.Name() + " " + b.Name()
	}
	return key + b.UpgradeFingerprint(installed)
}

func runCheck(
	ctx context.Context, b, installed *bundle.Bundle, options bundle.CheckOptions,
) (d diag.List, started bool) {
	checked, d := b.CheckUpgrade(ctx, installed, options)
	if checked == nil {
		return d, false
	}
	return append(d, checked.Findings...), true
}
