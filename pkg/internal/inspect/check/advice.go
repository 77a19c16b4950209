package check

import (
	"runtime"
	"slices"
	"sync"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/compile/render"
)

// Advise returns the warnings about what installs but is not what its author meant. searchValues
// turns on the search for dead values and paths, which renders each chart several times.
func Advise(releases []*render.Release, searchValues bool) diag.List {
	found := make([]diag.List, len(releases))
	book := newAddressBook(releases)
	places := make(chan struct{}, runtime.GOMAXPROCS(0))
	var all sync.WaitGroup
	for i, r := range releases {
		places <- struct{}{}
		all.Go(func() {
			defer func() { <-places }()
			book.check(r, &found[i])
			if r.Err != nil || r.Output == nil {
				return
			}
			scopes := newScopes(r)
			base := checkStability(r, scopes, &found[i])
			if searchValues {
				checkValues(r, scopes, base, &found[i])
			}
		})
	}
	all.Wait()
	return slices.Concat(found...)
}
