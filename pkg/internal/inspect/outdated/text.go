package outdated

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"
)

// mostListed is how many clusters or versions a line names. JSON has them all.
const mostListed = 8

// Text returns the report for a terminal.
func (r Report) Text() string {
	var b strings.Builder
	table := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	if len(r.Charts) > 0 {
		_, _ = fmt.Fprintln(table, "COMPONENT\tCURRENT\tNEWEST\tNEWEST SAFE\tSTATUS\tSET AT") // a Builder does not fail
	}
	for _, c := range r.Charts {
		_, _ = fmt.Fprintln(table, strings.Join(c.row(), "\t"))
	}
	_ = table.Flush()
	for _, c := range r.Charts {
		if details := c.details(); details != "" {
			fmt.Fprintf(&b, "\n%s (%s):\n%s", c.title(), c.place(), indent(details))
		}
	}
	if r.Overlay != nil {
		fmt.Fprintf(&b, "\n"+overlayAdvice+"\n\n%s", r.Overlay.Path, r.Overlay.Text)
	}
	fmt.Fprintf(&b, "\n%s\n", r.summary())
	if len(r.Written) > 0 {
		fmt.Fprintf(&b, "Wrote %s.\nNext: build the bundles again, and review them with `aicr diff`.\n",
			strings.Join(r.Written, ", "))
	} else if slices.ContainsFunc(r.Charts, func(c Chart) bool { return c.Status == Safe && !c.takesOverlay }) {
		b.WriteString("Next: --write moves to the safe versions.\n")
	}
	return strings.TrimPrefix(b.String(), "\n")
}

const overlayAdvice = "To move the built-in versions, save this as %s in your --data folder, " +
	"and run `aicr lock` if you keep a lock:"

// row returns the cells of the chart in the table.
func (c Chart) row() []string {
	current := cmp.Or(c.Current, "?")
	if c.Range != "" {
		current += " (" + c.Range + ")"
	}
	return []string{c.title(), current, cmp.Or(c.Newest, "?"), cmp.Or(c.NewestSafe, "-"), string(c.Status), c.place()}
}

func (c Chart) place() string { return fmt.Sprintf("%s:%d", c.File, c.Line) }

// details returns all that the table does not say of a chart.
func (c Chart) details() string {
	var b strings.Builder
	if c.Deprecated {
		b.WriteString("the current version is deprecated\n")
	}
	for _, note := range c.Notes {
		b.WriteString(note + "\n")
	}
	for _, alike := range groupAlike(c.Refused) {
		var versions []string
		for _, v := range alike {
			versions = append(versions, v.Version)
		}
		b.WriteString("not safe: " + listSome(versions))
		if len(alike[0].Clusters) > 0 {
			b.WriteString(" on " + listSome(alike[0].Clusters))
		}
		b.WriteString("\n" + indent(alike[0].Findings.String()))
	}
	if len(c.NotTried) > 0 {
		const format = "not tried: %s; --max-tries %d would miss none\n"
		fmt.Fprintf(&b, format, listSome(c.NotTried), c.candidates)
	}
	return b.String()
}

// groupAlike joins neighbours that are refused for the same reasons.
func groupAlike(verdicts []Verdict) [][]Verdict {
	var groups [][]Verdict
	previous := ""
	for _, v := range verdicts {
		reasons := fmt.Sprintln(v.Clusters, v.Findings)
		if reasons != previous {
			groups = append(groups, nil)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], v)
		previous = reasons
	}
	return groups
}

func listSome(names []string) string {
	if len(names) > mostListed {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:mostListed], ", "), len(names)-mostListed)
	}
	return strings.Join(names, ", ")
}

func indent(text string) string {
	var b strings.Builder
	for line := range strings.Lines(text) {
		b.WriteString("  " + line)
	}
	return b.String()
}

// summary counts the charts by their status.
func (r Report) summary() string {
	counts := map[Status]int{}
	for _, c := range r.Charts {
		counts[c.Status]++
	}
	var parts []string
	for _, part := range []struct {
		status Status
		words  string
	}{
		{Safe, "with a safe update"},
		{Blocked, "blocked"},
		{BeyondRange, "held by a range"},
		{NotJudged, "not judged"},
		{UpToDate, "up to date"},
	} {
		if counts[part.status] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[part.status], part.words))
		}
	}
	if len(parts) == 0 {
		return "No chart comes from a repository."
	}
	return "Charts: " + strings.Join(parts, ", ") + "."
}
