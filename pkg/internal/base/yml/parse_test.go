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

func TestParseMeansWhatHelmReads(t *testing.T) {
	for _, value := range append(strings.Fields(`on "on" y Off tRUE ~ Null 1.10 1e3 1e999 007 08 0x1F 0o17 0b11 -0b11 1_000 +1 .5 1. 12:30 2001-12-14 v2.0.0 <<`),
		"", "!!str 1", `!!int "1"`, "!!binary aGk=", ">\n  a\n  b", "[&b {x: 1, z: 2}, {<<: *b, x: 3}, {<<: [{z: 4}, *b]}]") {
		var want any
		if err := helmyaml.Unmarshal([]byte("k: "+value), &want); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(want, parse(t, "k: "+value).ForHelm()); diff != "" {
			t.Errorf("%s: %s", value, diff)
		}
	}
}

func TestParseValues(t *testing.T) {
	bomb := "a0: &a0 [x]\n"
	for i := range 7 {
		bomb += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i+1, strings.Repeat(fmt.Sprintf("*a%d,", i), 10))
	}
	nested := func(levels int, inner string) string {
		return strings.Repeat("[", levels) + inner + strings.Repeat("]", levels)
	}
	for name, c := range map[string]struct{ text, value, want string }{
		"only a comment":  {"# nothing\n", `{}`, ""},
		"documents merge": {"a: {b: 1}\n---\n---\na: {c: null}", `{"a":{"b":1,"c":null}}`, ""},
		"keys are text":   {"on: 1\n1.10: 2", `{"1.10":2,"on":1}`, ""},
		"UTF-8 mark":      {"\ufeffa: |\r\n  b\r\n", `{"a":"b\n"}`, ""},
		"UTF-16":          {"\xff\xfea\x00:\x00 \x00\xe9\x00", `{"a":"é"}`, ""},
		"JSON escapes":    {`{"a": "\/\ud83d\ude00"}`, `{"a":"/😀"}`, ""},
		"lossy numbers": {"a: 580.10\nb: 9007199254740993\nc: 1.5", `{"a":580.10,"b":9007199254740993,"c":1.5}`, `
f:1:4: warning: Helm will read 580.10 as the number 580.1
f:2:4: warning: Helm will read 9007199254740993 as the number 9007199254740992`},
		"Latin-1":         {"a: 1\nb: caf\xe9", "", "f:2:7: error: the file is not UTF-8 text"},
		"list":            {"- a", "", "f:1:1: error: a values file must hold a map, not a list"},
		"duplicate":       {"a: 1\na: 2", "", "f:2:1: error: duplicate key \"a\"\n  f:1:1: note: first set here"},
		"JSON duplicate":  {"{\n\"é\": 1, \"é\": 2}", "", "f:2:9: error: duplicate key \"é\"\n  f:2:1: note: first set here"},
		"indentation":     {"a:\n  b: 1\n  c: 2\n d: 3\ne: 4", "", "f:4:2: error: invalid YAML: did not find expected key"},
		"unknown anchor":  {"a: 1\nb: *x\nc: 2", "", "f:2:1: error: invalid YAML: unknown anchor 'x' referenced"},
		"template":        {"a: {{ x }}", "", "f:1:5: error: a key must be text"},
		"tag":             {"a: !env X", "", "f:1:4: error: the YAML tag !env is not supported"},
		"infinity":        {"a: -.inf", "", "f:1:4: error: Helm and Kubernetes cannot read the number -.inf"},
		"merge of text":   {"<<: x", "", "f:1:1: error: << needs a map or a list of maps, not text"},
		"anchor loop":     {"a: &a [*a]", "", "f:1:8: error: the anchor &a contains itself"},
		"deepest allowed": {"a: " + nested(199, ""), "", ""},
		"too deep":        {"a: " + nested(200, ""), "", "f:1:203: error: nested deeper than the limit of 200 levels"},
		"deep by alias":   {"a: &a " + nested(150, "") + "\nb: " + nested(50, "*a"), "", "f:2:54: error: nested deeper than the limit of 200 levels"},
		"deep JSON":       {`{"a":` + nested(200, "") + "}", "", "f:1:205: error: over the limit of 200 levels or a million nodes"},
		"too many nodes":  {bomb, "", "f:7:22: error: over the limit of a million nodes, with aliases expanded"},
	} {
		t.Run(name, func(t *testing.T) {
			var d diag.List
			var n *Node
			if src := NewSource("f", []byte(c.text), &d); src != nil {
				n = ParseValues(src, &d)
			}
			WarnLossy(n, &d)
			testcatalog.Expect(t, d, c.want)
			if c.value != "" {
				testcatalog.Equal(t, n.String(), c.value)
			}
		})
	}
}

func TestSet(t *testing.T) {
	const text = "{a: &a {k: 1}, b: *a, l: [{k: 1}]}"
	for assignment, want := range map[string]string{
		"a.k=1.10":    `{"a":{"k":"1.10"},"b":{"k":1},"l":[{"k":1}]}`,
		`a.x\.y=null`: `{"a":{"k":1,"x.y":null},"b":{"k":1},"l":[{"k":1}]}`,
		"l[0].k=":     `{"a":{"k":1},"b":{"k":1},"l":[{"k":""}]}`,
		`l[1]={2,\,}`: `{"a":{"k":1},"b":{"k":1},"l":[{"k":1},[2,","]]}`,
		"l[2]=x":      "obstacle at l",
		"a.k.z=x":     "obstacle at a.k",
		"a..k=x":      "it has an empty key",
		"l[-1]=x":     "a list index must be a small number in brackets, as in [0]",
		"l[0]k=x":     "a dot must follow a list index",
	} {
		tree := parse(t, text)
		key, value, _ := CutAssignment(assignment)
		path, err := ParsePath(key)
		got := fmt.Sprint(err)
		if _, at, found := tree.Obstacle(path); found {
			got = "obstacle at " + at.String()
		} else if err == nil {
			set := tree.Set(path, ParseSetValue(value, diag.Pos{}))
			got = set.String()
			if set.Lookup(path).Overrode != tree.Lookup(path) || !Equal(tree, parse(t, text)) {
				t.Errorf("%s lost the old value", assignment)
			}
		}
		if got != want {
			t.Errorf("%s: got %s, want %s", assignment, got, want)
		}
	}
}

type sample struct {
	Origin
	Version string            `json:"version" required:"true"`
	Count   int               `json:"count,omitempty"`
	Wait    *bool             `json:"wait,omitempty"`
	Paths   []Path            `json:"paths,omitempty"`
	Labels  map[string]string `json:"labels,omitempty"`
}

func TestDecode(t *testing.T) {
	for text, want := range map[string]string{
		"count: 1":   `f:1:1: error: the document needs a value for "version"`,
		"verison: 1": "f:1:1: error: unknown field \"verison\" in the document\n  hint: did you mean \"version\"?",
		"version: [1]\ncount: -1\nwait: 'true'\npaths: [a., null]\nlabels: x": `
f:1:10: error: version must be text, not a list
f:2:8: error: count must be a whole number, 0 or more, not -1
f:3:7: error: wait must be a boolean, not text
f:4:9: error: "a." is not a path into values: it has an empty key
f:4:13: error: an item of paths is empty
f:5:9: error: labels must be a map, not text`,
	} {
		var d diag.List
		Decode(parse(t, text), &sample{}, &d)
		testcatalog.Expect(t, d, want)
	}
	var d diag.List
	var s sample
	Decode(parse(t, `{labels: {a: no}, paths: ['a\.b'], wait: off, version: 1.10}`), &s, &d)
	testcatalog.Equal(t, d.String()+string(Marshal(s)), "version: \"1.10\"\nwait: false\npaths:\n  - a\\.b\nlabels:\n  a: \"no\"")
}
