package yml

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	helmyaml "sigs.k8s.io/yaml"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/testkit/testcatalog"
)

func parse(t *testing.T, text string) *Node {
	t.Helper()
	var d diag.List
	n := ParseOne(&diag.Source{Name: "f", Text: text}, &d)
	if len(d) > 0 {
		t.Fatalf("%s\nin:\n%s", d, text)
	}
	return n
}

func nestedLists(levels int, inner string) string {
	return strings.Repeat("[", levels) + inner + strings.Repeat("]", levels)
}

// everydayYAML has each way in which people write maps, lists and scalars.
func everydayYAML() []string {
	return []string{
		"a",
		"# head\na: 1 # c\nb:\n  c: yes\n\n  # c\n  d:\n  e : ~\nf: http://x#y\n'g': -1.5\n\"h\" : :a\n",
		"a:\n- 1\n-\n- k: v\n  l:\n  - - x\n    - y\n  m:\n    - z\n-\n  p: 1\n- # c\n  o\nb:\n",
		"a: one\n  two  words\n\n  - three # c\nb:\n  x\n  \"y\"\nc:\n- p\n q\n",
		"a: 'it''s \n\n  \\ two'\nb: \"\\x41\\u00e9\\U0001F600\\n\\\"\\N\\_\\0 \\\n  \\ x\t\n \ty\"\nc: ''\n",
		"a: |\n  x\n   y\n\n  \tz\n\nb: |-\n\n  # x\n # c\nc: |+ # c\n  x\n\nd: |2\n    x\ne: |\nf: |+\n\n",
		"- >\n  a\n  b\n\n  c\n   d\n  e\n- >1-\n  a\n- k: >+\n    a\n    \n     \n- >-\n x",
		"a: [1, 'b', [c d, {}], {e: f, \"g\":h},]\nb: {x: [], z: a:b} # c\n",
		"a: [\n  1, # c\n  -2\n]\nb:\n  {\n  k:\n    v,\n  l: \"m\n  n\"\n  }\n",
		"é: ü\nk😀: [é, {ß: \"\u00a0\"}, x]\nñ:\nl:\n- ö: |\n    ä\n",
	}
}

func TestParseMeansWhatHelmReads(t *testing.T) {
	values := strings.Fields(`on "on" y Off tRUE ~ Null 1.10 1e3 1e999 007 08 0x1F 0o17 0b11 -0b11 1_000 +1 .5 1.
		12:30 2001-12-14 v2.0.0 <<`)
	values = append(values, "", "!!str 1", `!!int "1"`, "!!binary aGk=", ">\n  a\n  b",
		"[&b {x: 1, z: 2}, {<<: *b, x: 3}, {<<: [{z: 4}, *b]}]")
	texts := everydayYAML()
	for _, value := range values {
		texts = append(texts, "k: "+value)
	}
	for _, text := range texts {
		var want any
		if err := helmyaml.Unmarshal([]byte(text), &want); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(want, parse(t, text).ForHelm()); diff != "" {
			t.Errorf("%s: %s", text, diff)
		}
	}
}

// parseValuesFile reads bytes as a values file named f.
func parseValuesFile(data string) (*Node, diag.List) {
	var d diag.List
	src := NewSource("f", []byte(data), &d)
	if src == nil {
		return nil, d
	}
	values := ParseValues(src, &d)
	WarnLossy(values, &d)
	return values, d
}

func TestParseValues(t *testing.T) {
	longKey := strings.Repeat("k", 1030)
	for name, c := range map[string]struct{ text, want, warnings string }{
		"only a comment":  {text: "# nothing\n", want: `{}`},
		"documents merge": {text: "a: {b: 1}\n---\n---\na: {c: null}", want: `{"a":{"b":1,"c":null}}`},
		"quoted keys":     {text: "'on': 1\n'1.10': 2\n80: 3", want: `{"1.10":2,"80":3,"on":1}`},
		"joined files":    {text: "a: 1\n--- # b\n\ufeffb: 2", want: `{"a":1,"b":2}`},
		"bare tags":       {text: "é: [! 12, &a ! on, *a, 1]", want: `{"é":["12","on","on",1]}`},
		"UTF-8 mark":      {text: "\ufeffa: |\r\n  b\r\n", want: `{"a":"b\n"}`},
		"two marks":       {text: "\ufeff\ufeffa: 1\rb: 2", want: `{"a":1,"b":2}`},
		"UTF-16":          {text: "\xff\xfea\x00:\x00 \x00\xe9\x00", want: `{"a":"é"}`},
		"UTF-16BE":        {text: "\xfe\xff\x00a\x00:\x00 \xd8\x3d\xde\x00", want: `{"a":"😀"}`},
		"JSON escapes":    {text: `{"a": "\/\ud83d\ude00"}`, want: `{"a":"/😀"}`},
		"long JSON key":   {text: `{"` + longKey + `": [true, null]}`, want: `{"` + longKey + `":[true,null]}`},
		"deepest allowed": {text: "a: " + nestedLists(199, ""), want: `{"a":` + nestedLists(199, "") + "}"},
		"typed keys": {
			text: "on: 1\n1.10: 2",
			want: `{"1.10":2,"on":1}`,
			warnings: `
f:1:1: warning: Helm reads the key on as "true", and aicr keeps it as text
f:2:1: warning: Helm reads the key 1.10 as "1.1", and aicr keeps it as text`,
		},
		"merge below a key": {
			text:     "a: 1\nb: 2\n<<: {a: 3, b: 2}",
			want:     `{"a":3,"b":2}`,
			warnings: `f:1:1: warning: "a" has no effect: to Helm, the << below it wins`,
		},
		"mark within a document": {
			text:     "a: 1\n\ufeffb: 2",
			want:     `{"a":1,"\ufeffb":2}`,
			warnings: "f:2:1: warning: an invisible byte order mark is read as part of this key",
		},
		"lossy numbers": {
			text: "a: 580.10\nb: 9007199254740993\nc: 1.5",
			want: `{"a":580.10,"b":9007199254740993,"c":1.5}`,
			warnings: `
f:1:4: warning: Helm will read 580.10 as the number 580.1
f:2:4: warning: Helm will read 9007199254740993 as the number 9007199254740992`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			values, d := parseValuesFile(c.text)
			testcatalog.Expect(t, d, c.warnings)
			testcatalog.Equal(t, string(values.AppendJSON(nil)), c.want)
		})
	}
}

func TestParseValuesRefuses(t *testing.T) {
	for text, want := range map[string]string{
		"a: 1\nb: caf\xe9":               "f:2:7: error: the file is not UTF-8 text",
		"\ufeffa: caf\xe9":               "f:1:7: error: the file is not UTF-8 text",
		"a\x00:\x00":                     "f:1:2: error: the file is not UTF-8 text",
		"\xff\xfea\x00:\x00 \x00b\x00\n": "f:1:1: error: the file is not UTF-8 text",

		"- a":                             "f:1:1: error: a values file must hold a map, not a list",
		"a: 1\na: 2":                      "f:2:1: error: duplicate key \"a\"\n  f:1:1: note: first set here",
		"{\n\"é\": 1, \"é\": 2}":          "f:2:9: error: duplicate key \"é\"\n  f:2:1: note: first set here",
		"a:\n  b: 1\n  c: 2\n d: 3\ne: 4": "f:4:2: error: invalid YAML: did not find expected key",
		"a: 1\nb: *x\nc: 2":               "f:2:1: error: invalid YAML: unknown anchor 'x' referenced",
		"a: {{ x }}":                      "f:1:5: error: a key must be text",
		"a: !env X":                       "f:1:4: error: the YAML tag !env is not supported",
		"a: -.inf":                        "f:1:4: error: Helm and Kubernetes cannot read the number -.inf",
		"<<: x":                           "f:1:1: error: << needs a map or a list of maps, not text",
		"a: &a [*a]":                      "f:1:8: error: the anchor &a contains itself",
	} {
		t.Run(text, func(t *testing.T) {
			_, d := parseValuesFile(text)
			testcatalog.Expect(t, d, want)
		})
	}
}

func TestLimits(t *testing.T) {
	aliasBomb := "a0: &a0 [x]\n"
	for i := range 7 {
		aliasBomb += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i+1, strings.Repeat(fmt.Sprintf("*a%d,", i), 10))
	}
	for name, c := range map[string]struct{ text, want string }{
		"too deep": {
			text: "a: " + nestedLists(200, ""),
			want: "f:1:203: error: nested deeper than the limit of 200 levels",
		},
		"deep by alias": {
			text: "a: &a " + nestedLists(150, "") + "\nb: " + nestedLists(50, "*a"),
			want: "f:2:54: error: nested deeper than the limit of 200 levels",
		},
		"deep JSON": {
			text: `{"a":` + nestedLists(200, "") + "}",
			want: "f:1:205: error: over the limit of 200 levels or a million nodes",
		},
		"too many nodes": {
			text: aliasBomb,
			want: "f:7:22: error: over the limit of a million nodes, with aliases expanded",
		},
	} {
		t.Run(name, func(t *testing.T) {
			_, d := parseValuesFile(c.text)
			testcatalog.Expect(t, d, c.want)
		})
	}
}

// positions lists where each key and value of a tree is.
func positions(root *Node) []string {
	var list []string
	root.Walk(func(path Path, n *Node) bool {
		list = append(list, fmt.Sprintf("%s at %s", path, n.Pos))
		for _, field := range n.Fields {
			list = append(list, fmt.Sprintf("key %s at %s", field.Key, field.Pos))
		}
		return true
	})
	return list
}

func TestJSONHasThePositionsOfYAML(t *testing.T) {
	const text = "\n{\n  \"é\" : [1, {}, [ ],\n\n null], \"b\":{\"c\":\"\\\"\"\n  },\"d\": true }\n"
	asJSON := parse(t, text)
	asYAML := parse(t, text+"# JSON has no comments")
	if diff := cmp.Diff(positions(asYAML), positions(asJSON)); diff != "" {
		t.Error(diff)
	}
}

func TestEachDocumentHasItsOwnSource(t *testing.T) {
	src := &diag.Source{Name: "f", Text: "---\n---\na: 1\n--- # c\n~\n---\n- b"}
	docs := Parse(src, &diag.List{})
	if len(docs) != 2 {
		t.Fatalf("got %s", docs)
	}
	first := docs[0].Pos.Source
	second := docs[1].Pos.Source
	if first == second || first == src || second == src {
		t.Error("a Source is shared")
	}
	if docs[0].KeyAt("a").Source != first || docs[1].Items[0].Pos.Source != second {
		t.Error("a node lacks its document's Source")
	}
}

func TestParseHelmOutput(t *testing.T) {
	var d diag.List
	src := &diag.Source{Name: "f", Text: "---\n\n  a: 1\nb: {c: 1, c: 2}\na: 3\n---x: 1\n"}
	docs := ParseHelmOutput(src, &d)
	testcatalog.Expect(t, d, "")
	testcatalog.Equal(t, fmt.Sprint(docs), `[{"a":3,"b":{"c":2}} {"x":1}]`)
	testcatalog.Equal(t, docs[0].At("a").String(), "f:5:4")
}
