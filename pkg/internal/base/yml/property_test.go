package yml

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	helmyaml "sigs.k8s.io/yaml"

	"github.com/aicr/aicr/pkg/diag"
)

// generator makes trees in which every node has a line of its own.
type generator struct {
	*rand.Rand
	key  func() string
	line int32
}

func pick(r *rand.Rand, from ...string) string { return from[r.IntN(len(from))] }

// awkwardText joins pieces that mean something to a YAML reader or to Helm.
func (g *generator) awkwardText() string {
	pieces := []string{
		"a", "y", "No", "null", "~", "0", "1", "007", "0x", "0b", "e3", ".", "_", ".inf", "2001-12-14", "12:30",
		"-", "--", "---", "...", ":", ": ", " #", "?", "=", "<<", "&", "*", "!", "|", ">", "%", "@", "`", "'",
		`"`, `\`, ",", "{{ x }}", "[", "/", " ", "\t", "\n", "\nb", "a\n", "\r", "\x00", "\x7f",
		"\u0085", "\u00a0", "\u2028", "\ufeff", "é", "😀", helmErases, strings.Repeat("k", 600),
	}
	var b strings.Builder
	for range g.IntN(4) {
		b.WriteString(pick(g.Rand, pieces...))
	}
	return b.String()
}

func (g *generator) tree(kind Kind, depth int) *Node {
	g.line++
	n := &Node{Kind: kind, Pos: diag.Pos{Line: g.line}}
	child := func() *Node {
		return g.tree([]Kind{Null, Bool, Number, String, List, Map, Map, Map}[g.IntN(8)], depth-1)
	}
	switch kind {
	case Bool:
		n.Text = pick(g.Rand, "true", "false", "on", "N")
	case Number:
		n.Text = pick(g.Rand, "0", "-1", "1.10", "1e3", "0x1F", "010", "1_000", ".5", "+2", "9007199254740993")
	case String:
		n.Text = g.awkwardText()
	case List:
		for range g.IntN(3) * min(depth, 1) {
			n.Items = append(n.Items, child())
		}
	case Map:
		for range g.IntN(5) * min(depth, 1) {
			n = n.With(g.key(), child())
		}
	}
	return n
}

// checkRoundTrip writes a tree both ways, and reads it back as aicr and as Helm.
func checkRoundTrip(t *testing.T, n *Node) {
	t.Helper()
	n = NewMap(diag.Pos{}).With("root", n)
	var viaHelm any
	text := Encode(n)
	if err := helmyaml.Unmarshal(text, &viaHelm); err != nil {
		t.Fatalf("Helm cannot read:\n%s\n%v", text, err)
	}
	if diff := cmp.Diff(n.ForHelm(), viaHelm); diff != "" {
		t.Fatalf("Helm reads another meaning from:\n%s\n%s", text, diff)
	}
	if back := parse(t, string(text)); !Equal(n, back) || strings.Contains(string(text), helmErases) {
		t.Fatalf("%s came back as %s from:\n%s", n, back, text)
	}
	if diff := cmp.Diff(n.ForHelm(), parse(t, string(EncodeJSON(n))).ForHelm()); diff != "" {
		t.Fatalf("JSON changes the meaning of %s:\n%s", n, diff)
	}
}

func TestRoundTripProperty(t *testing.T) {
	g := &generator{Rand: rand.New(rand.NewPCG(1, 2))}
	g.key = g.awkwardText
	for range 600 {
		checkRoundTrip(t, g.tree(Map, 3))
		checkRoundTrip(t, g.tree(String, 0))
	}
}

func modelMerge(base, over any) any {
	a, aIsMap := base.(map[string]any)
	b, bIsMap := over.(map[string]any)
	if !aIsMap || !bIsMap {
		return over
	}
	out := maps.Clone(a)
	for key, value := range b {
		out[key] = modelMerge(a[key], value)
	}
	return out
}

// dump shows all that a tree holds, origins and history included.
func dump(n *Node) string {
	var b strings.Builder
	n.Walk(func(path Path, n *Node) bool {
		fmt.Fprintf(&b, "%s %d %q %d %p\n", path, n.Kind, n.Text, n.Pos.Line, n.Overrode)
		return true
	})
	return b.String()
}

func TestMergeProperty(t *testing.T) {
	g := &generator{Rand: rand.New(rand.NewPCG(3, 4))}
	g.key = func() string { return pick(g.Rand, "a", "b", "c") }
	for range 400 {
		var merged *Node
		var model any
		layers := []*Node{g.tree(Map, 3), g.tree(Map, 3), g.tree(Map, 3), g.tree(Map, 3)}
		for _, layer := range layers {
			base := merged
			before := dump(merged) + dump(layer)
			merged = Merge(base, layer)
			model = modelMerge(model, layer.ForHelm())
			if dump(base)+dump(layer) != before {
				t.Fatalf("merging %s changed an input", layers)
			}
		}
		if diff := cmp.Diff(model, merged.ForHelm()); diff != "" {
			t.Fatalf("merging %s:\n%s", layers, diff)
		}
		checkHistory(t, merged, layers)
	}
}

// checkHistory wants each value to remember, latest first, all that the layers set in its place.
// Maps that were merged count as one, and a value that replaces a map takes over what was inside.
func checkHistory(t *testing.T, merged *Node, layers []*Node) {
	t.Helper()
	var got, want []int32
	var run []*Node
	for i, layer := range layers {
		if layer.Is(Map) && i > 0 && layers[i-1].Is(Map) {
			want[0] = layer.Pos.Line
		} else {
			want = append([]int32{layer.Pos.Line}, want...)
			run = nil
		}
		run = append(run, layer)
	}
	for n := merged; n != nil; n = n.Overrode {
		got = append(got, n.Pos.Line)
	}
	if !cmp.Equal(got, want) {
		t.Fatalf("merging %s: history %v, want %v", layers, got, want)
	}
	for _, f := range merged.Fields {
		var below []*Node
		for _, m := range run {
			if n := m.Get(f.Key); n != nil {
				below = append(below, n)
			}
		}
		checkHistory(t, f.Value, below)
	}
}
