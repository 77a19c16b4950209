package yml

import (
	"strings"
	"unicode"

	"github.com/aicr/aicr/pkg/diag"
)

// ParseHelmOutput reads what a chart rendered as Helm does: any line that starts with --- ends a
// document, white space around a document is dropped, and the last of two equal keys wins.
func ParseHelmOutput(src *diag.Source, d *diag.List) []*Node {
	var docs []*Node
	for rest, line := "\n"+src.Text, 0; rest != ""; {
		var text string
		text, rest, _ = strings.Cut(rest, "\n---")
		if body := strings.TrimSpace(text); body != "" {
			skipped := strings.Count(text[:len(text)-len(strings.TrimLeftFunc(text, unicode.IsSpace))], "\n")
			p := &parser{src: src, d: d, lenient: true, firstLine: line + skipped - 1}
			docs = append(docs, p.documents(body+"\n")...)
		}
		line += strings.Count(text, "\n") + 1
	}
	return docs
}
