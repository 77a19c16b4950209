package diff_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/inspect/check"
	"github.com/aicr/aicr/pkg/internal/inspect/diff"
)

// withTicks lets a raw string hold backticks, written as ´.
func withTicks(text string) string { return strings.ReplaceAll(text, "´", "`") }

func siteCluster(name, site, size string) diff.Cluster {
	image := site + ".example/pg"
	result := &diff.Result{Releases: []diff.Release{{
		Name: "db", Namespace: "db", Change: diff.Changed,
		Chart:  &diff.Version{Name: "pg", Old: "1.0.0", New: "2.0.0"},
		Images: []diff.Version{{Name: image, Old: image + ":15", New: image + ":16"}},
		Values: []diff.Change{
			{Path: "host", New: yml.From(name + ".example")},
			{Path: "peer", New: yml.From("ams")},
			{Path: "size", New: yml.From(size)},
		},
	}}}
	var findings diag.List
	place := diag.Pos{Source: &diag.Source{Name: name + "/values.yaml"}, Line: 3, Col: 5}
	f := findings.Errorf(place, "db, Job/%s: spec.template is immutable", name).WithHint("rename it")
	f.Release = "db"
	f.Subject = "Job/" + name
	if size == "small" {
		findings.Warnf(diag.Pos{}, "the claim goes").Code = check.DataLoss
	}
	findings.Infof(diag.Pos{}, "waived")
	result.AddDangers(findings)
	return diff.Cluster{Name: name, Labels: map[string]string{"site": site}, Result: result}
}

func TestAFleetCommentSaysEachThingOnce(t *testing.T) {
	got := diff.Fleet{Added: []string{"new"}, Changed: []diff.Cluster{
		siteCluster("c1", "osl", "small"), siteCluster("c2", "ams", "big"), siteCluster("c3", "fra", "big"),
	}}.Markdown()
	want := withTicks(`### Fleet changes

Clusters: 3 changed, 1 new, 0 dropped, 0 unchanged. They change in 2 ways.

**Dangerous: 2** (data loss: 1, failure: 1, other harm: 0)

Here **the upgrade can lose data**, in 1 cluster (´c1´):

- ´the claim goes´

Here **the upgrade will fail**, in 3 clusters (´c1´, ´c2´, ´c3´):

- ´db, Job/<cluster>: spec.template is immutable´
  - At ´<cluster>/values.yaml:3´
  - Way through: ´rename it´

**Chart versions**

| Release | Chart | Old | New | Clusters |
|---|---|---|---|---|
| ´db´ | ´pg´ | ´1.0.0´ | ´2.0.0´ | ´c1´, ´c2´, ´c3´ |

**Images**

| Release | Image | Old | New | Clusters |
|---|---|---|---|---|
| ´db´ | ´<labels.site>.example/pg´ | ´15´ | ´16´ | ´c1´, ´c2´, ´c3´ |

New clusters: ´new´.

**Details**

<details><summary>2 clusters: <code>c2</code>, <code>c3</code></summary>

´´´diff
~ db (changed, namespace db)
    values:
      + host: "<cluster>.example"
      + peer: "ams"
      + size: "big"
    images:
      ~ <labels.site>.example/pg:15 -> <labels.site>.example/pg:16
´´´

</details>

<details><summary>1 cluster: <code>c1</code></summary>
`)
	if diff := cmp.Diff(want, got[:min(len(got), len(want))]); diff != "" {
		t.Error(diff)
	}
}

func TestClustersAreAlikeOnlyByTheirOwnWords(t *testing.T) {
	sum := func(digit string) string { return strings.Repeat(digit, 64) }
	for _, c := range []struct{ path, first, second, ways string }{
		{"a", "ams", "fra", "1 way"},
		{"a", "fra", "ams", "2 ways"},
		{"a", "c1", "fra", "2 ways"},
		{"a", "xams", "xfra", "2 ways"},
		{"annotations.checksum/config", sum("1"), sum("2"), "1 way"},
		{"image", "a@sha256:" + sum("1"), "a@sha256:" + sum("2"), "2 ways"},
	} {
		cluster := func(name, site, value string) diff.Cluster {
			result := &diff.Result{Settings: []diff.Change{{Path: c.path, New: yml.From(value)}}}
			return diff.Cluster{Name: name, Labels: map[string]string{"site": site}, Result: result}
		}
		fleet := diff.Fleet{Changed: []diff.Cluster{cluster("c1", "ams", c.first), cluster("c2", "fra", c.second)}}
		if got := fleet.Markdown(); !strings.Contains(got, c.ways+".") {
			t.Errorf("want %s:\n%s", c.ways, got)
		}
	}
}

// userMark is in every text that the generator gives as a user's.
const userMark = "@zq"

// generator makes fleets whose every text holds markup.
type generator struct {
	*rand.Rand
	// subjects are those of all dangers.
	subjects map[string]bool
}

func (g generator) text() string {
	parts := []string{"`", "```", "|", "</details>", "<b>", "#123", "\n\n", "\r", " ", "é", "*", "[a](b)", "\n```\n"}
	text := userMark
	for range g.IntN(5) {
		text += parts[g.IntN(len(parts))]
	}
	if g.IntN(300) == 0 {
		text += strings.Repeat(parts[g.IntN(len(parts))], 3000)
	}
	return text + userMark
}

func (g generator) result(releases, fields, dangers int) *diff.Result {
	result := &diff.Result{}
	for range releases {
		object := diff.Object{Kind: "Pod", Name: g.text(), Change: diff.Changed}
		release := diff.Release{Name: g.text(), Namespace: g.text(), Change: diff.Changed, NotCompared: g.text()}
		for range g.IntN(fields + 1) {
			release.Values = append(release.Values, diff.Change{Path: g.text(), New: yml.From(g.text())})
			object.Fields = release.Values
		}
		release.Objects = []diff.Object{object}
		release.Chart = &diff.Version{Name: g.text(), Old: g.text(), New: g.text()}
		release.Images = []diff.Version{{Name: g.text(), New: g.text()}}
		result.Releases = append(result.Releases, release)
	}
	for range dangers {
		subject := fmt.Sprintf("Job/j%dx", len(g.subjects))
		g.subjects[subject] = true
		result.AddDanger(diff.Danger{
			Effect: []string{diff.Fails, diff.LosesData, diff.Harms}[g.IntN(3)], Code: "code" + strconv.Itoa(g.IntN(4)),
			Subject: subject, Message: g.text(), Place: g.text(), Hint: g.text(),
		})
	}
	return result
}

// comment returns that of one bundle, or of a fleet in which each change reaches some clusters.
func (g generator) comment(clusters, releases, fields, dangers int) string {
	changes := make([]*diff.Result, 1+g.IntN(max(clusters, 1)))
	for i := range changes {
		changes[i] = g.result(releases, fields, (dangers+i)/len(changes))
	}
	rare := diff.Danger{Effect: diff.LosesData, Code: "rare", Subject: "Rare/one", Message: "it goes", Hint: "keep it"}
	changes[len(changes)-1].AddDanger(rare)
	if clusters == 0 {
		return changes[0].Markdown()
	}
	fleet := diff.Fleet{Root: "~ file a\n", Failed: []string{g.text()}, Dropped: []string{g.text()}}
	for i := range clusters {
		name := fmt.Sprintf("a-cluster-with-a-long-name-%d", i)
		fleet.Changed = append(fleet.Changed, diff.Cluster{Name: name, Result: changes[i%len(changes)]})
	}
	return fleet.Markdown()
}

func TestPropertyACommentFitsAndLosesNoDanger(t *testing.T) {
	sizes := []struct{ clusters, releases, fields, dangers int }{
		{0, 2, 3, 2}, {0, 3, 2000, 20}, {0, 900, 2, 5}, {0, 20, 20, 700}, {0, 2, 2, 2500}, {0, 2, 2, 9000},
		{5, 3, 3, 9}, {1000, 1, 2, 40}, {1000, 1, 1, 2000},
	}
	for seed := range 2 * len(sizes) {
		size := sizes[seed%len(sizes)]
		g := generator{Rand: rand.New(rand.NewPCG(17, uint64(seed))), subjects: map[string]bool{}}
		got := g.comment(size.clusters, size.releases, size.fields, size.dangers)
		t.Run(fmt.Sprint(seed, size), func(t *testing.T) {
			if len(got) > 65_000 || !utf8.ValidString(got) {
				t.Errorf("%d bytes, or cut inside a character", len(got))
			}
			assertWellFormed(t, got)
			assertNoDangerLost(t, got, len(g.subjects), size.dangers <= 2500)
			isWhole := size.dangers < 10 && size.releases < 10
			if !isWhole && size.clusters == 0 && !strings.Contains(got, "`aicr diff -t json` gives everything") {
				t.Error("it does not say that something is left out")
			}
		})
	}
}

func assertNoDangerLost(t *testing.T, comment string, dangers int, namesFit bool) {
	t.Helper()
	named := len(regexp.MustCompile(`Job/j\d+x`).FindAllString(comment, -1))
	counted := 0
	for _, match := range regexp.MustCompile("(?m)^With .*` and (\\d+) more\\.$").FindAllStringSubmatch(comment, -1) {
		n, _ := strconv.Atoi(match[1])
		counted += n
	}
	if named+counted != dangers || namesFit && counted > 0 {
		t.Errorf("of %d dangers, %d are named and %d counted", dangers, named, counted)
	}
	if strings.Contains(comment, "only counted") != (counted > 0) {
		t.Errorf("%d dangers are only counted, and the comment says otherwise", counted)
	}
	if !strings.Contains(comment, fmt.Sprintf("**Dangerous: %d**", dangers+1)) ||
		!strings.Contains(comment, "- `Rare/one: it goes`\n  - Way through: `keep it`") {
		t.Errorf("the total or the only danger of its kind is missing:\n%.500s", comment)
	}
}

// assertWellFormed reads a comment by GitHub's rules. All blocks must close, and no user's text be outside of code.
func assertWellFormed(t *testing.T, comment string) {
	t.Helper()
	fence := ""
	open := 0
	columns := 0
	for line := range strings.SplitSeq(comment, "\n") {
		switch {
		case fence != "":
			if bare := strings.TrimSpace(line); strings.HasPrefix(bare, fence) && strings.Trim(bare, "`") == "" {
				fence = ""
			}
			continue
		case strings.HasPrefix(line, "```"):
			fence = strings.TrimSuffix(line, "diff")
			continue
		case strings.HasPrefix(line, "<"):
			line = regexp.MustCompile(`<code>[^<]*</code>`).ReplaceAllString(line, "")
		case strings.HasPrefix(line, "| Release"):
			columns = strings.Count(line, "|")
		case strings.HasPrefix(line, "|") && strings.Count(line, "|")-strings.Count(line, `\|`) != columns:
			t.Errorf("a row has other columns than its table: %.300s", line)
		}
		prose := withoutCodeSpans(line)
		open += strings.Count(prose, "<details>") - strings.Count(prose, "</details>")
		if strings.ContainsAny(prose, "@`\r") || strings.Contains(prose, "#123") || open < 0 || open > 1 {
			t.Fatalf("markup from a user: %.300s", line)
		}
	}
	if fence != "" || open != 0 {
		t.Error("a block is left open")
	}
}

// withoutCodeSpans drops what lies between two runs of equally many backticks.
func withoutCodeSpans(line string) string {
	var prose strings.Builder
	quotes := ""
	for _, token := range tokens.FindAllString(line, -1) {
		switch {
		case token == quotes:
			quotes = ""
		case quotes != "":
		case token[0] == '`':
			quotes = token
		default:
			prose.WriteString(token)
		}
	}
	return prose.String() + quotes
}

var tokens = regexp.MustCompile("`+|[^`]+")

func TestAHugeReleaseShortensNoOther(t *testing.T) {
	huge := diff.Release{Name: "huge", Change: diff.Changed}
	for range 10_000 {
		huge.Values = append(huge.Values, diff.Change{Path: "size", New: yml.From("big")})
	}
	pod := diff.Object{Kind: "Pod", Name: "p", Fields: []diff.Change{{Path: "spec.a", New: yml.From(1)}}}
	small := diff.Release{Name: "small", Change: diff.Changed, Objects: []diff.Object{pod}}
	got := (&diff.Result{Releases: []diff.Release{huge, small}}).Markdown()
	for _, want := range []string{`+ size: "big"`, "more lines", "+ spec.a: 1", "the ends of long sections"} {
		if !strings.Contains(got, want) {
			t.Errorf("%s is missing", want)
		}
	}
}
