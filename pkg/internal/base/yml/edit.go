package yml

import "slices"

// Lookup returns the value at a path, or nil.
func (n *Node) Lookup(path Path) *Node {
	for _, step := range path {
		switch {
		case step.isKey():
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
		if n.blocks(step) {
			return n, path[:i], true
		}
		n = n.Lookup(path[i : i+1])
	}
	return nil, nil, false
}

// blocks reports whether a step into n cannot be set. A list may grow by one item.
func (n *Node) blocks(step Step) bool {
	isSet := n != nil && n.Kind != Null
	if step.isKey() {
		return isSet && n.Kind != Map
	}
	if isSet && n.Kind != List {
		return true
	}
	return step.Index > len(n.List())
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
	if step.isKey() {
		return n.With(step.Key, child)
	}
	out := n.successor(List, value.Pos)
	out.Items = slices.Clone(n.List())
	if step.Index < len(out.Items) {
		out.Items[step.Index] = child
	} else {
		out.Items = append(out.Items, child)
	}
	return out
}

// ReplaceScalars returns the tree with what replace gives for each scalar. It shares what stays the same.
func (n *Node) ReplaceScalars(replace func(*Node) *Node) *Node {
	if n == nil {
		return nil
	}
	if n.Kind != Map && n.Kind != List {
		return replace(n)
	}
	out := n
	own := func() {
		if out == n {
			out = n.successor(n.Kind, n.Pos)
			out.Fields = slices.Clone(n.Fields)
			out.Items = slices.Clone(n.Items)
		}
	}
	for i, field := range n.Fields {
		if value := field.Value.ReplaceScalars(replace); value != field.Value {
			own()
			out.Fields[i].Value = value
		}
	}
	for i, item := range n.Items {
		if value := item.ReplaceScalars(replace); value != item {
			own()
			out.Items[i] = value
		}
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
