package cli

import (
	"bytes"
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/aicr/aicr/pkg/internal/model/settings"
	"github.com/aicr/aicr/pkg/recipe"
)

func (a *app) recipeCommand() *cobra.Command {
	var in input
	var output settings.RecipeOutput
	cmd := &cobra.Command{
		Use:   "recipe",
		Short: "Resolve the components for a cluster",
		Example: `  aicr recipe --service eks --accelerator h100 --os talos --intent training -t table
  aicr recipe --snapshot snapshot.yaml --intent training --data ./catalog -o recipe.yaml`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return a.resolveRecipe(cmd, &in, output.Path, output.Format)
		},
	}
	cmd.AddCommand(a.listCommand(), a.validateCommand())
	in.addQueryFlags(a, cmd)
	addSettingFlags(cmd, &output)
	a.addConfigFlag(cmd, &output)
	return cmd
}

func (a *app) resolveRecipe(cmd *cobra.Command, in *input, output, format string) error {
	if err := a.checkFileName("output", output); err != nil {
		return err
	}
	r, err := in.recipe(a, cmd)
	gateErr := a.gate() // also after a failure, so that --strict marks the warnings
	if err != nil {
		return err
	}
	if gateErr != nil {
		return gateErr
	}
	if format == "" && hasExtension(output, ".json") {
		format = "json"
	}
	text := formatRecipe(r, format)
	if output == "" || output == "-" {
		return a.print(text)
	}
	components := count(len(r.Components()), "component")
	a.summarize("Wrote %s: %s from %s.", output, components, strings.Join(r.Overlays(), ", "))
	if format != "table" {
		a.summarize("Next: aicr bundle -r %s%s", shellWord(output), in.catalogWords())
	}
	return a.writeFile(output, text)
}

func formatRecipe(r *recipe.Recipe, format string) []byte {
	switch format {
	case "json":
		return r.JSON()
	case "table":
		return componentTable(r.Components())
	}
	return r.YAML()
}

func componentTable(components []recipe.Component) []byte {
	rows := [][]string{{"#", "COMPONENT", "TYPE", "NAMESPACE", "VERSION", "AFTER"}}
	for i, c := range components {
		after := strings.Join(c.DependsOn, ", ")
		rows = append(rows, []string{strconv.Itoa(i + 1), c.Name, c.Type, c.Namespace, c.Version, after})
	}
	return table(rows)
}

// table aligns rows in columns, with a dash for an empty cell.
func table(rows [][]string) []byte {
	var out bytes.Buffer
	w := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		for i := range row {
			row[i] = cmp.Or(row[i], "-")
		}
		_, _ = fmt.Fprintln(w, strings.Join(row, "\t")) // a buffer does not fail
	}
	_ = w.Flush()
	return out.Bytes()
}
