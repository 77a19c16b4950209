package layout

import (
	"time"

	"github.com/aicr/aicr/pkg/internal/base/fileset"
	"github.com/aicr/aicr/pkg/internal/deployer/script"
	"github.com/aicr/aicr/pkg/internal/model/plan"
)

// AddScriptInputs adds upstream.env and apply-crds.sh to a release's folder, where it needs them.
func AddScriptInputs(files fileset.Set, r *plan.Release) {
	if r.Chart != nil && r.Chart.Path == "" {
		files.Add(r.Folder+"/upstream.env", upstreamEnv(r.Chart))
	}
	if r.OwnsCRDs {
		files.AddScript(r.Folder+"/apply-crds.sh", script.ApplyCRDs(StepOf(r)))
	}
}

// StepOf returns what the scripts know of a release.
func StepOf(r *plan.Release) script.Step {
	step := script.Step{
		Folder: r.Folder, Release: r.Name, Component: r.Component, Namespace: r.Namespace, Needs: r.Needs, Chart: ".",
		Namespaces: r.Declares, CreateNamespace: r.CreateNamespace, Wait: r.Wait, Timeout: time.Duration(r.Timeout), Retries: r.Retries,
		OwnsCRDs: r.OwnsCRDs,
	}
	if r.Chart != nil {
		step.Chart = r.Chart.Path
		step.Values = true
	}
	return step
}

func upstreamEnv(c *plan.Chart) []byte {
	if c.IsOCI() {
		return script.UpstreamEnv(c.Reference(), "", c.Version)
	}
	return script.UpstreamEnv(c.Name, c.Repository, c.Version)
}
