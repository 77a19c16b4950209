// Package yml is YAML as immutable trees whose nodes know where they came from.
//
// Scalars mean what they mean to `helm -f`, and numbers keep their digits. In values and manifests,
// << does too, and a key that Helm would not take for text draws a warning.
//
// A file goes from bytes to text (NewSource), to trees (Parse), through layers (Merge) and into
// structs (Decode). Marshal and Encode lead back to YAML.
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

func compareKeys(a, b Field) int { return strings.Compare(a.Key, b.Key) }

// Text returns a text node.
func Text(s string, pos diag.Pos) *Node { return &Node{Kind: String, Text: s, Pos: pos} }

// Int returns a number node.
func Int(i int, pos diag.Pos) *Node { return &Node{Kind: Number, Text: strconv.Itoa(i), Pos: pos} }

// NewList returns a list node.
func NewList(pos diag.Pos, items ...*Node) *Node { return &Node{Kind: List, Items: items, Pos: pos} }

// NewMap returns a map node. The keys must be distinct; fields is sorted in place and kept.
func NewMap(pos diag.Pos, fields ...Field) *Node {
	slices.SortFunc(fields, compareKeys)
	return &Node{Kind: Map, Fields: fields, Pos: pos}
}

// TextMap returns a map node of texts.
func TextMap(m map[string]string, pos diag.Pos) *Node {
	fields := make([]Field, 0, len(m))
	for key, text := range m {
		fields = append(fields, Field{Key: key, Pos: pos, Value: Text(text, pos)})
	}
	return NewMap(pos, fields...)
}

// Is reports whether n is present and of the given kind.
func (n *Node) Is(kind Kind) bool { return n != nil && n.Kind == kind }

// IsScalar reports whether n is a boolean, a number or text.
func (n *Node) IsScalar() bool { return n.Is(Bool) || n.Is(Number) || n.Is(String) }

// IsEmpty reports whether n is absent, null, "", [] or {}.
func (n *Node) IsEmpty() bool {
	if n == nil || n.Kind == Null {
		return true
	}
	return n.Text == "" && !n.hasChildren()
}

func (n *Node) hasChildren() bool { return len(n.Fields) > 0 || len(n.Items) > 0 }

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
	for i, field := range n.Entries() {
		keys[i] = field.Key
	}
	return keys
}

// find returns the index that a key has, or would have, in the fields.
func (n *Node) find(key string) (index int, found bool) {
	return slices.BinarySearchFunc(n.Entries(), key, func(field Field, key string) int {
		return strings.Compare(field.Key, key)
	})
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
	index, found := n.find(key)
	if !found && value == nil {
		return n
	}
	before := n.Entries()[:index]
	after := n.Entries()[index:]
	if found {
		after = after[1:]
	}
	var added []Field
	if value != nil {
		added = []Field{{Key: key, Pos: value.Pos, Value: value}}
	}
	out := n.successor(Map, value.At())
	out.Fields = slices.Concat(before, added, after)
	return out
}

// successor returns an empty map or list to take the place of n. If n is of that kind, it keeps
// n's position and history. Otherwise it is a new value at pos, which overrides n.
func (n *Node) successor(kind Kind, pos diag.Pos) *Node {
	if n.Is(kind) {
		return &Node{Kind: kind, Pos: n.Pos, Overrode: n.Overrode}
	}
	return &Node{Kind: kind, Pos: pos, Overrode: n}
}

// Equal reports whether two trees mean the same, wherever they came from.
func Equal(a, b *Node) bool {
	if a == b {
		return true
	}
	if a == nil || b == nil || a.Kind != b.Kind {
		return false
	}
	switch a.Kind {
	case Null:
		return true
	case Bool:
		return a.IsTrue() == b.IsTrue()
	case List:
		return slices.EqualFunc(a.Items, b.Items, Equal)
	case Map:
		return slices.EqualFunc(a.Fields, b.Fields, equalFields)
	}
	return a.Text == b.Text
}

func equalFields(a, b Field) bool { return a.Key == b.Key && Equal(a.Value, b.Value) }

// Walk calls visit for n and all below it, parents first, and descends where visit returns true.
// The path is reused between calls.
func (n *Node) Walk(visit func(Path, *Node) bool) {
	n.walk(make(Path, 0, 16), visit)
}

func (n *Node) walk(path Path, visit func(Path, *Node) bool) {
	if n == nil || !visit(path, n) {
		return
	}
	for _, field := range n.Fields {
		field.Value.walk(append(path, Key(field.Key)), visit)
	}
	for i, item := range n.Items {
		item.walk(append(path, Index(i)), visit)
	}
}
