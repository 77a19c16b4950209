package admit

import (
	"strconv"

	"github.com/aicr/aicr/pkg/internal/base/yml"
)

// field is a value in an object, and the way to it. Its Node is nil if the value is absent.
type field struct {
	*yml.Node
	parent *field
	step   yml.Step
}

func (f *field) newChild(step yml.Step, n *yml.Node) *field {
	return &field{Node: n, parent: f, step: step}
}

// child returns the field below f that the keys lead to, even if it is absent.
func (f *field) child(keys ...string) *field {
	for _, key := range keys {
		f = f.newChild(yml.Key(key), f.Get(key))
	}
	return f
}

// children returns the items of a list, or the values of a map.
func (f *field) children() []*field {
	children := make([]*field, 0, len(f.List())+len(f.Entries()))
	for i, item := range f.List() {
		children = append(children, f.newChild(yml.Index(i), item))
	}
	for _, entry := range f.Entries() {
		children = append(children, f.newChild(yml.Key(entry.Key), entry.Value))
	}
	return children
}

// setChildren returns the fields under those of the keys that are set.
func (f *field) setChildren(keys ...string) []*field {
	var set []*field
	for _, key := range keys {
		if child := f.child(key); child.isSet() {
			set = append(set, child)
		}
	}
	return set
}

// key returns the key under which the parent holds the field, or "" for an item of a list.
func (f *field) key() string { return f.step.Key }

func (f *field) path() yml.Path {
	if f.parent == nil {
		return nil
	}
	return append(f.parent.path(), f.step)
}

// isSet is false for a null too, which decodes as an absent field does.
func (f *field) isSet() bool { return f.Node != nil && f.Kind != yml.Null }

func (f *field) number() float64 { return numberOf(f.Node) }

// numberOf returns 0 for anything but a number, as an absent field decodes to.
func numberOf(n *yml.Node) float64 {
	if !n.Is(yml.Number) {
		return 0
	}
	number, _ := strconv.ParseFloat(string(n.AppendJSON(nil)), 64) // out of range gives an infinity
	return number
}

func stringsOf(list *yml.Node) []string {
	var items []string
	for _, item := range list.List() {
		items = append(items, item.Str())
	}
	return items
}
