package script

import (
	"slices"
	"strings"
)

const (
	// width is the most columns that a generated line may have.
	width = 120
	// longestLiteral leaves room for a name and quotes within width.
	longestLiteral = 90
)

// quote makes any text one literal shell word.
func quote(text string) string {
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

// literal is quote, but spreads a long text over several lines.
func literal(text string) string {
	if len(text) <= longestLiteral {
		return quote(text)
	}
	var lines []string
	for piece := range slices.Chunk([]rune(text), longestLiteral) {
		lines = append(lines, quote(string(piece)))
	}
	return strings.Join(lines, "\\\n")
}

// command joins the parts of one command, and goes on to a new line before a part that would pass width.
func command(parts ...string) string {
	const continuation = " \\"
	var lines []string
	line := parts[0]
	for i, part := range parts[1:] {
		room := width - len(continuation)
		if isLast := i == len(parts)-2; isLast {
			room = width
		}
		if len(line)+len(" ")+len(part) > room {
			lines = append(lines, line+continuation)
			line = " "
		}
		line += " " + part
	}
	return strings.Join(append(lines, line), "\n") + "\n"
}
