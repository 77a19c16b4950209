package diff

import (
	"fmt"
	"html"
	"strings"
)

const (
	// maxMarkdown leaves room under GitHub's limit of 65,536 characters a comment.
	maxMarkdown        = 60_000
	maxMarkdownDangers = 100
	// maxMarkdownFiles leaves most of the room to the releases.
	maxMarkdownFiles = 15_000
	// maxMarkdownRelease is where a release is cut, so that even the longest shows how it starts.
	maxMarkdownRelease = 40_000
)

// Markdown returns the differences as a pull-request comment. All that users wrote is in code blocks.
func (r *Result) Markdown() string {
	var b strings.Builder
	fmt.Fprintf(&b, "### Bundle changes\n\n%s\n", r.summary())
	b.WriteString(r.markdownDangers())
	b.WriteString(r.markdownOutsideReleases())
	for i, release := range r.Releases {
		b.WriteString(release.markdown(maxMarkdown - b.Len()))
		if b.Len() > maxMarkdown {
			fmt.Fprintf(&b, "\nAnd %d more; `aicr diff` prints them all.\n", len(r.Releases)-i-1)
			break
		}
	}
	return b.String()
}

func (r *Result) markdownDangers() string {
	dangers := r.DangerDetails
	if len(dangers) == 0 {
		return ""
	}
	var b strings.Builder
	for _, danger := range dangers[:min(len(dangers), maxMarkdownDangers)] {
		danger.write(&b, "!")
	}
	return fmt.Sprintf("\n**Dangerous: %d**\n\n%s", len(dangers), codeBlock(b.String()))
}

// markdownOutsideReleases returns the changes to the bundle's settings and other files.
func (r *Result) markdownOutsideReleases() string {
	if len(r.Settings)+len(r.Files) == 0 {
		return ""
	}
	var b strings.Builder
	writeChanges(&b, "", r.Settings)
	for i, file := range r.Files {
		text := FilesText([]File{file})
		if b.Len()+len(text) > maxMarkdownFiles {
			writeLine(&b, "%s file %s, too long to show here", sign(file.Change), file.Path)
			writeLine(&b, "and %d more; aicr diff prints them all", len(r.Files)-i-1)
			break
		}
		b.WriteString(text)
	}
	return "\n" + codeBlock(b.String())
}

// markdown returns the release's folded section, or only its title if that needs more bytes than room.
func (r *Release) markdown(room int) string {
	title := fmt.Sprintf("<code>%s</code>: %s", html.EscapeString(r.Name), r.Change)
	body := codeBlock("namespace " + r.Namespace + "\n" + firstLines(r.details(""), maxMarkdownRelease))
	section := fmt.Sprintf("\n<details><summary>%s</summary>\n\n%s\n</details>\n", title, body)
	if len(section) > room {
		return "\n" + title + ", too long to show here\n"
	}
	return section
}

// firstLines returns the lines of a text that fit into some bytes, and counts the rest.
func firstLines(text string, room int) string {
	if len(text) <= room {
		return text
	}
	end := strings.LastIndexByte(text[:room], '\n') + 1
	return fmt.Sprintf("%sand %d more lines, too long to show here\n", text[:end], strings.Count(text[end:], "\n"))
}

// codeBlock fences a text with more backticks than it has in a row itself.
func codeBlock(text string) string {
	fence := "```"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	return fence + "diff\n" + text + fence + "\n"
}
