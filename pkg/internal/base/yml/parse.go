package yml

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/aicr/aicr/pkg/diag"
)

// Limits that keep a small file from costing a lot.
const (
	MaxDepth = 200
	MaxNodes = 1_000_000
)

// Parse returns the documents of a file, without the empty ones. Each has a Source of its own, so
// that the caller can give it a role.
func Parse(src *diag.Source, d *diag.List) []*Node {
	return ParseRendered(src, src.Text, nil, d)
}

// ParseRendered parses text that was made from src. lines gives, for each line of text, the line of
// src that it came from; nil means the same line.
func ParseRendered(src *diag.Source, text string, lines []int32, d *diag.List) []*Node {
	return (&parser{src: src, lines: lines, d: d}).documents(text)
}

func (p *parser) documents(text string) []*Node {
	if start := strings.TrimSpace(text); strings.HasPrefix(start, "{") && json.Valid([]byte(text)) {
		own := *p.src
		p.src = &own
		n := p.parseJSON(text)
		if !p.stopped {
			return []*Node{n}
		}
		return nil
	}
	if docs, ok := p.fastDocuments(text); ok {
		return docs
	}
	return p.libraryDocuments(text)
}

// libraryDocuments reads all of YAML, and reports what is wrong with it.
func (p *parser) libraryDocuments(text string) []*Node {
	src := p.src
	var docs []*Node
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var doc yaml.Node
		if err := decoder.Decode(&doc); errors.Is(err, io.EOF) {
			return docs
		} else if err != nil {
			p.syntaxError(text, err)
			return nil
		}
		own := *src
		p.src = &own
		n := p.convert(doc.Content[0], 1)
		if p.stopped {
			return nil
		}
		if n.Kind != Null {
			docs = append(docs, n)
		}
	}
}

// ParseOne parses a file that must hold a single document, and returns nil if it does not.
func ParseOne(src *diag.Source, d *diag.List) *Node {
	before := len(*d)
	docs := Parse(src, d)
	switch {
	case (*d)[before:].HasErrors():
	case len(docs) == 0:
		d.Errorf(diag.Pos{Source: src}, "the file is empty")
	case len(docs) > 1:
		d.Errorf(docs[1].Pos, "the file must hold one document, and this is a second")
	default:
		return docs[0]
	}
	return nil
}

// ParseValues reads a Helm values file: a map, or several documents that are merged in order.
func ParseValues(src *diag.Source, d *diag.List) *Node {
	merged := NewMap(diag.Pos{Source: src, Line: 1})
	for _, doc := range Parse(src, d) {
		if doc.Kind != Map {
			d.Errorf(doc.Pos, "a values file must hold a map, not %s", doc.Kind).WithHint("write `key: value` lines")
			continue
		}
		merged = Merge(merged, doc)
	}
	return merged
}

type parser struct {
	src     *diag.Source
	lines   []int32
	d       *diag.List
	anchors map[*yaml.Node]anchor
	nodes   int
	deepest int
	stopped bool
	// firstLine is added to every line number, and lenient lets the last of two equal keys win.
	firstLine int
	lenient   bool
}

// anchor is a converted subtree, which its aliases share. Its node is nil while it is being converted.
type anchor struct {
	node          *Node
	nodes, height int
}

func (p *parser) pos(line, col int) diag.Pos {
	if len(p.lines) > 0 && line > 0 {
		line = int(p.lines[min(line, len(p.lines))-1])
	}
	return diag.Pos{Source: p.src, Line: int32(line + p.firstLine), Col: int32(col)}
}

func (p *parser) stop(pos diag.Pos, format string, args ...any) *Node {
	if !p.stopped {
		p.d.Errorf(pos, format, args...)
	}
	p.stopped = true
	return &Node{Pos: pos}
}

func (p *parser) convert(y *yaml.Node, depth int) *Node {
	pos := p.pos(y.Line, y.Column)
	var n *Node
	switch {
	case p.stopped:
		return &Node{Pos: pos}
	case y.Kind == yaml.AliasNode:
		a, known := p.anchors[y.Alias]
		if !known { // an anchor on a key
			return p.convert(y.Alias, depth)
		}
		if a.node == nil {
			return p.stop(pos, "the anchor &%s contains itself", y.Value)
		}
		n, p.nodes, p.deepest = a.node, p.nodes+a.nodes, max(p.deepest, depth+a.height)
	case depth > MaxDepth:
		p.deepest = depth
	case y.Anchor != "":
		n = p.anchored(y, pos, depth)
	default:
		n = p.value(y, pos, depth)
	}
	if p.deepest > MaxDepth {
		return p.stop(pos, "nested deeper than the limit of %d levels", MaxDepth)
	}
	if p.nodes > MaxNodes {
		return p.stop(pos, "over the limit of a million nodes, with aliases expanded")
	}
	return n
}

func (p *parser) anchored(y *yaml.Node, pos diag.Pos, depth int) *Node {
	if p.anchors == nil {
		p.anchors = map[*yaml.Node]anchor{}
	}
	p.anchors[y] = anchor{}
	nodes := p.nodes
	deepest := p.deepest
	p.deepest = depth
	n := p.value(y, pos, depth)
	p.anchors[y] = anchor{n, p.nodes - nodes, p.deepest - depth}
	p.deepest = max(p.deepest, deepest)
	return n
}

func (p *parser) value(y *yaml.Node, pos diag.Pos, depth int) *Node {
	p.nodes++
	p.deepest = max(p.deepest, depth)
	if y.Kind == yaml.ScalarNode {
		return p.scalar(y, pos)
	}
	if y.Tag != "!!map" && y.Tag != "!!seq" {
		p.unknownTag(y, pos)
	}
	if y.Kind == yaml.MappingNode {
		return p.mapping(y, pos, depth)
	}
	items := make([]*Node, len(y.Content))
	for i, item := range y.Content {
		items[i] = p.convert(item, depth+1)
	}
	return NewList(pos, items...)
}

func (p *parser) unknownTag(y *yaml.Node, pos diag.Pos) {
	p.d.Errorf(pos, "the YAML tag %s is not supported", y.Tag).WithHint("remove it, or quote the value if it is text")
}

func (p *parser) scalar(y *yaml.Node, pos diag.Pos) *Node {
	n := Text(y.Value, pos)
	switch {
	case y.Style == 0:
		n.Kind = plainKind(y.Value)
		if isNotFinite(y.Value) {
			p.d.Errorf(pos, "Helm and Kubernetes cannot read the number %s", y.Value).WithHint("quote it if it is text")
		}
	case y.Style&yaml.TaggedStyle == 0 || y.Tag == "!!str" || y.Tag == "!!timestamp":
	case y.Tag == "!!binary":
		data, err := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(y.Value), ""))
		n.Text = string(data)
		if err != nil || !utf8.Valid(data) {
			p.d.Errorf(pos, "a !!binary value must decode to UTF-8 text").WithHint("drop the tag to keep the base64 text")
		}
	default:
		want, known := map[string]Kind{"!!null": Null, "!!bool": Bool, "!!int": Number, "!!float": Number}[y.Tag]
		n.Kind = plainKind(y.Value)
		if !known {
			p.unknownTag(y, pos)
		} else if n.Kind != want {
			p.d.Errorf(pos, "%q is not %s, as its tag %s says", y.Value, want, y.Tag)
		}
	}
	return n
}

func (p *parser) mapping(y *yaml.Node, pos diag.Pos, depth int) *Node {
	fields := make([]Field, 0, len(y.Content)/2)
	var inherited []Field
	for i := 0; i+1 < len(y.Content); i += 2 {
		key := y.Content[i]
		at := p.pos(y.Content[i].Line, y.Content[i].Column)
		if key.Kind == yaml.AliasNode {
			key = key.Alias
		}
		value := p.convert(y.Content[i+1], depth+1)
		switch {
		case key.Kind != yaml.ScalarNode:
			p.d.Errorf(at, "a key must be text").WithHint("a value that starts with {{ needs quotes")
		case key.Tag == "!!merge":
			inherited = append(inherited, p.mergeKey(value, at)...)
		default:
			fields = append(fields, Field{key.Value, at, value})
		}
	}
	fields = p.distinct(fields, true)
	if inherited != nil {
		fields = p.distinct(append(fields, inherited...), false)
	}
	return &Node{Kind: Map, Fields: fields, Pos: pos}
}

func (p *parser) mergeKey(value *Node, at diag.Pos) []Field {
	maps := value.Items
	if value.Kind != List {
		maps = []*Node{value}
	}
	var fields []Field
	for _, m := range maps {
		if m.Kind != Map && !p.stopped {
			p.d.Errorf(at, "<< needs a map or a list of maps, not %s", m.Kind)
		}
		fields = append(fields, m.Fields...)
	}
	return fields
}

// distinct sorts fields and keeps the first of each key.
func (p *parser) distinct(fields []Field, report bool) []Field {
	slices.SortStableFunc(fields, func(a, b Field) int { return strings.Compare(a.Key, b.Key) })
	out := fields[:0]
	for _, f := range fields {
		if last := len(out) - 1; last < 0 || out[last].Key != f.Key {
			out = append(out, f)
		} else if report && p.lenient {
			out[last] = f
		} else if report {
			p.d.Errorf(f.Pos, "duplicate key %q", f.Key).WithNote(out[last].Pos, "first set here").WithHint("keep one of the two")
		}
	}
	return out
}
