package yml

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/aicr/aicr/pkg/diag"
)

// MarshalJSON returns the tree as compact JSON. A number keeps its digits where JSON allows them.
func (n *Node) MarshalJSON() ([]byte, error) {
	return n.AppendJSON(nil), nil
}

// EncodeJSON returns the tree as indented JSON.
func EncodeJSON(n *Node) []byte {
	var out bytes.Buffer
	_ = json.Indent(&out, n.AppendJSON(nil), "", "  ") // its input is valid
	return append(out.Bytes(), '\n')
}

// String returns the tree on one line, for messages.
func (n *Node) String() string {
	const limit = 120
	text := []rune(string(n.AppendJSON(nil)))
	if len(text) > limit {
		return string(text[:limit]) + "…"
	}
	return string(text)
}

// AppendJSON appends the tree to buf as compact JSON.
func (n *Node) AppendJSON(buf []byte) []byte {
	switch {
	case n.Is(Bool):
		return strconv.AppendBool(buf, n.IsTrue())
	case n.Is(Number):
		text := n.Text
		if !json.Valid([]byte(text)) {
			text, _ = parseNumber(text)
		}
		return append(buf, text...)
	case n.Is(String):
		return appendJSONText(buf, n.Text)
	case n.Is(List):
		buf = append(buf, '[')
		for i, item := range n.Items {
			if i > 0 {
				buf = append(buf, ',')
			}
			buf = item.AppendJSON(buf)
		}
		return append(buf, ']')
	case n.Is(Map):
		buf = append(buf, '{')
		for i, f := range n.Fields {
			if i > 0 {
				buf = append(buf, ',')
			}
			buf = f.Value.AppendJSON(append(appendJSONText(buf, f.Key), ':'))
		}
		return append(buf, '}')
	}
	return append(buf, "null"...)
}

func appendJSONText(buf []byte, s string) []byte {
	buf = append(buf, '"')
	for _, r := range s {
		switch {
		case r == '"' || r == '\\':
			buf = append(buf, '\\', byte(r))
		case r == '\n':
			buf = append(buf, `\n`...)
		case ' ' <= r && r <= '~':
			buf = append(buf, byte(r))
		case r <= 0xffff && !strconv.IsPrint(r):
			buf = fmt.Appendf(buf, `\u%04x`, r)
		default:
			buf = append(buf, string(r)...)
		}
	}
	return append(buf, '"')
}

// parseJSON reads text that json.Valid accepts. The YAML library refuses some JSON: the escape \/,
// surrogate pairs and long keys.
func (p *parser) parseJSON(text string) *Node {
	r := jsonReader{parser: p, text: text, line: 1, col: 1}
	return r.value(1)
}

type jsonReader struct {
	*parser
	text   string
	offset int
	// line and col are the position of the byte at counted.
	counted, line, col int
}

// next skips to the next token and returns its first byte and position.
func (r *jsonReader) next() (byte, diag.Pos) {
	for ; strings.IndexByte(" \t\r\n,:", r.text[r.offset]) >= 0; r.offset++ {
		if r.text[r.offset] == '\n' {
			r.counted = r.offset + 1
			r.line = r.line + 1
			r.col = 1
		}
	}
	r.counted, r.col = r.offset, r.col+utf8.RuneCountInString(r.text[r.counted:r.offset])
	return r.text[r.offset], r.pos(r.line, r.col)
}

func (r *jsonReader) value(depth int) *Node {
	c, pos := r.next()
	r.nodes++
	if depth > MaxDepth || r.nodes > MaxNodes {
		return r.stop(pos, "over the limit of %d levels or a million nodes", MaxDepth)
	}
	start := r.offset
	switch c {
	case '{', '[':
		return r.collection(c == '{', pos, depth)
	case '"':
		for r.offset++; r.text[r.offset] != '"'; r.offset++ {
			if r.text[r.offset] == '\\' {
				r.offset++
			}
		}
		r.offset++
		n := Text(r.text[start+1:r.offset-1], pos)
		if strings.Contains(n.Text, `\`) {
			_ = json.Unmarshal([]byte(r.text[start:r.offset]), &n.Text) // the whole text is valid
		}
		return n
	}
	for r.offset < len(r.text) && strings.IndexByte(" \t\r\n,]}", r.text[r.offset]) < 0 {
		r.offset++
	}
	return &Node{Kind: plainKind(r.text[start:r.offset]), Text: r.text[start:r.offset], Pos: pos}
}

func (r *jsonReader) collection(isMap bool, pos diag.Pos, depth int) *Node {
	n := &Node{Kind: List, Pos: pos}
	for r.offset++; !r.stopped; {
		if c, _ := r.next(); c == '}' || c == ']' {
			r.offset++
			break
		}
		first := r.value(depth + 1)
		if isMap && !r.stopped {
			n.Fields = append(n.Fields, Field{first.Text, first.Pos, r.value(depth + 1)})
		} else {
			n.Items = append(n.Items, first)
		}
	}
	if isMap {
		n.Kind, n.Fields = Map, r.distinct(n.Fields, true)
	}
	return n
}

// ParseJSON reads a JSON value given in a flag. Every node gets the flag's position.
func ParseJSON(text string, pos diag.Pos, d *diag.List) *Node {
	var raw json.RawMessage
	if err := json.Unmarshal([]byte(text), &raw); err != nil {
		d.Errorf(pos, "invalid JSON: %v", err).WithHint(`text needs double quotes, and the shell single quotes around those: '"text"'`)
		return nil
	}
	p := &parser{src: pos.Source, lines: []int32{0}, d: d}
	return p.parseJSON(text)
}
