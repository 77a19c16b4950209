package diag

import (
	"fmt"
	"strings"
)

// Source is something that values are read from: a document in a file, a flag or a default rule.
type Source struct {
	// Name is the path as the user would type it, or the flag with its argument.
	Name string
	// Role says what the source is, such as "overlay eks". It may be empty.
	Role string
	// Text is the whole file, for quoting. It is empty for a flag.
	Text string
	// Secret is true if all of Text is a credential, whatever it looks like.
	Secret bool
}

// Pos is a place in a Source. The zero Pos is nowhere.
type Pos struct {
	Source *Source
	// Line and Col count from 1, and are 0 where they don't apply.
	Line, Col int32
}

// At returns the position of a source that has no lines, such as a flag or a whole file.
func At(name string) Pos {
	return Pos{Source: &Source{Name: name}}
}

// File returns the name of the source, or "" for the zero Pos.
func (p Pos) File() string {
	if p.Source == nil {
		return ""
	}
	return p.Source.Name
}

// String returns file:line:col, without the parts that are unknown.
func (p Pos) String() string {
	if p.Line <= 0 {
		return p.File()
	}
	if p.Col <= 0 {
		return fmt.Sprintf("%s:%d", p.File(), p.Line)
	}
	return fmt.Sprintf("%s:%d:%d", p.File(), p.Line, p.Col)
}

// SourceLine returns the text of the line, or "" if it is unknown.
func (p Pos) SourceLine() string {
	if p.Source == nil {
		return ""
	}
	// Counting the line breaks of a block is many times faster than finding each.
	const block = 4096
	text := p.Source.Text
	var number int32
	for len(text) > block {
		breaks := int32(strings.Count(text[:block], "\n"))
		if number+breaks+1 >= p.Line {
			break
		}
		number += breaks
		text = text[block:]
	}
	for line := range strings.Lines(text) {
		number++
		if number == p.Line {
			return strings.TrimRight(line, "\r\n")
		}
	}
	return ""
}
