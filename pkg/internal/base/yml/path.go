package yml

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Step is one key or list index of a Path.
type Step struct {
	Key string
	// Index is the position in a list, or -1 for a key.
	Index int
}

// Key returns the step into a map.
func Key(key string) Step { return Step{key, -1} }

// Index returns the step into a list.
func Index(i int) Step { return Step{Index: i} }

// Path leads from the root of a tree to a value.
type Path []Step

// Keys returns the path through the given keys.
func Keys(keys ...string) Path {
	path := make(Path, len(keys))
	for i, key := range keys {
		path[i] = Key(key)
	}
	return path
}

// ParsePath reads Helm's path syntax: `a.b`, `a\.b` and `l[0].k`.
func ParsePath(s string) (Path, error) {
	var path Path
	for rest := s; ; rest = rest[1:] {
		var key string
		key, rest = cutKey(rest)
		if key == "" {
			return nil, errors.New("it has an empty key")
		}
		if key != strings.TrimSpace(key) {
			return nil, fmt.Errorf("the key %q has a space at its edge", key)
		}
		path = append(path, Key(key))
		for strings.HasPrefix(rest, "[") {
			digits, after, closed := strings.Cut(rest[1:], "]")
			i, err := strconv.ParseUint(digits, 10, 16)
			if !closed || err != nil {
				return nil, errors.New("a list index must be a small number in brackets, as in [0]")
			}
			path = append(path, Index(int(i)))
			rest = after
		}
		switch {
		case len(path) > MaxDepth:
			return nil, fmt.Errorf("it is deeper than the limit of %d levels", MaxDepth)
		case rest == "":
			return path, nil
		case rest[0] != '.':
			return nil, errors.New("a dot must follow a list index")
		}
	}
}

func cutKey(s string) (key, rest string) {
	var b strings.Builder
	for i := 0; i < len(s); i++ {
		if s[i] == '.' || s[i] == '[' {
			return b.String(), s[i:]
		}
		if s[i] == '\\' && i+1 < len(s) {
			i++
		}
		b.WriteByte(s[i])
	}
	return b.String(), ""
}

// String returns the path in the syntax that ParsePath reads.
func (p Path) String() string {
	var b strings.Builder
	for i, step := range p {
		if step.Index >= 0 {
			b.WriteString("[" + strconv.Itoa(step.Index) + "]")
			continue
		}
		if i > 0 {
			b.WriteByte('.')
		}
		for _, c := range []byte(step.Key) {
			if c == '.' || c == '[' || c == '\\' || c == '=' {
				b.WriteByte('\\')
			}
			b.WriteByte(c)
		}
	}
	return b.String()
}

// MarshalText writes the path as ParsePath reads it.
func (p Path) MarshalText() ([]byte, error) { return []byte(p.String()), nil }

// UnmarshalText reads a path with ParsePath.
func (p *Path) UnmarshalText(text []byte) error {
	path, err := ParsePath(string(text))
	if err != nil {
		return fmt.Errorf("%q is not a path into values: %w", text, err)
	}
	*p = path
	return nil
}

// HasPrefix reports whether p is prefix or lies below it.
func (p Path) HasPrefix(prefix Path) bool {
	return len(p) >= len(prefix) && slices.Equal(p[:len(prefix)], prefix)
}

// Lookup returns the value at a path, or nil.
func (n *Node) Lookup(path Path) *Node {
	for _, step := range path {
		switch {
		case step.Index < 0:
			n = n.Get(step.Key)
		case step.Index < len(n.List()):
			n = n.Items[step.Index]
		default:
			return nil
		}
	}
	return n
}

// Obstacle returns the value that keeps a path from being set, and the path to it: one that is not
// the map or list that the next step needs, or a list that is too short.
func (n *Node) Obstacle(path Path) (obstacle *Node, at Path, found bool) {
	for i, step := range path {
		want := Map
		if step.Index >= 0 {
			want = List
		}
		if n != nil && n.Kind != Null && n.Kind != want || step.Index > len(n.List()) {
			return n, path[:i], true
		}
		n = n.Lookup(path[i : i+1])
	}
	return nil, nil, false
}

// Set returns the tree with value at path, recording what it overrode. It makes the maps and lists
// on the way, replacing any Obstacle; an index past the end appends.
func (n *Node) Set(path Path, value *Node) *Node {
	return n.Put(path, value.Overriding(n.Lookup(path)))
}

// Put is Set for a value that already carries its history.
func (n *Node) Put(path Path, value *Node) *Node {
	if len(path) == 0 {
		return value
	}
	step := path[0]
	child := n.Lookup(path[:1]).Put(path[1:], value)
	if step.Index < 0 {
		return n.With(step.Key, child)
	}
	out := &Node{Kind: List, Items: slices.Clone(n.List()), Pos: value.Pos, Overrode: n}
	if n.Is(List) {
		out.Pos = n.Pos
		out.Overrode = n.Overrode
	}
	if step.Index < len(out.Items) {
		out.Items[step.Index] = child
	} else {
		out.Items = append(out.Items, child)
	}
	return out
}

// Delete returns the tree without the map entry at path. Emptied parents stay.
func (n *Node) Delete(path Path) *Node {
	if len(path) == 0 || n.Lookup(path) == nil {
		return n
	}
	parent := path[:len(path)-1]
	last := path[len(path)-1]
	return n.Put(parent, n.Lookup(parent).With(last.Key, nil))
}
