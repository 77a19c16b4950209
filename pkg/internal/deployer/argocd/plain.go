package argocd

import (
	"fmt"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/fileset"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/deployer"
	"github.com/aicr/aicr/pkg/internal/deployer/layout"
)

// Plain returns the argocd deployer.
func Plain() deployer.Deployer {
	return deployer.Deployer{
		Name:      "argocd",
		Installer: deployer.Engine,
		Rules:     deployer.ArgoCDRules,
		Reads:     flags(),
		Emit:      emitPlain,
		Read:      layout.ReadFolder,
		Fleet:     deployer.Fleet{Options: deployer.InRepoFolder, Check: checkHubNames, EntryPoints: plainEntryPoints},

		RendersPatched: true,
		IgnoresInstall: []string{"wait", "timeout"},
		GateLimit:      gateLimit,
	}
}

func emitPlain(in deployer.Input, d *diag.List) fileset.Set {
	w := newWriter(in, d)
	w.git.Check("Argo CD reads the Applications and their values from Git", d)
	checkPathIsText(in.Options, d)
	for wave, r := range w.plan.Releases {
		valuesFile := r.Folder + "/" + layout.ValuesFile
		w.files.Add(r.Folder+"/application.yaml", yml.Marshal(w.child(r, wave, valuesFile, "")))
		w.addFolder(r)
		chart, ok := r.Chart()
		if !ok {
			continue
		}
		w.files.Add(valuesFile, yml.Encode(chart.Values))
		if !chart.ClusterValues.IsEmpty() {
			const message = "this deployer has no place for the dynamic values of %s"
			d.Errorf(in.Options.Origins.At("dynamic", ""), message, r.Name).
				WithHint("use --deployer %s, or give the values with --set", chartDeployerName)
		}
	}
	parent := w.parent()
	// Argo CD's * also matches a slash, and a chart or the rest of the repository may have a file of that name.
	parent.Spec.Source.Directory = &directory{
		Recurse: true,
		Include: "[0-9][0-9][0-9]-*/application.yaml",
		Exclude: "{*/templates/*,*/" + unpackedChart + "/*}",
	}
	w.files.Add("app-of-apps.yaml", yml.Marshal(parent))

	const instructions = "\nCommit this folder as %s in %s, then:\n\n```sh\nkubectl apply -f app-of-apps.yaml\n```\n"
	use := fmt.Sprintf(instructions, layout.Code(w.git.Join()), layout.Code(w.git.URL))
	layout.AddReadme(w.files, w.plan, healthCheck+use+w.prerenderedNote())
	return w.files
}
