package outdated

import (
	"fmt"
	"html"
	"strings"

	"github.com/aicr/aicr/pkg/internal/base/markdown"
)

const (
	// maxMarkdown leaves room under GitHub's limit of 65,536 characters a comment.
	maxMarkdown = 60_000
	// maxMarkdownTable leaves some of that to the overlay and the reasons.
	maxMarkdownTable = 40_000
)

// Markdown returns the report as the text of a pull request. All that users wrote is code in it.
func (r Report) Markdown() string {
	var b strings.Builder
	fmt.Fprintf(&b, "### Chart updates\n\n%s\n", r.summary())
	if len(r.Written) > 0 {
		fmt.Fprintf(&b, "\nWrote %s.\n", markdown.Code(listSome(r.Written)))
	}
	b.WriteString(r.markdownTable())
	if r.Overlay != nil {
		fmt.Fprintf(&b, "\n"+overlayAdvice+"\n\n", markdown.Code(r.Overlay.Path))
		b.WriteString(markdown.Block("yaml", r.Overlay.Text))
	}
	dropped := 0
	for _, c := range r.Charts {
		section := c.markdownDetails()
		if section != "" && b.Len()+len(section) > maxMarkdown {
			dropped++
			continue
		}
		b.WriteString(section)
	}
	if dropped > 0 {
		fmt.Fprintf(&b, "\nThe reasons for %d more are too long to show here; `aicr outdated` prints them.\n", dropped)
	}
	return b.String()
}

// markdownTable leaves out the charts that are up to date.
func (r Report) markdownTable() string {
	var rows strings.Builder
	for _, c := range r.Charts {
		if c.Status == UpToDate {
			continue
		}
		if rows.Len() > maxMarkdownTable {
			rows.WriteString("\nThere are more; `aicr outdated` prints them all.\n")
			break
		}
		for _, cell := range c.row() {
			rows.WriteString("| " + markdown.Cell(cell) + " ")
		}
		rows.WriteString("|\n")
	}
	if rows.Len() == 0 {
		return ""
	}
	const header = "\n| Component | Current | Newest | Newest safe | Status | Set at |\n|---|---|---|---|---|---|\n"
	return header + rows.String()
}

func (c Chart) markdownDetails() string {
	details := c.details()
	if details == "" {
		return ""
	}
	const format = "\n<details><summary><code>%s</code></summary>\n\n%s\n</details>\n"
	return fmt.Sprintf(format, html.EscapeString(c.title()), markdown.Block("text", details))
}
