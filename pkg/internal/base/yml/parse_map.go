package yml

import (
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/aicr/aicr/pkg/diag"
)

// mapEntries are the fields of a map, as they are read.
type mapEntries struct {
	// own are those written in the map itself.
	own []Field
	// inherited are those that << brings in, the strongest first.
	inherited []Field
	// inOrder are both, in the order in which Helm sets them. It is nil until the first <<.
	inOrder []Field
}

func (e *mapEntries) add(field Field) {
	e.own = append(e.own, field)
	if e.inOrder != nil {
		e.inOrder = append(e.inOrder, field)
	}
}

func (e *mapEntries) inherit(parents []*Node) {
	if e.inOrder == nil {
		e.inOrder = append([]Field{}, e.own...)
	}
	for _, parent := range parents {
		e.inherited = append(e.inherited, parent.Fields...)
	}
	for _, parent := range slices.Backward(parents) {
		e.inOrder = append(e.inOrder, parent.Fields...)
	}
}

func (p *parser) convertMap(raw *yaml.Node, pos diag.Pos, depth int) *Node {
	entries := mapEntries{own: make([]Field, 0, len(raw.Content)/2)}
	for i := 0; i+1 < len(raw.Content); i += 2 {
		key := raw.Content[i]
		keyPos := p.pos(key.Line, key.Column)
		if key.Kind == yaml.AliasNode {
			key = key.Alias
		}
		value := p.convertUnder(key, raw.Content[i+1], depth+1)
		switch {
		case key.Kind != yaml.ScalarNode:
			p.diagnostics.Errorf(keyPos, "a key must be text").WithHint("a value that starts with {{ needs quotes")
		case key.Tag == "!!merge":
			entries.inherit(p.parentsIn(value, keyPos))
		default:
			entries.add(Field{Key: p.convertKey(key, keyPos), Pos: keyPos, Value: value})
		}
	}
	return &Node{Kind: Map, Fields: p.resolveEntries(entries), Pos: pos}
}

// convertUnder converts the value of a key, which may be Helm values within a document of ours.
func (p *parser) convertUnder(key, value *yaml.Node, depth int) *Node {
	if p.dialect != standard || p.holdsValues == nil || !p.holdsValues(key.Value) {
		return p.convert(value, depth)
	}
	p.dialect = helmInput
	n := p.convert(value, depth)
	p.dialect = standard
	return n
}

// convertKey returns a key's text. Helm types a key as it does a value, and then prints that.
func (p *parser) convertKey(raw *yaml.Node, pos diag.Pos) string {
	if raw.Style == 0 && strings.HasPrefix(raw.Value, byteOrderMark) && p.dialect != helmOutput {
		p.diagnostics.Warnf(pos, "an invisible byte order mark is read as part of this key").
			WithHint("remove it; it is left over from joining files")
	}
	if p.dialect == standard || (raw.Tag == "!!str" && plainKind(raw.Value) == String) {
		return raw.Value
	}
	key := strings.ToLower(strings.TrimPrefix(raw.Value, "+"))
	if raw.Style != 0 || !isNotFinite(raw.Value) {
		key = helmKey(p.convertScalar(raw, pos))
	}
	if key == raw.Value || p.dialect == helmOutput {
		return key
	}
	warning := p.diagnostics.Warnf(pos, "Helm reads the key %s as %q", raw.Value, key).
		WithHint("quote it (%q) to keep it as text, or write %q", raw.Value, key)
	if p.dialect == helmStored {
		return key
	}
	warning.Message += ", and aicr keeps it as text"
	return raw.Value
}

// helmKey prints a scalar as Helm does a key, in which a fraction has only 32 bits.
func helmKey(n *Node) string {
	if n.Kind == Bool {
		return strconv.FormatBool(n.IsTrue())
	}
	if n.Kind != Number {
		return n.Text
	}
	if i, err := strconv.ParseInt(strings.ReplaceAll(n.Text, "_", ""), 0, 64); err == nil {
		return strconv.FormatInt(i, 10)
	}
	return strings.NewReplacer("+Inf", ".inf", "-Inf", "-.inf").Replace(strconv.FormatFloat(n.Float(), 'g', -1, 32))
}

// parentsIn returns the maps that the value of a << key names.
func (p *parser) parentsIn(value *Node, keyPos diag.Pos) []*Node {
	parents := value.Items
	if value.Kind != List {
		parents = []*Node{value}
	}
	for _, parent := range parents {
		if parent.Kind != Map && !p.aborted {
			p.diagnostics.Errorf(keyPos, "<< needs a map or a list of maps, not %s", parent.Kind)
		}
	}
	return parents
}

// resolveEntries returns one field for each key. In standard YAML a map's own key wins over <<. To
// Helm, whatever comes last wins.
func (p *parser) resolveEntries(entries mapEntries) []Field {
	own := p.uniqueFields(entries.own)
	if entries.inherited == nil {
		return own
	}
	if p.dialect == standard {
		return firstOfEachKey(append(own, entries.inherited...))
	}
	slices.Reverse(entries.inOrder)
	merged := &Node{Kind: Map, Fields: firstOfEachKey(entries.inOrder)}
	for _, field := range own {
		if p.dialect != helmOutput && !Equal(merged.Get(field.Key), field.Value) {
			p.diagnostics.Warnf(field.Pos, "%q has no effect: to Helm, the << below it wins", field.Key).
				WithHint("move the << to the top of the map")
		}
	}
	return merged.Fields
}

func firstOfEachKey(fields []Field) []Field {
	slices.SortStableFunc(fields, compareKeys)
	return slices.CompactFunc(fields, func(a, b Field) bool { return a.Key == b.Key })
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
		case p.dialect == helmOutput:
			unique[last] = field
		default:
			p.diagnostics.Errorf(field.Pos, "duplicate key %q", field.Key).
				WithID(diag.DuplicateKey).
				WithNote(unique[last].Pos, "first set here").
				WithHint("keep one of the two")
		}
	}
	return unique
}
