package yml

import (
	"encoding/json"
	"fmt"
	"strings"

	k8syaml "k8s.io/apimachinery/pkg/util/yaml"

	"github.com/aicr/aicr/pkg/diag"
)

// ParseJSON reads a JSON value given in a flag. Every node gets the flag's position.
func ParseJSON(text string, pos diag.Pos, d *diag.List) *Node {
	if err := json.Unmarshal([]byte(text), new(json.RawMessage)); err != nil {
		d.Errorf(pos, "invalid JSON: %v", err).
			WithHint(`text needs double quotes, and the shell single quotes around those: '"text"'`)
		return nil
	}
	p := &parser{src: pos.Source, sourceLines: []int32{0}, diagnostics: d}
	return p.convertJSON(text)
}

// isJSONObject reports whether a file is for the JSON library. The YAML library refuses some valid
// JSON: the escape \/, surrogate pairs and long keys.
func isJSONObject(text string) bool {
	data := []byte(text)
	return k8syaml.IsJSONBuffer(data) && json.Valid(data)
}

func (p *parser) jsonDocument(text string) []*Node {
	p.startDocument()
	doc := p.convertJSON(text)
	p.checkExpandedSize(doc, doc.Pos, 0)
	if p.aborted {
		return nil
	}
	return []*Node{doc}
}

// convertJSON returns the tree of a text that is valid JSON.
func (p *parser) convertJSON(text string) *Node {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	c := jsonConverter{parser: p, decoder: decoder, text: text, line: 1, col: 1}
	return c.value(1)
}

// jsonConverter makes nodes of the JSON library's tokens.
type jsonConverter struct {
	*parser
	decoder *json.Decoder
	text    string
	// offset, line and col are where the latest token starts.
	offset, line, col int
}

// next returns the next token and its position.
func (c *jsonConverter) next() (json.Token, diag.Pos) {
	// The decoder knows only where the previous token ended.
	rest := strings.TrimLeft(c.text[c.decoder.InputOffset():], " \t\r\n,:")
	start := len(c.text) - len(rest)
	c.line, c.col = advance(c.line, c.col, c.text[c.offset:start])
	c.offset = start
	token, _ := c.decoder.Token() // the text is valid
	return token, c.pos(c.line, c.col)
}

func (c *jsonConverter) value(depth int) *Node {
	token, pos := c.next()
	c.nodeCount++
	if depth > MaxDepth || c.nodeCount > MaxNodes {
		return c.abort(pos, "over the limit of %d levels or a million nodes", MaxDepth)
	}
	switch token {
	case json.Delim('{'):
		return c.object(pos, depth)
	case json.Delim('['):
		return c.array(pos, depth)
	case nil:
		return plainScalar("null", pos)
	}
	if text, ok := token.(string); ok {
		return Text(text, pos)
	}
	return plainScalar(fmt.Sprint(token), pos)
}

func (c *jsonConverter) object(pos diag.Pos, depth int) *Node {
	var fields []Field
	for c.hasMore() {
		key := c.value(depth + 1)
		if c.aborted {
			break
		}
		fields = append(fields, Field{Key: key.Text, Pos: key.Pos, Value: c.value(depth + 1)})
	}
	return &Node{Kind: Map, Fields: c.uniqueFields(fields), Pos: pos}
}

func (c *jsonConverter) array(pos diag.Pos, depth int) *Node {
	var items []*Node
	for c.hasMore() {
		items = append(items, c.value(depth+1))
	}
	return NewList(pos, items...)
}

// hasMore reports whether the open object or array goes on, and otherwise steps past its end.
func (c *jsonConverter) hasMore() bool {
	if c.aborted {
		return false
	}
	if c.decoder.More() {
		return true
	}
	c.next()
	return false
}
