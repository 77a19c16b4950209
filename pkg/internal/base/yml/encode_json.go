package yml

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strconv"
	"unicode/utf8"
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

// SentJSON returns the tree as a client sends it to the API server, to which 1.0 and 1e3 are integers.
func (n *Node) SentJSON() []byte {
	return n.appendJSON(nil, appendShortestNumber)
}

// AppendJSON appends the tree to buf as compact JSON.
func (n *Node) AppendJSON(buf []byte) []byte {
	return n.appendJSON(buf, appendJSONNumber)
}

// numberFormat appends a number, given as it was written.
type numberFormat func(buf []byte, text string) []byte

func (n *Node) appendJSON(buf []byte, number numberFormat) []byte {
	switch {
	case n.Is(Bool):
		return strconv.AppendBool(buf, n.IsTrue())
	case n.Is(Number):
		return number(buf, n.Text)
	case n.Is(String):
		return appendJSONString(buf, n.Text)
	case n.Is(List):
		return appendJSONArray(buf, n.Items, number)
	case n.Is(Map):
		return appendJSONObject(buf, n.Fields, number)
	}
	return append(buf, "null"...)
}

func appendJSONNumber(buf []byte, text string) []byte {
	if !json.Valid([]byte(text)) {
		return appendShortestNumber(buf, text)
	}
	return append(buf, text...)
}

func appendShortestNumber(buf []byte, text string) []byte {
	text, _ = parseNumber(text)
	return append(buf, text...)
}

func appendJSONArray(buf []byte, items []*Node, number numberFormat) []byte {
	buf = append(buf, '[')
	for i, item := range items {
		if i > 0 {
			buf = append(buf, ',')
		}
		buf = item.appendJSON(buf, number)
	}
	return append(buf, ']')
}

func appendJSONObject(buf []byte, fields []Field, number numberFormat) []byte {
	buf = append(buf, '{')
	for i, field := range fields {
		if i > 0 {
			buf = append(buf, ',')
		}
		buf = appendJSONString(buf, field.Key)
		buf = append(buf, ':')
		buf = field.Value.appendJSON(buf, number)
	}
	return append(buf, '}')
}

// appendJSONString does not use encoding/json, which would change the bytes of bundles: it writes
// a tab as \t, and leaves unescaped the control characters from U+007F on, which YAML readers refuse.
func appendJSONString(buf []byte, s string) []byte {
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
			buf = utf8.AppendRune(buf, r)
		}
	}
	return append(buf, '"')
}
