// Package manifests writes a plan as numbered folders of rendered YAML.
package manifests

import (
	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/fileset"
	"github.com/aicr/aicr/pkg/internal/compile/render"
	"github.com/aicr/aicr/pkg/internal/deployer/layout"
	"github.com/aicr/aicr/pkg/internal/model/plan"
)

const instructions = "## Use\n\n```sh\naicr sync .     # apply each file in order, and wait for it\naicr status .   # compare the cluster with the bundle\n```\n\n" +
	"Any tool that applies the folders and their files in the order of their names, server-side, will do.\n"

// Target is the manifests deployer.
type Target struct{}

// Flatten implements layout.Flattener.
func (Target) Flatten(p *plan.Plan, cluster render.Cluster, d *diag.List) {
	render.Flatten(p, cluster, func(*plan.Release) bool { return false }, d)
	layout.CheckRepeats(p.Releases, d)
}

// Emit implements layout.Target.
func (Target) Emit(p *plan.Plan, _ *diag.List) fileset.Set {
	files := fileset.Set{}
	for _, r := range p.Releases {
		layout.AddSteps(files, r)
	}
	files.Add("README.md", layout.Readme(p, instructions+layout.DroppedHooks(p)))
	return files
}

// Read implements layout.Reader.
func (Target) Read(s layout.Stored, r *plan.Release, d *diag.List) { s.ReadSteps(r, d) }
