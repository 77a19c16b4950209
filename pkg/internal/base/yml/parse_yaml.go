package yml

import (
	"encoding/base64"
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
	isQuotedOrBlock := raw.Style != 0
	if isQuotedOrBlock || p.bareTags[place{line: raw.Line, col: raw.Column}] {
		return Text(raw.Value, pos)
	}
	if isNotFinite(raw.Value) {
		p.diagnostics.Errorf(pos, "Helm and Kubernetes cannot read the number %s", raw.Value).
			WithHint("quote it if it is text")
	}
	n := plainScalar(raw.Value, pos)
	if p.dialect == helmOutput && n.Kind == Number && strings.Contains(n.Text, "e+") {
		n.Text, _ = parseNumber(n.Text) // a template prints 2097152 as 2.097152e+06, and Helm sends 2097152
	}
	return n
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
	return Text(raw.Value, pos)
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
	if p.dialect == helmOutput { // Helm ignores it
		return
	}
	p.diagnostics.Errorf(pos, "the YAML tag %s is not supported", raw.Tag).
		WithHint("remove it, or quote the value if it is text")
}
