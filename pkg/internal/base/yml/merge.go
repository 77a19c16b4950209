package yml

import "slices"

// Strategy says how a later value combines with an earlier one.
type Strategy uint8

// The strategies. Deep is the only one that chart values use.
const (
	// Deep merges maps key by key; anything else replaces, null included.
	Deep Strategy = iota
	// Replace takes the later value whole.
	Replace
	// Union appends the list items that are not there yet.
	Union
	// ByName matches list items by their "name" and merges those under the rule Item.
	ByName
)

// Rule gives the strategy for a node and the rules for what is below it. A nil Rule is Deep throughout.
type Rule struct {
	Strategy Strategy
	// EmptyClears lets a later [] empty a Union or ByName list.
	EmptyClears bool
	// Keys are the rules for a map's values; Item is the rule for other keys and for list items.
	Keys map[string]*Rule
	Item *Rule
}

// Merge lays over on base: maps recurse, and all else replaces. A null stays in the result, where
// it makes Helm drop the chart's default.
func Merge(base, over *Node) *Node {
	return (*Rule)(nil).Merge(base, over)
}

// Merge lays over on base under the rule.
func (r *Rule) Merge(base, over *Node) *Node {
	if base == nil {
		return over
	}
	if over == nil {
		return base
	}
	strategy := Deep
	if r != nil {
		strategy = r.Strategy
	}
	switch {
	case strategy == Deep && base.Kind == Map && over.Kind == Map:
		return r.mergeMaps(base, over)
	case (strategy == Union || strategy == ByName) && base.Kind == List && over.Kind == List:
		if len(over.Items) > 0 || !r.EmptyClears {
			return r.mergeLists(base, over)
		}
	}
	return over.Overriding(base)
}

// Overriding returns n with old recorded as the earliest value that it overrode.
func (n *Node) Overriding(old *Node) *Node {
	if n == nil {
		return old
	}
	if old == nil {
		return n
	}
	out := *n
	out.Overrode = n.Overrode.Overriding(old)
	return &out
}

func (r *Rule) forKey(key string) *Rule {
	if r == nil {
		return nil
	}
	if rule, ok := r.Keys[key]; ok {
		return rule
	}
	return r.Item
}

func (r *Rule) mergeMaps(base, over *Node) *Node {
	a := base.Fields
	b := over.Fields
	fields := make([]Field, 0, len(a)+len(b))
	for len(a) > 0 && len(b) > 0 {
		switch {
		case a[0].Key < b[0].Key:
			fields = append(fields, a[0])
			a = a[1:]
		case a[0].Key > b[0].Key:
			fields = append(fields, b[0])
			b = b[1:]
		default:
			fields = append(fields, Field{b[0].Key, b[0].Pos, r.forKey(b[0].Key).Merge(a[0].Value, b[0].Value)})
			a = a[1:]
			b = b[1:]
		}
	}
	fields = append(append(fields, a...), b...)
	return &Node{Kind: Map, Fields: fields, Pos: over.Pos, Overrode: over.Overrode.Overriding(base.Overrode)}
}

func (r *Rule) mergeLists(base, over *Node) *Node {
	identity := func(n *Node) string {
		if n.IsScalar() {
			return n.Text
		}
		return string(n.AppendJSON(nil))
	}
	if r.Strategy == ByName {
		identity = func(n *Node) string { return n.Get("name").Str() }
	}
	items := slices.Clone(base.Items)
	index := make(map[string]int, len(items))
	for i, item := range items {
		index[identity(item)] = i
	}
	for _, item := range over.Items {
		if i, seen := index[identity(item)]; !seen {
			index[identity(item)] = len(items)
			items = append(items, item)
		} else if r.Strategy == ByName {
			items[i] = r.Item.Merge(items[i], item)
		}
	}
	return NewList(over.Pos, items...)
}
