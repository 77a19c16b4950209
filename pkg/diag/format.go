package diag

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

// maxQuote keeps a minified file from flooding the terminal.
const maxQuote = 160

// Format returns the sorted diagnostics as text, each with its source line, notes and hint.
func (l List) Format(colour bool) string {
	var b strings.Builder
	for _, d := range l.Sorted() {
		label := d.Severity.String()
		if d.Code != "" {
			label += "[" + d.Code + "]"
		}
		if colour {
			label = "\x1b[" + colourOf(d.Severity) + "m" + label + "\x1b[0m"
		}
		writeLocated(&b, "", d.Pos, label, d.Message)
		for _, note := range d.Notes {
			writeLocated(&b, "  ", note.Pos, "note", note.Message)
		}
		if d.Hint != "" {
			fmt.Fprintf(&b, "  hint: %s\n", printable(d.Hint))
		}
	}
	return b.String()
}

func colourOf(s Severity) string {
	switch s {
	case Error:
		return "1;31"
	case Warning:
		return "1;33"
	default:
		return "1;36"
	}
}

func writeLocated(b *strings.Builder, indent string, pos Pos, label, message string) {
	b.WriteString(indent)
	if place := pos.String(); place != "" {
		b.WriteString(printable(place) + ": ")
	}
	fmt.Fprintf(b, "%s: %s\n", label, printable(message))

	line := []rune(strings.ReplaceAll(pos.SourceLine(), "\t", " "))
	if len(line) == 0 {
		return
	}
	col := min(int(pos.Col), len(line)+1)
	if cut := col - maxQuote/2; len(line) > maxQuote && cut > 0 {
		line = append([]rune("…"), line[cut:]...)
		col = col - cut + 1
	}
	if len(line) > maxQuote {
		line = append(line[:maxQuote], '…')
	}
	number := strconv.Itoa(int(pos.Line))
	fmt.Fprintf(b, "%s  %s | %s\n", indent, number, printable(string(line)))
	if col > 0 {
		fmt.Fprintf(b, "%s  %*s | %*s\n", indent, len(number), "", col, "^")
	}
}

// printable keeps users' text from steering the terminal.
func printable(s string) string {
	return strings.Map(func(r rune) rune {
		if r != '\n' && unicode.IsControl(r) {
			return unicode.ReplacementChar
		}
		return r
	}, s)
}
