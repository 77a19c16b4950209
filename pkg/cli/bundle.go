package cli

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/aicr/aicr/pkg/bundle"
	"github.com/aicr/aicr/pkg/diag"
)

func (a *app) bundleCommand() *cobra.Command {
	var in input
	options, output := bundle.Options{Deployer: "helm"}, "bundle"
	cmd := &cobra.Command{
		Use:   "bundle",
		Short: "Compile a recipe into numbered install folders",
		Example: `  aicr bundle --service eks --accelerator h100 --os talos --intent training
  aicr bundle -r recipe.yaml --name prod --accelerated-node-selector pool=gpu -o prod`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			r, err := in.recipe(a, cmd)
			if err != nil {
				return err
			}
			options.Nodes = in.query.Nodes
			b, d := bundle.Build(cmd.Context(), r, options)
			if err := cmp.Or(a.check(d), a.gate()); err != nil {
				return err
			}
			return a.writeBundle(b, output)
		},
	}
	in.addRecipeFlags(a, cmd)
	addSettingsFlags(cmd, &options.Settings)
	stringFlag(cmd, &output, "output", "o", "`folder` to write")
	stringFlag(cmd, &options.Deployer, "deployer", "d", "output format: "+strings.Join(bundle.Deployers(), ", "))
	refuseFlags(cmd, noSigning, "attest", "certificate-identity-regexp", "identity-token", "oidc-device-flow",
		"fulcio-url", "rekor-url", "signing-config", "signing-key", "yes", "assume-yes")
	refuseFlags(cmd, noReadiness, "readiness-hooks")
	return cmd
}

func addSettingsFlags(cmd *cobra.Command, s *bundle.Settings) {
	stringFlag(cmd, &s.Name, "name", "", `the bundle's name, which marks its releases in the cluster (default "default")`)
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

func (a *app) writeBundle(b *bundle.Bundle, output string) error {
	if output == "" || output == "-" || strings.Contains(output, "://") {
		return a.fail(diag.At("--output "+output), "a bundle is written to a folder")
	}
	written, d := b.WriteDir(output)
	if err := a.check(d); err != nil {
		return err
	}
	a.debugf("files: %d changed, %d unchanged, %d removed", written.Changed, written.Unchanged, written.Removed)
	verb := "Wrote"
	if written.Changed+written.Removed == 0 {
		verb = "Nothing changed in"
	}
	a.summarize("%s %s: %s.", verb, output, count(len(b.Releases()), "step"))
	a.summarizeSteps(b.Releases())
	for _, kept := range written.Kept {
		a.summarize("Kept your edits in %s.", kept)
	}
	script := filepath.Join(output, "deploy.sh")
	if filepath.IsLocal(script) {
		script = "./" + script
	}
	a.summarize("Next: %s", shellWord(script))
	return nil
}

func (a *app) summarizeSteps(releases []bundle.Release) {
	const most = 40
	var rows [][]string
	for _, r := range releases[:min(len(releases), most)] {
		rows = append(rows, []string{"  " + r.Folder, r.Namespace})
	}
	a.summary += string(table(rows))
	if len(releases) > most {
		a.summarize("  and %d more, listed in README.md", len(releases)-most)
	}
}
