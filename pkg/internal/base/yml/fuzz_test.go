package yml

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"helm.sh/helm/v3/pkg/strvals"

	"github.com/aicr/aicr/pkg/diag"
)

// unusualYAML is at or past the edge of what is accepted.
func unusualYAML() []string {
	return []string{
		"a: &x 1\nb: *x\n", "a: !!str 1\n", "<<: {a: 1}\n", "? a\n: b\n", "%YAML 1.1\n---\na\n", "a:\n\tb: 1\n",
		"a: 1\na: 2\n", "a: -.inf\n", "a: \u2028\n", "\ufeffa: 1\n", "a: \xff\n", "a: 1\r\n", "a: b: c\n",
		"a\n...\n", "a: \"\\ud800\"\n", "a: 'b\n---\n'\n", "[a: b]", "{{ a }}", "a:\n  - b\n  c: d\n",
		"", "# c\n", "---\n---\na: 1\n--- # c\n~\n---\n- b",
		strings.Repeat("k", 1030) + ": v\n",
		strings.Repeat("- ", MaxDepth) + "x\n",
		nestedLists(MaxDepth+1, ""),
	}
}

func FuzzParse(f *testing.F) {
	seeds := []string{
		"a: &b {x: 1}\nc: {<<: *b}\n---\n- |\n  t\n", "a: !!binary aGk=", "? &k a\n: *k", "a: [1,\n\tb",
		`{"a": [1e3, "\/"]}`,
	}
	for _, seed := range slices.Concat(seeds, everydayYAML(), unusualYAML()) {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		var d diag.List
		var docs []*Node
		if src := NewSource("f", data, &d); src != nil {
			docs = Parse(src, &d)
		}
		for _, e := range d {
			if e.Pos.Line < 1 || !strings.HasPrefix(d.String(), "f:") {
				t.Fatalf("an error has no line:\n%s", d)
			}
		}
		if len(d) > 0 || len(data) > MaxDepth { // the round trip adds a level
			return
		}
		for _, doc := range docs {
			checkRoundTrip(t, doc)
		}
	})
}

func FuzzParseJSON(f *testing.F) {
	for _, seed := range []string{
		`{"a": [1, -2.5e3, true, null, {}], "\/\ud83d\ude00": "\\"}`, " 7 ", `[[],""]`, `{"a"`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var d diag.List
		var want any
		n := ParseJSON(text, diag.At("flag"), &d)
		if !json.Valid([]byte(text)) && !d.HasErrors() {
			t.Fatal("invalid JSON was accepted")
		}
		if json.Unmarshal([]byte(text), &want) != nil || d.HasErrors() || !utf8.ValidString(text) {
			return
		}
		if diff := cmp.Diff(want, n.ForHelm()); diff != "" {
			t.Fatal(diff)
		}
	})
}

func FuzzParsePath(f *testing.F) {
	for _, seed := range []string{"a.b", `a\.b\=`, "l[0][1].k", "a[", "a..b", `a\`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, s string) {
		path, err := ParsePath(s)
		if err != nil {
			return
		}
		printed, value, _ := CutAssignment(path.String() + "=a=b")
		if back, err := ParsePath(printed); err != nil || !slices.Equal(path, back) || value != "a=b" {
			t.Fatalf("%#v came back from %q as %#v, %v", path, printed, back, err)
		}
	})
}

func FuzzParseSetValue(f *testing.F) {
	for _, seed := range []string{
		"True", "null", "007", "-07", "1.10", "1e3", "", "{a,1}", `{a\,b}`, `\{a}`, "99999999999999999999",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, s string) {
		if !utf8.ValidString(s) {
			return
		}
		n := ParseSetValue(s, diag.Pos{})
		checkRoundTrip(t, n)
		if strings.ContainsAny(s, `{,\`) { // Helm reads several assignments from one flag
			return
		}
		if want, err := strvals.Parse("k=" + s); err != nil || !Equal(n, From(want["k"])) {
			t.Fatalf("got %s; Helm has %#v, %v", n, want, err)
		}
	})
}

func FuzzNewSource(f *testing.F) {
	for _, seed := range []string{"a: 1\r\n", "\xef\xbb\xbfa", "\xff\xfea\x00", "\xfe\xff\x00a", "a\n\xe9", "\x00"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		var d diag.List
		src := NewSource("f", data, &d)
		if (src == nil) != d.HasErrors() {
			t.Fatalf("got %v with:\n%s", src, d)
		}
		if src == nil {
			return
		}
		again := NewSource("f", []byte(src.Text), &d)
		if again == nil || *again != *src || strings.Contains(src.Text, "\r") {
			t.Fatalf("%q is not clean text", src.Text)
		}
	})
}
