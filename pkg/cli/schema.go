package cli

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/inspect/schema"
	"github.com/aicr/aicr/pkg/internal/inspect/starter"
)

func (a *app) schemaCommand() *cobra.Command {
	var names []string
	for _, kind := range schema.Kinds() {
		names = append(names, kind.Name)
	}
	return &cobra.Command{
		Use:       "schema KIND",
		Short:     "Print the JSON Schema of a file: " + strings.Join(names, ", "),
		Example:   "  aicr schema overlay > schemas/overlay.json",
		Args:      cobra.ExactArgs(1),
		ValidArgs: names,
		RunE: func(_ *cobra.Command, args []string) error {
			kind, found := schema.Find(args[0])
			if !found {
				a.diagnostics.Errorf(diag.Pos{}, "unknown kind %q", args[0]).WithChoices(args[0], names)
				return errReported
			}
			return a.print(kind.JSON())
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
			if info, err := os.Stat(args[0]); args[0] == "" || err == nil && !info.IsDir() {
				a.diagnostics.Errorf(diag.Pos{}, "%q is not a folder", args[0]).WithHint("choose a new folder")
				return errReported
			}
			files := starter.Files()
			for _, name := range files.Paths() {
				if _, err := os.Lstat(filepath.Join(args[0], name)); !os.IsNotExist(err) {
					a.diagnostics.Errorf(diag.At(filepath.Join(args[0], name)), "this is in the way, so nothing was written").WithHint("choose a new folder")
				}
			}
			if err := a.gate(); err != nil {
				return err
			}
			a.summarize("Wrote %s:", args[0])
			for _, name := range files.Paths() {
				if err := a.writeFile(filepath.Join(args[0], name), files[name].Data); err != nil {
					return err
				}
				a.summarize("  %s", name)
			}
			a.summarize("Next: aicr bundle --data %s --service eks --accelerator h100 --os ubuntu --intent training", shellWord(args[0]))
			return nil
		},
	}
}
