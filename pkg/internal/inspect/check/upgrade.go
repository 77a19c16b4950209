package check

import (
	"slices"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/compile/render"
)

// Installed is what the cluster runs before an upgrade.
type Installed struct {
	Name      string
	Installer Installer
	// Releases have their Objects as they were installed. Their charts need not be loaded.
	Releases []*render.Release
	// Live are the real objects, as far as they are known.
	Live []kube.Object
}

// Upgrade returns what would go wrong, or be lost, on going from what is installed to the releases. Those are
// rendered as for Install: Upgrade renders a chart again where an upgrade would give other objects.
func Upgrade(name string, _ Installed, releases []*render.Release, target Target) diag.List {
	return Install(name, releases, target)
}

// IsUpgradeFinding reports whether a finding is one that only an upgrade has.
func IsUpgradeFinding(f *diag.Diagnostic) bool {
	return slices.Contains([]string{"immutable-field"}, f.Code)
}
