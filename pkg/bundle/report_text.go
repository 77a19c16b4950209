package bundle

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/aicr/aicr/pkg/internal/inspect/diff"
)

// Text returns a table of the releases, then what differs in each, and last the Summary.
func (r *Report) Text() string {
	var b strings.Builder
	b.WriteString(r.table())
	for _, section := range r.sections() {
		fmt.Fprintf(&b, "\n%s: %s\n", section.Name, section.Summary)
		for line := range strings.Lines(section.Body) {
			b.WriteString("  " + line)
		}
	}
	return b.String() + "\n" + r.Summary() + "\n"
}

// Markdown returns what Text does, as a pull-request comment. All that users wrote is in code blocks.
func (r *Report) Markdown() string {
	return diff.MarkdownReport("Cluster and bundle", r.Summary(), r.table(), r.sections())
}

// Summary returns a line such as "3 releases: 1 drifted, 2 in-sync." After a real run it counts what was done.
func (r *Report) Summary() string {
	counts := map[string]int{}
	for _, release := range r.Releases {
		if r.DryRun {
			counts[cmp.Or(release.Phase, release.Action)]++
		} else {
			counts[cmp.Or(release.Action, release.Phase)]++
		}
	}
	var parts []string
	for _, word := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, fmt.Sprintf("%d %s", counts[word], word))
	}
	noun := "releases"
	if len(r.Releases) == 1 {
		noun = "release"
	}
	return fmt.Sprintf("%d %s: %s.", len(r.Releases), noun, cmp.Or(strings.Join(parts, ", "), "none"))
}

// table leaves out the columns that no release fills.
func (r *Report) table() string {
	action := "RESULT"
	if r.DryRun {
		action = "WOULD BE"
	}
	rows := [][]string{{"RELEASE", "NAMESPACE", "PHASE", action, "HEALTH", "REVISION"}}
	for _, s := range r.Releases {
		revision := ""
		if s.Revision > 0 {
			revision = strconv.Itoa(s.Revision)
		}
		rows = append(rows, []string{s.Name, s.Namespace, s.Phase, s.Action, s.Health, revision})
	}
	var filled []int
	for column := range rows[0] {
		if column == 0 || slices.ContainsFunc(rows[1:], func(row []string) bool { return row[column] != "" }) {
			filled = append(filled, column)
		}
	}
	var b strings.Builder
	w := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		var cells []string
		for _, column := range filled {
			cells = append(cells, cmp.Or(row[column], "-"))
		}
		_, _ = fmt.Fprintln(w, strings.Join(cells, "\t")) // a buffer does not fail
	}
	_ = w.Flush()
	return b.String()
}

func (r *Report) sections() []diff.Section {
	var sections []diff.Section
	for _, release := range r.Releases {
		body := release.details()
		if body != "" {
			summary := cmp.Or(release.Phase, release.Action)
			sections = append(sections, diff.Section{Name: release.Name, Summary: summary, Body: body})
		}
	}
	for _, s := range []diff.Section{
		{Name: "Kept", Summary: "data is never deleted", Body: asLines(r.Kept...)},
		{Name: "Not undone", Summary: "see to these yourself", Body: asLines(r.NotUndone...)},
	} {
		if s.Body != "" {
			sections = append(sections, s)
		}
	}
	return sections
}

func (r ReleaseStatus) details() string {
	var b strings.Builder
	b.WriteString(asLines(r.Reason, r.Error))
	for _, o := range r.Objects {
		name := o.id().String()
		if o.differs() {
			b.WriteString(withReason(o.Phase+" "+name, cmp.Or(o.Reason, o.LastError)) + o.Diff)
		}
		if o.isUnhealthy() && o.Phase != "missing" {
			b.WriteString(withReason(name+" is "+o.Health, o.HealthMessage))
		}
	}
	return b.String()
}

func (o ObjectStatus) differs() bool { return o.Phase != "in-sync" || o.Reason+o.LastError != "" }

func withReason(text, reason string) string {
	if reason == "" {
		return text + "\n"
	}
	return text + ": " + reason + "\n"
}

// asLines ends each text that is not empty with a line break.
func asLines(texts ...string) string {
	var b strings.Builder
	for _, text := range texts {
		if text != "" {
			b.WriteString(strings.TrimRight(text, "\n") + "\n")
		}
	}
	return b.String()
}
