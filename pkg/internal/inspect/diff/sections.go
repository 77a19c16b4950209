package diff

import (
	"fmt"
	"html"
	"strings"
)

// Section is a folded part of a Markdown report. All its fields are shown as text.
type Section struct{ Name, Summary, Body string }

// MarkdownReport returns a pull-request comment in the style and within the size of Result.Markdown:
// a title, a summary, a table in a code block, and as many sections as fit.
func MarkdownReport(title, summary, table string, sections []Section) string {
	var b strings.Builder
	fmt.Fprintf(&b, "### %s\n\n%s\n\n%s", title, summary, codeBlock(firstLines(table, maxMarkdownFiles)))
	for i, s := range sections {
		heading := fmt.Sprintf("<code>%s</code>: %s", escapeLine(s.Name), escapeLine(s.Summary))
		body := codeBlock(firstLines(s.Body, maxMarkdownRelease))
		section := fmt.Sprintf("\n<details><summary>%s</summary>\n\n%s\n</details>\n", heading, body)
		if b.Len()+len(section) > maxMarkdown {
			fmt.Fprintf(&b, "\nAnd %d more, too long to show here.\n", len(sections)-i)
			break
		}
		b.WriteString(section)
	}
	return b.String()
}

// escapeLine also removes line breaks, after which Markdown would go on inside the HTML.
func escapeLine(text string) string { return html.EscapeString(strings.Map(controlToSpace, text)) }
