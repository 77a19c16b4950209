// Package parallel runs numbered jobs side by side.
package parallel

import (
	"fmt"
	"runtime/debug"

	"golang.org/x/sync/errgroup"
)

// Panic is a panic of a job, with the stack of the goroutine that it happened on.
type Panic struct {
	Value any
	Stack []byte
}

func (p *Panic) Error() string { return fmt.Sprint(p.Value) }

// WorkerStack returns Stack, for a caller that cannot import this package.
func (p *Panic) WorkerStack() []byte { return p.Stack }

// Each runs job for 0 to count-1, started in that order and at most limit at a time.
//
// If a job panics, Each panics with a *Panic once all have ended. Its caller can recover from that,
// whereas a panic on another goroutine would end the program.
func Each(count, limit int, job func(i int)) {
	var group errgroup.Group
	group.SetLimit(max(limit, 1))
	for i := range count {
		group.Go(func() (err error) {
			defer func() { err = asError(recover()) }()
			job(i)
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		panic(err)
	}
}

func asError(recovered any) error {
	switch value := recovered.(type) {
	case nil:
		return nil
	case *Panic:
		return value
	default:
		return &Panic{Value: value, Stack: debug.Stack()}
	}
}
