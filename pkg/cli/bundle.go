package cli

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/aicr/aicr/pkg/bundle"
	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/model/settings"
)

func (a *app) bundleCommand() *cobra.Command {
	var in input
	var from sourceFlags
	var cluster clusterFlags
	var check bool
	options := bundle.Options{Deployer: "helm"}
	to := destination{output: "bundle"}
	cmd := &cobra.Command{
		Use:   "bundle",
		Short: "Compile a recipe into numbered install folders",
		Example: `  aicr bundle --service eks --accelerator h100 --os talos --intent training
  aicr bundle -r recipe.yaml --name prod --accelerated-node-selector pool=gpu -o prod`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := to.validate(a); err != nil {
				return err
			}
			if i := slices.IndexFunc(clusterFlagNames(), cmd.Flags().Changed); i >= 0 && !check {
				return fmt.Errorf("--%s needs --check", clusterFlagNames()[i])
			}
			for _, flag := range []string{"kube-version", "api-versions"} {
				if cmd.Flags().Changed(flag) && !check && !rendersCharts(options) {
					a.diagnostics.Warnf(diag.At("--"+flag), "this has no effect, since no chart is rendered").WithHint("add --check")
				}
			}
			r, err := in.recipe(a, cmd)
			if err != nil {
				return err
			}
			options.Nodes = in.query.Nodes
			options.Sources = from.sources(a)
			options.Previous = to.output
			b, d := bundle.Build(cmd.Context(), r, options)
			if err := a.check(d); err != nil {
				return err
			}
			cluster.KubeVersion = options.KubeVersion
			cluster.APIVersions = options.APIVersions
			if check {
				a.checkFresh(cmd.Context(), b, cluster.options(options.Sources))
			}
			if err := a.gate(); err != nil {
				return err
			}
			return to.write(cmd.Context(), a, b, options.Access)
		},
	}
	in.addRecipeFlags(a, cmd)
	a.addConfigFlag(cmd, settings.ValueFlags, settings.BundleFlags)
	addSettingsFlags(cmd, &options.Settings)
	from.addFlags(cmd)
	cmd.Flags().BoolVar(&check, "check", false, "check the install first, as aicr check does, and write nothing if it would fail")
	cluster.addFlags(cmd)
	cmd.Flags().BoolVar(&options.VendorCharts, "vendor-charts", false, "put each chart's archive into the bundle, so that it installs with no repository")
	cmd.Flags().StringArrayVar(&options.ImageMirrors, "image-mirror", nil, "pull images from another registry: `FROM=TO`")
	addRenderFlags(cmd, &options.KubeVersion, &options.APIVersions)
	stringFlag(cmd, &to.output, "output", "o", "`place` to write: a folder, a .tar.gz file or oci://REGISTRY/NAME:TAG")
	stringFlag(cmd, &to.imageRefs, "image-refs", "", "`file` that gets the pushed bundle's reference, by digest")
	addDeployerFlags(cmd, &options)
	refuseFlags(cmd, noSigning, "attest", "certificate-identity-regexp", "identity-token", "oidc-device-flow",
		"fulcio-url", "rekor-url", "signing-config", "signing-key", "yes", "assume-yes")
	refuseFlags(cmd, noReadiness, "readiness-hooks")
	return cmd
}

func rendersCharts(o bundle.Options) bool {
	return o.VendorCharts || len(o.ImageMirrors) > 0 || slices.Contains([]string{"manifests", "talos", "omni"}, o.Deployer)
}

func addSettingsFlags(cmd *cobra.Command, s *bundle.Settings) {
	nameFlag(cmd, &s.Name, "name", "", `the bundle's name, which marks its releases in the cluster (default "default")`)
	flags := cmd.Flags()
	flags.StringArrayVar(&s.Set, "set", nil, "set a value: `COMPONENT:PATH=VALUE`; COMPONENT:enabled=false leaves a component out")
	flags.StringArrayVar(&s.SetJSON, "set-json", nil, "set a list or merge a map: `COMPONENT:PATH=JSON`")
	flags.StringArrayVar(&s.SetFile, "set-file", nil, "as --set-json, from a YAML or JSON file: `COMPONENT:PATH=FILE`")
	flags.StringArrayVar(&s.Dynamic, "dynamic", nil, "move a value to cluster-values.yaml: `COMPONENT:PATH`")
	flags.StringArrayVar(&s.SystemNodeSelector, "system-node-selector", nil, "node label for controllers: `KEY=VALUE`")
	flags.StringArrayVar(&s.SystemNodeTolerations, "system-node-toleration", nil, "taint that controllers tolerate: `KEY[=VALUE]:EFFECT` or *")
	flags.StringArrayVar(&s.AcceleratedNodeSelector, "accelerated-node-selector", nil, "label of GPU nodes: `KEY=VALUE`")
	flags.StringArrayVar(&s.AcceleratedNodeTolerations, "accelerated-node-toleration", nil, "taint of GPU nodes: `KEY[=VALUE]:EFFECT` or *")
	flags.StringArrayVar(&s.WorkloadSelector, "workload-selector", nil, "label of Pods that node changes must not evict: `KEY=VALUE`")
	stringFlag(cmd, &s.WorkloadGate, "workload-gate", "", "taint that keeps workloads off a node until it is set up: `KEY[=VALUE]:EFFECT`")
	stringFlag(cmd, &s.StorageClass, "storage-class", "", "StorageClass for the components' volumes")
}

// addRenderFlags adds what charts are told of the cluster.
func addRenderFlags(cmd *cobra.Command, version *string, apis *[]string) {
	cmd.Flags().StringSliceVar(apis, "api-versions", nil, "built-in API that the cluster has switched on: `GROUP/VERSION`")
	stringFlag(cmd, version, "kube-version", "", "Kubernetes `version` to render charts for (default: the oldest that the recipe allows)")
}
