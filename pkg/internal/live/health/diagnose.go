package health

import (
	"errors"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/live/conn"
)

// Fail is conn.Fail, with the events and the log of a Trouble as notes.
func Fail(d *diag.List, pos diag.Pos, what string, err error) *diag.Diagnostic {
	e := conn.Fail(d, pos, what, err)
	if trouble, ok := errors.AsType[*Trouble](err); ok {
		for _, event := range trouble.Events {
			e.WithNote(diag.Pos{}, "event: %s", event)
		}
		for _, line := range trouble.Logs {
			e.WithNote(diag.Pos{}, "log: %s", strings.TrimRight(line, " "))
		}
	}
	return e
}
