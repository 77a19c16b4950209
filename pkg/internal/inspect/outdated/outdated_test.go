package outdated_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/inspect/outdated"
)

func TestSearchFindsWhereVersionsStopBeingSafe(t *testing.T) {
	for _, count := range []int{1, 12, 13, 100, 1000} {
		for want := range count + 1 {
			if got := outdated.Search(count, 12, func(i int) bool { return i >= want }); got != want {
				t.Fatalf("of %d: got %d, want %d", count, got, want)
			}
		}
	}
}

func TestSearchProperty(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 7))
	for range 2000 {
		count := random.IntN(40)
		maxTries := 1 + random.IntN(20)
		safe := make([]bool, count+1)
		for i := range safe {
			safe[i] = i == count || random.IntN(5) == 0
		}
		var tried []int
		got := outdated.Search(count, maxTries, func(i int) bool {
			if slices.Contains(tried, i) {
				t.Fatalf("%d is tried twice", i)
			}
			tried = append(tried, i)
			return safe[i]
		})
		isProven := got == count || safe[got] && slices.Contains(tried, got)
		missesNone := maxTries < count || got == slices.Index(safe, true)
		if len(tried) > maxTries || !isProven || !missesNone {
			t.Fatalf("%v in %d tries: got %d after %v", safe, maxTries, got, tried)
		}
	}
}

func TestVersions(t *testing.T) {
	for _, c := range []struct{ written, current, listed, want string }{
		{"1.0.0", "1.0.0", "0.9.0 1.0.0 1.0.0+2 latest 2 2.1 3.0.0-rc.1", "{1.0.0 [] false}"},
		{"1.0.0-rc.1", "1.0.0-rc.1", "1.0.0-rc.2 1.0.0", "{1.0.0 [1.0.0] false}"},
		{"1.0.0", "1.0.0", "1.9.0 1.10.0+9 1.10.0+10", "{1.10.0+10 [1.10.0+10 1.9.0] false}"},
		{"v1.0.0", "v1.0.0", "1.0.0 1.1.0", "{v1.1.0 [v1.1.0] false}"},
		{"v1.0.0", "v1.0.0", "v1.0.0 1.1.0 v1.1.0 1.2.0", "{1.2.0 [1.2.0 v1.1.0] false}"},
		{"~1.1", "1.1.0", "v1.1.1 v1.2.0", "{v1.2.0 [v1.1.1] true}"},
	} {
		pin := &outdated.Pin{Scalar: yml.Text(c.written, diag.Pos{})}
		if got := fmt.Sprint(pin.Versions(c.current, strings.Fields(c.listed))); got != c.want {
			t.Errorf("%s among %s: got %s, want %s", c.written, c.listed, got, c.want)
		}
	}
}

func TestOnlyNewFindingsCount(t *testing.T) {
	finding := func(release, subject, message string) *diag.Diagnostic {
		return &diag.Diagnostic{Severity: diag.Warning, Code: "c", Release: release, Subject: subject, Message: message}
	}
	onEveryUpgrade := diag.List{finding("moved", "", "its hook deletes"), finding("other", "", "a hook deletes")}
	current := outdated.Findings{
		Install: diag.List{finding("moved", "Job/x-1-0-0", "x-1-0-0 at line 3"), finding("moved", "key1", "dead 1")},
		Upgrade: onEveryUpgrade,
	}
	install := diag.List{finding("moved", "Job/x-1-10-0", "x-1-10-0 at line 41"), finding("moved", "key2", "dead 2")}
	candidate := outdated.Findings{Install: install, Upgrade: slices.Concat(install, onEveryUpgrade)}
	got := outdated.Against(candidate, current, func(release string) bool { return release == "moved" })
	if want := "warning[c]: dead 2\nwarning[c]: its hook deletes\n"; got.String() != want {
		t.Errorf("got:\n%swant:\n%s", got, want)
	}
}

func TestMarkdownKeepsTextAsTextAndFitsAComment(t *testing.T) {
	chart := outdated.Chart{
		Components: []string{"<b>"},
		File:       "a|`b`.yaml",
		Status:     outdated.Blocked,
		Notes:      []string{"```\n@all" + strings.Repeat("x", 1000)},
	}
	got := outdated.Report{Charts: slices.Repeat([]outdated.Chart{chart}, 2000)}.Markdown()
	wanted := []string{"| `` a\\|`b`.yaml:0 `` |", "<code>&lt;b&gt;</code>", "````text\n```\n@all", "too long"}
	for _, want := range wanted {
		if !strings.Contains(got, want) {
			t.Errorf("%q is missing", want)
		}
	}
	if len(got) > 65_536 {
		t.Errorf("it has %d bytes", len(got))
	}
}
