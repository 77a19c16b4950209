package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/aicr/aicr/pkg/recipe"
)

func (a *app) schemaCommand() *cobra.Command {
	kinds := recipe.SchemaKinds()
	return &cobra.Command{
		Use:       "schema KIND",
		Short:     "Print the JSON Schema of a file: " + strings.Join(kinds, ", "),
		Example:   "  aicr schema overlay > schemas/overlay.json",
		Args:      cobra.ExactArgs(1),
		ValidArgs: kinds,
		RunE: func(_ *cobra.Command, args []string) error {
			schema, d := recipe.Schema(args[0])
			if err := a.check(d); err != nil {
				return err
			}
			return a.print(schema)
		},
	}
}

func (a *app) initCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "init DIR",
		Short:   "Write a small catalog layer to start from",
		Example: "  aicr init catalog",
		Args:    cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			return a.initCatalog(args[0])
		},
	}
}

func (a *app) initCatalog(dir string) error {
	written, d := recipe.Init(dir)
	if err := a.check(d); err != nil {
		return err
	}
	a.summarize("Wrote %s:", dir)
	for _, name := range written {
		a.summarize("  %s", name)
	}
	const criteria = "--service eks --accelerator h100 --os ubuntu --intent training"
	a.summarize("Next: aicr bundle --data %s %s", shellWord(dir), criteria)
	return nil
}
