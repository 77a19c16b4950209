package textfile_test

import (
	"os"
	"strings"
	"testing"

	"github.com/aicr/aicr/pkg/internal/store/textfile"
)

func TestSwapAllWritesAllOrNone(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("a", []byte("old"), 0o600); err != nil {
		t.Fatal(err)
	}
	first := textfile.Change{Name: "a", Earlier: []byte("old"), Data: []byte("new")}
	for name, second := range map[string]textfile.Change{
		"changed":    {Name: "b", Earlier: []byte("gone"), Data: []byte("new")},
		"unwritable": {Name: "a/b", Data: []byte("new")},
	} {
		d := textfile.SwapAll([]textfile.Change{first, second})
		isReported := strings.Contains(d.String(), second.Name+": error: cannot write")
		if !isReported || string(textfile.Content("a")) != "old" {
			t.Errorf("%s: a holds %q after:\n%s", name, textfile.Content("a"), d)
		}
	}
	if d := textfile.SwapAll([]textfile.Change{first}); len(d) > 0 || string(textfile.Content("a")) != "new" {
		t.Errorf("a holds %q after:\n%s", textfile.Content("a"), d)
	}
}
