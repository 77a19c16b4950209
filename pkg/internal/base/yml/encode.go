package yml

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// helmErases is the text that Helm deletes from every rendered template.
const helmErases = "<no value>"

// maxPlainKey stays under the 1024 characters that YAML allows a key without the `?` indicator.
const maxPlainKey = 1000

// Encode returns the tree as YAML with sorted keys, which YAML 1.1 and 1.2 readers read alike.
// An absent tree is an empty map.
func Encode(n *Node) []byte {
	if n == nil {
		n = &Node{Kind: Map}
	}
	e := encoder{buf: make([]byte, 0, 512)}
	if len(n.Fields)+len(n.Items) > 0 {
		e.block(n, 0)
	} else {
		e.inline(n, 2)
	}
	return e.buf
}

// EncodeObjects returns Kubernetes objects as one YAML stream, each headed by its type and metadata.
func EncodeObjects(objects ...*Node) []byte {
	rank := func(f Field) int { return slices.Index([]string{"metadata", "kind", "apiVersion"}, f.Key) }
	var e encoder
	for i, object := range objects {
		if i > 0 {
			e.buf = append(e.buf, "---\n"...)
		}
		fields := slices.Clone(object.Fields)
		slices.SortStableFunc(fields, func(a, b Field) int { return rank(b) - rank(a) })
		e.block(&Node{Kind: Map, Fields: fields}, 0)
	}
	return e.buf
}

type encoder struct{ buf []byte }

func (e *encoder) indent(width int) {
	for range width {
		e.buf = append(e.buf, ' ')
	}
}

// block writes a map or list that is not empty. The first line is already indented.
func (e *encoder) block(n *Node, indent int) {
	for i, f := range n.Fields {
		if i > 0 {
			e.indent(indent)
		}
		e.key(f.Key, indent)
		if len(f.Value.Fields)+len(f.Value.Items) > 0 {
			e.buf = append(e.buf, '\n')
			e.indent(indent + 2)
			e.block(f.Value, indent+2)
		} else {
			e.buf = append(e.buf, ' ')
			e.inline(f.Value, indent+2)
		}
	}
	for i, item := range n.Items {
		if i > 0 {
			e.indent(indent)
		}
		e.buf = append(e.buf, "- "...)
		if len(item.Fields)+len(item.Items) > 0 {
			e.block(item, indent+2)
		} else {
			e.inline(item, indent+2)
		}
	}
}

func (e *encoder) key(key string, indent int) {
	start := len(e.buf)
	e.text(key)
	if len(e.buf)-start > maxPlainKey {
		e.buf = append(slices.Insert(e.buf, start, '?', ' '), '\n')
		e.indent(indent)
	}
	e.buf = append(e.buf, ':')
}

// inline writes a scalar or an empty map or list, and ends the line.
func (e *encoder) inline(n *Node, indent int) {
	switch n.Kind {
	case Null:
		e.buf = append(e.buf, "null"...)
	case Bool:
		e.buf = strconv.AppendBool(e.buf, n.IsTrue())
	case Number:
		e.buf = append(e.buf, n.Text...)
	case Map:
		e.buf = append(e.buf, "{}"...)
	case List:
		e.buf = append(e.buf, "[]"...)
	case String:
		if fitsLiteral(n.Text) {
			e.literal(n.Text, indent)
			return
		}
		e.text(n.Text)
	}
	e.buf = append(e.buf, '\n')
}

func (e *encoder) text(s string) {
	if fitsPlain(s) {
		e.buf = append(e.buf, s...)
		return
	}
	// Go's escapes are a subset of YAML's.
	quoted := strconv.Quote(strings.ToValidUTF8(s, "\ufffd"))
	e.buf = append(e.buf, strings.ReplaceAll(quoted, helmErases, `\u003c`+helmErases[1:])...)
}

func (e *encoder) literal(s string, indent int) {
	body, newline := strings.CutSuffix(s, "\n")
	e.buf = append(e.buf, '|')
	if !newline {
		e.buf = append(e.buf, '-')
	}
	for line := range strings.SplitSeq(body, "\n") {
		e.buf = append(e.buf, '\n')
		if line != "" {
			e.indent(indent)
			e.buf = append(e.buf, line...)
		}
	}
	e.buf = append(e.buf, '\n')
}

// fitsLiteral accepts multi-line text that survives as a block, even at the end of a document,
// where Helm trims white space.
func fitsLiteral(s string) bool {
	if !strings.Contains(s, "\n") {
		return false
	}
	body := strings.TrimSuffix(s, "\n")
	return body != "" && body == strings.TrimSpace(body) && !strings.Contains(s, helmErases) && utf8.ValidString(s) &&
		!strings.ContainsFunc(body, func(r rune) bool { return r != '\n' && r != '\t' && !strconv.IsPrint(r) })
}

// fitsPlain is cautious: it accepts only text that no reader could take for anything else.
func fitsPlain(s string) bool {
	if s == "" || s[len(s)-1] == ' ' || s[len(s)-1] == ':' || !startsPlain(s) {
		return false
	}
	for i := range len(s) {
		if c := s[i]; c < ' ' || c > '~' || c == '<' || c == ':' && s[i+1] == ' ' || c == '#' && s[i-1] == ' ' {
			return false
		}
	}
	return plainKind(s) == String
}

func startsPlain(s string) bool {
	c := s[0]
	switch {
	case 'a' <= c && c <= 'z', 'A' <= c && c <= 'Z', c == '/':
		return true
	case '0' <= c && c <= '9':
		// Some reader's number, date or time holds only these; two dots rule them all out.
		return strings.Trim(s, "0123456789abcdefABCDEFxXoOtTZ_+-:. ") != "" || strings.Count(s, ".") > 1 && !strings.Contains(s, ":")
	}
	return len(s) > 2 && s[:2] == "--" && 'a' <= s[2] && s[2] <= 'z'
}
