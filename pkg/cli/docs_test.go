package cli

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/sebdah/goldie/v2"
	"github.com/spf13/cobra"

	"github.com/aicr/aicr/pkg/internal/testkit/need"
)

const (
	readme  = "../../README.md"
	docsDir = "../../docs"
	fence   = "```"
)

func readPage(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(docsDir, name+".md"))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// assertPage compares a page with what it should say, or rewrites it under -update.
func assertPage(t *testing.T, name, text string) {
	t.Helper()
	goldie.New(t, goldie.WithFixtureDir(docsDir), goldie.WithNameSuffix(".md")).Assert(t, name, []byte(text))
}

// TestTutorial runs each sh block in one folder. The text block right after it is all that it prints.
func TestTutorial(t *testing.T) {
	bin := t.TempDir()
	home := t.TempDir()
	work := t.TempDir()
	build := exec.CommandContext(t.Context(), "go", "build", "-o", bin, "../../cmd/aicr")
	build.Env = append(os.Environ(), "CGO_ENABLED=0") // the race detector's cgo would mean a cold build
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("go build: %v\n%s", err, out)
	}
	step := regexp.MustCompile("(?ms)^```sh\n(.*?)^```\n(?:\n```text\n.*?^```\n)?")
	page := readPage(t, "start/tutorial")
	if !step.MatchString(page) {
		t.Fatal("the tutorial has no sh block")
	}
	assertPage(t, "start/tutorial", step.ReplaceAllStringFunc(page, func(block string) string {
		script := step.FindStringSubmatch(block)[1]
		cmd := exec.CommandContext(t.Context(), "sh", "-ec", script)
		cmd.Dir = work
		cmd.Env = []string{"PATH=" + bin + ":" + os.Getenv("PATH"), "HOME=" + home}
		out, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("%s%v\n%s", script, err, out)
		}
		block = fence + "sh\n" + script + fence + "\n"
		if len(out) > 0 {
			block += "\n" + fence + "text\n" + string(out) + fence + "\n"
		}
		return block
	}))
}

// reference is the command reference as it grows. A flag that several commands share is described once.
type reference struct {
	commands strings.Builder
	flags    []flagRow
}

type flagRow struct {
	name, syntax, usage string
	commands            []string
}

// add describes a command and all commands below it.
func (r *reference) add(cmd *cobra.Command) {
	title := strings.TrimPrefix(cmd.CommandPath(), "aicr ")
	if !cmd.HasParent() {
		title = "all" // the root has only the flags that every command takes
	}
	flags := r.addFlags(cmd, title)
	isLeaf := cmd.Runnable() && !cmd.HasSubCommands()
	if cmd.HasParent() && (isLeaf || len(flags) > 0) {
		r.addSection(cmd, title, flags)
	}
	for _, sub := range cmd.Commands() {
		if sub.IsAvailableCommand() {
			r.add(sub)
		}
	}
}

// addFlags enters a command's flags into the table, and returns their names as code spans.
func (r *reference) addFlags(cmd *cobra.Command, title string) []string {
	var names []string
	line := regexp.MustCompile(`(?m)^ +((?:-\w, )?(--[\w-]+).*?) {2,}(.*)$`)
	for _, match := range line.FindAllStringSubmatch(cmd.LocalFlags().FlagUsages(), -1) {
		row := flagRow{name: match[2], syntax: match[1], usage: match[3]}
		i := slices.IndexFunc(r.flags, func(known flagRow) bool {
			return known.syntax == row.syntax && known.usage == row.usage
		})
		if i < 0 {
			i = len(r.flags)
			r.flags = append(r.flags, row)
		}
		r.flags[i].commands = append(r.flags[i].commands, title)
		names = append(names, "`"+row.name+"`")
	}
	return names
}

func (r *reference) addSection(cmd *cobra.Command, title string, flags []string) {
	fmt.Fprintf(&r.commands, "\n## %s\n\n`%s`: %s.\n", title, cmd.UseLine(), cmd.Short)
	if cmd.Example != "" {
		example := regexp.MustCompile(`(?m)^  `).ReplaceAllString(cmd.Example, "")
		fmt.Fprintf(&r.commands, "\n%ssh\n%s\n%[1]s\n", fence, example)
	}
	if len(flags) > 0 {
		fmt.Fprintf(&r.commands, "\n[Flags](#flags): %s\n", strings.Join(flags, " "))
	}
}

func TestCommandReference(t *testing.T) {
	var r reference
	root := (&app{Process: Process{Getenv: func(string) string { return "" }}}).rootCommand()
	describeFlags(root)
	r.add(root)
	slices.SortStableFunc(r.flags, func(a, b flagRow) int { return strings.Compare(a.name, b.name) })
	page := "# Commands\n\n<!-- Generated: go test ./pkg/cli -run Reference -update -->\n\n" +
		"`aicr COMMAND --help` prints the same, and `aicr completion SHELL` prints shell completion.\n" +
		r.commands.String() + "\n## Flags\n\n| Flag | Meaning | Commands |\n|---|---|---|\n"
	prose := strings.NewReplacer("|", `\|`, "*", `\*`, "<", `\<`)
	for _, f := range r.flags {
		page += fmt.Sprintf("| `%s` | %s | %s |\n", f.syntax, prose.Replace(f.usage), strings.Join(f.commands, ", "))
	}
	assertPage(t, "reference/commands", page)
}

func TestWorkflowPassesActionlint(t *testing.T) {
	need.Tool(t, "actionlint")
	workflow := regexp.MustCompile("(?ms)^```yaml\n(name: .*?)^```$").FindStringSubmatch(readPage(t, "guides/review"))
	if workflow == nil {
		t.Fatal("the review guide has no workflow")
	}
	cmd := exec.CommandContext(t.Context(), "actionlint", "-")
	cmd.Stdin = strings.NewReader(workflow[1])
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("actionlint: %v\n%s", err, out)
	}
}

// TestLinksResolve follows every relative link of the README and the docs, down to its heading.
func TestLinksResolve(t *testing.T) {
	link := regexp.MustCompile(`\]\(([^)]+)\)`)
	for _, page := range markdownFiles(t) {
		for _, match := range link.FindAllStringSubmatch(readProse(t, page), -1) {
			target := match[1]
			if strings.Contains(target, "://") {
				continue
			}
			name, anchor, hasAnchor := strings.Cut(target, "#")
			file := page
			if name != "" {
				file = filepath.Join(filepath.Dir(page), name)
			}
			if _, err := os.Stat(file); err != nil {
				t.Errorf("%s links to %s: %v", page, target, err)
				continue
			}
			if hasAnchor && !slices.Contains(headingAnchors(readProse(t, file)), anchor) {
				t.Errorf("%s links to %s, which has no such heading", page, target)
			}
		}
	}
}

func TestReadmeListsEveryPage(t *testing.T) {
	text := readProse(t, readme)
	for _, page := range markdownFiles(t) {
		target := strings.TrimPrefix(page, "../../")
		if page != readme && !strings.Contains(text, "]("+target+") |") {
			t.Errorf("the README's tables have no row for %s", target)
		}
	}
}

// markdownFiles returns the README and every page of the docs.
func markdownFiles(t *testing.T) []string {
	t.Helper()
	files := []string{readme}
	err := filepath.WalkDir(docsDir, func(name string, _ fs.DirEntry, err error) error {
		if filepath.Ext(name) == ".md" {
			files = append(files, name)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

// readProse returns a Markdown file without its code blocks, in which a comment would look like a heading.
func readProse(t *testing.T, file string) string {
	t.Helper()
	text, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	return regexp.MustCompile("(?ms)^```.*?^```$").ReplaceAllString(string(text), "")
}

// headingAnchors returns the anchors that GitHub gives to a page's headings.
func headingAnchors(prose string) []string {
	heading := regexp.MustCompile(`(?m)^#+ (.+)$`)
	punctuation := regexp.MustCompile(`[^\w -]`)
	var anchors []string
	for _, match := range heading.FindAllStringSubmatch(prose, -1) {
		words := punctuation.ReplaceAllString(strings.ToLower(match[1]), "")
		anchors = append(anchors, strings.ReplaceAll(words, " ", "-"))
	}
	return anchors
}
