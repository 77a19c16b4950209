// Package omni writes a plan as an Omni cluster template with its manifests.
package omni

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/fileset"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/deployer/layout"
	"github.com/aicr/aicr/pkg/internal/model/plan"
	"github.com/aicr/aicr/pkg/internal/model/spec"
)

const (
	templateFile = "cluster-template.yaml"
	machineFile  = "patches/gpu-nodes.yaml"
)

const instructions = "## Use\n\nYou need Omni 1.8 or later, and the machine classes that the template names. From this folder:\n\n" +
	"```sh\nomnictl cluster template sync -f " + templateFile + "\n```\n\n" +
	"Omni applies all manifests together, in no order. In the mode `full` it deletes what leaves the bundle,\nNamespaces and CRDs included.\n"

// Target is the omni deployer.
type Target struct {
	ClusterName, TalosVersion, KubeVersion string
	// ControlPlaneClass and WorkerClasses hold NAME[:SIZE]. The workers are the GPU nodes.
	ControlPlaneClass string
	WorkerClasses     []string
}

type cluster struct {
	Kind       string `json:"kind"`
	Name       string `json:"name"`
	Kubernetes struct {
		Version   string  `json:"version"`
		Manifests []group `json:"manifests,omitempty"`
	} `json:"kubernetes"`
	Talos struct {
		Version string `json:"version"`
	} `json:"talos"`
}

type group struct {
	Name string `json:"name"`
	Mode string `json:"mode"`
	File string `json:"file"`
}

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

// Emit implements layout.Target.
func (t Target) Emit(p *plan.Plan, d *diag.List) fileset.Set {
	layout.CheckUnordered("Omni", p.Releases, d)
	c := cluster{Kind: "Cluster", Name: cmp.Or(t.ClusterName, p.Name)}
	c.Talos.Version = version("talos-version", t.TalosVersion, d)
	c.Kubernetes.Version = version("kube-version", t.KubeVersion, d)
	if !kube.IsLabel(c.Name) {
		d.Errorf(diag.At("--cluster-name "+c.Name), "%q cannot name a cluster", c.Name).WithHint("use up to 63 lower-case letters, digits and dashes")
	}
	files := fileset.Set{}
	// Omni numbers the groups by their place, and runs a renumbered one-time group again.
	for _, mode := range []string{spec.SyncOneTime, spec.SyncFull} {
		for _, r := range p.Releases {
			if r.Rendered.SyncMode != mode {
				continue
			}
			layout.AddSteps(files, r)
			for _, step := range r.Rendered.Steps {
				c.Kubernetes.Manifests = append(c.Kubernetes.Manifests, group{strings.TrimSuffix(step.File, ".yaml"), mode, r.Folder + "/" + step.File})
			}
		}
	}
	files.Add(templateFile, yml.Marshal(append([]any{c}, t.machineSets(c.Name, p.Recipe.Machine, files, d)...)...))
	files.Add("README.md", layout.Readme(p, instructions+layout.DroppedHooks(p)))
	return files
}

func version(flag, text string, d *diag.List) string {
	parsed, err := semver.StrictNewVersion(strings.TrimPrefix(text, "v"))
	if err != nil {
		d.Errorf(diag.At(strings.TrimSpace("--"+flag+" "+text)), "Omni needs --%s, as an exact version", flag).WithHint("write three numbers, as in v1.2.3")
		return ""
	}
	return "v" + parsed.String()
}

func (t Target) machineSets(clusterName string, machine *spec.Machine, files fileset.Set, d *diag.List) []any {
	controlPlane := parseClass("control-plane-class", cmp.Or(t.ControlPlaneClass, clusterName+"-control-plane"), "3", d)
	if controlPlane.Size.Kind != yml.Number || controlPlane.Size.Text == "0" {
		d.Errorf(diag.At("--control-plane-class "+t.ControlPlaneClass), "a control plane needs a fixed size of 1 or more")
	}
	sets := []any{machineSet{Kind: "ControlPlane", MachineClass: controlPlane}}
	classes := t.WorkerClasses
	seen := map[string]bool{}
	if len(classes) == 0 {
		classes = []string{clusterName + "-workers"}
	}
	for _, argument := range classes {
		workers := machineSet{Kind: "Workers", MachineClass: parseClass("worker-class", argument, "unlimited", d)}
		workers.Name = workers.MachineClass.Name
		if seen[workers.Name] || workers.Name == "control-planes" {
			d.Errorf(diag.At("--worker-class "+argument), "another machine set has the name %s", workers.Name)
		}
		seen[workers.Name] = true
		if machine != nil {
			workers.SystemExtensions = machine.Extensions
		}
		if text := layout.MachinePatch(machine); text != nil {
			files.Add(machineFile, text)
			workers.Patches = []patch{{"gpu-nodes", machineFile}}
		}
		sets = append(sets, workers)
	}
	return sets
}

func parseClass(flag, argument, defaultSize string, d *diag.List) machineClass {
	name, size, _ := strings.Cut(argument, ":")
	class := machineClass{name, yml.Text(cmp.Or(size, defaultSize), diag.Pos{})}
	if n, err := strconv.ParseUint(class.Size.Text, 10, 31); err == nil {
		class.Size = yml.Int(int(n), diag.Pos{})
	}
	if !kube.IsLabel(name) || class.Size.Kind != yml.Number && class.Size.Text != "unlimited" {
		d.Errorf(diag.At("--"+flag+" "+argument), "this is not NAME[:SIZE]").WithHint("write it as in ams-gpu:8 or ams-gpu:unlimited")
	}
	return class
}

// Read implements layout.Reader.
func (Target) Read(s layout.Stored, r *plan.Release, d *diag.List) { s.ReadSteps(r, d) }
