package yml

import (
	"errors"
	"io"
	"iter"
	"strings"
	"unicode"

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
	return ParseWithValues(src, nil, d)
}

// ParseWithValues is Parse for documents that hold Helm values under the keys that holdsValues picks.
func ParseWithValues(src *diag.Source, holdsValues func(key string) bool, d *diag.List) []*Node {
	p := &parser{src: src, diagnostics: d, holdsValues: holdsValues}
	return p.documents(src.Text)
}

// ParseForHelm is Parse for values or manifests, which mean what they mean to Helm, or draw a warning.
func ParseForHelm(src *diag.Source, d *diag.List) []*Node {
	return ParseRendered(src, src.Text, nil, d)
}

// ParseRendered is ParseForHelm for text that was made from src. lines gives, for each line of text,
// the line of src that it came from; nil means the same line.
func ParseRendered(src *diag.Source, text string, lines []int32, d *diag.List) []*Node {
	p := &parser{src: src, sourceLines: lines, diagnostics: d, dialect: helmInput}
	return p.documents(text)
}

// ParseOne parses a file that must hold a single document, and returns nil if it does not.
func ParseOne(src *diag.Source, d *diag.List) *Node { return parseOne(Parse, src, d) }

// ParseOneForHelm is ParseOne for a file that holds a Helm value.
func ParseOneForHelm(src *diag.Source, d *diag.List) *Node { return parseOne(ParseForHelm, src, d) }

// ParseOneWithValues is ParseOne for a document that holds Helm values, as in ParseWithValues.
func ParseOneWithValues(src *diag.Source, holdsValues func(key string) bool, d *diag.List) *Node {
	parse := func(src *diag.Source, d *diag.List) []*Node { return ParseWithValues(src, holdsValues, d) }
	return parseOne(parse, src, d)
}

func parseOne(parse func(*diag.Source, *diag.List) []*Node, src *diag.Source, d *diag.List) *Node {
	var problems diag.List
	docs := parse(src, &problems)
	d.Add(problems)
	if problems.HasErrors() {
		return nil
	}
	if len(docs) == 0 {
		d.Errorf(diag.Pos{Source: src}, "the file is empty")
		return nil
	}
	if len(docs) > 1 {
		d.Errorf(docs[1].Pos, "the file must hold one document, and this is a second")
		return nil
	}
	return docs[0]
}

// ParseValues reads a Helm values file: a map, or several documents that are merged in order.
func ParseValues(src *diag.Source, d *diag.List) *Node {
	return mergeValues(src, ParseForHelm(src, d), d)
}

// ParseStoredValues is ParseValues for a file that Helm reads itself, and so with Helm's keys.
func ParseStoredValues(src *diag.Source, d *diag.List) *Node {
	p := &parser{src: src, diagnostics: d, dialect: helmStored}
	return mergeValues(src, p.documents(src.Text), d)
}

func mergeValues(src *diag.Source, docs []*Node, d *diag.List) *Node {
	merged := NewMap(diag.Pos{Source: src, Line: 1})
	for _, doc := range docs {
		if doc.Kind != Map {
			d.Errorf(doc.Pos, "a values file must hold a map, not %s", doc.Kind).WithHint("write `key: value` lines")
			continue
		}
		merged = Merge(merged, doc)
	}
	return merged
}

// ParseHelmOutput reads what a chart rendered as Helm does: any line that starts with --- ends a
// document, white space around a document is dropped, and the last of two equal keys wins.
func ParseHelmOutput(src *diag.Source, d *diag.List) []*Node {
	var docs []*Node
	p := &parser{src: src, diagnostics: d, dialect: helmOutput}
	line := 0 // where the part starts; the newline put in front lets the first line be a separator
	for part := range strings.SplitSeq("\n"+src.Text, "\n---") {
		if body := strings.TrimSpace(part); body != "" {
			leadingSpace := strings.TrimSuffix(part, strings.TrimLeftFunc(part, unicode.IsSpace))
			firstLine := line + strings.Count(leadingSpace, "\n")
			p.lineOffset = firstLine - 1
			docs = append(docs, p.documents(body+"\n")...)
		}
		line += strings.Count(part, "\n") + 1
	}
	return docs
}

// dialect says how keys and << are read, on which Helm departs from the YAML standard.
type dialect uint8

const (
	// standard is for our own documents: a key is text, and wins over <<.
	standard dialect = iota
	// helmInput is for what we write again for Helm. It reads as Helm does, but keeps a key as text.
	// It warns where the two differ, or where Helm's meaning is not what was written.
	helmInput
	// helmStored is for a file that Helm reads itself: as helmInput, but with Helm's keys.
	helmStored
	// helmOutput reads as Helm does, and accepts duplicate keys and unknown tags as it does.
	helmOutput
)

// parser turns what the YAML and JSON libraries read from one text into nodes.
type parser struct {
	src         *diag.Source
	diagnostics *diag.List
	// sourceLines gives the line of src behind each line of the text. lineOffset is added to that.
	sourceLines []int32
	lineOffset  int
	dialect     dialect
	// holdsValues, if set, picks the keys below which a standard document is helmInput.
	holdsValues func(key string) bool
	bareTags    map[place]bool

	anchors map[*yaml.Node]anchor
	// nodeCount and deepest are held against the limits. They count an alias as what it stands for.
	nodeCount int
	deepest   int
	aborted   bool
	// expandedSize is about the length of the documents so far, once they are encoded.
	expandedSize int
}

// documents returns the documents of text that are not empty, or nil if it cannot be read to its end.
func (p *parser) documents(text string) []*Node {
	if isJSONObject(text) {
		return p.jsonDocument(text)
	}
	text = withoutDocumentMarks(text)
	p.bareTags = findBareTags(text)
	var docs []*Node
	for root, err := range yamlDocuments(text) {
		if err != nil {
			p.reportSyntaxError(text, err)
			return nil
		}
		p.startDocument()
		doc := p.convert(root, 1)
		p.checkExpandedSize(doc, doc.Pos, 0)
		if p.aborted {
			return nil
		}
		if doc.Kind != Null {
			docs = append(docs, doc)
		}
	}
	return docs
}

// yamlDocuments yields the root of each document, and ends with the first error.
func yamlDocuments(text string) iter.Seq2[*yaml.Node, error] {
	return func(yield func(*yaml.Node, error) bool) {
		decoder := yaml.NewDecoder(strings.NewReader(text))
		var doc yaml.Node
		for {
			err := decoder.Decode(&doc)
			if errors.Is(err, io.EOF) {
				return
			}
			if err != nil {
				yield(nil, err)
				return
			}
			if !yield(doc.Content[0], nil) {
				return
			}
		}
	}
}

// startDocument gives the nodes that follow a Source of their own.
func (p *parser) startDocument() {
	p.src = new(*p.src)
}

// pos returns the place in the source for a place in the parsed text.
func (p *parser) pos(line, col int) diag.Pos {
	if len(p.sourceLines) > 0 && line > 0 {
		line = int(p.sourceLines[min(line, len(p.sourceLines))-1])
	}
	return diag.Pos{Source: p.src, Line: int32(line + p.lineOffset), Col: int32(col)}
}

// abort reports the first reason to give up on the text, and returns a null to stand in for the node.
func (p *parser) abort(pos diag.Pos, format string, args ...any) *Node {
	if !p.aborted {
		p.diagnostics.Errorf(pos, format, args...).WithID(diag.OverLimit)
	}
	p.aborted = true
	return &Node{Pos: pos}
}
