package cli

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/aicr/aicr/pkg/bundle"
	"github.com/aicr/aicr/pkg/diag"
)

// errReported ends a command whose errors are among the diagnostics. Any other error is one of usage.
var errReported = errors.New("reported")

// check takes the diagnostics of one stage, and says whether the command must stop.
func (a *app) check(d diag.List) error {
	a.diagnostics.Add(d)
	if d.HasErrors() || a.interruption.happened() {
		return errReported
	}
	return nil
}

// gate is called before a command has any effect. Under --strict it turns the warnings so far into errors.
func (a *app) gate() error {
	a.settleWarnings()
	if a.diagnostics.HasErrors() || a.interruption.happened() {
		return errReported
	}
	return nil
}

// checkAndGate is check for the last stage before a command has an effect.
func (a *app) checkAndGate(d diag.List) error {
	a.diagnostics.Add(d)
	return a.gate()
}

// settleWarnings drops the warnings that a lock answers, and applies --strict to the rest.
func (a *app) settleWarnings() {
	if a.locked { // a chart that it does not pin is an error
		a.diagnostics = a.diagnostics.Without(diag.UnpinnedRange)
	} else if hasDefaultLock() {
		a.diagnostics = bundle.WithoutPinned(a.diagnostics, defaultLockFile)
	}
	if a.strict {
		a.diagnostics = a.diagnostics.Strict()
	}
}

// report takes a command's findings and applies --strict. As text they are printed like any
// diagnostic; in another format the caller prints them.
func (a *app) report(found diag.List, format string) (diag.List, error) {
	a.settleWarnings()
	earlier := len(a.diagnostics)
	err := a.checkAndGate(found)
	findings := a.diagnostics[earlier:]
	if format == "text" {
		return findings, err
	}
	a.diagnostics = slices.Clone(a.diagnostics[:earlier])
	if findings.HasErrors() {
		a.diagnostics.Errorf(diag.Pos{}, "found %s", count(findings.Count(diag.Error), "error"))
	}
	return findings, err
}

// summarize adds a line to what is printed if the command succeeds.
func (a *app) summarize(format string, args ...any) {
	a.summary += diag.Mask(fmt.Sprintf(format, args...)) + "\n"
}

// finish prints what the command has to say and returns the exit code.
func (a *app) finish() int {
	code := a.status
	for _, d := range a.diagnostics {
		if d.Severity == diag.Error {
			code = max(code, exitCode(d.Class))
		}
	}
	if a.status > signalBase { // the signal's own code, whatever the errors' classes
		code = a.status
	}
	a.printDiagnostics()
	text := a.verdict
	if code == 0 {
		text += a.summary
	}
	if text != "" {
		_, _ = io.WriteString(a.Stdout, text) // the work is done, whoever is listening
	}
	return code
}

func exitCode(class diag.Class) int {
	codes := map[diag.Class]int{
		diag.Usage:       1,
		diag.Invalid:     2,
		diag.NotFound:    3,
		diag.Checksum:    4,
		diag.Timeout:     5,
		diag.Unavailable: 6,
		diag.Internal:    8,
		diag.Interrupted: 130,
	}
	return codes[class]
}
