// Package flux writes a plan as Flux HelmReleases with their sources.
package flux

import (
	"maps"
	"path"
	"slices"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/fileset"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/deployer/layout"
	"github.com/aicr/aicr/pkg/internal/model/plan"
)

const (
	interval    = "10m"
	releaseFile = "helmrelease.yaml"
	// staticFile takes the place of inline values that hold a null, which may not survive an apply.
	staticFile = "configmap-static-values.yaml"
)

// Target is the flux deployer.
type Target struct {
	Git layout.Git
	// Namespace holds the HelmReleases and their sources.
	Namespace string
}

// Folder implements layout.Arranger. The order is in dependsOn, so the folders have no numbers.
func (Target) Folder(r *plan.Release) string { return r.Name }

// tree is the output while it is built.
type tree struct {
	Target
	plan      *plan.Plan
	files     fileset.Set
	resources []string
	// sources holds the address behind each source's file.
	sources map[string]string
	d       *diag.List
}

// Emit implements layout.Target.
func (t Target) Emit(p *plan.Plan, d *diag.List) fileset.Set {
	if !kube.IsLabel(t.Namespace) {
		d.Errorf(diag.At("--flux-namespace "+t.Namespace), "%q cannot name a namespace", t.Namespace)
	}
	out := &tree{Target: t, plan: p, files: fileset.Set{}, sources: map[string]string{}, d: d}
	out.addNamespaces()
	needed := ""
	for _, r := range p.Releases {
		if needed == "" && (r.Chart == nil || r.Chart.Path != "") {
			needed = "Flux reads the chart of " + r.Name + " from Git"
		}
		if path.Ext(r.Name) == ".yaml" || r.Name == fileset.ChecksumsFile {
			d.Errorf(r.At(), "%s cannot name a folder beside the bundle's own files", r.Name).WithHint("rename the component")
		}
		out.addRelease(r)
	}
	t.Git.Check(needed, d)
	out.files.Add("kustomization.yaml", layout.Kustomization(append(slices.Sorted(maps.Keys(out.sources)), out.resources...)))
	out.files.Add("README.md", layout.Readme(p, "## Use\n\nCommit this folder as "+layout.Code(t.Git.Join())+
		", and point a Flux Kustomization at it, or place it below one's path.\n"+
		"Flux applies the Namespaces first and never prunes them. Each HelmRelease waits for those that it needs.\n"+
		"A `"+layout.EditableConfigMapFile+"` holds values for this cluster alone, and is the one kind of file that you may edit.\n"))
	return out.files
}

func (t *tree) add(name string, object any) {
	t.files.Add(name, yml.Marshal(object))
	t.resources = append(t.resources, name)
}

// header keeps a Kustomization's postBuild from taking ${...} in users' values for its variables.
func (t *tree) header(apiVersion, kind, name string) layout.Header {
	h := layout.NewHeader(t.plan, apiVersion, kind, t.Namespace, name)
	h.Metadata.Annotations = map[string]string{"kustomize.toolkit.fluxcd.io/substitute": "disabled"}
	return h
}

// addNamespaces writes one file for all, since Kustomize refuses an object that it sees twice.
func (t *tree) addNamespaces() {
	if merged := layout.MergedNamespaces(t.plan); merged != nil {
		t.files.Add(layout.NamespacesFile, kube.Encode(layout.Annotated(merged, "kustomize.toolkit.fluxcd.io/prune", "disabled")))
		t.resources = append(t.resources, layout.NamespacesFile)
	}
}

// Read implements layout.Reader.
func (Target) Read(s layout.Stored, r *plan.Release, d *diag.List) {
	s.ReadFolder(r, d)
	r.Namespaces = slices.DeleteFunc(s.Objects(layout.NamespacesFile, d), func(o kube.Object) bool { return !slices.Contains(r.Declares, o.Name()) })
	if r.Chart == nil {
		return
	}
	r.Values, r.ClusterValues = s.EmbeddedValues(r.Folder+"/"+staticFile, d), s.EmbeddedValues(r.Folder+"/"+layout.EditableConfigMapFile, d)
	for _, release := range s.Objects(r.Folder+"/"+releaseFile, d) {
		r.Values = yml.Merge(r.Values, release.Node.Get("spec", "values"))
	}
}
