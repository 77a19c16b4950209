package yml

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// helmErases is the text that Helm deletes from every rendered template.
const helmErases = "<no value>"

// maxPlainKey stays under the 1024 characters that YAML allows a key without the `?` indicator.
const maxPlainKey = 1000

// Encode returns the tree as YAML with sorted keys, which YAML 1.1 and 1.2 readers read alike.
// An absent tree is an empty map.
func Encode(n *Node) []byte { return EncodeHiding(n, "") }

// EncodeHiding is Encode for a tool that acts on any file whose bytes hold a trigger, which must end
// in a symbol. Wherever the tree has that text, the symbol is written as an escape.
func EncodeHiding(n *Node, trigger string) []byte {
	if n == nil {
		n = &Node{Kind: Map}
	}
	e := encoder{buf: make([]byte, 0, 512), trigger: trigger}
	if n.hasChildren() {
		e.block(n, 0)
	} else {
		e.inline(n, 2)
	}
	return e.buf
}

// EncodeObjects returns Kubernetes objects as one YAML stream, each headed by its type and metadata.
func EncodeObjects(objects ...*Node) []byte {
	var e encoder
	for i, object := range objects {
		if i > 0 {
			e.write("---\n")
		}
		fields := slices.Clone(object.Fields)
		slices.SortStableFunc(fields, func(a, b Field) int { return objectKeyRank(a.Key) - objectKeyRank(b.Key) })
		e.block(&Node{Kind: Map, Fields: fields}, 0)
	}
	return e.buf
}

func objectKeyRank(key string) int {
	switch key {
	case "apiVersion":
		return 0
	case "kind":
		return 1
	case "metadata":
		return 2
	}
	return 3
}

// encoder writes YAML. The library's would change the bytes of bundles: it picks other quotes, and
// leaves helmErases as it is.
type encoder struct {
	buf     []byte
	trigger string
}

func (e *encoder) mustHide(s string) bool { return e.trigger != "" && strings.Contains(s, e.trigger) }

// quote returns text as a scalar on one line.
func (e *encoder) quote(s string) string {
	if !e.mustHide(s) {
		return quoteIfNeeded(s)
	}
	last := len(e.trigger) - 1
	return strings.ReplaceAll(quote(s), e.trigger, fmt.Sprintf(`%s\u%04x`, e.trigger[:last], e.trigger[last]))
}

func (e *encoder) write(s string) {
	e.buf = append(e.buf, s...)
}

func (e *encoder) indent(width int) {
	for range width {
		e.buf = append(e.buf, ' ')
	}
}

// block writes a map or list that is not empty. The first line is already indented.
func (e *encoder) block(n *Node, indent int) {
	for i, field := range n.Fields {
		if i > 0 {
			e.indent(indent)
		}
		e.field(field, indent)
	}
	for i, item := range n.Items {
		if i > 0 {
			e.indent(indent)
		}
		e.item(item, indent)
	}
}

func (e *encoder) field(field Field, indent int) {
	e.key(field.Key, indent)
	if !field.Value.hasChildren() {
		e.write(" ")
		e.inline(field.Value, indent+2)
		return
	}
	e.write("\n")
	e.indent(indent + 2)
	e.block(field.Value, indent+2)
}

func (e *encoder) item(item *Node, indent int) {
	e.write("- ")
	if item.hasChildren() {
		e.block(item, indent+2)
	} else {
		e.inline(item, indent+2)
	}
}

func (e *encoder) key(key string, indent int) {
	text := e.quote(key)
	if len(text) > maxPlainKey {
		e.write("? " + text + "\n")
		e.indent(indent)
	} else {
		e.write(text)
	}
	e.write(":")
}

// inline writes a scalar or an empty map or list, and ends the line.
func (e *encoder) inline(n *Node, indent int) {
	switch n.Kind {
	case Null:
		e.write("null")
	case Bool:
		e.write(strconv.FormatBool(n.IsTrue()))
	case Number:
		e.write(n.Text)
	case Map:
		e.write("{}")
	case List:
		e.write("[]")
	case String:
		if fitsLiteral(n.Text) && !e.mustHide(n.Text) {
			e.literal(n.Text, indent)
		} else {
			e.write(e.quote(n.Text))
		}
	}
	e.write("\n")
}

// literal writes text as a block scalar, without the last line break.
func (e *encoder) literal(s string, indent int) {
	body, endsInNewline := strings.CutSuffix(s, "\n")
	e.write("|")
	if !endsInNewline {
		e.write("-")
	}
	for line := range strings.SplitSeq(body, "\n") {
		e.write("\n")
		if line != "" {
			e.indent(indent)
			e.write(line)
		}
	}
}
