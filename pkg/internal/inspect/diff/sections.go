package diff

import (
	"fmt"
	"strings"
)

const (
	// maxReport leaves room under GitHub's limit of 65,536 characters a comment.
	maxReport = 60_000
	// maxReportTable leaves most of the room to the sections.
	maxReportTable = 15_000
	// maxReportSection is where a section is cut, so that even the longest shows how it starts.
	maxReportSection = 40_000
)

// Section is a folded part of a Markdown report. All its fields are shown as text.
type Section struct{ Name, Summary, Body string }

// MarkdownReport returns a pull-request comment in the style and within the size of Result.Markdown:
// a title, a summary, a table in a code block, and as many sections as fit.
func MarkdownReport(title, summary, table string, sections []Section) string {
	var b strings.Builder
	fmt.Fprintf(&b, "### %s\n\n%s\n\n%s", title, summary, codeBlock(firstLines(table, maxReportTable)))
	for i, s := range sections {
		text := folded(htmlCode(s.Name)+": "+escapeLine(s.Summary), firstLines(s.Body, maxReportSection))
		if b.Len()+len(text) > maxReport {
			fmt.Fprintf(&b, "\nAnd %d more, too long to show here.\n", len(sections)-i)
			break
		}
		b.WriteString(text)
	}
	return b.String()
}
