package diag

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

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
			promoted := *d
			promoted.Severity = Error
			promoted.Message += " (--strict)"
			out[i] = &promoted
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
	return &Failure{Diagnostics: l}
}

// Sorted returns the diagnostics without repeats: remarks, then warnings, then errors, each by
// place. Errors come last because a terminal shows the end.
func (l List) Sorted() List {
	sorted := slices.Clone(l)
	slices.SortStableFunc(sorted, compare)
	return slices.CompactFunc(sorted, func(a, b *Diagnostic) bool { return compare(a, b) == 0 })
}

func compare(a, b *Diagnostic) int {
	return cmp.Or(
		cmp.Compare(b.Severity, a.Severity),
		cmp.Compare(a.Pos.File(), b.Pos.File()),
		cmp.Compare(a.Pos.Line, b.Pos.Line),
		cmp.Compare(a.Pos.Col, b.Pos.Col),
		cmp.Compare(a.Message, b.Message),
	)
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
