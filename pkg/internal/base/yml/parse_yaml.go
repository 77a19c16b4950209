package yml

import (
	"encoding/base64"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/aicr/aicr/pkg/diag"
)

// anchor is a converted subtree, which its aliases share.
type anchor struct {
	// node is nil while the subtree is being converted.
	node      *Node
	nodeCount int
	height    int
}

// convert returns the library's node as ours, within the limits.
func (p *parser) convert(raw *yaml.Node, depth int) *Node {
	pos := p.pos(raw.Line, raw.Column)
	if p.aborted {
		return &Node{Pos: pos}
	}
	var n *Node
	switch {
	case raw.Kind == yaml.AliasNode:
		n = p.convertAlias(raw, pos, depth)
	case depth > MaxDepth:
		p.deepest = depth
	case raw.Anchor != "":
		n = p.convertAnchor(raw, pos, depth)
	default:
		n = p.convertValue(raw, pos, depth)
	}
	if p.deepest > MaxDepth {
		return p.abort(pos, "nested deeper than the limit of %d levels", MaxDepth)
	}
	if p.nodeCount > MaxNodes {
		return p.abort(pos, "over the limit of a million nodes, with aliases expanded")
	}
	return n
}

func (p *parser) convertAlias(raw *yaml.Node, pos diag.Pos, depth int) *Node {
	target, converted := p.anchors[raw.Alias]
	if !converted { // the anchor is on a key
		return p.convert(raw.Alias, depth)
	}
	if target.node == nil {
		return p.abort(pos, "the anchor &%s contains itself", raw.Value)
	}
	p.nodeCount += target.nodeCount
	p.deepest = max(p.deepest, depth+target.height)
	return target.node
}

// convertAnchor converts a value, and notes its size and height for its aliases.
func (p *parser) convertAnchor(raw *yaml.Node, pos diag.Pos, depth int) *Node {
	if p.anchors == nil {
		p.anchors = map[*yaml.Node]anchor{}
	}
	p.anchors[raw] = anchor{}
	countBefore := p.nodeCount
	deepestBefore := p.deepest
	p.deepest = depth
	n := p.convertValue(raw, pos, depth)
	p.anchors[raw] = anchor{node: n, nodeCount: p.nodeCount - countBefore, height: p.deepest - depth}
	p.deepest = max(p.deepest, deepestBefore)
	return n
}

func (p *parser) convertValue(raw *yaml.Node, pos diag.Pos, depth int) *Node {
	p.nodeCount++
	p.deepest = max(p.deepest, depth)
	if raw.Kind == yaml.ScalarNode {
		return p.convertScalar(raw, pos)
	}
	if raw.Tag != "!!map" && raw.Tag != "!!seq" {
		p.reportUnknownTag(raw, pos)
	}
	if raw.Kind == yaml.MappingNode {
		return p.convertMap(raw, pos, depth)
	}
	items := make([]*Node, len(raw.Content))
	for i, item := range raw.Content {
		items[i] = p.convert(item, depth+1)
	}
	return NewList(pos, items...)
}

func (p *parser) convertScalar(raw *yaml.Node, pos diag.Pos) *Node {
	if raw.Style&yaml.TaggedStyle != 0 {
		return p.convertTaggedScalar(raw, pos)
	}
	if raw.Style != 0 { // in quotes, or a block
		return Text(raw.Value, pos)
	}
	if isNotFinite(raw.Value) {
		p.diagnostics.Errorf(pos, "Helm and Kubernetes cannot read the number %s", raw.Value).
			WithHint("quote it if it is text")
	}
	return plainScalar(raw.Value, pos)
}

func (p *parser) convertTaggedScalar(raw *yaml.Node, pos diag.Pos) *Node {
	switch raw.Tag {
	case "!!str", "!!timestamp":
		return Text(raw.Value, pos)
	case "!!binary":
		return p.convertBinary(raw, pos)
	case "!!null":
		return p.convertScalarAs(Null, raw, pos)
	case "!!bool":
		return p.convertScalarAs(Bool, raw, pos)
	case "!!int", "!!float":
		return p.convertScalarAs(Number, raw, pos)
	}
	p.reportUnknownTag(raw, pos)
	return plainScalar(raw.Value, pos)
}

func (p *parser) convertScalarAs(want Kind, raw *yaml.Node, pos diag.Pos) *Node {
	n := plainScalar(raw.Value, pos)
	if n.Kind != want {
		p.diagnostics.Errorf(pos, "%q is not %s, as its tag %s says", raw.Value, want, raw.Tag)
	}
	return n
}

func (p *parser) convertBinary(raw *yaml.Node, pos diag.Pos) *Node {
	encoded := strings.Join(strings.Fields(raw.Value), "")
	data, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil || !utf8.Valid(data) {
		p.diagnostics.Errorf(pos, "a !!binary value must decode to UTF-8 text").
			WithHint("drop the tag to keep the base64 text")
	}
	return Text(string(data), pos)
}

func (p *parser) reportUnknownTag(raw *yaml.Node, pos diag.Pos) {
	p.diagnostics.Errorf(pos, "the YAML tag %s is not supported", raw.Tag).
		WithHint("remove it, or quote the value if it is text")
}

func (p *parser) convertMap(raw *yaml.Node, pos diag.Pos, depth int) *Node {
	fields := make([]Field, 0, len(raw.Content)/2)
	var inherited []Field
	for i := 0; i+1 < len(raw.Content); i += 2 {
		key := raw.Content[i]
		keyPos := p.pos(key.Line, key.Column)
		if key.Kind == yaml.AliasNode {
			key = key.Alias
		}
		value := p.convert(raw.Content[i+1], depth+1)
		switch {
		case key.Kind != yaml.ScalarNode:
			p.diagnostics.Errorf(keyPos, "a key must be text").WithHint("a value that starts with {{ needs quotes")
		case key.Tag == "!!merge":
			inherited = append(inherited, p.inheritedFields(value, keyPos)...)
		default:
			fields = append(fields, Field{Key: key.Value, Pos: keyPos, Value: value})
		}
	}
	fields = p.uniqueFields(fields)
	if inherited != nil {
		// The first of each key stays: the map's own, or else that of the earliest map after <<.
		fields = append(fields, inherited...)
		slices.SortStableFunc(fields, compareKeys)
		fields = slices.CompactFunc(fields, func(a, b Field) bool { return a.Key == b.Key })
	}
	return &Node{Kind: Map, Fields: fields, Pos: pos}
}

// inheritedFields returns the fields that the value of a << key brings in.
func (p *parser) inheritedFields(value *Node, keyPos diag.Pos) []Field {
	parents := value.Items
	if value.Kind != List {
		parents = []*Node{value}
	}
	var fields []Field
	for _, parent := range parents {
		if parent.Kind != Map && !p.aborted {
			p.diagnostics.Errorf(keyPos, "<< needs a map or a list of maps, not %s", parent.Kind)
		}
		fields = append(fields, parent.Fields...)
	}
	return fields
}

// uniqueFields sorts fields in place, and leaves one for each key.
func (p *parser) uniqueFields(fields []Field) []Field {
	slices.SortStableFunc(fields, compareKeys)
	unique := fields[:0]
	for _, field := range fields {
		last := len(unique) - 1
		switch {
		case last < 0 || unique[last].Key != field.Key:
			unique = append(unique, field)
		case p.lastKeyWins:
			unique[last] = field
		default:
			p.diagnostics.Errorf(field.Pos, "duplicate key %q", field.Key).
				WithNote(unique[last].Pos, "first set here").
				WithHint("keep one of the two")
		}
	}
	return unique
}
