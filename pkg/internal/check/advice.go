package check

import (
	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/render"
)

// Advise returns the warnings about what installs but is not what its author meant. searchValues
// turns on the search for dead values and paths, which renders each chart several times.
func Advise(releases []*render.Release, searchValues bool) diag.List { return nil }
