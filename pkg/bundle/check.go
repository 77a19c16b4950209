package bundle

import (
	"cmp"
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/compile/render"
	"github.com/aicr/aicr/pkg/internal/inspect/check"
	"github.com/aicr/aicr/pkg/internal/model/plan"
	"github.com/aicr/aicr/pkg/internal/model/settings"
	"github.com/aicr/aicr/pkg/internal/store/textfile"
)

// CheckOptions describe the cluster that a bundle is checked against.
type CheckOptions = settings.CheckOptions

// Checked is the outcome of a check. The bundle installs if Findings hold no error.
type Checked struct {
	// KubeVersion and PodSecurity are what was assumed.
	KubeVersion, PodSecurity string
	// Passed, Failed and Unchecked name the releases.
	Passed, Failed, Unchecked []string
	// Findings each have a Code and a Release.
	Findings diag.List
}

// Check plays the bundle's install against a model of the cluster. The diagnostics are about the
// check itself, such as a chart that could not be fetched; the result is nil only if it could not start.
func (b *Bundle) Check(ctx context.Context, options CheckOptions) (*Checked, diag.List) {
	var d diag.List
	target := checkTarget(&options, b.plan, &d)
	p := b.plan.Clone()
	supply := open(options.Sources, &d)
	supply.pin(p, &d)
	if d.HasErrors() {
		return nil, d
	}
	supply.fetch(ctx, p, false, &d)
	memory := b.checkMemory(p, target, options)
	findings, remembered := memory.recall()
	if !remembered {
		releases := render.Plan(p, target.Cluster)
		findings = append(check.Install(p.Name, releases, target), check.Advise(releases, !options.SkipValues)...)
		if b.charted != nil {
			findings.Add(check.Charts(render.Plan(b.charted, target.Cluster), target, !options.SkipValues))
		}
		findings = check.Waive(p, findings).Sorted()
		memory.keep(findings)
	}
	result := &Checked{KubeVersion: target.KubeVersion, PodSecurity: target.PodSecurity, Findings: findings}
	for _, r := range p.Releases {
		list := &result.Passed
		for _, f := range findings {
			if f.Release == r.Name && f.Code == check.Unchecked {
				list = &result.Unchecked
			} else if f.Release == r.Name && f.Severity == diag.Error && list == &result.Passed {
				list = &result.Failed
			}
		}
		*list = append(*list, r.Name)
	}
	return result, d
}

func checkTarget(o *CheckOptions, p *plan.Plan, d *diag.List) check.Target {
	t := check.Target{Cluster: render.NewCluster(p, o.KubeVersion, d), PodSecurity: cmp.Or(o.PodSecurity, check.DefaultPodSecurity(p)), Helm: o.Helm}
	if levels := []string{"privileged", "baseline", "restricted"}; !slices.Contains(levels, t.PodSecurity) {
		d.Errorf(diag.At("--pod-security "+t.PodSecurity), "unknown level %q", t.PodSecurity).WithChoices(t.PodSecurity, levels)
	}
	if t.Helm != 0 && t.Helm != 3 && t.Helm != 4 {
		d.Errorf(diag.At("--helm"), "Helm's major version is 3 or 4, not %d", t.Helm)
	}
	t.Cluster = t.Enable(o.APIVersions, d)
	for _, name := range o.Existing {
		t.Existing = append(t.Existing, readObjects(name, d)...)
	}
	for _, existing := range t.Existing {
		t.APIs = append(t.APIs, existing.Defines()...)
	}
	return t
}

// readObjects returns the objects in a file, or in the YAML and JSON files below a folder.
func readObjects(root string, d *diag.List) []kube.Object {
	names := []string{root}
	if info, err := os.Stat(root); err == nil && info.IsDir() {
		names = nil
		err := fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() && entry.Name()[0] != '.' && slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(name))) {
				names = append(names, filepath.Join(root, name))
			}
			return err
		})
		if err != nil {
			d.Errorf(diag.At(root), "cannot read the folder: %v", err)
		} else if names == nil {
			d.Warnf(diag.At(root), "the folder has no .yaml or .json file")
		}
	}
	var objects []kube.Object
	for _, name := range names {
		if src := textfile.Read(name, "existing objects", d); src != nil {
			objects = append(objects, kube.Objects(yml.Parse(src, d), d)...)
		}
	}
	return objects
}
