package template

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"text/template/parse"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/yml"
)

var errOutputTooLarge = errors.New("the output is over the limit of 16 MiB")

// output collects a template's text and, for each of its lines, the template line behind it.
type output struct {
	text        bytes.Buffer
	sourceLines []int32
	// literalLines gives the line of each literal piece of the template by the address of its first
	// byte, which text/template hands to Write without a copy.
	literalLines map[*byte]int32
	// lineStarts are the offsets of the template's lines.
	lineStarts []int
	// line is the template line that is being written.
	line int32
	// midLine is true once the current output line has its entry in sourceLines.
	midLine bool
}

func newOutput(src *diag.Source) *output {
	o := &output{literalLines: map[*byte]int32{}, line: 1}
	offset := 0
	for line := range strings.Lines(src.Text) {
		o.lineStarts = append(o.lineStarts, offset)
		offset += len(line)
	}
	return o
}

// addLiteral notes where a literal piece of the template starts.
func (o *output) addLiteral(literal *parse.TextNode) {
	if len(literal.Text) > 0 {
		line, _ := slices.BinarySearch(o.lineStarts, int(literal.Pos)+1)
		o.literalLines[&literal.Text[0]] = int32(line)
	}
}

func (o *output) Write(p []byte) (int, error) {
	if len(p) == 0 {
		return 0, nil
	}
	if o.text.Len()+len(p) > yml.MaxFileSize {
		return 0, errOutputTooLarge
	}
	text := p
	startLine, isLiteral := o.literalLines[&p[0]]
	if isLiteral {
		o.line = startLine
	} else if p[0] == '\n' && o.opensBlockScalar() {
		// `{{ text | nindent N }}` on a line of its own would start the block with an empty line.
		// NVIDIA AICR drops that line, and its catalogs are written for that.
		o.dropIndentation()
		text = p[1:]
	}
	o.recordLines(text, isLiteral)
	o.text.Write(text)
	return len(p), nil
}

// recordLines notes the template line of each line that text starts. Only a literal moves it on.
func (o *output) recordLines(text []byte, isLiteral bool) {
	for line := range bytes.Lines(text) {
		if !o.midLine {
			o.sourceLines = append(o.sourceLines, o.line)
		}
		o.midLine = line[len(line)-1] != '\n'
		if isLiteral && !o.midLine {
			o.line++
		}
	}
}

// opensBlockScalar reports whether the output ends with a block scalar's header and a line of indentation.
func (o *output) opensBlockScalar() bool {
	header, atLineStart := bytes.CutSuffix(bytes.TrimRight(o.text.Bytes(), " "), []byte("\n"))
	if !atLineStart {
		return false
	}
	header = bytes.TrimRight(header, "+- ")
	return bytes.HasSuffix(header, []byte(": |")) || bytes.HasSuffix(header, []byte("- |"))
}

func (o *output) dropIndentation() {
	o.text.Truncate(len(bytes.TrimRight(o.text.Bytes(), " ")))
}
