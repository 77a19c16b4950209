package yml

import (
	"strings"
	"testing"

	"github.com/aicr/aicr/pkg/diag"
)

func TestAliasesCountByTheirLength(t *testing.T) {
	long := strings.Repeat("x", 100_000)
	for name, text := range map[string]string{
		"value": "a: &a " + long + "\nb: 1\nc: [" + strings.Repeat("*a, ", 700) + "]\n",
		"key":   "a: &a " + long + "\nb: 1\nc: [" + strings.Repeat("{*a : 1}, ", 700) + "]\n",
	} {
		var d diag.List
		Parse(&diag.Source{Text: text}, &d)
		if len(d) != 1 || d[0].ID != diag.OverLimit || d[0].Pos.Line != 3 || CheckAliases(text) == nil {
			t.Errorf("a long %s gave %.200s", name, d)
		}
	}
}

func TestCheckAliasesLeavesOtherFaultsAlone(t *testing.T) {
	if err := CheckAliases("a: &a 1\na: *a\nb: [\n"); err != nil {
		t.Error(err)
	}
}

func TestCheckEncodedRefusesWhatParseWould(t *testing.T) {
	n := Int(1, diag.Pos{})
	for depth := 2; depth <= MaxDepth+1; depth++ {
		n = NewList(diag.Pos{}, n)
		if err := CheckEncoded(Encode(n)); (err != nil) != (depth > MaxDepth) {
			t.Errorf("%d levels gave %v", depth, err)
		}
	}
}

func TestADraftEditsAsPutDoesAndSparesItsOrigin(t *testing.T) {
	const text = "a: {b: 1}\nl: [1]\n"
	origin := ParseValues(&diag.Source{Text: text}, &diag.List{})
	before := string(Encode(origin))
	draft := NewDraft(origin)
	want := origin
	for i, written := range []string{"a.c", "a.a", "a.b", "l[1]", "l[0].k", "l[0].j", "l.k", "a[0]", "a[1]", "z.y"} {
		path, _ := ParsePath(written)
		want = want.Put(path, Int(i, diag.Pos{}))
		if got := draft.Put(path, Int(i, diag.Pos{})); !Equal(got, want) {
			t.Fatalf("after %s, got\n%s\nwant\n%s", written, Encode(got), Encode(want))
		}
	}
	if after := string(Encode(origin)); after != before {
		t.Errorf("the origin became\n%s", after)
	}
}

func TestCheckEncodedCountsTheNodesOfAllDocuments(t *testing.T) {
	half := "rows:\n" + strings.Repeat("  - 1\n", MaxNodes/2+1)
	if err := CheckEncoded([]byte(half + "---\n" + half)); err == nil {
		t.Error("over a million nodes passed")
	}
}
