package cli

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/bundle"
)

// formatRun returns the report of a sync or a rollback.
func formatRun(report *bundle.Report, format string, prunes bool) string {
	switch {
	case report == nil:
		return ""
	case format == "json":
		return string(bundle.EncodeJSON(report))
	case format == "markdown":
		return printable(report.Markdown())
	case report.Rendered:
		return printable(describeObjects(report, prunes))
	case report.DryRun:
		return printable(report.Text())
	}
	return printable(describeRun(report))
}

// describeRun names what a real run did to Helm releases, and what it left.
func describeRun(report *bundle.Report) string {
	var actions []string
	names := map[string][]string{}
	for _, r := range report.Releases {
		if r.Action == "unchanged" || r.Action == "" {
			continue
		}
		action := r.Action
		if r.Phase == "stale" && action == "skipped" {
			action = "stale (--prune removes them)"
		}
		if names[action] == nil {
			actions = append(actions, action)
		}
		names[action] = append(names[action], r.Name)
	}
	var text strings.Builder
	for _, action := range actions {
		words := strings.NewReplacer("-back", " back", "-over", " over").Replace(action)
		title := strings.ToUpper(words[:1]) + words[1:]
		text.WriteString(nameList(title, names[action]))
	}
	for _, kept := range report.Kept {
		text.WriteString("Kept: " + kept + "\n")
	}
	for _, left := range report.NotUndone {
		text.WriteString("Not undone: " + left + "\n")
	}
	return text.String() + report.Summary() + "\n"
}

// describeObjects lists the objects of a rendered bundle that are not simply in sync.
func describeObjects(report *bundle.Report, prunes bool) string {
	objects := report.Objects
	if len(objects) == 0 {
		return ""
	}
	var text strings.Builder
	for _, o := range objects {
		if o.Phase == "in-sync" && o.LastError == "" && o.Reason == "" {
			continue
		}
		text.WriteString(describePhase(o.Phase, prunes, report.DryRun) + " " + nameOf(o))
		if reason := cmp.Or(o.Reason, o.LastError); reason != "" {
			text.WriteString(": " + reason)
		}
		text.WriteString("\n" + o.Diff)
	}
	return text.String() + countPhases(objects)
}

func describePhase(phase string, prunes, isDryRun bool) string {
	switch {
	case phase == "missing":
		return "would create"
	case phase == "drifted":
		return "would update"
	case phase == "stale" && !prunes:
		return "stale (--prune deletes it)"
	case phase == "stale" && isDryRun:
		return "would prune"
	default:
		return phase
	}
}

func nameOf(o bundle.ObjectStatus) string {
	if o.Namespace == "" {
		return o.Kind + "/" + o.Name
	}
	return o.Kind + "/" + o.Namespace + "/" + o.Name
}

// countPhases returns a line such as "3 objects: 1 drifted, 2 in-sync."
func countPhases(objects []bundle.ObjectStatus) string {
	counts := map[string]int{}
	for _, o := range objects {
		counts[o.Phase]++
	}
	var parts []string
	for _, phase := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, fmt.Sprintf("%d %s", counts[phase], phase))
	}
	return count(len(objects), "object") + ": " + cmp.Or(strings.Join(parts, ", "), "none") + ".\n"
}
