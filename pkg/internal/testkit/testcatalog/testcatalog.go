// Package testcatalog lets a test spell out a small catalog and the diagnostics that it should give.
package testcatalog

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"

	"github.com/aicr/aicr/pkg/diag"
)

// Write makes a temporary folder the working directory, so that diagnostics hold short paths, and
// fills it from a txtar archive, in which a line `-- PATH --` starts each file.
func Write(t *testing.T, archive string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for _, file := range txtar.Parse([]byte(archive)).Files {
		if err := os.MkdirAll(filepath.Dir(file.Name), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(file.Name, file.Data, 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

// Expect compares diagnostics with their printed form, less the quoted source lines and the hints
// that offer no choice.
func Expect(t *testing.T, d diag.List, want string) {
	t.Helper()
	var b strings.Builder
	for _, e := range d.Sorted() {
		fmt.Fprintf(&b, "%s: %s: %s\n", e.Pos, e.Severity, e.Message)
		for _, note := range e.Notes {
			fmt.Fprintf(&b, "  %s: note: %s\n", note.Pos, note.Message)
		}
		if strings.Contains(e.Hint, "did you mean") || strings.Contains(e.Hint, "choose from") {
			fmt.Fprintf(&b, "  hint: %s\n", e.Hint)
		}
	}
	Equal(t, b.String(), want)
}

// Equal compares two texts line by line, ignoring the white space around them.
func Equal(t *testing.T, got, want string) {
	t.Helper()
	if diff := cmp.Diff(lines(want), lines(got)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func lines(text string) []string { return strings.Split(strings.TrimSpace(text), "\n") }
