package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/aicr/aicr/pkg/bundle"
	"github.com/aicr/aicr/pkg/diag"
)

// clusterFlags describe the cluster that a bundle is checked against.
type clusterFlags struct {
	bundle.CheckOptions
	helm string
}

func clusterFlagNames() []string {
	return []string{"pod-security", "helm", "existing", "skip-values"}
}

func (c *clusterFlags) addFlags(cmd *cobra.Command) {
	choiceFlag(cmd, &c.PodSecurity, "pod-security", "", "`level` that the cluster enforces by default (baseline on Talos)", "privileged", "baseline", "restricted")
	choiceFlag(cmd, &c.helm, "helm", "", "Helm's `major` version (default: both must pass)", "3", "4")
	cmd.Flags().StringArrayVar(&c.Existing, "existing", nil, "`file` or folder of objects that the cluster already has, as kubectl get -o yaml prints them")
	cmd.Flags().BoolVar(&c.SkipValues, "skip-values", false, "do not search for values that have no effect")
}

func (c *clusterFlags) options(sources bundle.Sources) bundle.CheckOptions {
	options := c.CheckOptions
	options.Sources = sources
	options.Helm, _ = strconv.Atoi(c.helm) // none is 0
	return options
}

type checkResult struct {
	Passed      bool             `json:"passed"`
	KubeVersion string           `json:"kubeVersion"`
	PodSecurity string           `json:"podSecurity"`
	Releases    checkedReleases  `json:"releases"`
	Findings    []jsonDiagnostic `json:"findings"`
}

type checkedReleases struct {
	Passed    []string `json:"passed"`
	Failed    []string `json:"failed"`
	Unchecked []string `json:"unchecked"`
}

func (a *app) checkCommand() *cobra.Command {
	var from sourceFlags
	var cluster clusterFlags
	format := "text"
	cmd := &cobra.Command{
		Use:   "check BUNDLE",
		Short: "Predict, without a cluster, whether a bundle will install",
		Example: `  aicr check ./bundle
  aicr check ./bundle --kube-version 1.34 --pod-security baseline --existing crds.yaml -t sarif`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			options := cluster.options(from.sources(a))
			b, d := bundle.Open(cmd.Context(), args[0], options.Access)
			if err := a.check(d); err != nil {
				return err
			}
			checked, d := b.Check(cmd.Context(), options)
			err := a.check(d)
			if checked == nil {
				return err
			}
			findings, err := a.conclude(checked, format)
			switch format {
			case "json":
				releases := checkedReleases{checked.Passed, checked.Failed, checked.Unchecked}
				return cmp.Or(a.printJSON(checkResult{err == nil, checked.KubeVersion, checked.PodSecurity, releases, jsonDiagnostics(findings)}), err)
			case "sarif":
				return cmp.Or(a.printJSON(a.sarif(findings, args[0]+"/bundle.yaml")), err)
			}
			a.verdict = describeCheck(checked, findings)
			return err
		},
	}
	from.addFlags(cmd)
	cluster.addFlags(cmd)
	addRenderFlags(cmd, &cluster.KubeVersion, &cluster.APIVersions)
	choiceFlag(cmd, &format, "format", "t", "output format", "text", "json", "sarif")
	return cmd
}

// checkFresh checks a bundle that was just built, which already has its lock and mirrors applied.
func (a *app) checkFresh(ctx context.Context, b *bundle.Bundle, options bundle.CheckOptions) {
	options.Sources = bundle.Sources{Access: options.Access}
	checked, d := b.Check(ctx, options)
	a.diagnostics.Add(d)
	if checked != nil {
		findings, _ := a.conclude(checked, "text") // the caller's gate sees the same errors
		a.verdict = describeCheck(checked, findings)
	}
}

// conclude applies --strict to a check's findings and releases.
func (a *app) conclude(checked *bundle.Checked, format string) (diag.List, error) {
	findings, err := a.report(checked.Findings, format)
	for _, f := range findings {
		if i := slices.Index(checked.Passed, f.Release); i >= 0 && f.Severity == diag.Error {
			checked.Passed = slices.Delete(checked.Passed, i, i+1)
			checked.Failed = append(checked.Failed, f.Release)
		}
	}
	return findings, err
}

// report takes a command's findings and applies --strict. As text they are printed like any
// diagnostic; in another format the caller prints them.
func (a *app) report(found diag.List, format string) (diag.List, error) {
	_ = a.gate() // settles the earlier diagnostics, so that the second call only appends
	start := len(a.diagnostics)
	a.diagnostics.Add(found)
	err := a.gate()
	findings := a.diagnostics[start:]
	if format != "text" {
		a.diagnostics = a.diagnostics[:start:start]
		if findings.HasErrors() {
			a.diagnostics.Errorf(diag.Pos{}, "found %s", count(findings.Count(diag.Error), "error"))
		}
	}
	return findings, err
}

func describeCheck(c *bundle.Checked, findings diag.List) string {
	text := fmt.Sprintf("Checked for Kubernetes %s with Pod Security %s: %d of %s passed; %s, %s.\n", c.KubeVersion, c.PodSecurity,
		len(c.Passed), count(len(c.Passed)+len(c.Failed)+len(c.Unchecked), "release"),
		count(findings.Count(diag.Error), "error"), count(findings.Count(diag.Warning), "warning"))
	if len(c.Failed) > 0 {
		text += "Would fail: " + strings.Join(c.Failed, ", ") + "\n"
	}
	if len(c.Unchecked) > 0 {
		text += "Not checked: " + strings.Join(c.Unchecked, ", ") + "\n"
	}
	return text
}
