package yml

import "slices"

// Draft makes many edits to a tree, and copies each map or list once instead of once an edit. The
// tree that it starts from stays as it is, but those that its methods return change with later edits.
type Draft struct {
	root *Node
	// copies are the nodes that only the draft has.
	copies map[*Node]bool
}

// NewDraft returns a draft of the tree.
func NewDraft(root *Node) *Draft { return &Draft{root: root, copies: map[*Node]bool{}} }

// Put is Node.Put. It returns the tree.
func (d *Draft) Put(path Path, value *Node) *Node {
	d.root = d.put(d.root, path, value)
	return d.root
}

// Delete is Node.Delete. It returns the tree.
func (d *Draft) Delete(path Path) *Node {
	if len(path) == 0 || d.root.Lookup(path) == nil {
		return d.root
	}
	parent := path[:len(path)-1]
	return d.Put(parent, d.root.Lookup(parent).With(path[len(path)-1].Key, nil))
}

func (d *Draft) put(n *Node, path Path, value *Node) *Node {
	if len(path) == 0 {
		return value
	}
	step := path[0]
	child := d.put(n.Lookup(path[:1]), path[1:], value)
	if !d.copies[n] || n.Is(Map) != step.isKey() {
		copied := n.Put(path[:1], child)
		d.copies[copied] = true
		return copied
	}
	index, found := n.find(step.Key)
	field := Field{Key: step.Key, Pos: child.Pos, Value: child}
	switch {
	case step.isKey() && found:
		n.Fields[index] = field
	case step.isKey():
		n.Fields = slices.Insert(n.Fields, index, field)
	case step.Index < len(n.Items):
		n.Items[step.Index] = child
	default:
		n.Items = append(n.Items, child)
	}
	return n
}
