package diff_test

import (
	"strings"
	"testing"

	"github.com/aicr/aicr/pkg/internal/base/fileset"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/inspect/diff"
)

func TestAFileThatIsComparedByLinesIsMasked(t *testing.T) {
	version := func(word string) fileset.Set {
		files := fileset.Set{}
		files.Add("a.tpl", []byte("kind: Secret\ndata:\n  a: zq-"+word+"\ntype: "+word+"\n"))
		return files
	}
	got := string(yml.MarshalJSON(diff.Files(version("old"), version("new"))))
	if strings.Contains(got, "zq") || !strings.Contains(got, "type: new") {
		t.Errorf("got:\n%s", got)
	}
}

func TestALongTextShowsWhatDiffers(t *testing.T) {
	filler := strings.Repeat("a: b\n", 40)
	for _, c := range []struct{ before, after, want string }{
		{filler + "c: 1\n" + filler, filler + "c: 2\n" + filler, `~ line 41: "c: 1" -> "c: 2"`},
		{filler + "c\nd", "new\n" + filler + "d", "+ line 1: \"new\"\n        - line 41: \"c\"\n"},
		{filler + "c\nd", filler + "d\nc", "- line 41: \"c\"\n        + line 42: \"c\"\n"},
		{strings.Repeat("é", 200) + "on", strings.Repeat("é", 200) + "off", `éoff"`},
		{"token: zq1\nport: 1", "token: zq2\nport: 2", `~ line 2: "port: 1" -> "port: 2"`},
		{"token: |\n  zq1\n", "token: |\n  zq2\n", `~ line 2: "(masked)" -> "(masked, new)"`},
	} {
		got := diff.Fields(yml.From(map[string]any{"f": c.before}), yml.From(map[string]any{"f": c.after}))
		if !strings.Contains(got, c.want) || strings.Contains(got, "zq") {
			t.Errorf("got:\n%s\nwant:\n%s", got, c.want)
		}
	}
}

func TestDriftIsMasked(t *testing.T) {
	pod := func(word string) *yml.Node {
		variable := map[string]any{"name": "DB_PASS", "value": "zq" + word}
		return yml.From(map[string]any{"image": word, "env": []any{variable}})
	}
	got := diff.Fields(pod("old"), pod("new"))
	if strings.Contains(got, "zq") || !strings.Contains(got, `"old" -> "new"`) {
		t.Errorf("got:\n%s", got)
	}
}
