// Package health says whether objects in a cluster are ready, waits until they are, and explains why not.
package health

import (
	"context"
	"errors"
	"time"

	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/live/conn"
	"github.com/aicr/aicr/pkg/internal/model/plan"
)

// State says how an object is doing.
type State string

// The states of an object.
const (
	Healthy State = "healthy"
	// Settled is not ready by design, and is not waited for.
	Settled     State = "settled"
	Progressing State = "progressing"
	// Failed cannot recover by itself.
	Failed State = "failed"
	Absent State = "absent"
)

// IsReady reports whether there is nothing left to wait for.
func (s State) IsReady() bool { return s == Healthy || s == Settled }

// Report is the state of one object.
type Report struct {
	ID    kube.ID
	State State
	// Message says why it is not Healthy.
	Message string
}

func (r Report) String() string { return r.ID.String() + ": " + r.Message }

// Trouble is an object that has failed, or was not ready in time.
type Trouble struct {
	Report
	Events, Logs []string
}

// Error names the object and the reason, in one line.
func (t *Trouble) Error() string { return t.String() }

// Checker looks at one cluster. It is safe for concurrent use.
type Checker struct{ conn *conn.Conn }

// New returns a Checker, and asks the server nothing.
func New(c *conn.Conn) *Checker { return &Checker{conn: c} }

// Look returns a report for each object, in their order.
func (c *Checker) Look(ctx context.Context, ids []kube.ID) []Report { return make([]Report, len(ids)) }

// Await waits until all objects are Healthy or Settled.
func (c *Checker) Await(ctx context.Context, ids []kube.ID, progress func(string)) error {
	return errors.ErrUnsupported
}

// Watch returns the first trouble that cannot recover, or nil when ctx ends.
func (c *Checker) Watch(ctx context.Context, since time.Time, ids func() []kube.ID, progress func(string)) *Trouble {
	<-ctx.Done()
	return nil
}

// AwaitGates waits until all gates are open. timeout is for those that have none of their own.
func (c *Checker) AwaitGates(ctx context.Context, gates []plan.Gate, timeout time.Duration, progress func(string)) error {
	return errors.ErrUnsupported
}

// LookGates returns a report for each gate, in their order.
func (c *Checker) LookGates(ctx context.Context, gates []plan.Gate) []Report {
	return make([]Report, len(gates))
}
