package cli

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/sebdah/goldie/v2"
	"github.com/spf13/cobra"
)

const (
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
	if out, err := exec.CommandContext(t.Context(), "go", "build", "-o", bin, "../../cmd/aicr").CombinedOutput(); err != nil {
		t.Fatalf("go build: %v\n%s", err, out)
	}
	step := regexp.MustCompile("(?ms)^```sh\n(.*?)^```\n(?:\n```text\n.*?^```\n)?")
	page := readPage(t, "tutorial")
	if !step.MatchString(page) {
		t.Fatal("the tutorial has no sh block")
	}
	assertPage(t, "tutorial", step.ReplaceAllStringFunc(page, func(block string) string {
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

func (r *reference) add(cmd *cobra.Command) {
	title := strings.TrimPrefix(cmd.CommandPath(), "aicr ")
	var names []string
	line := regexp.MustCompile(`(?m)^ +((?:-\w, )?(--[\w-]+).*?) {2,}(.*)$`)
	for _, m := range line.FindAllStringSubmatch(cmd.LocalFlags().FlagUsages(), -1) {
		names = append(names, "`"+m[2]+"`")
		i := slices.IndexFunc(r.flags, func(f flagRow) bool { return f.syntax == m[1] && f.usage == m[3] })
		if i < 0 {
			i = len(r.flags)
			r.flags = append(r.flags, flagRow{name: m[2], syntax: m[1], usage: m[3]})
		}
		if cmd.HasParent() {
			r.flags[i].commands = append(r.flags[i].commands, title)
		} else {
			r.flags[i].commands = []string{"all"}
		}
	}
	if cmd.HasParent() && (cmd.Runnable() && !cmd.HasSubCommands() || len(names) > 0) {
		fmt.Fprintf(&r.commands, "\n## %s\n\n`%s`: %s.\n", title, cmd.UseLine(), cmd.Short)
		if cmd.Example != "" {
			fmt.Fprintf(&r.commands, "\n%ssh\n%s\n%[1]s\n", fence, regexp.MustCompile(`(?m)^  `).ReplaceAllString(cmd.Example, ""))
		}
		if len(names) > 0 {
			fmt.Fprintf(&r.commands, "\n[Flags](#flags): %s\n", strings.Join(names, " "))
		}
	}
	for _, sub := range cmd.Commands() {
		if sub.IsAvailableCommand() {
			r.add(sub)
		}
	}
}

func TestCommandReference(t *testing.T) {
	var r reference
	r.add((&app{Process: Process{Getenv: func(string) string { return "" }}}).rootCommand())
	slices.SortStableFunc(r.flags, func(a, b flagRow) int { return strings.Compare(a.name, b.name) })
	page := "# Commands\n\n<!-- Generated: go test ./pkg/cli -run Reference -update -->\n\n" +
		"`aicr COMMAND --help` prints the same, and `aicr completion SHELL` prints shell completion.\n" +
		r.commands.String() + "\n## Flags\n\n| Flag | Meaning | Commands |\n|---|---|---|\n"
	prose := strings.NewReplacer("|", `\|`, "*", `\*`, "<", `\<`)
	for _, f := range r.flags {
		page += fmt.Sprintf("| `%s` | %s | %s |\n", f.syntax, prose.Replace(f.usage), strings.Join(f.commands, ", "))
	}
	assertPage(t, "commands", page)
}

func TestWorkflowPassesActionlint(t *testing.T) {
	if _, err := exec.LookPath("actionlint"); err != nil && os.Getenv("CI") != "true" {
		t.Skip("actionlint is not on PATH")
	}
	workflow := regexp.MustCompile("(?ms)^```yaml\n(name: .*?)^```$").FindStringSubmatch(readPage(t, "ci"))
	if workflow == nil {
		t.Fatal("the CI page has no workflow")
	}
	cmd := exec.CommandContext(t.Context(), "actionlint", "-")
	cmd.Stdin = strings.NewReader(workflow[1])
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("actionlint: %v\n%s", err, out)
	}
}
