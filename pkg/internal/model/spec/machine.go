package spec

import "github.com/aicr/aicr/pkg/internal/base/yml"

// Machine is what the GPU nodes of an immutable OS must be built and configured with.
type Machine struct {
	yml.Origin
	// Talos system extensions. An empty list clears the inherited ones.
	Extensions []string `json:"extensions,omitempty"`
	// Kernel modules to load, in order. An empty list clears the inherited ones.
	KernelModules []KernelModule `json:"kernelModules,omitempty"`
	// Kernel settings.
	Sysctls map[string]string `json:"sysctls,omitempty"`
}

// KernelModule is one module to load.
type KernelModule struct {
	// The module.
	Name string `json:"name" required:"true"`
	// Its parameters, as KEY=VALUE.
	Parameters []string `json:"parameters,omitempty"`
}
