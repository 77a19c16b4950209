// Package yml is YAML as immutable trees whose nodes know where they came from.
//
// Scalars mean what they mean to `helm -f`, keys are always text, and numbers keep their digits.
package yml

import (
	"slices"
	"strconv"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
)

// Kind is the type of a node.
type Kind uint8

// The kinds of node.
const (
	Null Kind = iota
	Bool
	Number
	String
	Map
	List
)

// String names the kind as a message would.
func (k Kind) String() string {
	return [...]string{"null", "a boolean", "a number", "text", "a map", "a list"}[k]
}

// Node is one YAML value. Trees share subtrees, so a node is never changed once built.
// A nil *Node is an absent value, and every method accepts it.
type Node struct {
	Kind Kind
	// Text is a scalar as it was written.
	Text string
	// Fields are a map's entries, sorted by key.
	Fields []Field
	Items  []*Node
	Pos    diag.Pos
	// Overrode is the value that this one replaced in a merge.
	Overrode *Node
}

// Field is one entry of a map.
type Field struct {
	Key   string
	Pos   diag.Pos
	Value *Node
}

// Text returns a text node.
func Text(s string, pos diag.Pos) *Node { return &Node{Kind: String, Text: s, Pos: pos} }

// Int returns a number node.
func Int(i int, pos diag.Pos) *Node { return &Node{Kind: Number, Text: strconv.Itoa(i), Pos: pos} }

// NewList returns a list node.
func NewList(pos diag.Pos, items ...*Node) *Node { return &Node{Kind: List, Items: items, Pos: pos} }

// NewMap returns a map node. The keys must be distinct; fields is sorted in place and kept.
func NewMap(pos diag.Pos, fields ...Field) *Node {
	slices.SortFunc(fields, func(a, b Field) int { return strings.Compare(a.Key, b.Key) })
	return &Node{Kind: Map, Fields: fields, Pos: pos}
}

// TextMap returns a map node of texts.
func TextMap(m map[string]string, pos diag.Pos) *Node {
	fields := make([]Field, 0, len(m))
	for k, v := range m {
		fields = append(fields, Field{k, pos, Text(v, pos)})
	}
	return NewMap(pos, fields...)
}

// Is reports whether n is present and of the given kind.
func (n *Node) Is(kind Kind) bool { return n != nil && n.Kind == kind }

// IsScalar reports whether n is a boolean, a number or text.
func (n *Node) IsScalar() bool { return n.Is(Bool) || n.Is(Number) || n.Is(String) }

// IsEmpty reports whether n is absent, null, "", [] or {}.
func (n *Node) IsEmpty() bool {
	return n == nil || n.Kind == Null || n.Text == "" && len(n.Fields) == 0 && len(n.Items) == 0
}

// IsTrue reports whether n is the boolean true, in any of its spellings.
func (n *Node) IsTrue() bool { return n.Is(Bool) && isTrueWord(n.Text) }

// IsFalse reports whether n is the boolean false, in any of its spellings.
func (n *Node) IsFalse() bool { return n.Is(Bool) && !isTrueWord(n.Text) }

// Str returns a scalar as it was written, and "" for anything else.
func (n *Node) Str() string {
	if !n.IsScalar() {
		return ""
	}
	return n.Text
}

// List returns the items of a list, and nil for anything else.
func (n *Node) List() []*Node {
	if n == nil {
		return nil
	}
	return n.Items
}

// Entries returns the fields of a map, and nil for anything else.
func (n *Node) Entries() []Field {
	if n == nil {
		return nil
	}
	return n.Fields
}

// Keys returns the keys of a map, sorted.
func (n *Node) Keys() []string {
	keys := make([]string, len(n.Entries()))
	for i, f := range n.Entries() {
		keys[i] = f.Key
	}
	return keys
}

func (n *Node) find(key string) (int, bool) {
	return slices.BinarySearchFunc(n.Entries(), key, func(f Field, key string) int { return strings.Compare(f.Key, key) })
}

// Get follows keys through maps.
func (n *Node) Get(keys ...string) *Node {
	for _, key := range keys {
		i, ok := n.find(key)
		if !ok {
			return nil
		}
		n = n.Fields[i].Value
	}
	return n
}

// At returns the position of the value under keys or, if it is absent, of the deepest map on the way.
func (n *Node) At(keys ...string) diag.Pos {
	if n == nil {
		return diag.Pos{}
	}
	for _, key := range keys {
		next := n.Get(key)
		if next == nil {
			break
		}
		n = next
	}
	return n.Pos
}

// KeyAt returns the position of a key or, if it is absent, of the map.
func (n *Node) KeyAt(key string) diag.Pos {
	if i, ok := n.find(key); ok {
		return n.Fields[i].Pos
	}
	return n.At()
}

// With returns the map n with key set to value, or removed if value is nil.
func (n *Node) With(key string, value *Node) *Node {
	i, found := n.find(key)
	if !found && value == nil {
		return n
	}
	out := &Node{Kind: Map, Pos: value.At(), Overrode: n}
	if n.Is(Map) {
		out.Pos = n.Pos
		out.Overrode = n.Overrode
	}
	old := n.Entries()
	out.Fields = append(make([]Field, 0, len(old)+1), old[:i]...)
	if value != nil {
		out.Fields = append(out.Fields, Field{key, value.Pos, value})
	}
	if found {
		i++
	}
	out.Fields = append(out.Fields, old[i:]...)
	return out
}

// Equal reports whether two trees mean the same, wherever they came from.
func Equal(a, b *Node) bool {
	switch {
	case a == b:
		return true
	case a == nil || b == nil || a.Kind != b.Kind:
		return false
	case a.Kind == Null:
		return true
	case a.Kind == Bool:
		return a.IsTrue() == b.IsTrue()
	}
	return a.Text == b.Text && slices.EqualFunc(a.Items, b.Items, Equal) &&
		slices.EqualFunc(a.Fields, b.Fields, func(x, y Field) bool { return x.Key == y.Key && Equal(x.Value, y.Value) })
}

// Walk calls visit for n and all below it, parents first, and descends where visit returns true.
// The path is reused between calls.
func (n *Node) Walk(visit func(Path, *Node) bool) {
	n.walk(make(Path, 0, 16), visit)
}

func (n *Node) walk(path Path, visit func(Path, *Node) bool) {
	if n == nil || !visit(path, n) {
		return
	}
	for _, f := range n.Fields {
		f.Value.walk(append(path, Key(f.Key)), visit)
	}
	for i, item := range n.Items {
		item.walk(append(path, Index(i)), visit)
	}
}
