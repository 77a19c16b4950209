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
	var deep *Rule
	return deep.Merge(base, over)
}

// Merge lays over on base under the rule.
func (r *Rule) Merge(base, over *Node) *Node {
	if base == nil {
		return over
	}
	if over == nil {
		return base
	}
	if base.Kind == Map && over.Kind == Map && r.mergesMaps() {
		return r.mergeMaps(base, over)
	}
	if base.Kind == List && over.Kind == List && r.mergesList(over) {
		return r.mergeLists(base, over)
	}
	return over.Overriding(base)
}

func (r *Rule) mergesMaps() bool { return r == nil || r.Strategy == Deep }

// mergesList reports whether a later list adds to the earlier one, rather than replacing it.
func (r *Rule) mergesList(over *Node) bool {
	if r == nil {
		return false
	}
	if r.EmptyClears && len(over.Items) == 0 {
		return false
	}
	return r.Strategy == Union || r.Strategy == ByName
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

// mergeMaps goes through both maps at once, since their fields are sorted.
func (r *Rule) mergeMaps(base, over *Node) *Node {
	earlier := base.Fields
	later := over.Fields
	fields := make([]Field, 0, len(earlier)+len(later))
	for len(earlier) > 0 && len(later) > 0 {
		switch {
		case earlier[0].Key < later[0].Key:
			untouched, _ := slices.BinarySearchFunc(earlier, later[0], compareKeys)
			fields = append(fields, earlier[:untouched]...)
			earlier = earlier[untouched:]
		case earlier[0].Key > later[0].Key:
			fields = append(fields, later[0])
			later = later[1:]
		default:
			field := later[0]
			field.Value = r.forKey(field.Key).Merge(earlier[0].Value, field.Value)
			fields = append(fields, field)
			earlier = earlier[1:]
			later = later[1:]
		}
	}
	fields = append(fields, earlier...)
	fields = append(fields, later...)
	return &Node{Kind: Map, Fields: fields, Pos: over.Pos, Overrode: over.Overrode.Overriding(base.Overrode)}
}

func (r *Rule) mergeLists(base, over *Node) *Node {
	items := slices.Clone(base.Items)
	indexOf := make(map[string]int, len(items))
	for i, item := range items {
		indexOf[r.itemKey(item)] = i
	}
	for _, item := range over.Items {
		key := r.itemKey(item)
		i, found := indexOf[key]
		if !found {
			indexOf[key] = len(items)
			items = append(items, item)
		} else if r.Strategy == ByName {
			items[i] = r.Item.Merge(items[i], item)
		}
	}
	return NewList(over.Pos, items...)
}

// itemKey returns what tells a list item from the others.
func (r *Rule) itemKey(item *Node) string {
	if r.Strategy == ByName {
		return item.Get("name").Str()
	}
	if item.IsScalar() {
		return item.Text
	}
	return string(item.AppendJSON(nil))
}
