package layout

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/aicr/aicr/pkg/internal/base/fileset"
	"github.com/aicr/aicr/pkg/internal/base/markdown"
	"github.com/aicr/aicr/pkg/internal/model/plan"
)

// ReadmeFile is a bundle's own instructions.
const ReadmeFile = "README.md"

// AddReadme adds a bundle's README: what it is for, the deployer's own instructions, and the steps.
func AddReadme(files fileset.Set, p plan.Plan, instructions string) {
	var b strings.Builder
	fmt.Fprintf(&b, "# Bundle %s\n\nBuilt by aicr for %s. ", Code(p.Name), Code(p.Criteria.String()))
	b.WriteString("Change the catalog and build again, rather than edit these files.\n\n## Use\n\n")
	b.WriteString(instructions)
	writeDroppedHooks(&b, p)

	b.WriteString("\n## Steps\n\n| Folder | Namespace | Installs | After |\n|---|---|---|---|\n")
	for _, r := range p.Releases {
		fmt.Fprintf(&b, "| %s | %s | %s | %s |\n", r.Folder, r.Namespace, describe(r), strings.Join(r.Needs, ", "))
	}
	writeGraph(&b, p)
	if len(p.Constraints) > 0 {
		b.WriteString("\n## The cluster must have\n\n| Reading | Value |\n|---|---|\n")
		for _, c := range p.Constraints {
			fmt.Fprintf(&b, "| %s | %s |\n", cell(c.Name), cell(c.Value))
		}
	}
	files.Add(ReadmeFile, []byte(b.String()))
}

// WrapperInstructions returns what the scripts need for a plan's secret values and patches, if it has any.
func WrapperInstructions(p plan.Plan) string {
	var rows, text string
	for _, r := range p.Releases {
		for _, source := range r.ValuesFrom() {
			rows += fmt.Sprintf("| %s | %s |\n", r.Folder, cell(source.String()))
		}
		for _, file := range r.EncryptedManifests() {
			rows += fmt.Sprintf("| %s | %s |\n", r.Folder, cell("SOPS file "+file.Name))
		}
		if len(r.Patches()) > 0 {
			text = "\nA folder's `wrap.sh` applies its `patches.yaml` to the chart's output, " +
				"with kubectl 1.27 or later.\n"
		}
	}
	if rows == "" {
		return text
	}
	return text + "\nA folder's `wrap.sh` reads these secret values and hands them to Helm. " +
		"A SOPS file needs `sops` and its key.\n\n| Folder | Reads |\n|---|---|\n" + rows
}

func writeDroppedHooks(b *strings.Builder, p plan.Plan) {
	var lines []string
	for _, r := range p.Releases {
		rendered, _ := r.Rendered()
		for _, hook := range rendered.DroppedHooks {
			lines = append(lines, "- "+r.Name+": "+Code(hook)+"\n")
		}
	}
	if len(lines) > 0 {
		b.WriteString("\n## Hooks that are left out\n\n" + strings.Join(lines, ""))
	}
}

// writeGraph draws which release needs which, unless Mermaid would refuse the size.
func writeGraph(b *strings.Builder, p plan.Plan) {
	const maxEdges = 500
	var nodes, edges []string
	ids := map[string]int{}
	for i, r := range p.Releases {
		ids[r.Name] = i + 1 // names such as "end" are Mermaid's own words
		nodes = append(nodes, fmt.Sprintf("  n%d[%q]\n", i+1, r.Name))
		for _, name := range r.Needs {
			edges = append(edges, fmt.Sprintf("  n%d --> n%d\n", ids[name], i+1))
		}
	}
	if len(edges) <= maxEdges {
		b.WriteString("\n```mermaid\nflowchart LR\n" + strings.Join(nodes, "") + strings.Join(edges, "") + "```\n")
	}
}

// describe says what a release installs.
func describe(r plan.Release) string {
	switch content := r.Content.(type) {
	case plan.Chart:
		if content.InBundle() {
			return describeChart(content) + ", included"
		}
		return describeChart(content) + " from " + cell(content.Repository)
	case plan.Rendered:
		if content.Inlined {
			return "from the machine config"
		}
		if chart, ok := content.From.(plan.Chart); ok {
			return describeChart(chart) + ", rendered, " + r.SyncMode
		}
		r.Content = content.From
	}
	return describeManifests(r)
}

func describeChart(chart plan.Chart) string { return "chart " + cell(chart.Name+" "+chart.Version) }

func describeManifests(r plan.Release) string {
	var parts []string
	for _, name := range r.Declares {
		parts = append(parts, "Namespace "+cell(name))
	}
	manifests, _ := r.Manifests()
	for _, file := range manifests.Files {
		parts = append(parts, cell(file.Name))
	}
	for _, file := range manifests.Encrypted {
		parts = append(parts, cell(file.Name))
	}
	return cmp.Or(strings.Join(parts, ", "), "nothing")
}

// Code returns text as a Markdown code span, whatever it holds.
func Code(text string) string { return markdown.Code(text) }

func cell(text string) string { return markdown.Cell(text) }
