package cli_test

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/aicr/aicr/pkg/cli"
	"github.com/aicr/aicr/pkg/internal/base/parallel"
)

// Most cases are in testdata/scripts. The tests in Go are those that need a server or a loop.

const (
	version      = "v1.2.3"
	talosCatalog = "../../testdata/catalogs/talos"
)

// enter moves to an empty folder that holds the small Talos catalog as c.
func enter(t *testing.T) {
	t.Helper()
	dir := t.TempDir()
	if err := os.CopyFS(dir+"/c", os.DirFS(talosCatalog)); err != nil {
		t.Fatal(err)
	}
	t.Chdir(dir)
}

func readFile(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// expandCatalog replaces the word CATALOG with the flags that name the folder c.
func expandCatalog(words []string) []string {
	var args []string
	for _, word := range words {
		if word == "CATALOG" {
			args = append(args, "--external-only", "--data", "c")
		} else {
			args = append(args, word)
		}
	}
	return args
}

// aicr runs a command line, whose leading words with = set the environment. It returns the exit code
// and both streams as text.
func aicr(t *testing.T, line string) string {
	args := expandCatalog(strings.Fields(line))
	env := map[string]string{}
	for strings.Contains(args[0], "=") {
		name, value, _ := strings.Cut(args[0], "=")
		env[name] = value
		args = args[1:]
	}
	var stdout, stderr strings.Builder
	code := cli.Run(t.Context(), cli.Process{
		Args:    args,
		Stdout:  &stdout,
		Stderr:  &stderr,
		Getenv:  func(name string) string { return env[name] },
		Version: version,
	})
	text := fmt.Sprintf("exit %d\n%s", code, &stdout)
	if stderr.Len() > 0 {
		text += "stderr: " + stderr.String()
	}
	return strings.TrimSpace(text)
}

// expect runs a command line, and compares its whole output.
func expect(t *testing.T, line, want string) {
	t.Helper()
	if got := aicr(t, line); got != want {
		t.Errorf("aicr %s got:\n%s\nwant:\n%s", line, got, want)
	}
}

// expectParts runs a command line, and looks for each text in its exit code and output.
func expectParts(t *testing.T, line string, texts ...string) string {
	t.Helper()
	got := aicr(t, line)
	for _, text := range texts {
		if !strings.Contains(got, text) {
			t.Errorf("aicr %s lacks %q:\n%s", line, text, got)
		}
	}
	return got
}

// says is expectParts with --offline.
func says(t *testing.T, line string, texts ...string) string {
	t.Helper()
	return expectParts(t, line+" --offline", texts...)
}

// exits runs a command line, and ends the test unless it gives the exit code and the phrase.
func exits(t *testing.T, line string, code int, phrase string) {
	t.Helper()
	got := aicr(t, line)
	if !strings.HasPrefix(got, fmt.Sprint("exit ", code)) || !strings.Contains(got, phrase) {
		t.Fatalf("aicr %s got:\n%s\nwant exit %d and %q", line, got, code, phrase)
	}
}

// writerFunc is a standard output that misbehaves.
type writerFunc func() error

func (w writerFunc) Write([]byte) (int, error) { return 0, w() }

func failInWorker(int) { panic("broken") }

func TestPanicIsAnInternalError(t *testing.T) {
	inWorker := writerFunc(func() error {
		parallel.Each(1, 1, failInWorker)
		return nil
	})
	inCaller := writerFunc(func() error { panic("broken") })
	for _, c := range []struct {
		name      string
		stdout    io.Writer
		flags     string
		frame     string
		showsThat bool
	}{
		{name: "worker", stdout: inWorker, frame: "failInWorker"},
		{name: "worker, debug", stdout: inWorker, flags: "--debug", frame: "failInWorker", showsThat: true},
		{name: "caller, debug", stdout: inCaller, flags: "--debug", frame: "writerFunc.Write", showsThat: true},
	} {
		t.Run(c.name, func(t *testing.T) {
			var stderr strings.Builder
			args := strings.Fields("schema lock " + c.flags)
			code := cli.Run(t.Context(), cli.Process{Args: args, Stdout: c.stdout, Stderr: &stderr})
			got := stderr.String()
			if code != 8 || !strings.Contains(got, "internal error: broken") {
				t.Errorf("got exit %d and:\n%s", code, got)
			}
			if strings.Contains(got, c.frame) != c.showsThat {
				t.Errorf("want %s in the stack to be %t:\n%s", c.frame, c.showsThat, got)
			}
		})
	}
}

func TestResultThatCannotBeWritten(t *testing.T) {
	full := writerFunc(func() error {
		return &os.PathError{Op: "write", Path: "/dev/stdout", Err: errors.New("no space left")}
	})
	var stderr strings.Builder
	code := cli.Run(t.Context(), cli.Process{Args: []string{"schema", "lock"}, Stdout: full, Stderr: &stderr})
	if code != 2 || stderr.String() != "error: cannot write the result: no space left\n" {
		t.Errorf("got exit %d and:\n%s", code, &stderr)
	}
}
