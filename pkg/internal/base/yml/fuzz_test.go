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

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"a: &b {x: 1}\nc: {<<: *b}\n---\n- |\n  t\n", "a: !!binary aGk=", "? &k a\n: *k", "a: [1,\n\tb", `{"a": [1e3, "\/"]}`} {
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
	for _, seed := range []string{`{"a": [1, -2.5e3, true, null, {}], "\/\ud83d\ude00": "\\"}`, " 7 ", `[[],""]`, `{"a"`} {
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
	for _, seed := range []string{"True", "null", "007", "-07", "1.10", "1e3", "", "{a,1}", `{a\,b}`, `\{a}`, "99999999999999999999"} {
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
		if again := NewSource("f", []byte(src.Text), &d); again == nil || *again != *src || strings.Contains(src.Text, "\r") {
			t.Fatalf("%q is not clean text", src.Text)
		}
	})
}
