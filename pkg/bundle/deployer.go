package bundle

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/compile/images"
	"github.com/aicr/aicr/pkg/internal/compile/render"
	"github.com/aicr/aicr/pkg/internal/deployer/argocd"
	"github.com/aicr/aicr/pkg/internal/deployer/flux"
	"github.com/aicr/aicr/pkg/internal/deployer/helm"
	"github.com/aicr/aicr/pkg/internal/deployer/helmfile"
	"github.com/aicr/aicr/pkg/internal/deployer/layout"
	"github.com/aicr/aicr/pkg/internal/deployer/manifests"
	"github.com/aicr/aicr/pkg/internal/deployer/omni"
	"github.com/aicr/aicr/pkg/internal/deployer/sveltos"
	"github.com/aicr/aicr/pkg/internal/deployer/talos"
	"github.com/aicr/aicr/pkg/internal/model/plan"
	"github.com/aicr/aicr/pkg/internal/model/settings"
)

// DeployerSettings belong to single deployers. One that the chosen deployer does not read is an error.
type DeployerSettings = settings.DeployerSettings

// Deployers returns the names of the output formats.
func Deployers() []string {
	return []string{"helm", "argocd", "argocd-helm", "flux", "helmfile", "sveltos", "manifests", "talos", "omni"}
}

// format returns a deployer's target and the flags that it reads, or nil.
func formatOf(o *Options, deployer string, params map[string]string) (format layout.Target, reads string) {
	git := layout.Git{URL: o.Repo, Revision: cmp.Or(o.RepoRevision, "main"), Path: o.RepoPath}
	gitFlags := "repo repo-revision repo-path "
	argo := argocd.Options{Git: git, AppName: cmp.Or(o.AppName, "nvidia-stack"), Params: params}
	switch deployer {
	case "helm":
		return helm.Target{}, ""
	case "argocd":
		return argocd.Plain{Options: argo}, gitFlags + "app-name set"
	case "argocd-helm":
		return argocd.Chart{Options: argo}, gitFlags + "app-name set"
	case "flux":
		return flux.Target{Git: git, Namespace: cmp.Or(o.FluxNamespace, "flux-system")}, gitFlags + "flux-namespace"
	case "helmfile":
		return helmfile.Target{}, ""
	case "sveltos":
		return sveltos.Target{ClusterSelector: o.ClusterSelector, Namespace: cmp.Or(o.SveltosNamespace, "projectsveltos")}, "cluster-selector sveltos-namespace"
	case "manifests":
		return manifests.Target{}, ""
	case "talos":
		return talos.Target{MaxInlineBytes: cmp.Or(o.MaxInlineBytes, talos.DefaultMaxInlineBytes)}, "max-inline-bytes"
	case "omni":
		return omni.Target{
			ClusterName: o.ClusterName, TalosVersion: o.TalosVersion, KubeVersion: o.KubeVersion,
			ControlPlaneClass: o.ControlPlaneClass, WorkerClasses: o.WorkerClasses,
		}, "cluster-name talos-version control-plane-class worker-class"
	}
	return nil, ""
}

func byFlag(s DeployerSettings) map[string]string {
	return map[string]string{
		"repo": s.Repo, "repo-revision": s.RepoRevision, "repo-path": s.RepoPath, "app-name": s.AppName,
		"flux-namespace": s.FluxNamespace, "sveltos-namespace": s.SveltosNamespace, "cluster-selector": s.ClusterSelector,
		"max-inline-bytes": strings.TrimPrefix(strconv.Itoa(s.MaxInlineBytes), "0"), "cluster-name": s.ClusterName, "talos-version": s.TalosVersion,
		"control-plane-class": s.ControlPlaneClass, "worker-class": strings.Join(s.WorkerClasses, ","),
	}
}

// flatten renders the plan for a deployer that does without Helm.
func flatten(ctx context.Context, o *Options, format layout.Flattener, p *plan.Plan, d *diag.List) {
	if o.VendorCharts {
		d.Errorf(diag.At("--vendor-charts"), "this has no effect on the %s deployer, whose output needs no chart", o.Deployer).WithHint("leave it out")
	}
	open(Sources{Access: o.Access}, d).fetch(ctx, p, false, d)
	if d.HasErrors() {
		return
	}
	images.Settle(p, d)
	format.Flatten(p, render.NewCluster(p, o.KubeVersion, d).Enable(o.APIVersions, d), d)
	for _, r := range p.Releases {
		if r.Chart != nil {
			r.Chart.Path = ""
		}
	}
	if o.Deployer == "omni" && o.Previous != "" && !strings.Contains(o.Previous, "://") {
		var ignored diag.List // there may be no bundle before, and one that is damaged is about to be replaced
		files, _ := read(ctx, o.Previous, Access{}, &ignored)
		stored := layout.Stored{Name: o.Previous, Files: files}
		if record := stored.Record(&ignored); record != nil && record.Deployer == o.Deployer {
			omni.Compare(p, &record.Plan, stored, d)
		}
	}
}

// takeParams removes the --set deployer:KEY=VALUE flags from the settings, and returns them.
func takeParams(o *Options) map[string]string {
	params := map[string]string{}
	o.Set = slices.DeleteFunc(slices.Clone(o.Set), func(argument string) bool {
		assignment, isParam := strings.CutPrefix(argument, "deployer:")
		key, value, _ := strings.Cut(assignment, "=")
		if isParam {
			params[key] = value
		}
		return isParam
	})
	return params
}

func targetOf(o *Options, d *diag.List) layout.Target {
	params := takeParams(o)
	given := byFlag(o.DeployerSettings)
	format, reads := formatOf(o, o.Deployer, params)
	if format == nil {
		d.Errorf(diag.At("--deployer "+o.Deployer), "unknown deployer %q", o.Deployer).WithChoices(o.Deployer, Deployers())
		return nil
	}
	for _, key := range slices.Sorted(maps.Keys(params)) {
		given["set"] = "deployer:" + key + "=" + params[key]
	}
	for flag, value := range given {
		if value == "" || slices.Contains(strings.Fields(reads), flag) {
			continue
		}
		readers := slices.DeleteFunc(Deployers(), func(other string) bool {
			_, reads := formatOf(o, other, nil)
			return !slices.Contains(strings.Fields(reads), flag)
		})
		if strings.Contains(value, "@") { // it may hold a password
			value = ""
		}
		d.Errorf(diag.At("--"+flag+" "+value), "this has no effect on the %s deployer", o.Deployer).WithHint("it is for: %s", strings.Join(readers, ", "))
	}
	return format
}
