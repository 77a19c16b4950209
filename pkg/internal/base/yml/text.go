package yml

import (
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/aicr/aicr/pkg/diag"
)

// NewSource decodes a file as editors save it: UTF-8 or UTF-16, with any byte order mark and
// line ending. It returns nil if the file is not text.
func NewSource(name string, data []byte, d *diag.List) *diag.Source {
	// Nop leaves bytes that are not UTF-8 in place, to be reported below. Neither decoder can fail.
	decoded, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	text := strings.TrimLeft(string(decoded), "\ufeff") // a tool may have added a second mark
	text = strings.ReplaceAll(text, "\r\n", "\n")
	text = strings.ReplaceAll(text, "\r", "\n")
	src := &diag.Source{Name: name, Text: text}

	// The decoder would pass half a UTF-16 character off as U+FFFD.
	isCutShort := len(data)%2 == 1 && !utf8.Valid(data)
	if isCutShort || !utf8.ValidString(text) || strings.Contains(text, "\x00") {
		d.Errorf(PosAt(src, firstBadByte(text)), "the file is not UTF-8 text").
			WithHint("save it again with the encoding UTF-8")
		return nil
	}
	return src
}

// firstBadByte returns the offset of the first byte that is NUL or not UTF-8, or else 0.
func firstBadByte(text string) int {
	for offset, r := range text {
		isInvalid := r == utf8.RuneError && !strings.HasPrefix(text[offset:], "\ufffd")
		if r == 0 || isInvalid {
			return offset
		}
	}
	return 0
}

// PosAt returns the position of a byte offset in a source.
func PosAt(src *diag.Source, offset int) diag.Pos {
	line, col := advance(1, 1, src.Text[:offset])
	return diag.Pos{Source: src, Line: int32(line), Col: int32(col)}
}

// advance returns the line and column after text, which starts at the given ones.
func advance(line, col int, text string) (endLine, endCol int) {
	lastBreak := strings.LastIndexByte(text, '\n')
	if lastBreak >= 0 {
		line += strings.Count(text, "\n")
		col = 1
	}
	return line, col + utf8.RuneCountInString(text[lastBreak+1:])
}
