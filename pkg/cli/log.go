package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"os"

	"golang.org/x/term"

	"github.com/aicr/aicr/pkg/diag"
)

// jsonDiagnostic is a diagnostic, or one of its notes, for programs.
type jsonDiagnostic = diag.Entry

func jsonDiagnostics(list diag.List) []jsonDiagnostic { return list.Entries() }

func (a *app) printDiagnostics() {
	if !a.logJSON {
		colour := a.logsToTerminal() && a.Getenv("NO_COLOR") == ""
		a.log(a.diagnostics.Format(colour))
		return
	}
	for _, d := range jsonDiagnostics(a.diagnostics) {
		a.logJSONLine(d)
	}
}

// log writes to standard error.
func (a *app) log(text string) {
	a.logging.Lock()
	defer a.logging.Unlock()
	_, _ = io.WriteString(a.Stderr, text) // there is nowhere else to complain
}

func (a *app) logJSONLine(d jsonDiagnostic) {
	line, _ := json.Marshal(d) // it holds only text and numbers
	a.log(string(line) + "\n")
}

// logStep says at once what a long command is doing.
func (a *app) logStep(message string) {
	message = diag.Mask(message)
	if a.logJSON {
		a.logJSONLine(jsonDiagnostic{Level: "info", Message: message})
		return
	}
	a.log(printable(message) + "\n")
}

func (a *app) debugf(format string, args ...any) {
	if !a.debug {
		return
	}
	message := diag.Mask(fmt.Sprintf(format, args...))
	if a.logJSON {
		a.logJSONLine(jsonDiagnostic{Level: "debug", Message: message})
		return
	}
	a.log("debug: " + message + "\n")
}

// progress returns a function that keeps one line up to date, or nil if no terminal would show it.
func (a *app) progress(verb string) func(done, total int, name string) {
	if a.logJSON || !a.logsToTerminal() {
		return nil
	}
	const clearLine = "\r\x1b[K"
	return func(done, total int, name string) {
		if done == total {
			a.log(clearLine)
			return
		}
		a.log(fmt.Sprintf("%s%s %d/%d %.50s", clearLine, verb, done, total, diag.Mask(name)))
	}
}

// logsToTerminal reports whether standard error understands escape sequences.
func (a *app) logsToTerminal() bool {
	file, isFile := a.Stderr.(*os.File)
	return isFile && term.IsTerminal(int(file.Fd())) && a.Getenv("TERM") != "dumb"
}
