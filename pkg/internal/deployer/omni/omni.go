// Package omni writes a plan as an Omni cluster template with its manifests.
package omni

import (
	"cmp"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/fileset"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/deployer"
	"github.com/aicr/aicr/pkg/internal/deployer/layout"
	"github.com/aicr/aicr/pkg/internal/model/plan"
	"github.com/aicr/aicr/pkg/internal/model/settings"
	"github.com/aicr/aicr/pkg/internal/model/spec"
)

const (
	deployerName = "omni"
	templateFile = "cluster-template.yaml"
)

const instructions = "You need Omni 1.8 or later, and the machine classes that the template names. " +
	"From this folder:\n\n```sh\nomnictl cluster template sync -f " + templateFile + "\n```\n\n" +
	"Omni applies all manifests together, in no order. In the mode `full` it deletes what leaves the bundle,\n" +
	"Namespaces and CRDs included.\n"

// Deployer returns the omni deployer.
func Deployer() deployer.Deployer {
	return deployer.Deployer{
		Name:      deployerName,
		Installer: deployer.Engine,
		Renders:   true,
		Reads:     []string{"cluster-name", "talos-version", controlPlaneFlag, workerFlag},
		Arrange:   arrange,
		Compare:   compare,
		Emit:      emit,
		Read:      layout.ReadSteps,
		Fleet:     deployer.Fleet{Options: fleetOptions, Check: checkFleet, EntryPoints: bootFiles},

		WritesMachine:  true,
		IgnoresInstall: []string{"timeout", "retries"},
		GateLimit: func(plan.Release, plan.Gate) *layout.Limit {
			return &layout.Limit{
				Reason: "Omni keeps no order",
				Hint:   "install what must wait with `aicr sync`, from a talos or manifests bundle",
			}
		},
	}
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

func emit(in deployer.Input, d *diag.List) fileset.Set {
	p := in.Plan
	layout.CheckUnordered("Omni", p.Releases, d)
	c := newCluster(p, in.Options, d)
	files := fileset.Set{}
	for _, r := range p.Releases {
		layout.AddSteps(files, r)
	}
	if patch := layout.MachinePatch(p.Machine); patch != nil {
		files.Add(layout.MachinePatchFile, patch)
	}
	documents := []any{c, controlPlaneSet(c.Name, in.Options, d)}
	for _, set := range workerSets(c.Name, p.Machine, in.Options, d) {
		documents = append(documents, set)
	}
	files.Add(templateFile, yml.Marshal(documents...))
	layout.AddReadme(files, p, instructions)
	return files
}

func newCluster(p plan.Plan, options settings.Options, d *diag.List) cluster {
	c := cluster{Kind: "Cluster", Name: cmp.Or(options.ClusterName, p.Name)}
	if !kube.IsLabel(c.Name) {
		d.Errorf(options.Origins.At("cluster-name", c.Name), "%q cannot name a cluster", c.Name).
			WithHint("use up to 63 lower-case letters, digits and dashes")
	}
	c.Talos.Version = exactVersion("talos-version", options.TalosVersion, options.Origins, d)
	c.Kubernetes.Version = exactVersion("kube-version", options.KubeVersion, options.Origins, d)
	// Omni numbers the groups by their place, and runs a renumbered one-time group again.
	c.Kubernetes.Manifests = slices.Concat(groupsOf(p, spec.SyncOneTime), groupsOf(p, spec.SyncFull))
	return c
}

func groupsOf(p plan.Plan, mode string) []group {
	var groups []group
	for _, r := range p.Releases {
		if r.SyncMode != mode {
			continue
		}
		for _, step := range layout.Steps(r) {
			name := strings.TrimSuffix(step.File, ".yaml")
			groups = append(groups, group{Name: name, Mode: mode, File: r.Folder + "/" + step.File})
		}
	}
	return groups
}

func exactVersion(flag, text string, origins settings.Origins, d *diag.List) string {
	version, err := semver.StrictNewVersion(strings.TrimPrefix(text, "v"))
	if err != nil {
		d.Errorf(origins.At(flag, text), "Omni needs --%s, as an exact version", flag).
			WithHint("write three numbers, as in v1.2.3")
		return ""
	}
	return "v" + version.String()
}
