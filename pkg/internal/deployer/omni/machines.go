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
)

type machineSet struct {
	Kind             string       `json:"kind"`
	Name             string       `json:"name,omitempty"`
	MachineClass     machineClass `json:"machineClass"`
	SystemExtensions []string     `json:"systemExtensions,omitempty"`
	Patches          []patch      `json:"patches,omitempty"`
}

type machineClass struct {
	Name string `json:"name"`
	// Size is a number or "unlimited".
	Size *yml.Node `json:"size"`
}

type patch struct {
	Name string `json:"name"`
	File string `json:"file"`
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

// workerSets returns the sets of GPU nodes.
func workerSets(clusterName string, machine spec.Machine, options settings.Options, d *diag.List) []machineSet {
	arguments := options.WorkerClasses
	if len(arguments) == 0 {
		arguments = []string{clusterName + "-workers"}
	}
	var patches []patch
	if layout.MachinePatch(machine) != nil {
		patches = []patch{{Name: "gpu-nodes", File: layout.MachinePatchFile}}
	}
	var sets []machineSet
	taken := map[string]bool{"control-planes": true}
	for i, argument := range arguments {
		pos := options.Origins.ItemAt(workerFlag, i, argument)
		class := parseClass(argument, "unlimited", pos, d)
		if taken[class.Name] {
			d.Errorf(pos, "another machine set has the name %s", class.Name)
		}
		taken[class.Name] = true
		sets = append(sets, machineSet{
			Kind:             "Workers",
			Name:             class.Name,
			MachineClass:     class,
			SystemExtensions: machine.Extensions,
			Patches:          patches,
		})
	}
	return sets
}

// parseClass reads NAME[:SIZE].
func parseClass(argument, defaultSize string, pos diag.Pos, d *diag.List) machineClass {
	name, size, _ := strings.Cut(argument, ":")
	size = cmp.Or(size, defaultSize)
	count, err := strconv.ParseUint(size, 10, 31)
	if !kube.IsLabel(name) || err != nil && size != "unlimited" {
		d.Errorf(pos, "this is not NAME[:SIZE]").WithHint("write it as in ams-gpu:8 or ams-gpu:unlimited")
	}
	if err != nil {
		return machineClass{Name: name, Size: yml.Text(size, pos)}
	}
	return machineClass{Name: name, Size: yml.Int(int(count), pos)}
}
