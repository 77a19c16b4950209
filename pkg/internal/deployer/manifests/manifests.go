// Package manifests writes a plan as numbered folders of rendered YAML.
package manifests

import (
	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/fileset"
	"github.com/aicr/aicr/pkg/internal/deployer"
	"github.com/aicr/aicr/pkg/internal/deployer/layout"
	"github.com/aicr/aicr/pkg/internal/model/plan"
)

const instructions = "```sh\n" +
	"aicr sync .     # apply each file in order, and wait for it\n" +
	"aicr status .   # compare the cluster with the bundle\n" +
	"```\n\n" +
	"Any tool that applies the folders and their files in the order of their names, server-side, will do.\n"

// Deployer returns the manifests deployer.
func Deployer() deployer.Deployer {
	return deployer.Deployer{
		Name:      "manifests",
		Installer: deployer.ServerSideApply,
		Renders:   true,
		Arrange:   arrange,
		Emit:      emit,
		Read:      layout.ReadSteps,
		NextStep:  func(path func(string) string) string { return "aicr sync " + path("") },
	}
}

func arrange(p plan.Plan, d *diag.List) plan.Plan {
	layout.CheckRepeats(p, d)
	return p
}

func emit(in deployer.Input, _ *diag.List) fileset.Set {
	files := fileset.Set{}
	for _, r := range in.Plan.Releases {
		layout.AddSteps(files, r)
	}
	layout.AddReadme(files, in.Plan, instructions)
	return files
}
