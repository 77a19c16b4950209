package yml

import (
	"sort"
	"strings"
)

// reportSyntaxError reports an error of the YAML library at the line that causes it.
func (p *parser) reportSyntaxError(text string, err error) {
	lines := strings.SplitAfter(text, "\n")
	index := faultyLineIndex(lines, err)
	content := strings.TrimLeft(lines[index], " ")
	indent := len(lines[index]) - len(content)
	lineAbove := lines[max(index-1, 0)]
	p.diagnostics.Errorf(p.pos(index+1, indent+1), "invalid YAML: %s", syntaxProblem(err)).
		WithHint("%s", syntaxHint(content, lineAbove))
}

// faultyLineIndex finds the first line by which the file fails as it does in full. The library's own
// number is often that of the enclosing block, or missing.
func faultyLineIndex(lines []string, fileErr error) int {
	return sort.Search(len(lines)-1, func(last int) bool {
		err := firstSyntaxError(strings.Join(lines[:last+1], ""))
		return err != nil && err.Error() == fileErr.Error()
	})
}

func firstSyntaxError(text string) error {
	for _, err := range yamlDocuments(text) {
		if err != nil {
			return err
		}
	}
	return nil
}

// syntaxProblem returns the library's message without its "yaml: line N: ".
func syntaxProblem(err error) string {
	problem := strings.TrimPrefix(err.Error(), "yaml: ")
	if strings.Contains(problem, "exceeded max depth") {
		return "nested deeper than the limit of 200 levels"
	}
	place, rest, found := strings.Cut(problem, ": ")
	if found && strings.HasPrefix(place, "line ") {
		return rest
	}
	return problem
}

// syntaxHint guesses the cause from the faulty line, less its indentation, and the line above.
func syntaxHint(content, lineAbove string) string {
	const typographic = "\u00a0\u201c\u201d\u2018\u2019"
	switch {
	case strings.HasPrefix(content, "\t"):
		return "indent with spaces, not tabs"
	case strings.HasPrefix(content, "```"):
		return "remove the Markdown fence"
	case strings.ContainsAny(lineAbove+content, typographic):
		return "this line or the one above holds a no-break space or a curly quote; type plain ones"
	case strings.HasPrefix(content, "{{"):
		return "this file is not run as a template; take what differs from a variable, or set it in an overlay"
	case isConflictMarker(content):
		return "resolve the merge conflict"
	}
	return "check the indentation here and just above, and quote text that holds `: ` or starts with a symbol"
}

func isConflictMarker(line string) bool {
	return strings.HasPrefix(line, "<<<<<<<") ||
		strings.HasPrefix(line, "=======") ||
		strings.HasPrefix(line, ">>>>>>>")
}
