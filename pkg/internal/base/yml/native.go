package yml

import (
	"encoding/json"
	"strconv"
)

// ForHelm returns the tree as Helm reads it from a values file: every number is a float64.
func (n *Node) ForHelm() any {
	if n.Is(Number) {
		return n.Float()
	}
	return n.toNative((*Node).ForHelm)
}

// ForTemplate returns the tree as Go templates expect it. Nulls in maps are left out, and a number
// that would print differently keeps its digits.
func (n *Node) ForTemplate() any {
	if n.Is(Number) {
		return n.numberForTemplate()
	}
	if !n.Is(Map) {
		return n.toNative((*Node).ForTemplate)
	}
	entries := make(map[string]any, len(n.Fields))
	for _, field := range n.Fields {
		if field.Value.Kind != Null {
			entries[field.Key] = field.Value.ForTemplate()
		}
	}
	return entries
}

// numberForTemplate returns the first type that prints the number as it was written.
func (n *Node) numberForTemplate() any {
	if i, err := strconv.ParseInt(n.Text, 10, 64); err == nil && strconv.FormatInt(i, 10) == n.Text {
		return i
	}
	if f := n.Float(); strconv.FormatFloat(f, 'g', -1, 64) == n.Text {
		return f
	}
	if n.Text == zeroFloat(0).String() {
		return zeroFloat(0)
	}
	return json.Number(n.Text)
}

// zeroFloat keeps the digits of 0.0 and is false in a condition, which a json.Number would not be.
type zeroFloat float64

func (zeroFloat) String() string { return "0.0" }

// toNative returns the Go value of anything but a number.
func (n *Node) toNative(convertChild func(*Node) any) any {
	switch {
	case n.Is(Bool):
		return n.IsTrue()
	case n.Is(String):
		return n.Text
	case n.Is(List):
		items := make([]any, len(n.Items))
		for i, item := range n.Items {
			items[i] = convertChild(item)
		}
		return items
	case n.Is(Map):
		entries := make(map[string]any, len(n.Fields))
		for _, field := range n.Fields {
			entries[field.Key] = convertChild(field.Value)
		}
		return entries
	}
	return nil
}
