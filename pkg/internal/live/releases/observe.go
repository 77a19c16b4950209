package releases

import (
	"context"
	"errors"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/live/conn"
	"github.com/aicr/aicr/pkg/internal/model/plan"
)

var errUnfinished = errors.New("releases cannot be compared yet")

// Observe returns the state of each chosen release in install order, and then the stale ones.
func Observe(_ context.Context, _ *conn.Conn, _ Bundle, _ Options) ([]State, diag.List) {
	var d diag.List
	d.Errorf(diag.Pos{}, "%v", errUnfinished)
	return nil, d
}

// ObserveOne returns the state of one release. One without a label is Foreign and Unlabelled.
func ObserveOne(_ context.Context, _ *conn.Conn, _ Bundle, _ plan.Release) (State, error) {
	return State{}, errUnfinished
}

// Repair puts back the drift from a revision that Helm's upgrade leaves.
func Repair(_ context.Context, _ *conn.Conn, _ *Revision) error { return errUnfinished }
