package diag

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Severity says whether a diagnostic stops the run.
type Severity int

// The severities, gravest first.
const (
	Error Severity = iota
	Warning
	Info
)

// String returns "error", "warning" or "info".
func (s Severity) String() string {
	switch s {
	case Error:
		return "error"
	case Warning:
		return "warning"
	default:
		return "info"
	}
}

// Class is the kind of failure that an error stands for. It decides the exit code.
type Class int

// The classes of failure.
const (
	Invalid Class = iota
	Usage
	NotFound
	Checksum
	Timeout
	Unavailable
	Internal
)

// ID names one kind of diagnostic, whatever its words.
type ID string

// The diagnostics that a later stage may find to be beside the point.
const (
	// UnpinnedRange is a chart version that is a range, which a lock settles.
	UnpinnedRange ID = "unpinned-range"
	// UnknownLabel is a reference to a label that the cluster was not given.
	UnknownLabel ID = "unknown-label"
)

// Note is a second place that explains a diagnostic.
type Note struct {
	Pos     Pos
	Message string
}

// Diagnostic is one mistake or remark, with its place and its cure.
type Diagnostic struct {
	Severity Severity
	Class    Class
	Pos      Pos
	Message  string
	Hint     string
	Notes    []Note
	// Code is the stable name of a finding of a check. Release and Subject, an object or the path of
	// a value, say what it is about.
	Code, Release, Subject string
	// ID lets a program recognise a diagnostic that has no Code. It is never printed.
	ID ID
}

// WithHint sets what the user can do about it.
func (d *Diagnostic) WithHint(format string, args ...any) *Diagnostic {
	d.Hint = fmt.Sprintf(format, args...)
	return d
}

// WithNote adds a related place.
func (d *Diagnostic) WithNote(pos Pos, format string, args ...any) *Diagnostic {
	d.Notes = append(d.Notes, Note{pos, fmt.Sprintf(format, args...)})
	return d
}

// WithClass sets the kind of failure.
func (d *Diagnostic) WithClass(class Class) *Diagnostic {
	d.Class = class
	return d
}

// WithID makes the diagnostic one that programs can recognise.
func (d *Diagnostic) WithID(id ID) *Diagnostic {
	d.ID = id
	return d
}

// List collects diagnostics, so that one run reports them all. It is not safe for concurrent use.
type List []*Diagnostic

// Errorf adds an error.
func (l *List) Errorf(pos Pos, format string, args ...any) *Diagnostic {
	return l.add(Error, pos, fmt.Sprintf(format, args...))
}

// Warnf adds a warning.
func (l *List) Warnf(pos Pos, format string, args ...any) *Diagnostic {
	return l.add(Warning, pos, fmt.Sprintf(format, args...))
}

// Infof adds a remark that never fails a run.
func (l *List) Infof(pos Pos, format string, args ...any) *Diagnostic {
	return l.add(Info, pos, fmt.Sprintf(format, args...))
}

func (l *List) add(severity Severity, pos Pos, message string) *Diagnostic {
	d := &Diagnostic{Severity: severity, Pos: pos, Message: message}
	*l = append(*l, d)
	return d
}

// Add appends the diagnostics of another list.
func (l *List) Add(other List) {
	*l = append(*l, other...)
}

// Strict returns the diagnostics with each warning as an error, and leaves l as it is.
func (l List) Strict() List {
	out := slices.Clone(l)
	for i, d := range l {
		if d.Severity == Warning {
			out[i] = new(*d)
			out[i].Severity = Error
			out[i].Message = d.Message + " (--strict)"
		}
	}
	return out
}

// Without returns the diagnostics that do not have the ID, and leaves l as it is.
func (l List) Without(id ID) List {
	return slices.DeleteFunc(slices.Clone(l), func(d *Diagnostic) bool { return d.ID == id })
}

// Count returns how many diagnostics have the given severity.
func (l List) Count(severity Severity) int {
	n := 0
	for _, d := range l {
		if d.Severity == severity {
			n++
		}
	}
	return n
}

// HasErrors reports whether the list holds an error.
func (l List) HasErrors() bool {
	return l.Count(Error) > 0
}

// Err returns the list as an error, or nil if it holds no error.
func (l List) Err() error {
	if !l.HasErrors() {
		return nil
	}
	return &Failure{l}
}

// Sorted returns the diagnostics without repeats: remarks, then warnings, then errors, each by
// place. Errors come last because a terminal shows the end.
func (l List) Sorted() List {
	sorted := slices.Clone(l)
	order := func(a, b *Diagnostic) int {
		return cmp.Or(cmp.Compare(b.Severity, a.Severity), cmp.Compare(a.Pos.File(), b.Pos.File()),
			cmp.Compare(a.Pos.Line, b.Pos.Line), cmp.Compare(a.Pos.Col, b.Pos.Col), cmp.Compare(a.Message, b.Message))
	}
	slices.SortStableFunc(sorted, order)
	return slices.CompactFunc(sorted, func(a, b *Diagnostic) bool { return order(a, b) == 0 })
}

// String returns the diagnostics as the command line prints them, without colour.
func (l List) String() string {
	return l.Format(false)
}

// Failure is a list of diagnostics with at least one error in it.
type Failure struct {
	Diagnostics List
}

// Error returns all the diagnostics as text.
func (f *Failure) Error() string {
	return strings.TrimRight(f.Diagnostics.String(), "\n")
}
