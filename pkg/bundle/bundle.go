// Package bundle compiles a recipe into the files that install it.
//
// Each function returns all its diagnostics. Its result is nil exactly when they hold an error.
package bundle

import (
	"slices"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/fileset"
	"github.com/aicr/aicr/pkg/internal/compile/resolve"
	"github.com/aicr/aicr/pkg/internal/deployer"
	"github.com/aicr/aicr/pkg/internal/model/plan"
	"github.com/aicr/aicr/pkg/internal/model/settings"
)

// Bundle is a compiled bundle, in memory.
type Bundle struct {
	plan plan.Plan
	// charts are those that are at hand: in the bundle, or fetched to build it.
	charts   plan.Charts
	files    fileset.Set
	deployer deployer.Deployer
	// unrendered is the plan with its charts and values, for a bundle that was just rendered from them.
	// Otherwise it has no releases.
	unrendered       plan.Plan
	unrenderedCharts plan.Charts
	// recipe is what the bundle was just built from, and nil for one that was read.
	recipe *resolve.Recipe
	// options are what it was just built with, and nil for one that was read.
	options *settings.Options
	// findings are the errors of a check that only the build could see.
	findings diag.List
	// path is where the bundle was read from, and is empty for one that was just built.
	path string
}

// Release is one step of a bundle.
type Release struct {
	Name      string
	Namespace string
	Folder    string
}

// Name returns the name that labels the bundle's releases.
func (b *Bundle) Name() string { return b.plan.Name }

// Releases returns the steps in install order.
func (b *Bundle) Releases() []Release {
	releases := make([]Release, len(b.plan.Releases))
	for i, r := range b.plan.Releases {
		releases[i] = Release{Name: r.Name, Namespace: r.Namespace, Folder: r.Folder}
	}
	return releases
}

// Paths returns the paths of the bundle's files, sorted.
func (b *Bundle) Paths() []string { return b.files.Paths() }

// File returns the content of one file, or nil.
func (b *Bundle) File(path string) []byte { return slices.Clone(b.files[path].Data) }
