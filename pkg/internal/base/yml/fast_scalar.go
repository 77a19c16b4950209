package yml

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

// maxFastKey stays clear of the 1024 characters within which YAML wants a key's colon.
const maxFastKey = 1000

// token is a quoted scalar or the first line of a plain one. It is a key if a colon followed.
type token struct {
	text       string
	plain, key bool
}

func (c *cursor) token(flow bool) (t token) {
	start := c.i
	line := c.line
	first := c.at(c.i)
	switch first {
	case '"', '\'':
		t.text = c.quoted(first)
		c.skipSpaces()
	case 0, ',', '[', ']', '{', '}', '&', '*', '!', '|', '>', '%', '@', '`':
		c.giveUp()
	case '-', '?', ':':
		if c.blankAt(c.i+1) || flow && first != '-' {
			c.giveUp()
		}
		fallthrough
	default:
		t.text = c.plainLine(flow)
		t.plain = true
	}
	t.key = c.at(c.i) == ':' && (flow || c.blankAt(c.i+1))
	if t.key {
		c.i++
		if c.line != line || c.i-start > maxFastKey || t.text == "<<" {
			c.giveUp()
		}
	}
	return t
}

// plainLine reads plain text up to a line break, a comment, a key's colon or a flow indicator.
func (c *cursor) plainLine(flow bool) string {
	s := c.s
	start := c.i
	i := c.i
scan:
	for ; i < len(s); i++ {
		if b := s[i]; b > ':' && !flow {
			continue
		}
		switch s[i] {
		case '\n':
			break scan
		case '\t':
			c.giveUp()
			return ""
		case ':':
			if c.blankAt(i + 1) {
				break scan
			}
		case '#':
			if i > start && s[i-1] == ' ' {
				break scan
			}
		case ',', '?', '[', ']', '{', '}':
			if flow {
				break scan
			}
		}
	}
	c.i = i
	for i > start && s[i-1] == ' ' {
		i--
	}
	return s[start:i]
}

// plainRest adds the lines that continue a plain scalar, and moves to the next token.
func (c *cursor) plainRest(first string, parent int) string {
	line := c.line
	if c.skip() || c.indent <= parent {
		return first
	}
	c.buf = append(c.buf[:0], first...)
	for {
		c.fold(c.line - line)
		c.buf = append(c.buf, c.plainLine(false)...)
		line = c.line
		if c.at(c.i) == ':' {
			c.giveUp()
		}
		if c.skip() || c.indent <= parent {
			return string(c.buf)
		}
	}
}

// fold joins two lines: one break reads as a space, and of several the first is dropped.
func (c *cursor) fold(breaks int) {
	if breaks == 1 {
		c.buf = append(c.buf, ' ')
	}
	c.addBreaks(breaks - 1)
}

func (c *cursor) addBreaks(n int) {
	for range n {
		c.buf = append(c.buf, '\n')
	}
}

func (c *cursor) quoted(quote byte) string {
	c.i++
	c.buf = c.buf[:0]
	for s, begin := c.s, c.i; ; {
		start := c.i
		i := c.i
		for i < len(s) && s[i] != quote && s[i] != '\n' && (s[i] != '\\' || quote == '\'') {
			i++
		}
		run := s[start:i]
		c.i = i
		switch {
		case i == len(s):
			c.giveUp()
			return ""
		case s[i] == '\n':
			c.buf = append(c.buf, strings.TrimRight(run, " \t")...)
			c.fold(c.quotedBreaks())
		case s[i] == '\\':
			c.buf = append(c.buf, run...)
			c.escape()
		case quote == '\'' && c.at(i+1) == '\'':
			c.buf = append(c.buf, s[start:i+1]...)
			c.i += 2
		case start == begin:
			c.i++
			return run
		default:
			c.i++
			c.buf = append(c.buf, run...)
			return string(c.buf)
		}
	}
}

// quotedBreaks passes the white space between two lines of a quoted scalar, and counts its breaks.
func (c *cursor) quotedBreaks() (breaks int) {
	for {
		c.skipSpaces()
		switch c.at(c.i) {
		case '\t':
			c.i++
		case '\n':
			breaks++
			c.newline()
			if c.atMarker() {
				c.giveUp()
			}
		default:
			return breaks
		}
	}
}

// escape reads the escape sequence under the cursor.
func (c *cursor) escape() {
	const names, meanings = "0abt\tnvfre \"'\\", "\x00\a\b\t\t\n\v\f\r\x1b \"'\\"
	c.i++
	name := c.at(c.i)
	if k := strings.IndexByte(names, name); k >= 0 {
		c.buf = append(c.buf, meanings[k])
		c.i++
	} else if k := strings.IndexByte("N_LP", name); k >= 0 {
		c.buf = utf8.AppendRune(c.buf, [...]rune{0x85, 0xa0, 0x2028, 0x2029}[k])
		c.i++
	} else if k := strings.IndexByte("xuU", name); k >= 0 {
		end := min(c.i+1+2<<k, len(c.s))
		code, err := strconv.ParseUint(c.s[c.i+1:end], 16, 31)
		c.buf = utf8.AppendRune(c.buf, rune(code))
		c.i = end
		if err != nil || !utf8.ValidRune(rune(code)) {
			c.giveUp()
		}
	} else if name == '\n' {
		c.addBreaks(c.quotedBreaks() - 1)
	} else {
		c.giveUp()
	}
}

// blockScalar reads a | or > scalar, and moves to the next token.
func (c *cursor) blockScalar(parent int) string {
	folded := c.s[c.i] == '>'
	chomp, indent := c.blockHeader(parent)
	breaks, widest := c.blockBreaks(indent)
	breaks = max(breaks-1, 0)
	if indent == 0 { // the header's own break is not text
		indent = max(widest, parent+1, 1)
	}
	c.buf = c.buf[:0]
	for joinable := false; c.i < len(c.s) && c.i-c.lineStart == indent; {
		flush := !c.blankAt(c.i)
		if folded && joinable && flush {
			c.fold(breaks)
		} else {
			c.addBreaks(breaks)
		}
		c.buf = append(c.buf, c.restOfLine()...)
		joinable = flush
		breaks, _ = c.blockBreaks(indent)
	}
	if chomp == '+' {
		c.addBreaks(breaks)
	} else if chomp != '-' && len(c.buf) > 0 {
		c.addBreaks(min(breaks, 1))
	}
	c.skip()
	return string(c.buf)
}

// blockHeader reads up to the end of the line. The indentation is 0 where the header gives none.
func (c *cursor) blockHeader(parent int) (chomp byte, indent int) {
	for c.i++; ; c.i++ {
		if b := c.at(c.i); chomp == 0 && (b == '+' || b == '-') {
			chomp = b
		} else if indent == 0 && '1' <= b && b <= '9' {
			indent = max(parent, 0) + int(b-'0')
		} else {
			break
		}
	}
	c.skipSpaces()
	if rest := c.restOfLine(); rest != "" && rest[0] != '#' {
		c.giveUp()
	}
	return chomp, indent
}

// blockBreaks passes line breaks and up to indent spaces after each; all of them if indent is 0.
func (c *cursor) blockBreaks(indent int) (breaks, widest int) {
	for c.at(c.i) == '\n' {
		breaks++
		c.newline()
		c.skipSpaces()
		if indent > 0 && c.i-c.lineStart >= indent {
			c.i = c.lineStart + indent
		} else if c.at(c.i) == '\t' {
			c.giveUp()
		}
		widest = max(widest, c.i-c.lineStart)
	}
	return breaks, widest
}
