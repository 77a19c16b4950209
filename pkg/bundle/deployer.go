package bundle

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/target"
	"github.com/aicr/aicr/pkg/internal/target/argocd"
	"github.com/aicr/aicr/pkg/internal/target/flux"
	"github.com/aicr/aicr/pkg/internal/target/helm"
	"github.com/aicr/aicr/pkg/internal/target/helmfile"
	"github.com/aicr/aicr/pkg/internal/target/sveltos"
)

// DeployerSettings belong to single deployers. One that the chosen deployer does not read is an error.
type DeployerSettings struct {
	// Repo is the Git repository that the bundle will be committed to, at RepoRevision ("main") and
	// in the folder RepoPath (its top).
	Repo, RepoRevision, RepoPath string
	// AppName names Argo CD's parent Application. The default is "nvidia-stack".
	AppName string
	// FluxNamespace ("flux-system") and SveltosNamespace ("projectsveltos") hold the engine's objects.
	FluxNamespace, SveltosNamespace string
	// ClusterSelector picks the clusters that Sveltos installs to.
	ClusterSelector string
}

// Deployers returns the names of the output formats.
func Deployers() []string {
	return []string{"helm", "argocd", "argocd-helm", "flux", "helmfile", "sveltos"}
}

// format returns a deployer's target and the flags that it reads, or nil.
func (s DeployerSettings) format(deployer string, params map[string]string) (format target.Target, reads string) {
	git, gitFlags := target.Git{URL: s.Repo, Revision: cmp.Or(s.RepoRevision, "main"), Path: s.RepoPath}, "repo repo-revision repo-path "
	argo := argocd.Options{Git: git, AppName: cmp.Or(s.AppName, "nvidia-stack"), Params: params}
	switch deployer {
	case "helm":
		return helm.Target{}, ""
	case "argocd":
		return argocd.Plain{Options: argo}, gitFlags + "app-name set"
	case "argocd-helm":
		return argocd.Chart{Options: argo}, gitFlags + "app-name set"
	case "flux":
		return flux.Target{Git: git, Namespace: cmp.Or(s.FluxNamespace, "flux-system")}, gitFlags + "flux-namespace"
	case "helmfile":
		return helmfile.Target{}, ""
	case "sveltos":
		return sveltos.Target{ClusterSelector: s.ClusterSelector, Namespace: cmp.Or(s.SveltosNamespace, "projectsveltos")}, "cluster-selector sveltos-namespace"
	}
	return nil, ""
}

func (s DeployerSettings) byFlag() map[string]string {
	return map[string]string{
		"repo": s.Repo, "repo-revision": s.RepoRevision, "repo-path": s.RepoPath, "app-name": s.AppName,
		"flux-namespace": s.FluxNamespace, "sveltos-namespace": s.SveltosNamespace, "cluster-selector": s.ClusterSelector,
	}
}

// takeParams removes the --set deployer:KEY=VALUE flags from the settings, and returns them.
func (o *Options) takeParams() map[string]string {
	params := map[string]string{}
	o.Set = slices.DeleteFunc(slices.Clone(o.Set), func(argument string) bool {
		assignment, isParam := strings.CutPrefix(argument, "deployer:")
		if key, value, _ := strings.Cut(assignment, "="); isParam {
			params[key] = value
		}
		return isParam
	})
	return params
}

func (o *Options) target(d *diag.List) target.Target {
	params, given := o.takeParams(), o.byFlag()
	format, reads := o.format(o.Deployer, params)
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
			_, reads := o.format(other, nil)
			return !slices.Contains(strings.Fields(reads), flag)
		})
		if strings.Contains(value, "@") { // it may hold a password
			value = ""
		}
		d.Errorf(diag.At("--"+flag+" "+value), "this has no effect on the %s deployer", o.Deployer).WithHint("it is for: %s", strings.Join(readers, ", "))
	}
	return format
}
