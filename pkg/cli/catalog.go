package cli

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/compile/catalog"
	"github.com/aicr/aicr/pkg/internal/inspect/lint"
	"github.com/aicr/aicr/pkg/internal/model/spec"
)

type listedOverlay struct {
	Name     string        `json:"name"`
	Criteria spec.Criteria `json:"criteria"`
	File     string        `json:"file"`
}

func (a *app) listCommand() *cobra.Command {
	var in input
	format := "table"
	cmd := &cobra.Command{
		Use:     "list",
		Short:   "List the overlays that criteria can select",
		Example: "  aicr recipe list --data ./catalog --service eks",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			c, d := catalog.Load(catalog.Options(in.layers))
			if c != nil {
				warnOfUnserved(c, spec.Criteria(in.query.Criteria), &d)
			}
			if err := cmp.Or(a.check(d), a.gate()); err != nil {
				return err
			}
			listed := listOverlays(c, spec.Criteria(in.query.Criteria))
			switch format {
			case "json":
				return a.printJSON(listed)
			case "yaml":
				return a.print(yml.Marshal(listed))
			}
			rows := [][]string{{"OVERLAY", "SERVICE", "ACCELERATOR", "OS", "INTENT", "PLATFORM", "LABELS", "FILE"}}
			for _, o := range listed {
				row := []string{o.Name}
				for criterion := range spec.Named {
					row = append(row, o.Criteria.Get(criterion))
				}
				rows = append(rows, append(row, labels.Set(o.Criteria.Labels).String(), o.File))
			}
			return a.print(table(rows))
		},
	}
	in.addCatalogFlags(cmd)
	in.addCriteriaFlags(cmd)
	choiceFlag(cmd, &format, "format", "t", "output format", "table", "json", "yaml")
	return cmd
}

// warnOfUnserved keeps a misspelt filter from passing for one that only general overlays serve.
func warnOfUnserved(c *catalog.Catalog, filter spec.Criteria, d *diag.List) {
	filter.Normalize()
	for criterion := range spec.Named {
		var served []string
		for _, o := range c.Overlays {
			if o.Spec.Criteria != nil && o.Spec.Criteria.Get(criterion) != spec.Any {
				served = append(served, o.Spec.Criteria.Get(criterion))
			}
		}
		slices.Sort(served)
		if value := filter.Get(criterion); value != spec.Any && !slices.Contains(served, value) {
			d.Warnf(diag.Pos{}, "no overlay names %s %q", criterion, value).WithChoices(value, slices.Compact(served))
		}
	}
}

// listOverlays returns the overlays with criteria that the filter does not rule out.
func listOverlays(c *catalog.Catalog, filter spec.Criteria) []listedOverlay {
	filter.Normalize()
	var listed []listedOverlay
	for _, o := range c.Overlays {
		keep := o.Spec.Criteria != nil
		for criterion := range spec.Named {
			keep = keep && (filter.Get(criterion) == spec.Any || slices.Contains([]string{spec.Any, filter.Get(criterion)}, o.Spec.Criteria.Get(criterion)))
		}
		if keep {
			listed = append(listed, listedOverlay{o.Name(), *o.Spec.Criteria, o.At().File()})
		}
	}
	return listed
}

type validateResult struct {
	Passed   bool             `json:"passed"`
	Recipes  int              `json:"recipes"`
	Findings []jsonDiagnostic `json:"findings"`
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
			recipes, findings := lint.Catalog(catalog.Options(in.layers))
			findings, err := a.report(findings, format)
			switch format {
			case "json":
				return cmp.Or(a.printJSON(validateResult{err == nil, len(recipes), jsonDiagnostics(findings)}), err)
			case "sarif":
				return cmp.Or(a.printJSON(a.sarif(findings, "registry.yaml")), err)
			}
			a.verdict = fmt.Sprintf("Resolved %s; %s, %s.\n", count(len(recipes), "recipe"),
				count(findings.Count(diag.Error), "error"), count(findings.Count(diag.Warning), "warning"))
			return err
		},
	}
	in.addCatalogFlags(cmd)
	choiceFlag(cmd, &format, "format", "t", "output format", "text", "json", "sarif")
	return cmd
}
