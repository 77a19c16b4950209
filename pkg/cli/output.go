package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/store/textfile"
)

// jsonDiagnostic is a diagnostic, or one of its notes, for programs.
type jsonDiagnostic struct {
	Level   string           `json:"level,omitempty"`
	Code    string           `json:"code,omitempty"`
	Release string           `json:"release,omitempty"`
	Subject string           `json:"subject,omitempty"`
	Message string           `json:"msg"`
	File    string           `json:"file,omitempty"`
	Line    int32            `json:"line,omitempty"`
	Column  int32            `json:"column,omitempty"`
	Hint    string           `json:"hint,omitempty"`
	Notes   []jsonDiagnostic `json:"notes,omitempty"`
}

func jsonDiagnostics(list diag.List) []jsonDiagnostic {
	out := []jsonDiagnostic{}
	for _, d := range list.Sorted() {
		j := jsonDiagnostic{
			Level: d.Severity.String(), Code: d.Code, Release: d.Release, Subject: d.Subject,
			Message: d.Message, File: d.Pos.File(), Line: d.Pos.Line, Column: d.Pos.Col, Hint: d.Hint,
		}
		for _, note := range d.Notes {
			j.Notes = append(j.Notes, jsonDiagnostic{Message: note.Message, File: note.Pos.File(), Line: note.Pos.Line, Column: note.Pos.Col})
		}
		out = append(out, j)
	}
	return out
}

func (a *app) printDiagnostics() {
	if !a.logJSON {
		a.log(a.diagnostics.Format(a.colour(a.Stderr)))
		return
	}
	for _, d := range jsonDiagnostics(a.diagnostics) {
		a.logLine(d)
	}
}

func (a *app) log(text string) {
	_, _ = io.WriteString(a.Stderr, text) // there is nowhere else to complain
}

func (a *app) logLine(d jsonDiagnostic) {
	line, _ := json.Marshal(d) // it holds only text and numbers
	a.log(string(line) + "\n")
}

func (a *app) debugf(format string, args ...any) {
	message := fmt.Sprintf(format, args...)
	if a.debug && a.logJSON {
		a.logLine(jsonDiagnostic{Level: "debug", Message: message})
	} else if a.debug {
		a.log("debug: " + message + "\n")
	}
}

func isTerminal(w io.Writer) bool {
	f, ok := w.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

func (a *app) colour(w io.Writer) bool {
	return isTerminal(w) && a.Getenv("NO_COLOR") == "" && a.Getenv("TERM") != "dumb"
}

// print writes a command's result to standard output.
func (a *app) print(result []byte) error {
	if _, err := a.Stdout.Write(result); err != nil {
		return a.fail(diag.Pos{}, "cannot write the result: %v", yml.Reason(err))
	}
	return nil
}

func (a *app) printJSON(result any) error {
	return a.print(yml.MarshalJSON(result))
}

// writeFile writes a command's result to a file, whole or not at all.
func (a *app) writeFile(name string, data []byte) error {
	if err := textfile.Write(name, data); err != nil {
		return a.fail(diag.At(name), "cannot write the file: %v", yml.Reason(err))
	}
	return nil
}

// shellWord quotes a word for a command that the user is to paste.
func shellWord(word string) string {
	if word != "" && strings.Trim(word, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./:=@+") == "" {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
