package omni

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/deployer/layout"
	"github.com/aicr/aicr/pkg/internal/model/settings"
	"github.com/aicr/aicr/pkg/internal/model/spec"
)

const (
	controlPlaneFlag = "control-plane-class"
	workerFlag       = "worker-class"
	cpuWorkerFlag    = "cpu-worker-class"

	// controlPlanes is Omni's name for the control plane's set.
	controlPlanes = "control-planes"
	unlimited     = "unlimited"
)

type machineSet struct {
	Kind         string       `json:"kind"`
	Name         string       `json:"name,omitempty"`
	MachineClass machineClass `json:"machineClass"`
	// SystemExtensions replace those of the boot image, even if they are empty. Nil leaves those alone.
	SystemExtensions *[]string `json:"systemExtensions,omitempty"`
	Patches          []patch   `json:"patches,omitempty"`
}

type machineClass struct {
	Name string `json:"name"`
	// Size is a number or "unlimited". It has the position of the setting that declares the set.
	Size *yml.Node `json:"size"`
}

func controlPlaneSet(clusterName string, options settings.Options, d *diag.List) machineSet {
	argument := cmp.Or(options.ControlPlaneClass, clusterName+"-control-plane")
	pos := options.Origins.At(controlPlaneFlag, argument)
	class := parseClass(argument, "3", pos, d)
	if class.Size.Kind != yml.Number || class.Size.Text == "0" {
		d.Errorf(pos, "a control plane needs a fixed size of 1 or more")
	}
	return machineSet{Kind: "ControlPlane", MachineClass: class}
}

// workerSets returns the sets of GPU nodes, of which there is at least one, and then the others.
func workerSets(clusterName string, machine spec.Machine, options settings.Options, d *diag.List) []machineSet {
	gpuArguments := options.WorkerClasses
	if len(gpuArguments) == 0 {
		gpuArguments = []string{clusterName + "-workers"}
	}
	var withGPUs, withoutGPUs machineSet
	if layout.MachinePatch(machine) != nil {
		withGPUs.Patches = []patch{{Name: "gpu-nodes", File: layout.MachinePatchFile}}
	}
	if len(machine.Extensions) > 0 {
		withGPUs.SystemExtensions = &machine.Extensions
		withoutGPUs.SystemExtensions = &[]string{} // they may have booted from the GPU nodes' image
	}
	var sets []machineSet
	for i, argument := range gpuArguments {
		sets = append(sets, parseWorkers(withGPUs, argument, options.Origins.ItemAt(workerFlag, i, argument), d))
	}
	for i, argument := range options.CPUWorkerClasses {
		sets = append(sets, parseWorkers(withoutGPUs, argument, options.Origins.ItemAt(cpuWorkerFlag, i, argument), d))
	}
	taken := map[string]bool{controlPlanes: true}
	for _, set := range sets {
		if taken[set.Name] {
			d.Errorf(set.MachineClass.Size.Pos, "another machine set has the name %s", set.Name).
				WithHint("give it its own, as in SET=%s, or with machineSet in a fleet's pool", set.MachineClass.Name)
		}
		taken[set.Name] = true
	}
	return sets
}

// parseWorkers completes a set from [SET=]NAME[:SIZE]. Without SET it has its class's name.
func parseWorkers(set machineSet, argument string, pos diag.Pos, d *diag.List) machineSet {
	name, class, isNamed := strings.Cut(argument, "=")
	if !isNamed {
		class = argument
	} else if !kube.IsLabel(name) {
		d.Errorf(pos, "%q cannot name a machine set", name).WithHint(labelHint)
	}
	set.Kind = "Workers"
	set.MachineClass = parseClass(class, unlimited, pos, d)
	set.Name = set.MachineClass.Name
	if isNamed {
		set.Name = name
	}
	return set
}

// parseClass reads NAME[:SIZE].
func parseClass(argument, defaultSize string, pos diag.Pos, d *diag.List) machineClass {
	name, size, _ := strings.Cut(argument, ":")
	size = cmp.Or(size, defaultSize)
	count, err := strconv.ParseUint(size, 10, 31)
	if !kube.IsLabel(name) || err != nil && size != unlimited {
		d.Errorf(pos, "this is not NAME[:SIZE]").WithHint("write it as in ams-gpu:8 or ams-gpu:unlimited")
	}
	if err != nil {
		return machineClass{Name: name, Size: yml.Text(size, pos)}
	}
	return machineClass{Name: name, Size: yml.Int(int(count), pos)}
}
