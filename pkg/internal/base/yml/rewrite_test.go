package yml_test

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/yml"
)

// rewriteKeys gives the scalars under the keys v and w of a file's last document a longer text.
func rewriteKeys(read, now []byte) ([]byte, diag.List) {
	var d diag.List
	documents := yml.Parse(yml.NewSource("f.yaml", read, &d), &d)
	var rewrites []yml.Rewrite
	for _, key := range []string{"v", "w"} {
		if scalar := documents[len(documents)-1].Get(key); scalar != nil {
			rewrites = append(rewrites, yml.Rewrite{Scalar: scalar, Text: "1.10.0"})
		}
	}
	edited := yml.RewriteScalars(now, rewrites, &d)
	return edited, d
}

func TestRewriteChangesOnlyTheScalar(t *testing.T) {
	inUTF16 := func(order unicode.Endianness) func(string) string {
		return func(text string) string {
			encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
			return encoded
		}
	}
	savers := []func(string) string{
		func(text string) string { return text },
		func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") },
		func(text string) string { return strings.ReplaceAll(text, "\n", "\r") },
		inUTF16(unicode.LittleEndian),
		inUTF16(unicode.BigEndian),
	}
	for _, sample := range []string{
		"# 1.0.0\na: 1.0.0\nv:   @ # 1.0.0\nz: 1.0.0",
		"{é😀: 1.0.0, v: '@', u: 1.0.0, w: \"@\"}\n",
		"a: &x !!str @\nv: *x\n",
		"v: &x # 1.0.0\n  @\nz: [*x, 1.0.0]\n",
		"v: >-\n  @\n",
		"v: 1.0.0\n---\nv: @\n",
		"a: \"\u2028 1.0.0\"\nv: @\n",
		"{\"a\": \"\u2028 1.0.0\",\n\t\"v\": \"@\"}",
	} {
		for i, save := range savers {
			before := []byte(save(strings.ReplaceAll(sample, "@", "1.0.0")))
			got, d := rewriteKeys(before, before)
			if want := save(strings.ReplaceAll(sample, "@", "1.10.0")); string(got) != want {
				t.Errorf("saved in way %d:\ngot  %q\nwant %q\n%s", i, got, want, d)
			}
		}
	}
}

func TestRewriteRefusesWhatItCannotKeep(t *testing.T) {
	const escaped = "v: \"1\\x2e0.0\"\nz: 1.0.0\n"
	for _, c := range []struct{ read, now, want string }{
		{escaped, escaped, "f.yaml:1:4: error: cannot change 1.0.0 to 1.10.0"},
		{"v: 1.0.0\n", "v: 1.0.0\nz: 1\n", "f.yaml: error: the file no longer holds what was read from it"},
	} {
		got, d := rewriteKeys([]byte(c.read), []byte(c.now))
		if got != nil || !strings.Contains(d.String(), c.want) {
			t.Errorf("%q gave %q and:\n%s", c.now, got, d)
		}
	}
}
