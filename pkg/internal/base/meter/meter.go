// Package meter bounds the work of Go templates, which have no limits of their own.
//
// Work is counted in steps, so that a template passes or fails on every machine alike. Loops and
// named templates pay for their bodies (Instrument), and functions for the data that they handle (Funcs).
package meter

import (
	"fmt"
	"strings"
	"text/template/parse"
	"time"
)

const (
	maxSteps = 20_000_000
	// maxText bounds each text that a template makes.
	maxText = 64 << 20
	// maxDepth bounds the stack: the nesting of all templates that are running, and that of a value.
	maxDepth = 5000
	// maxActions bounds the stack of the parser, which has no limit on nesting.
	maxActions = 200_000
	// maxTime is for the work that cannot be counted, such as that of a value's methods.
	maxTime = 2 * time.Minute

	bytesPerStep = 32
)

// Error says which limit a template is over.
type Error struct {
	Reason string
	// Place is NAME:LINE:COL of the loop or template that was running, or "".
	Place string
}

func (e *Error) Error() string { return e.Reason }

// Meter counts the work of one rendering. It is not safe for concurrent use.
//
// At a limit, the functions that it adds to a template panic with an *Error, which text/template
// turns into the error of the action.
type Meter struct {
	steps, turns, depth int
	start               time.Time
	// bodies are numbered by Instrument, and running is the stack of those that are being executed.
	bodies  []body
	running []frame
	err     *Error
}

// body is a template, or the inside of a loop.
type body struct {
	tree          *parse.Tree
	node          parse.Node
	steps, height int
}

// New returns a Meter with nothing spent.
func New() *Meter { return &Meter{start: time.Now()} }

// Err returns the first limit that was passed, or nil.
func (m *Meter) Err() *Error { return m.err }

// Spend adds steps. It must be called from within a template's function.
func (m *Meter) Spend(steps int) {
	m.steps += min(max(steps, 0), maxSteps+1)
	if m.steps > maxSteps {
		m.stop("the work is over the limit of %d million steps", maxSteps/1_000_000)
	}
}

// spendOnText pays for a text that is about to be made.
func (m *Meter) spendOnText(length int) {
	if length > maxText {
		m.stop(textTooLong, maxText>>20)
	}
	m.Spend(length / bytesPerStep)
}

const textTooLong = "a text is over the limit of %d MiB"

func (m *Meter) stop(format string, args ...any) {
	panic(m.fail(format, args...))
}

func (m *Meter) fail(format string, args ...any) *Error {
	if m.err != nil {
		return m.err
	}
	m.err = &Error{Reason: fmt.Sprintf(format, args...)}
	if len(m.running) > 0 {
		current := m.running[len(m.running)-1].body
		m.err.Place, _ = current.tree.ErrorContext(current.node)
	}
	return m.err
}

// CheckSource refuses a text that is too much for the template parser.
func CheckSource(text string) error {
	if strings.Count(text, "{{") > maxActions {
		return &Error{Reason: fmt.Sprintf("it is over the limit of %d actions", maxActions)}
	}
	return nil
}

// Buffer collects a template's output within the limits.
type Buffer struct {
	meter *Meter
	text  strings.Builder
}

// NewBuffer returns an empty Buffer.
func (m *Meter) NewBuffer() *Buffer { return &Buffer{meter: m} }

func (b *Buffer) Write(p []byte) (int, error) {
	if b.text.Len()+len(p) > maxText {
		return 0, b.meter.fail(textTooLong, maxText>>20)
	}
	b.meter.steps += len(p) / bytesPerStep // the next Spend holds it against the limit
	return b.text.Write(p)
}

func (b *Buffer) String() string { return b.text.String() }
