package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/aicr/aicr/pkg/recipe"
)

// input is the flags that name a catalog and a recipe.
type input struct {
	layers recipe.Layers
	query  recipe.Query
	// file is a recipe file, in place of query.
	file string
}

func (in *input) addCatalogFlags(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&in.layers.Dirs, "data", nil, "catalog `folder` to lay over the built-in one; repeat it, and the later wins")
	cmd.Flags().BoolVar(&in.layers.ExternalOnly, "external-only", false, "leave the built-in catalog out")
	_ = cmd.MarkFlagDirname("data") // the flag exists
}

func (in *input) addCriteriaFlags(cmd *cobra.Command) {
	q := &in.query
	stringFlag(cmd, &q.Service, "service", "", "where Kubernetes runs, such as eks")
	stringFlag(cmd, &q.Accelerator, "accelerator", "", "the GPU, such as h100 (also --gpu)")
	stringFlag(cmd, &q.OS, "os", "", "the nodes' operating system, such as talos")
	stringFlag(cmd, &q.Intent, "intent", "", "the workload, such as training")
	stringFlag(cmd, &q.Platform, "platform", "", "the workload platform, such as kubeflow")
	cmd.Flags().SetNormalizeFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName {
		if name == "gpu" {
			name = "accelerator"
		}
		return pflag.NormalizedName(name)
	})
	for _, criterion := range recipe.CriterionNames() {
		_ = cmd.RegisterFlagCompletionFunc(criterion, in.complete(criterion)) // the flag exists
	}
}

func (in *input) addQueryFlags(a *app, cmd *cobra.Command) {
	in.addCatalogFlags(cmd)
	in.addCriteriaFlags(cmd)
	q := &in.query
	nameFlag(cmd, &q.Snapshot, "snapshot", "s", "`file` of cluster readings that supplies criteria and must meet the constraints")
	flags := cmd.Flags()
	flags.Var(&singleInt{value: &q.Nodes}, "nodes", "the number of GPU nodes")
	flags.Var(&labelsFlag{&q.Labels}, "label", "a fact of your own, which overlays select on and values refer to: `KEY=VALUE`")
	flags.BoolVar(&q.AllowPartial, "allow-partial", false, "only warn about a criterion that no overlay serves")
	flags.BoolVar(&q.CriteriaStrict, "criteria-strict", a.envBool("AICR_CRITERIA_STRICT"), "refuse criteria that only --data declares (AICR_CRITERIA_STRICT)")
	refuseFlags(cmd, noConfigMap, "kubeconfig,k")
}

// criteriaFlagNames are the flags that describe a cluster, in place of a recipe file.
func criteriaFlagNames() []string {
	return []string{"service", "accelerator", "os", "intent", "platform", "snapshot", "label"}
}

// queryFlagNames are the flags that a recipe file excludes.
func queryFlagNames() []string {
	return append(criteriaFlagNames(), "allow-partial", "criteria-strict")
}

// addRecipeFlags adds the flags of a command that takes a recipe file or criteria.
func (in *input) addRecipeFlags(a *app, cmd *cobra.Command) {
	nameFlag(cmd, &in.file, "recipe", "r", "recipe `file`, in place of criteria")
	in.addQueryFlags(a, cmd)
}

// complete offers the values that the catalog on the command line has for a criterion.
func (in *input) complete(criterion string) cobra.CompletionFunc {
	return func(*cobra.Command, []string, string) ([]cobra.Completion, cobra.ShellCompDirective) {
		catalog, _ := recipe.Load(in.layers) // completion has nowhere to report mistakes
		if catalog == nil {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		return catalog.CriterionValues(criterion), cobra.ShellCompDirectiveNoFileComp
	}
}

// recipe loads the catalog, and reads or resolves the recipe.
func (in *input) recipe(a *app, cmd *cobra.Command) (*recipe.Recipe, error) {
	excluded := queryFlagNames()
	if cmd.Flag("set") == nil { // where there are value flags, --nodes is also one of them
		excluded = append(excluded, "nodes")
	}
	for _, name := range excluded {
		if in.file != "" && cmd.Flags().Changed(name) {
			return nil, fmt.Errorf("--%s cannot change the recipe that --recipe names; give one or the other", name)
		}
	}
	c, d := recipe.Load(in.layers)
	if err := a.check(d); err != nil {
		return nil, err
	}
	var r *recipe.Recipe
	if in.file != "" {
		r, d = c.ReadRecipe(in.file)
	} else {
		in.query.ToolVersion = a.Version
		r, d = c.Resolve(in.query)
	}
	if err := a.check(d); err != nil {
		return nil, err
	}
	a.debugf("applied overlays: %s", strings.Join(r.Overlays(), ", "))
	return r, nil
}

// catalogWords returns the catalog flags as they would be typed, each after a space.
func (in *input) catalogWords() string {
	words := ""
	if in.layers.ExternalOnly {
		words = " --external-only"
	}
	for _, dir := range in.layers.Dirs {
		words += " --data " + shellWord(dir)
	}
	return words
}
