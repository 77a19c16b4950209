package cli_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/tools/txtar"

	"github.com/aicr/aicr/pkg/cli"
)

// TestScripts runs testdata/scripts. Besides testscript's own commands, a script has:
//
//	catalog NAME           move to a new folder that holds testdata/catalogs/NAME.txtar, or talos
//	aicr ARG...            run aicr, which must succeed; CATALOG stands for the flags that name c
//	exits CODE aicr ARG... the same, with another exit code
//	always FLAG...         add flags to each later run
//	[!] says TEXT...       the last run has printed each text, on either stream
//	only STREAM LINE...    the last run has printed just these lines, and nothing on the other stream
//	isjson FILE TEXT...    the file or stream is JSON, which without its white space holds each text
//	write FILE LINE...     write a file
//	replace FILE OLD NEW   replace a text in a file; \n and \r stand for line ends
func TestScripts(t *testing.T) {
	home, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	testscript.RunT(serial{t}, testscript.Params{
		Dir: "testdata/scripts",
		Setup: func(env *testscript.Env) error {
			env.Setenv("HOME", "") // so there is no cache, unless a script names one
			env.Setenv("PACKAGE", home)
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"catalog": positive(enterCatalog),
			"aicr":    positive(func(ts *testscript.TestScript, args []string) { runInProcess(ts, 0, args) }),
			"exits":   positive(runToExitCode),
			"always":  positive(addFlags),
			"says":    saysTexts,
			"only":    positive(printsOnly),
			"isjson":  positive(isJSON),
			"write":   positive(writeLines),
			"replace": positive(replaceText),
		},
	})
}

// serial runs one script at a time, since aicr runs in this process and in the script's folder.
type serial struct{ *testing.T }

func (serial) Parallel() {}

func (serial) Verbose() bool { return testing.Verbose() }

func (s serial) Run(name string, script func(testscript.T)) {
	s.T.Run(name, func(t *testing.T) { script(serial{t}) })
}

func positive(command func(*testscript.TestScript, []string)) func(*testscript.TestScript, bool, []string) {
	return func(ts *testscript.TestScript, negated bool, args []string) {
		if negated {
			ts.Fatalf("this command cannot be negated")
		}
		command(ts, args)
	}
}

func enterCatalog(ts *testscript.TestScript, args []string) {
	dir, err := os.MkdirTemp(ts.Getenv("WORK"), args[0])
	ts.Check(err)
	ts.Check(ts.Chdir(dir))
	if args[0] == "talos" {
		ts.Check(os.CopyFS(filepath.Join(dir, "c"), os.DirFS(filepath.Join(ts.Getenv("PACKAGE"), talosCatalog))))
		return
	}
	archive, err := txtar.ParseFile(filepath.Join(ts.Getenv("PACKAGE"), "testdata/catalogs", args[0]+".txtar"))
	ts.Check(err)
	files, err := txtar.FS(archive)
	ts.Check(err)
	ts.Check(os.CopyFS(dir, files))
}

func runToExitCode(ts *testscript.TestScript, args []string) {
	if len(args) < 2 || args[1] != "aicr" {
		ts.Fatalf("usage: exits CODE aicr ARG...")
	}
	want, err := strconv.Atoi(args[0])
	ts.Check(err)
	runInProcess(ts, want, args[2:])
}

func addFlags(ts *testscript.TestScript, flags []string) {
	ts.Setenv("ALWAYS", strings.Join(flags, " "))
}

func runInProcess(ts *testscript.TestScript, want int, args []string) {
	ts.Check(os.Chdir(ts.MkAbs(".")))
	defer func() { ts.Check(os.Chdir(ts.Getenv("PACKAGE"))) }()
	process := cli.Process{
		Args:    expandCatalog(slices.Concat(args, strings.Fields(ts.Getenv("ALWAYS")))),
		Stdout:  ts.Stdout(),
		Stderr:  ts.Stderr(),
		Getenv:  ts.Getenv,
		Version: version,
	}
	if got := cli.Run(context.Background(), process); got != want {
		ts.Fatalf("got exit %d, want %d", got, want)
	}
}

func saysTexts(ts *testscript.TestScript, negated bool, texts []string) {
	printed := ts.ReadFile("stdout") + ts.ReadFile("stderr")
	for _, text := range texts {
		if found := strings.Contains(printed, text); found == negated {
			ts.Fatalf("%q is printed: %t", text, found)
		}
	}
}

func printsOnly(ts *testscript.TestScript, args []string) {
	want := map[string]string{args[0]: joinLines(args[1:])}
	for _, stream := range []string{"stdout", "stderr"} {
		if ts.ReadFile(stream) != want[stream] {
			ts.Fatalf("want on %s:\n%s", stream, want[stream])
		}
	}
}

func isJSON(ts *testscript.TestScript, args []string) {
	text := ts.ReadFile(args[0])
	if !json.Valid([]byte(text)) {
		ts.Fatalf("%s is not JSON", args[0])
	}
	compact := strings.Join(strings.Fields(text), "")
	for _, want := range args[1:] {
		if !strings.Contains(compact, want) {
			ts.Fatalf("%s lacks %s", args[0], want)
		}
	}
}

func writeLines(ts *testscript.TestScript, args []string) {
	path := ts.MkAbs(args[0])
	ts.Check(os.MkdirAll(filepath.Dir(path), 0o755))
	ts.Check(os.WriteFile(path, []byte(joinLines(args[1:])), 0o644))
}

func replaceText(ts *testscript.TestScript, args []string) {
	lineEnds := strings.NewReplacer(`\n`, "\n", `\r`, "\r")
	text := ts.ReadFile(args[0])
	old := lineEnds.Replace(args[1])
	if !strings.Contains(text, old) {
		ts.Fatalf("%s lacks %q", args[0], old)
	}
	edited := strings.ReplaceAll(text, old, lineEnds.Replace(args[2]))
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(edited), 0o644))
}

func joinLines(lines []string) string {
	var text strings.Builder
	for _, line := range lines {
		fmt.Fprintln(&text, line)
	}
	return text.String()
}
