package cli

import (
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/aicr/aicr/pkg/bundle"
)

const noFluxArtifact refused = "Flux builds a chart from a folder only in a GitRepository; name one with --repo"

func addDeployerFlags(cmd *cobra.Command, o *bundle.Options) {
	stringFlag(cmd, &o.Deployer, "deployer", "d", "output format: "+strings.Join(bundle.Deployers(), ", "))
	_ = cmd.RegisterFlagCompletionFunc("deployer", cobra.FixedCompletions(bundle.Deployers(), cobra.ShellCompDirectiveNoFileComp)) // the flag exists
	stringFlag(cmd, &o.Repo, "repo", "", "argocd, flux: Git `URL` that the bundle will be committed to")
	stringFlag(cmd, &o.RepoRevision, "repo-revision", "", "argocd, flux: its `branch`, commit or refs/tags/NAME (default main)")
	stringFlag(cmd, &o.RepoPath, "repo-path", "", "argocd, flux: the bundle's `folder` in it (default: its top)")
	stringFlag(cmd, &o.AppName, "app-name", "", "argocd: `name` of the parent Application (default nvidia-stack)")
	stringFlag(cmd, &o.FluxNamespace, "flux-namespace", "", "flux: `namespace` of the HelmReleases (default flux-system)")
	stringFlag(cmd, &o.SveltosNamespace, "sveltos-namespace", "", "sveltos: `namespace` of the ConfigMaps (default projectsveltos)")
	stringFlag(cmd, &o.ClusterSelector, "cluster-selector", "", "sveltos: label `selector` of the clusters to install to")
	cmd.Flags().Var(&singleInt{value: &o.MaxInlineBytes}, "max-inline-bytes", "talos: the most that goes into the machine config (default 1048576)")
	stringFlag(cmd, &o.ClusterName, "cluster-name", "", "omni: the cluster's `name` (default: the bundle's)")
	stringFlag(cmd, &o.TalosVersion, "talos-version", "", "omni: the cluster's Talos `version`")
	stringFlag(cmd, &o.ControlPlaneClass, "control-plane-class", "", "omni: machine class of the control plane: `NAME[:SIZE]` (default CLUSTER-control-plane:3)")
	cmd.Flags().StringArrayVar(&o.WorkerClasses, "worker-class", nil, "omni: machine class of GPU nodes: `NAME[:SIZE]` (default CLUSTER-workers:unlimited)")
	refuseFlags(cmd, noFluxArtifact, "flux-oci-source-name")
}

// nextStep returns what to do with a bundle that lies in dir.
func nextStep(deployer, dir string) string {
	in := func(name string) string {
		name = filepath.Join(dir, name)
		if filepath.IsLocal(name) {
			name = "./" + name
		}
		return shellWord(name)
	}
	switch deployer {
	case "helm":
		return in("deploy.sh")
	case "helmfile":
		return "helmfile sync -f " + in("helmfile.yaml")
	case "manifests":
		return "aicr sync " + in("")
	case "sveltos":
		return "kubectl apply --server-side -k " + in("")
	}
	return "follow " + in("README.md")
}
