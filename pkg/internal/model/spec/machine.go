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
	SyncMode  string `json:"syncMode,omitempty" doc:"full (the default) repairs drift and prunes; one-time only creates what is absent."`
	Bootstrap *bool  `json:"bootstrap,omitempty" doc:"The talos deployer puts the component into the machine config."`
	Hooks     string `json:"hooks,omitempty" doc:"What becomes of install and upgrade hooks where nothing keeps an order: keep or drop."`
}

func CheckDelivery(n *yml.Node, d *diag.List) {
	CheckChoice(n, "syncMode", d, SyncFull, SyncOneTime)
	CheckChoice(n, "hooks", d, "keep", "drop")
}

// Machine is what the GPU nodes of an immutable OS must be built and configured with.
type Machine struct {
	Extensions    []string          `json:"extensions,omitempty" doc:"Talos system extensions. An empty list clears the inherited ones."`
	KernelModules []KernelModule    `json:"kernelModules,omitempty" doc:"Kernel modules to load, in order. An empty list clears the inherited ones."`
	Sysctls       map[string]string `json:"sysctls,omitempty" doc:"Kernel settings."`
}

// KernelModule is one module to load.
type KernelModule struct {
	Name       string   `json:"name" required:"true" doc:"The module."`
	Parameters []string `json:"parameters,omitempty" doc:"Its parameters, as KEY=VALUE."`
}
