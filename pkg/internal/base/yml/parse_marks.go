package yml

import (
	"strings"
	"unicode"
)

const byteOrderMark = "\ufeff"

// withoutDocumentMarks drops the byte order mark after each --- that ends a document, as joined files
// have it. Helm splits a stream there and reads each part as a file.
func withoutDocumentMarks(text string) string {
	if !strings.Contains(text, "\n"+byteOrderMark) {
		return text
	}
	var out strings.Builder
	startsPart := true
	for line := range strings.Lines(text) {
		if startsPart {
			line = strings.TrimPrefix(line, byteOrderMark)
		}
		out.WriteString(line)
		startsPart = !startsPart && isSeparator(line)
	}
	return out.String()
}

func isSeparator(line string) bool {
	rest, found := strings.CutPrefix(line, "---")
	rest = strings.TrimSpace(rest)
	return found && (rest == "" || rest[0] == '#')
}

// place is a line and a column, as the YAML library counts them.
type place struct{ line, col int }

// findBareTags returns the places at which a node would have the tag !, which makes a scalar text.
// The library drops that tag, but starts the node at it, or at the anchor before it.
func findBareTags(text string) map[place]bool {
	if !strings.Contains(text, "!") {
		return nil
	}
	text = strings.TrimPrefix(text, byteOrderMark)
	places := map[place]bool{}
	at := place{line: 1, col: 1}
	for offset, r := range text {
		if (r == '!' || r == '&') && startsWithBareTag(text[offset:]) {
			places[at] = true
		}
		at.col++
		if isLineBreak(r) && !strings.HasPrefix(text[offset:], "\r\n") {
			at = place{line: at.line + 1, col: 1}
		}
	}
	return places
}

func startsWithBareTag(text string) bool {
	if name, isAnchor := strings.CutPrefix(text, "&"); isAnchor {
		text = strings.TrimLeft(strings.TrimLeftFunc(name, isAnchorCharacter), " \t")
	}
	rest, isTag := strings.CutPrefix(text, "!")
	return isTag && (rest == "" || strings.IndexByte(" \t\r\n", rest[0]) >= 0)
}

func isAnchorCharacter(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '-' || r == '_'
}

func isLineBreak(r rune) bool {
	return r == '\n' || r == '\r' || r == '\u0085' || r == '\u2028' || r == '\u2029'
}
