package diag

import (
	"errors"
	"strings"
	"testing"
)

func TestFormat(t *testing.T) {
	src := &Source{Name: "a.yaml", Text: "one: 1\n\ttwo: \x1b[2J\n"}
	var d List
	for range 2 {
		d.Errorf(Pos{Source: src, Line: 2, Col: 2}, "bad %s", "key").
			WithNote(Pos{Source: src, Line: 1}, "see here").
			WithHint("fix it")
	}
	d.Errorf(Pos{}, "nowhere")
	d.Warnf(At("--set x"), "odd")
	d.Infof(Pos{Source: src, Line: 9, Col: 1}, "past the end")
	want := `a.yaml:9:1: info: past the end
--set x: warning: odd
error: nowhere
a.yaml:2:2: error: bad key
  2 |  two: �[2J
    |  ^
  a.yaml:1: note: see here
    1 | one: 1
  hint: fix it
`
	if got := d.String(); got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
	if got := d.Format(true); !strings.Contains(got, "\x1b[1;33mwarning\x1b[0m") {
		t.Errorf("no colour in %q", got)
	}
}

func TestCaretFollowsAShortenedLine(t *testing.T) {
	for _, col := range []int{1, 80, 81, 300, 500} {
		var d List
		src := &Source{Name: "a", Text: strings.Repeat("é", col-1) + "X" + strings.Repeat("é", 500-col)}
		d.Errorf(Pos{Source: src, Line: 1, Col: int32(col)}, "here")
		lines := strings.Split(d.String(), "\n")
		quote := []rune(lines[1])
		caret := strings.Index(lines[2], "^")
		if len(quote) > maxQuote+10 || quote[caret] != 'X' {
			t.Errorf("column %d:\n%s", col, d)
		}
	}
}

func TestErr(t *testing.T) {
	var d List
	d.Warnf(Pos{}, "odd")
	if d.Err() != nil {
		t.Errorf("a warning gave the error %v", d.Err())
	}
	d.Errorf(Pos{}, "gone").WithClass(NotFound)
	failure, ok := errors.AsType[*Failure](d.Err())
	if !ok || failure.Error() != "warning: odd\nerror: gone" || failure.Diagnostics[1].Class != NotFound {
		t.Errorf("got %v", d.Err())
	}
}

func TestWithChoices(t *testing.T) {
	for _, c := range []struct{ word, choices, want string }{
		{"wbe", "db web", `did you mean "web"?`},
		{"VALUESFILE", "valuesFile version", `did you mean "valuesFile"?`},
		{"plan9", "ubuntu talos ubuntu", "choose from: talos, ubuntu"},
		{"x", "a b", "choose from: a, b"},
		{"", "a b", "choose from: a, b"},
		{"x", "", "there is none to choose from"},
	} {
		if got := new(Diagnostic).WithChoices(c.word, strings.Fields(c.choices)).Hint; got != c.want {
			t.Errorf("%q among %q: got %q, want %q", c.word, c.choices, got, c.want)
		}
	}
}

func TestATabInAMessageIsASpace(t *testing.T) {
	if got := printable("1 error occurred:\n\t* job failed\x1b"); got != "1 error occurred:\n * job failed\ufffd" {
		t.Errorf("got %q", got)
	}
}
