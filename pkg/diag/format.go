package diag

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

// maxQuote keeps a minified file from flooding the terminal.
const maxQuote = 160

// Terminal escape codes.
const (
	boldRed     = "\x1b[1;31m"
	boldYellow  = "\x1b[1;33m"
	boldCyan    = "\x1b[1;36m"
	resetColour = "\x1b[0m"
)

// Format returns the sorted diagnostics as text, each with its source line, notes and hint.
// Credentials are masked.
func (l List) Format(colour bool) string {
	var b strings.Builder
	files := perText[[][]rune]{}
	for _, d := range l.Sorted().Masked() {
		writeMessage(&b, "", d.Pos, d.label(colour), d.Message)
		writeSourceLine(&b, "", d.Pos, files)
		for _, note := range d.Notes {
			writeMessage(&b, "  ", note.Pos, "note", note.Message)
			writeSourceLine(&b, "  ", note.Pos, files)
		}
		if d.Hint != "" {
			fmt.Fprintf(&b, "  hint: %s\n", printable(d.Hint))
		}
	}
	return b.String()
}

// label returns the severity with the code, as in "error[code]".
func (d *Diagnostic) label(colour bool) string {
	label := d.Severity.String()
	if d.Code != "" {
		label += "[" + d.Code + "]"
	}
	if !colour {
		return label
	}
	return d.Severity.colour() + label + resetColour
}

func (s Severity) colour() string {
	switch s {
	case Error:
		return boldRed
	case Warning:
		return boldYellow
	default:
		return boldCyan
	}
}

func writeMessage(b *strings.Builder, indent string, pos Pos, label, message string) {
	b.WriteString(indent)
	if place := pos.String(); place != "" {
		b.WriteString(printable(place) + ": ")
	}
	fmt.Fprintf(b, "%s: %s\n", label, printable(message))
}

// splitLines returns the characters of each line, with a space for a tab.
func splitLines(source *Source) [][]rune {
	var lines [][]rune
	for line := range strings.Lines(strings.ReplaceAll(source.Text, "\t", " ")) {
		lines = append(lines, []rune(strings.TrimRight(line, "\r\n")))
	}
	return lines
}

// around returns the part of a line that a quote of col could show, and where col is in that part.
func around(line []rune, col int) (part string, newCol int) {
	const reach = 8 * maxQuote // more than is shown, since a masked credential shrinks
	start := max(min(col, len(line))-reach, 0)
	return string(line[start:min(start+2*reach, len(line))]), col - start
}

// writeSourceLine quotes the line of pos, with a caret under its column.
func writeSourceLine(b *strings.Builder, indent string, pos Pos, files perText[[][]rune]) {
	if pos.Source == nil || pos.Line <= 0 {
		return
	}
	lines := files.get(pos.Source, splitLines)
	if int(pos.Line) > len(lines) || len(lines[pos.Line-1]) == 0 {
		return
	}
	quote, caret := shorten(nameBlanks(around(lines[pos.Line-1], int(pos.Col))))
	number := strconv.Itoa(int(pos.Line))
	fmt.Fprintf(b, "%s  %s | %s\n", indent, number, printable(quote))
	if caret > 0 {
		fmt.Fprintf(b, "%s  %*s | %*s\n", indent, len(number), "", caret, "^")
	}
}

// shorten cuts a long line down to the part around col, and returns where col is in that part.
func shorten(line []rune, col int) (quote string, caret int) {
	caret = min(col, len(line)+1)
	if dropped := caret - maxQuote/2; len(line) > maxQuote && dropped > 0 {
		line = append([]rune("…"), line[dropped:]...)
		caret = caret - dropped + 1
	}
	if len(line) > maxQuote {
		line = append(line[:maxQuote], '…')
	}
	return string(line), caret
}

// printable keeps users' text from steering the terminal.
func printable(s string) string {
	return strings.Map(func(r rune) rune {
		if r == '\t' {
			return ' '
		}
		if r != '\n' && unicode.IsControl(r) {
			return unicode.ReplacementChar
		}
		return r
	}, s)
}
