package layout

import (
	"fmt"
	"strings"

	"github.com/aicr/aicr/pkg/internal/model/plan"
)

// Readme returns a bundle's README: what it is for, the format's own instructions, and the steps.
func Readme(p *plan.Plan, instructions string) []byte {
	var b strings.Builder
	fmt.Fprintf(&b, "# Bundle %s\n\nBuilt by aicr for %s. Change the catalog and build again, rather than edit these files.\n\n",
		Code(p.Name), Code(p.Criteria.String()))
	b.WriteString(instructions)

	b.WriteString("\n## Steps\n\n| Folder | Namespace | Installs | After |\n|---|---|---|---|\n")
	for _, r := range p.Releases {
		fmt.Fprintf(&b, "| %s | %s | %s | %s |\n", r.Folder, r.Namespace, contents(r), strings.Join(r.Needs, ", "))
	}
	writeGraph(&b, p)
	if len(p.Constraints) > 0 {
		b.WriteString("\n## The cluster must have\n\n| Reading | Value |\n|---|---|\n")
		for _, c := range p.Constraints {
			fmt.Fprintf(&b, "| %s | %s |\n", cell(c.Name), cell(c.Value))
		}
	}
	return []byte(b.String())
}

// writeGraph draws which release needs which, unless Mermaid would refuse the size.
func writeGraph(b *strings.Builder, p *plan.Plan) {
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

func contents(r *plan.Release) string {
	c := r.Chart
	switch {
	case r.Rendered != nil && r.Rendered.Inlined:
		return "from the machine config"
	case r.Rendered != nil && c != nil:
		return "chart " + cell(c.Name+" "+c.Version) + ", rendered, " + r.Rendered.SyncMode
	case c == nil:
	case c.Path != "":
		return "chart " + cell(c.Name+" "+c.Version) + ", included"
	default:
		return "chart " + cell(c.Name+" "+c.Version) + " from " + cell(c.Repository)
	}
	var parts []string
	for _, name := range r.Declares {
		parts = append(parts, "Namespace "+cell(name))
	}
	for _, m := range r.Manifests {
		parts = append(parts, cell(m.Name))
	}
	if parts == nil {
		return "nothing"
	}
	return strings.Join(parts, ", ")
}

// Code returns text as a Markdown code span, whatever it holds.
func Code(text string) string {
	text = strings.Join(strings.Fields(text), " ")
	fence := "`"
	pad := ""
	for strings.Contains(text, fence) {
		fence = fence + "`"
		pad = " "
	}
	return fence + pad + text + pad + fence
}

func cell(text string) string {
	return strings.ReplaceAll(Code(text), "|", `\|`)
}
