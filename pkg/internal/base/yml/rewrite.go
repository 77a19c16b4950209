package yml

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"

	"github.com/aicr/aicr/pkg/diag"
)

// maxLookalikes is how often a scalar's text may stand in its own anchor, or in a comment before it.
const maxLookalikes = 4

// Rewrite gives a scalar of a file another text, which must need no other quotes.
type Rewrite struct {
	Scalar *Node
	Text   string
}

// RewriteScalars returns a file's bytes with only the text of some scalars changed, in the file's own
// encoding. The scalars must have been read from these bytes. It returns nil if there is an error.
func RewriteScalars(data []byte, rewrites []Rewrite, d *diag.List) []byte {
	for _, r := range rewrites {
		if !CheckUnchanged(data, r.Scalar.Pos.Source, d) {
			return nil
		}
	}
	// From the end, so that no change moves a scalar that is still to come.
	lastFirst := slices.SortedFunc(slices.Values(rewrites), func(a, b Rewrite) int {
		return cmp.Or(
			cmp.Compare(b.Scalar.Pos.Line, a.Scalar.Pos.Line),
			cmp.Compare(b.Scalar.Pos.Col, a.Scalar.Pos.Col),
		)
	})
	for _, r := range lastFirst {
		data = r.apply(data)
		if data == nil {
			d.Errorf(r.Scalar.Pos, "cannot change %s to %s and leave the rest as it is", r.Scalar.Text, r.Text).
				WithHint("write it without escapes, or change it by hand")
			return nil
		}
	}
	return data
}

// CheckUnchanged reports whether a file's bytes are still those of a source, and adds an error if not.
func CheckUnchanged(data []byte, src *diag.Source, d *diag.List) bool {
	now := NewSource(src.Name, data, &diag.List{})
	if now == nil || now.Text != src.Text {
		d.Errorf(diag.At(src.Name), "the file no longer holds what was read from it").
			WithHint("run the command again, on a regular file that nothing else is changing")
		return false
	}
	return true
}

// apply tries the places where the old text stands, from the scalar's position on. The parser says which
// is the right one: that after which the file means the same but for this scalar.
func (r Rewrite) apply(data []byte) []byte {
	pos := r.Scalar.Pos
	want := parseQuietly(data).ReplaceScalars(func(n *Node) *Node {
		if n.Pos.Line == pos.Line && n.Pos.Col == pos.Col {
			return Text(r.Text, n.Pos)
		}
		return n
	})
	earlier := strings.Count(textBefore(pos), r.Scalar.Text)
	from := encodeLike(data, r.Scalar.Text)
	to := encodeLike(data, r.Text)
	for skipped := earlier; skipped <= earlier+maxLookalikes; skipped++ {
		parts := bytes.SplitAfterN(data, from, skipped+1)
		rest := parts[len(parts)-1]
		edited := slices.Concat(data[:len(data)-len(rest)], bytes.Replace(rest, from, to, 1))
		if !bytes.Equal(edited, data) && Equal(parseQuietly(edited), want) {
			return edited
		}
	}
	return nil
}

// parseQuietly returns the documents of a file as a list, which is empty if they cannot be read.
func parseQuietly(data []byte) *Node {
	var ignored diag.List
	src := NewSource("", data, &ignored)
	if src == nil {
		return NewList(diag.Pos{})
	}
	return NewList(diag.Pos{}, Parse(src, &ignored)...)
}

// textBefore returns the source up to a position, whose lines are counted as its parser counts them.
func textBefore(pos diag.Pos) string {
	text := pos.Source.Text
	isJSON := isJSONObject(text)
	at := place{line: 1, col: 1}
	for offset, r := range text {
		if at == (place{line: int(pos.Line), col: int(pos.Col)}) {
			return text[:offset]
		}
		at.col++
		if r == '\n' || !isJSON && isLineBreak(r) {
			at = place{line: at.line + 1, col: 1}
		}
	}
	return text
}

// encodeLike returns a text in the encoding that a file's byte order mark names.
func encodeLike(data []byte, text string) []byte {
	orders := map[string]unicode.Endianness{"\xff\xfe": unicode.LittleEndian, "\xfe\xff": unicode.BigEndian}
	for mark, order := range orders {
		if bytes.HasPrefix(data, []byte(mark)) {
			encoded, _ := unicode.UTF16(order, unicode.IgnoreBOM).NewEncoder().Bytes([]byte(text)) // it takes any text
			return encoded
		}
	}
	return []byte(text)
}
