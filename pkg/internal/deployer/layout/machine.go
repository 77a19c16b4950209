package layout

import (
	"slices"

	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/model/spec"
)

// MachinePatchFile is the Talos config patch for the GPU nodes.
const MachinePatchFile = "patches/gpu-nodes.yaml"

type machinePatch struct {
	Machine struct {
		Kernel struct {
			Modules []spec.KernelModule `json:"modules,omitempty"`
		} `json:"kernel,omitempty"`
		Sysctls map[string]string `json:"sysctls,omitempty"`
	} `json:"machine"`
}

// MachinePatch returns the text of MachinePatchFile, or nil if the nodes need none.
func MachinePatch(m spec.Machine) []byte {
	if len(m.KernelModules) == 0 && len(m.Sysctls) == 0 {
		return nil
	}
	var patch machinePatch
	patch.Machine.Kernel.Modules = m.KernelModules
	patch.Machine.Sysctls = m.Sysctls
	return yml.Marshal(patch)
}

type schematic struct {
	Customization struct {
		SystemExtensions struct {
			OfficialExtensions []string `json:"officialExtensions"`
		} `json:"systemExtensions"`
	} `json:"customization"`
}

// Schematic returns the Talos Image Factory's description of an image with the machine's extensions.
func Schematic(m spec.Machine) []byte {
	var image schematic
	image.Customization.SystemExtensions.OfficialExtensions = slices.Sorted(slices.Values(m.Extensions))
	return yml.Marshal(image)
}
