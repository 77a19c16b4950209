package cli

import (
	"github.com/spf13/cobra"

	"github.com/aicr/aicr/pkg/recipe"
)

// completeCriteria has the shell offer the values that the catalog on the command line has.
func (in *input) completeCriteria(cmd *cobra.Command) {
	for _, criterion := range recipe.CriterionNames() {
		_ = cmd.RegisterFlagCompletionFunc(criterion, in.complete(criterion)) // the flag exists
	}
}

func (in *input) complete(criterion string) cobra.CompletionFunc {
	return func(*cobra.Command, []string, string) ([]cobra.Completion, cobra.ShellCompDirective) {
		catalog, _ := recipe.Load(in.layers) // completion has nowhere to report mistakes
		if catalog == nil {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		return catalog.CriterionValues(criterion), cobra.ShellCompDirectiveNoFileComp
	}
}
