package yml

import (
	"strings"

	"github.com/aicr/aicr/pkg/diag"
)

// fastReader reads everyday YAML straight into nodes, many times faster than the library. It builds
// the tree that the library path would, or gives up: the library alone decides what is an error.
//
// Each method that reads a block node leaves the cursor on the first token of a later line.
type fastReader struct {
	cursor
	// p is a copy whose diagnostics are thrown away.
	p parser
	// The entries of the collections that are still open.
	openFields []Field
	openItems  []*Node
	nodes      slab[Node]
	fields     slab[Field]
	items      slab[*Node]
}

// fastDocuments returns what libraryDocuments would, or false. It leaves p as it was.
func (p *parser) fastDocuments(text string) (docs []*Node, ok bool) {
	ordinary, ascii := ordinaryText(text)
	if !ordinary {
		return nil, false
	}
	var problems diag.List
	r := fastReader{cursor: cursor{s: text, line: 1, ascii: ascii}, p: *p}
	r.p.d = &problems
	for r.skip(); r.i < len(text); {
		if r.indent >= 0 {
			own := *p.src
			r.p.src = &own
			if n := r.block(-1, 1, false); n.Kind != Null {
				docs = append(docs, n)
			}
		}
		if r.indent < 0 && strings.HasPrefix(text[r.i:], "---") {
			r.p.nodes++ // an empty document counts towards the limit too
			r.i += len("---")
			r.endLine()
		} else if r.i < len(text) {
			r.giveUp()
		}
	}
	if r.failed || len(problems) > 0 || r.p.nodes > MaxNodes {
		return nil, false
	}
	return docs, true
}

func (r *fastReader) here() diag.Pos { return r.p.pos(r.line, r.column()) }

func (r *fastReader) node(kind Kind, pos diag.Pos, depth int) *Node {
	r.p.nodes++
	if r.p.nodes > MaxNodes || depth > MaxDepth {
		r.giveUp()
	}
	n := &r.nodes.take(1)[0]
	n.Kind = kind
	n.Pos = pos
	return n
}

func (r *fastReader) scalar(t token, pos diag.Pos, depth int) *Node {
	n := r.node(String, pos, depth)
	n.Text = t.text
	if t.plain {
		n.Kind = plainKind(t.text)
		if n.Kind == String && len(t.text) <= len("+.inf") && isNotFinite(t.text) {
			r.giveUp()
		}
	}
	return n
}

// block reads a node inside a collection that is indented by parent. On the line of its key, a node
// cannot be a block collection.
func (r *fastReader) block(parent, depth int, afterKey bool) *Node {
	pos := r.here()
	indent := r.i - r.lineStart
	c := r.at(r.i)
	switch {
	case !afterKey && r.atDash():
		return r.blockList(indent, depth)
	case c == '|' || c == '>':
		return r.scalar(token{text: r.blockScalar(parent)}, pos, depth)
	case c == '[' || c == '{':
		n := r.flow(depth)
		r.endLine()
		return n
	}
	t := r.token(false)
	switch {
	case t.key && afterKey:
		r.giveUp()
	case t.key:
		return r.blockMap(t, pos, indent, depth)
	case t.plain && r.at(r.i) == '\n':
		t.text = r.plainRest(t.text, parent)
	default:
		r.endLine()
	}
	return r.scalar(t, pos, depth)
}

// blockMap reads a map whose first key has been read.
func (r *fastReader) blockMap(key token, pos diag.Pos, indent, depth int) *Node {
	n := r.node(Map, pos, depth)
	first := len(r.openFields)
	for {
		value := r.entry(indent, depth+1, true)
		r.openFields = append(r.openFields, Field{key.text, pos, value})
		if r.indent < indent {
			return r.closeMap(n, first)
		}
		deeper := r.indent > indent
		pos = r.here()
		key = r.token(false)
		if deeper || !key.key {
			r.giveUp()
		}
	}
}

func (r *fastReader) blockList(indent, depth int) *Node {
	n := r.node(List, r.here(), depth)
	first := len(r.openItems)
	for more := !r.failed; more; more = r.indent == indent && r.atDash() {
		r.i++
		item := r.entry(indent, depth+1, false)
		r.openItems = append(r.openItems, item)
	}
	return r.closeList(n, first)
}

// entry reads what follows the colon or the dash that the cursor has just passed.
func (r *fastReader) entry(indent, depth int, afterKey bool) *Node {
	pos := r.here()
	line := r.line
	r.skip()
	switch {
	case r.indent < 0:
	case r.line == line:
		return r.block(indent, depth, afterKey)
	case r.indent > indent, r.indent == indent && afterKey && r.atDash():
		return r.block(indent, depth, false)
	}
	return r.node(Null, pos, depth)
}

// flow reads a node of a flow collection, where indentation means nothing, and stops right after it.
func (r *fastReader) flow(depth int) *Node {
	pos := r.here()
	switch r.at(r.i) {
	case '[':
		n := r.node(List, pos, depth)
		first := len(r.openItems)
		for more := r.flowOpen(']'); more; more = r.flowNext(']') {
			item := r.flow(depth + 1)
			r.openItems = append(r.openItems, item)
		}
		return r.closeList(n, first)
	case '{':
		n := r.node(Map, pos, depth)
		first := len(r.openFields)
		for more := r.flowOpen('}'); more; more = r.flowNext('}') {
			at := r.here()
			key := r.token(true)
			r.skip()
			if !key.key || r.indent < 0 {
				r.giveUp()
			}
			value := r.flow(depth + 1)
			r.openFields = append(r.openFields, Field{key.text, at, value})
		}
		return r.closeMap(n, first)
	}
	t := r.token(true)
	if t.key {
		r.giveUp()
	}
	return r.scalar(t, pos, depth)
}

// flowOpen passes an opening bracket or a comma, and reports whether an entry follows.
func (r *fastReader) flowOpen(closer byte) bool {
	if r.failed {
		return false
	}
	r.i++
	r.skip()
	if r.indent < 0 {
		r.giveUp()
	} else if r.s[r.i] == closer {
		r.i++
		return false
	}
	return !r.failed
}

// flowNext passes what ends an entry, and reports whether another follows.
func (r *fastReader) flowNext(closer byte) bool {
	r.skip()
	switch r.at(r.i) {
	case ',':
		return r.flowOpen(closer)
	case closer:
		r.i++
	default:
		r.giveUp()
	}
	return false
}

func (r *fastReader) closeMap(n *Node, first int) *Node {
	fields := r.p.distinct(r.openFields[first:], true)
	n.Fields = r.fields.take(len(fields))
	copy(n.Fields, fields)
	r.openFields = r.openFields[:first]
	return n
}

func (r *fastReader) closeList(n *Node, first int) *Node {
	n.Items = r.items.take(len(r.openItems) - first)
	copy(n.Items, r.openItems[first:])
	r.openItems = r.openItems[:first]
	return n
}

// slab cuts small slices from larger allocations, which grow so that a short file wastes little.
type slab[T any] struct {
	free []T
	size int
}

func (s *slab[T]) take(n int) []T {
	if s.free == nil || n > len(s.free) {
		s.size = min(s.size+16, 256)
		s.free = make([]T, max(n, s.size))
	}
	taken := s.free[:n:n]
	s.free = s.free[n:]
	return taken
}
