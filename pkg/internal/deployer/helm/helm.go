// Package helm writes a plan as numbered folders and the scripts that install them with Helm.
package helm

import (
	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/fileset"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/deployer"
	"github.com/aicr/aicr/pkg/internal/deployer/layout"
	"github.com/aicr/aicr/pkg/internal/deployer/script"
	"github.com/aicr/aicr/pkg/internal/model/plan"
)

const instructions = "You need bash, kubectl, Helm 3.13.2 or later, and sha256sum or shasum.\n\n" +
	"```sh\n" +
	"./deploy.sh     # install or upgrade every step, in order; --help lists the options\n" +
	"./undeploy.sh   # remove the releases, in reverse; namespaces stay\n" +
	"```\n\n" +
	"With aicr at hand, `aicr sync .` runs only the steps that differ from the cluster, side by side.\n\n" +
	"Each folder's `install.sh` holds that step's `helm upgrade`, and runs it alone. The functions that the\n" +
	"scripts call are in `lib/`, which is the same in every bundle that this version of aicr writes.\n\n" +
	"Values for one cluster go in a folder's `cluster-values.yaml`, the one file that you may edit.\n" +
	"`sha256sum -c checksums.txt` checks the rest.\n"

// Deployer returns the helm deployer.
func Deployer() deployer.Deployer {
	return deployer.Deployer{
		Name:      "helm",
		Installer: deployer.Helm,
		Emit:      emit,
		Read:      layout.ReadFolder,
		NextStep:  func(path func(string) string) string { return path("deploy.sh") },

		ValueSources: []plan.SourceKind{plan.FromSOPS, plan.FromSecret, plan.FromEnv},
		Decrypts:     true,
	}
}

func emit(in deployer.Input, d *diag.List) fileset.Set {
	p := in.Plan
	bundle := layout.ScriptBundle(p, in.Charts)
	files := fileset.Set{}
	for i, r := range p.Releases {
		layout.AddFolder(files, r, in.Charts)
		layout.AddScriptInputs(files, r)
		layout.AddWrapper(files, r, d)
		layout.AddGates(files, r)
		files.AddScript(r.Folder+"/install.sh", script.Install(bundle, bundle.Steps[i]))
		files.AddScript(r.Folder+"/undeploy.sh", script.Uninstall(bundle.Steps[i]))
	}
	script.AddLibrary(files, bundle)
	files.AddScript("deploy.sh", script.Deploy(bundle))
	files.AddScript("undeploy.sh", script.Undeploy())
	files.Add("recipe.yaml", yml.Encode(p.Recipe))
	layout.AddReadme(files, p, instructions+layout.WrapperInstructions(p))
	return files
}
