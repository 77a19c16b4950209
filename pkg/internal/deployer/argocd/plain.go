package argocd

import (
	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/fileset"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/deployer/layout"
	"github.com/aicr/aicr/pkg/internal/model/plan"
)

// Plain is the argocd deployer.
type Plain struct{ Options }

// Emit implements layout.Target.
func (t Plain) Emit(p *plan.Plan, d *diag.List) fileset.Set {
	t.check(p, d)
	t.Git.Check("Argo CD reads the Applications and their values from Git", d)
	layout.RefuseDynamic(p, "use --deployer argocd-helm, or give the values with --set", d)
	// Two Applications with one Namespace would take it from each other for ever.
	files := fileset.Set{}
	p = layout.NamespacesOnce(p)
	for wave, r := range p.Releases {
		valuesFile := r.Folder + "/" + layout.ValuesFile
		app, _ := t.child(p, wave, valuesFile)
		files.Add(r.Folder+"/application.yaml", yml.Marshal(app))
		addFolder(files, r, d)
		if r.Chart != nil {
			files.Add(valuesFile, yml.Encode(r.Values))
		}
	}
	parent := t.newApplication(p, t.AppName)
	parent.Spec.Source = new(t.inGit(t.Git.Join()))
	// Argo CD's * also matches a slash, and a chart or the rest of the repository may have a file of that name.
	parent.Spec.Source.Directory = &directory{
		Recurse: true, Include: "[0-9][0-9][0-9]-*/application.yaml", Exclude: "{*/templates/*,*/" + unpackedChart + "/*}",
	}
	files.Add("app-of-apps.yaml", yml.Marshal(parent))
	files.Add("README.md", layout.Readme(p, "## Use\n\n"+healthCheck+"\nCommit this folder as "+layout.Code(t.Git.Join())+" in "+
		layout.Code(t.Git.URL)+", then:\n\n```sh\nkubectl apply -f app-of-apps.yaml\n```\n"))
	return files
}
