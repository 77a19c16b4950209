package diag_test

import (
	"strings"
	"testing"

	"github.com/aicr/aicr/pkg/diag"
)

func TestCredentialsAreMaskedAndTheCaretFollows(t *testing.T) {
	source := &diag.Source{Name: "v.yaml", Text: "a: b\ndb: {password: größer-als-das-Wort, prot: 80}\n"}
	var d diag.List
	d.Errorf(diag.Pos{Source: source, Line: 2, Col: 37}, "unknown field").
		WithNote(diag.Pos{Source: source, Line: 2, Col: 18}, "next to %q", "größer-als-das-Wort").
		WithHint("see https://me:hunter2@host")
	const want = `v.yaml:2:37: error: unknown field
  2 | db: {password: (masked), prot: 80}
    |                          ^
  v.yaml:2:18: note: next to "(masked)"
    2 | db: {password: (masked), prot: 80}
      |                ^
  hint: see https://me:(masked)@host
`
	for _, got := range []string{d.String(), d.Err().Error() + "\n", d.Masked().String()} {
		if got != want {
			t.Errorf("got:\n%s\nwant:\n%s", got, want)
		}
	}
	if !strings.Contains(d[0].Hint, "hunter2") || d[0].Notes[0].Pos.Source != source {
		t.Error("masking changed the list")
	}
}
