package spec

import (
	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/yml"
)

// The ways in which rendered manifests are kept in a cluster.
const (
	SyncFull    = "full"
	SyncOneTime = "one-time"
)

// Delivery says how a component's rendered manifests reach a cluster that has no Helm.
type Delivery struct {
	// full (the default) repairs drift and prunes; one-time only creates what is absent.
	SyncMode string `json:"syncMode,omitempty"`
	// The talos deployer puts the component into the machine config.
	Bootstrap *bool `json:"bootstrap,omitempty"`
	// What becomes of install and upgrade hooks where nothing keeps an order: keep or drop.
	Hooks string `json:"hooks,omitempty"`
}

func CheckDelivery(n *yml.Node, d *diag.List) {
	CheckChoice(n, "syncMode", d, SyncFull, SyncOneTime)
	CheckChoice(n, "hooks", d, "keep", "drop")
}

// Machine is what the GPU nodes of an immutable OS must be built and configured with.
type Machine struct {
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
