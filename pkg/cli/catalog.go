package cli

import (
	"fmt"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/recipe"
)

func (a *app) listCommand() *cobra.Command {
	var in input
	format := "table"
	cmd := &cobra.Command{
		Use:     "list",
		Short:   "List the overlays that criteria can select",
		Example: "  aicr recipe list --data ./catalog --service eks",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return a.listOverlays(&in, format)
		},
	}
	in.addCatalogFlags(cmd)
	in.addCriteriaFlags(cmd)
	choiceFlag(cmd, &format, "format", "t", "output format", "table", "json", "yaml")
	return cmd
}

func (a *app) listOverlays(in *input, format string) error {
	catalog, d := recipe.Load(in.layers)
	a.diagnostics.Add(d)
	var overlays recipe.Overlays
	if catalog != nil {
		overlays, d = catalog.List(in.query.Criteria)
		a.diagnostics.Add(d)
	}
	if err := a.gate(); err != nil {
		return err
	}
	switch format {
	case "json":
		return a.print(overlays.JSON())
	case "yaml":
		return a.print(overlays.YAML())
	}
	return a.print(overlayTable(overlays))
}

func overlayTable(overlays recipe.Overlays) []byte {
	rows := [][]string{{"OVERLAY", "SERVICE", "ACCELERATOR", "OS", "INTENT", "PLATFORM", "LABELS", "FILE"}}
	for _, overlay := range overlays {
		c := overlay.Criteria
		labelText := labels.Set(c.Labels).String()
		row := []string{overlay.Name, c.Service, c.Accelerator, c.OS, c.Intent, c.Platform, labelText, overlay.File}
		rows = append(rows, row)
	}
	return table(rows)
}

func (a *app) validateCommand() *cobra.Command {
	var in input
	format := "text"
	cmd := &cobra.Command{
		Use:     "validate",
		Short:   "Check that every overlay of a catalog bundles, and report what is unused",
		Example: "  aicr recipe validate --data ./catalog --strict",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return a.validateCatalog(in.layers, format)
		},
	}
	in.addCatalogFlags(cmd)
	choiceFlag(cmd, &format, "format", "t", "output format", "text", "json", "sarif")
	return cmd
}

type validateResult struct {
	Passed   bool             `json:"passed"`
	Recipes  int              `json:"recipes"`
	Findings []jsonDiagnostic `json:"findings"`
}

func (a *app) validateCatalog(layers recipe.Layers, format string) error {
	recipes, found := recipe.Validate(layers)
	findings, failure := a.report(found, format)
	if format == "text" {
		a.verdict = fmt.Sprintf("Resolved %s; %s, %s.\n",
			count(recipes, "recipe"),
			count(findings.Count(diag.Error), "error"),
			count(findings.Count(diag.Warning), "warning"))
		return failure
	}
	var result any = validateResult{Passed: failure == nil, Recipes: recipes, Findings: jsonDiagnostics(findings)}
	if format == "sarif" {
		result = a.sarif(findings, catalogDocuments(layers.Dirs)...)
	}
	if err := a.printJSON(result); err != nil {
		return err
	}
	return failure
}
