package diff

import (
	"fmt"
	"html"
	"strings"

	"github.com/aicr/aicr/pkg/internal/base/yml"
)

const (
	// maxFields keeps one rewritten CRD from burying the rest. JSON has them all.
	maxFields = 20
	// maxMarkdown leaves room under GitHub's limit of 65,536 characters a comment.
	maxMarkdown = 60_000
)

func sign(change string) string {
	return map[string]string{Added: "+", Removed: "-", Moved: ">", Changed: "~"}[change]
}

// line keeps a key or name from breaking out of its line.
func line(format string, args ...any) string {
	return strings.Map(func(r rune) rune {
		if r < ' ' {
			return ' '
		}
		return r
	}, fmt.Sprintf(format, args...)) + "\n"
}

func writeChanges(b *strings.Builder, indent string, changes []Change, limit int) {
	for _, c := range changes[:min(len(changes), limit)] {
		switch {
		case c.Old == nil:
			b.WriteString(line("%s+ %s: %s", indent, c.Path, c.New))
		case c.New == nil:
			b.WriteString(line("%s- %s: %s", indent, c.Path, c.Old))
		default:
			b.WriteString(line("%s~ %s: %s -> %s", indent, c.Path, c.Old, c.New))
		}
	}
	if len(changes) > limit {
		b.WriteString(line("%s  and %d more", indent, len(changes)-limit))
	}
}

func (r *Release) details(indent string) string {
	var b strings.Builder
	writeChanges(&b, indent, r.Settings, len(r.Settings))
	if len(r.Values) > 0 {
		b.WriteString(indent + "values:\n")
		writeChanges(&b, indent+"  ", r.Values, len(r.Values))
	}
	if len(r.Objects) > 0 {
		b.WriteString(indent + "objects:\n")
	}
	for _, o := range r.Objects {
		b.WriteString(line("%s  %s %s %s", indent, sign(o.Change), o.Kind, strings.TrimPrefix(o.Namespace+"/"+o.Name, "/")))
		writeChanges(&b, indent+"      ", o.Fields, maxFields)
	}
	if r.NotCompared != "" {
		b.WriteString(line("%sobjects not compared: %s", indent, r.NotCompared))
	}
	return b.String()
}

func (r *Result) dangers() []string {
	dangers := append([]string(nil), r.Dangers...)
	for _, release := range r.Releases {
		for _, danger := range release.Dangers {
			dangers = append(dangers, release.Name+": "+danger)
		}
	}
	return dangers
}

func (r *Result) summary() string {
	if r.Empty() {
		return "No changes."
	}
	counts := map[string]int{}
	for _, release := range r.Releases {
		counts[release.Change]++
	}
	return fmt.Sprintf("Releases: %d added, %d removed, %d moved, %d changed.", counts[Added], counts[Removed], counts[Moved], counts[Changed])
}

// Text returns the differences for a terminal.
func (r *Result) Text() string {
	var b strings.Builder
	writeChanges(&b, "", r.Settings, len(r.Settings))
	for _, release := range r.Releases {
		b.WriteString(line("%s %s (%s, namespace %s)", sign(release.Change), release.Name, release.Change, release.Namespace))
		b.WriteString(release.details("    "))
	}
	for _, danger := range r.dangers() {
		b.WriteString(line("DANGER %s", danger))
	}
	return b.String() + r.summary() + "\n"
}

// Markdown returns the differences as a pull-request comment. All that users wrote is in code blocks.
func (r *Result) Markdown() string {
	var b, top strings.Builder
	b.WriteString("### Bundle changes\n\n" + r.summary() + "\n")
	writeChanges(&top, "", r.Settings, len(r.Settings))
	dangers := r.dangers()
	for _, danger := range dangers[:min(len(dangers), 100)] {
		top.WriteString(line("! %s", danger))
	}
	if len(dangers) > 0 {
		fmt.Fprintf(&b, "\n**Dangerous: %d**\n\n%s", len(dangers), fenced(top.String()))
	}
	for i, release := range r.Releases {
		title := fmt.Sprintf("<code>%s</code>: %s", html.EscapeString(release.Name), release.Change)
		section := "\n<details><summary>" + title + "</summary>\n\n" + fenced("namespace "+release.Namespace+"\n"+release.details("")) + "\n</details>\n"
		if b.Len()+len(section) > maxMarkdown {
			section = "\n" + title + ", too long to show here\n"
		}
		b.WriteString(section)
		if b.Len() > maxMarkdown {
			fmt.Fprintf(&b, "\nAnd %d more; `aicr diff` prints them all.\n", len(r.Releases)-i-1)
			break
		}
	}
	return b.String()
}

func fenced(text string) string {
	fence := "```"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	return fence + "diff\n" + text + fence + "\n"
}

// Fields returns a line for each field in which two objects differ.
func Fields(before, after *yml.Node) string {
	var b strings.Builder
	writeChanges(&b, "    ", changes(nil, before, after), maxFields)
	return b.String()
}
