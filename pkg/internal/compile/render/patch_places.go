package render

import (
	"slices"
	"strconv"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/model/plan"
)

// patchFiles holds the documents of the files that patches were read from.
type patchFiles map[string][]*yml.Node

// patchPlaces gives the positions back to an object that has been through Kustomize, which keeps none.
type patchPlaces struct {
	pos diag.Pos
	// body is the patch with the positions of its file, or nil.
	body *yml.Node
}

func newPatchPlaces(patch plan.Patch, files patchFiles) patchPlaces {
	places := patchPlaces{pos: patch.Pos, body: files.mapAround(patch.Pos)}
	if text := places.body.Get("patch"); text.Is(yml.String) {
		places.body = parseInline(text)
	}
	return places
}

// mapAround returns the outermost map that has a value at pos.
func (f patchFiles) mapAround(pos diag.Pos) *yml.Node {
	if pos.Source == nil {
		return nil
	}
	if _, parsed := f[pos.File()]; !parsed {
		f[pos.File()] = yml.Parse(pos.Source, &diag.List{}) // its first reader has reported what is wrong
	}
	isAtPos := func(field yml.Field) bool { return field.Value.Pos.Line == pos.Line && field.Value.Pos.Col == pos.Col }
	var found *yml.Node
	for _, doc := range f[pos.File()] {
		doc.Walk(func(_ yml.Path, n *yml.Node) bool {
			if found == nil && slices.ContainsFunc(n.Fields, isAtPos) {
				found = n
			}
			return found == nil
		})
	}
	return found
}

// parseInline parses the YAML in a block scalar with the lines and columns of its file. Any other text gives nil.
func parseInline(text *yml.Node) *yml.Node {
	first, _, _ := strings.Cut(text.Text, "\n")
	below := diag.Pos{Source: text.Pos.Source, Line: text.Pos.Line + 1}
	indent, isBlock := strings.CutSuffix(below.SourceLine(), first)
	if !isBlock || strings.TrimSpace(indent) != "" {
		return nil
	}
	indented := strings.Repeat("\n", int(text.Pos.Line)) + indent + strings.ReplaceAll(text.Text, "\n", "\n"+indent)
	docs := yml.ParseRendered(text.Pos.Source, indented, nil, &diag.List{})
	if len(docs) == 0 {
		return nil
	}
	return docs[0]
}

// restore returns after with the nodes of before where nothing changed, and the patch's lines elsewhere.
func (p patchPlaces) restore(before, after *yml.Node, path yml.Path) *yml.Node {
	if after == nil {
		return nil
	}
	if yml.Equal(before, after) {
		return before
	}
	out := &yml.Node{Kind: after.Kind, Text: after.Text, Pos: before.At()}
	if !before.Is(after.Kind) || after.IsScalar() {
		_, out.Pos = p.locate(path, after)
	}
	for _, field := range after.Fields {
		below := append(slices.Clip(path), yml.Key(field.Key))
		old := before.Get(field.Key)
		field.Pos = before.KeyAt(field.Key)
		if old == nil {
			field.Pos, _ = p.locate(below, field.Value)
		}
		field.Value = p.restore(old, field.Value, below)
		out.Fields = append(out.Fields, field)
	}
	for i, item := range after.Items {
		below := append(slices.Clip(path), yml.Index(i))
		out.Items = append(out.Items, p.restore(formerItem(before.List(), item, i), item, below))
	}
	return out
}

// formerItem returns what a list item was before a patch, which may have moved it, or nil for a new one.
func formerItem(before []*yml.Node, item *yml.Node, index int) *yml.Node {
	i := slices.IndexFunc(before, func(old *yml.Node) bool { return yml.Equal(old, item) })
	name := item.Get("name")
	if i < 0 && name != nil {
		i = slices.IndexFunc(before, func(old *yml.Node) bool { return yml.Equal(old.Get("name"), name) })
	}
	switch {
	case i >= 0:
		return before[i]
	case name == nil && index < len(before):
		return before[index]
	}
	return nil
}

// locate returns the key and the value in the patch that most likely gave a value of the object: an equal one,
// at the path that ends most alike.
func (p patchPlaces) locate(path yml.Path, value *yml.Node) (keyPos, valuePos diag.Pos) {
	keyPos = p.pos
	valuePos = p.pos
	best := -1
	p.body.Walk(func(at yml.Path, n *yml.Node) bool {
		if len(at) == 0 || !yml.Equal(n, value) {
			return true
		}
		if score := commonEnd(p.keysSetAt(at), keysOf(path)); score > best {
			best = score
			valuePos = n.Pos
			keyPos = p.body.Lookup(at[:len(at)-1]).KeyAt(at[len(at)-1].Key)
		}
		return true
	})
	return keyPos, valuePos
}

// keysSetAt returns the keys of the object that a place in the patch stands for.
func (p patchPlaces) keysSetAt(at yml.Path) []string {
	if !p.body.Is(yml.List) || len(at) < 2 {
		return keysOf(at)
	}
	pointer := strings.Split(p.body.Lookup(at[:1]).Get("path").Str(), "/")
	keys := slices.DeleteFunc(pointer, func(key string) bool {
		_, err := strconv.Atoi(key)
		return err == nil || key == "-"
	})
	return append(keys, keysOf(at[2:])...)
}

// keysOf leaves out the indexes of a path, which differ between a patch and its object.
func keysOf(path yml.Path) []string {
	var keys []string
	for _, step := range path {
		if step.Index < 0 {
			keys = append(keys, step.Key)
		}
	}
	return keys
}

func commonEnd(a, b []string) int {
	count := 0
	for count < min(len(a), len(b)) && a[len(a)-1-count] == b[len(b)-1-count] {
		count++
	}
	return count
}
