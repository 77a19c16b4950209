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
