package diff

import (
	"fmt"
	"strings"

	"github.com/aicr/aicr/pkg/internal/base/yml"
)

// maxFields keeps one rewritten CRD from burying the rest. JSON has them all.
const maxFields = 20

// Text returns the differences for a terminal.
func (r *Result) Text() string {
	var b strings.Builder
	b.WriteString(r.changesText())
	for _, danger := range r.DangerDetails {
		danger.write(&b)
	}
	return b.String() + r.summary() + "\n"
}

func (r *Result) changesText() string {
	var b strings.Builder
	writeChanges(&b, "", r.Settings)
	for _, release := range r.Releases {
		writeLine(&b, "%s %s (%s, namespace %s)", sign(release.Change), release.Name, release.Change, release.Namespace)
		b.WriteString(release.details("    "))
	}
	b.WriteString(FilesText(r.Files))
	return b.String()
}

// FilesText returns each file with its changed fields.
func FilesText(files []File) string {
	var b strings.Builder
	for _, file := range files {
		writeLine(&b, "%s file %s", sign(file.Change), file.Path)
		writeFields(&b, "    ", file.Fields)
	}
	return b.String()
}

// Fields returns a line for each field in which two objects differ.
func Fields(before, after *yml.Node) string {
	var b strings.Builder
	writeFields(&b, "    ", secrets{}.maskTree(before, after, changes(nil, before, after)))
	return b.String()
}

func (r *Result) summary() string {
	if r.Empty() {
		return "No changes."
	}
	counts := map[string]int{}
	for _, release := range r.Releases {
		counts[release.Change]++
	}
	summary := fmt.Sprintf("Releases: %d added, %d removed, %d moved, %d changed.",
		counts[Added], counts[Removed], counts[Moved], counts[Changed])
	if len(r.Files) > 0 {
		summary += fmt.Sprintf(" Other files: %d changed.", len(r.Files))
	}
	return summary
}

func (r *Release) details(indent string) string {
	var b strings.Builder
	writeChanges(&b, indent, r.Settings)
	writeSection(&b, indent, "values", r.Values)
	writeSection(&b, indent, "valuesFrom", r.ValuesFrom)
	for _, file := range r.Encrypted {
		writeSection(&b, indent, "encrypted values in "+file.Name, file.Keys)
	}
	writeSection(&b, indent, "patches", r.Patches)
	writeImages(&b, indent, r.Images)
	if len(r.Objects) > 0 {
		writeLine(&b, "%sobjects:", indent)
	}
	for _, o := range r.Objects {
		name := strings.TrimPrefix(o.Namespace+"/"+o.Name, "/")
		writeLine(&b, "%s  %s %s %s", indent, sign(o.Change), o.Kind, name)
		writeFields(&b, indent+"      ", o.Fields)
	}
	if r.NotCompared != "" {
		writeLine(&b, "%sobjects not compared: %s", indent, r.NotCompared)
	}
	return b.String()
}

func writeSection(b *strings.Builder, indent, title string, changes []Change) {
	if len(changes) > 0 {
		writeLine(b, "%s%s:", indent, title)
		writeChanges(b, indent+"  ", changes)
	}
}

// writeFields writes the first of an object's changed fields, and counts the rest.
func writeFields(b *strings.Builder, indent string, fields []Change) {
	writeChanges(b, indent, fields[:min(len(fields), maxFields)])
	if len(fields) > maxFields {
		writeLine(b, "%s  and %d more", indent, len(fields)-maxFields)
	}
}

func writeChanges(b *strings.Builder, indent string, changes []Change) {
	for _, c := range changes {
		switch {
		case c.Old == nil:
			writeLine(b, "%s+ %s: %s", indent, c.Path, c.New)
		case c.New == nil:
			writeLine(b, "%s- %s: %s", indent, c.Path, c.Old)
		default:
			writeReplacement(b, indent, c)
		}
	}
}

// writeReplacement shows the parts of two values that differ, also where they are too long to show whole.
func writeReplacement(b *strings.Builder, indent string, c Change) {
	remark := ""
	if c.Random {
		remark = " (random at each render)"
	}
	if c.Random && yml.Equal(c.Old, c.New) {
		writeLine(b, "%s~ %s: %s%s", indent, c.Path, c.New, remark)
		return
	}
	lines := c.Lines
	if c.hasLines() && (isLong(c.Old) || isLong(c.New)) {
		lines = lineChanges(splitLines(c.Old), splitLines(c.New))
		writeLine(b, "%s~ %s:%s", indent, c.Path, remark)
	} else {
		before, after := c.fromFirstDifference()
		writeLine(b, "%s~ %s: %s -> %s%s", indent, c.Path, before, after, remark)
	}
	writeFields(b, indent+"    ", lines)
}

// writeLine keeps a key or name from breaking out of its line.
func writeLine(b *strings.Builder, format string, args ...any) {
	b.WriteString(strings.Map(controlToSpace, fmt.Sprintf(format, args...)))
	b.WriteByte('\n')
}

func controlToSpace(r rune) rune { return max(r, ' ') }

func sign(change string) string {
	switch change {
	case Added:
		return "+"
	case Removed:
		return "-"
	case Moved:
		return ">"
	default:
		return "~"
	}
}
