package yml

import (
	"strings"
	"unicode/utf8"
)

// cursor is the fast reader's place in the text.
type cursor struct {
	s                  string
	i, line, lineStart int
	// indent is the offset in its line of the token that skip found: -1 for a document marker or the end.
	indent        int
	ascii, failed bool
	// The line holds runes characters before the offset counted.
	counted, runes int
	// buf is reused for scalars that are not a substring of s.
	buf []byte
}

// ordinaryText reports whether s is printable, with \n as its only kind of line break.
func ordinaryText(s string) (ordinary, ascii bool) {
	ascii = true
	for i := 0; i < len(s); i++ {
		if c := s[i]; c-' ' <= '~'-' ' || c == '\n' || c == '\t' {
			continue
		}
		c, size := utf8.DecodeRuneInString(s[i:])
		if size == 1 || c < 0xa0 || c == 0x2028 || c == 0x2029 || c == 0xfeff || c == 0xfffe || c == 0xffff {
			return false, false
		}
		i = i + size - 1
		ascii = false
	}
	return true, ascii
}

// giveUp jumps to the end of the text, where every loop stops.
func (c *cursor) giveUp() {
	c.i = len(c.s)
	c.indent = -1
	c.failed = true
}

// at returns 0 past the end.
func (c *cursor) at(i int) byte {
	if i < len(c.s) {
		return c.s[i]
	}
	return 0
}

// blankAt relies on ordinaryText: white space and the end are all that sorts before '!'.
func (c *cursor) blankAt(i int) bool { return c.at(i) <= ' ' }

func (c *cursor) atDash() bool { return c.at(c.i) == '-' && c.blankAt(c.i+1) }

func (c *cursor) atMarker() bool {
	rest := c.s[c.i:]
	return c.i == c.lineStart && (strings.HasPrefix(rest, "---") || strings.HasPrefix(rest, "...")) && c.blankAt(c.i+3)
}

// column counts characters, from where it last did so that a long line costs no more than short ones.
func (c *cursor) column() int {
	if c.ascii {
		return c.i - c.lineStart + 1
	}
	if c.counted < c.lineStart {
		c.counted = c.lineStart
		c.runes = 0
	}
	c.runes += utf8.RuneCountInString(c.s[c.counted:c.i])
	c.counted = c.i
	return c.runes + 1
}

// newline passes the line break under the cursor.
func (c *cursor) newline() {
	c.i++
	c.line = c.line + 1
	c.lineStart = c.i
}

func (c *cursor) skipSpaces() {
	s := c.s
	i := c.i
	for i+8 <= len(s) && s[i:i+8] == "        " {
		i += 8
	}
	for i < len(s) && s[i] == ' ' {
		i++
	}
	c.i = i
}

// restOfLine moves up to the line break, and returns what it passed.
func (c *cursor) restOfLine() string {
	rest := c.s[c.i:]
	if end := strings.IndexByte(rest, '\n'); end >= 0 {
		rest = rest[:end]
	}
	c.i += len(rest)
	return rest
}

// skip moves to the next token, and reports whether it passed a comment.
func (c *cursor) skip() (comment bool) {
	for {
		c.skipSpaces()
		switch c.at(c.i) {
		case '\n':
			c.newline()
		case '#':
			comment = true
			c.restOfLine()
		case '\t':
			c.giveUp()
		default:
			c.indent = c.i - c.lineStart
			if c.i == len(c.s) || c.indent == 0 && c.atMarker() {
				c.indent = -1
			}
			return comment
		}
	}
}

// endLine moves to the next token, which must be on a later line.
func (c *cursor) endLine() {
	line := c.line
	c.skip()
	if c.line == line && c.i < len(c.s) {
		c.giveUp()
	}
}
