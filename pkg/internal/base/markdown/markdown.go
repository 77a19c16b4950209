// Package markdown quotes users' text, so that it stays text in GitHub's Markdown.
package markdown

import "strings"

// Code returns text as a code span on one line, whatever it holds.
func Code(text string) string {
	text = strings.Join(strings.Fields(text), " ")
	fence := fenceFor(text, "`")
	if len(fence) > 1 {
		text = " " + text + " "
	}
	return fence + text + fence
}

// Cell is Code for a cell of a table.
func Cell(text string) string { return strings.ReplaceAll(Code(text), "|", `\|`) }

// Block returns lines, the last with its line break, as a code block.
func Block(language, lines string) string {
	fence := fenceFor(lines, "```")
	return fence + language + "\n" + lines + fence + "\n"
}

// fenceFor returns more backticks than the text has in a row.
func fenceFor(text, fence string) string {
	for strings.Contains(text, fence) {
		fence += "`"
	}
	return fence
}
