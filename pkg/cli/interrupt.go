package cli

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"slices"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/aicr/aicr/pkg/diag"
)

const (
	// signalBase plus a signal's number is the exit code that shells give to a program that it ends.
	signalBase = 128

	// How long an interrupted command may take to clean up. Rendering, and reading a pipe, do not
	// notice an interrupt. A sync has Helm to stop, its inventory to record and its Lease to release.
	cleanupTime     = 2 * time.Second
	syncCleanupTime = 45 * time.Second

	// echoTime is how soon a signal counts as a copy of the first. timeout(1) sends one to its command and
	// one to the command's group, which must not cut an undo short.
	echoTime = 200 * time.Millisecond
)

var errInterrupted = errors.New("interrupted")

// interruption is shared by a command and the goroutine that waits for signals.
type interruption struct {
	// code is the exit code for the signal that has arrived, and 0 until then.
	code atomic.Int32
	// syncing is true once a command may hold a Lease.
	syncing atomic.Bool
	// undoes is true once a command may have changes to roll back, which take as long as they take.
	undoes atomic.Bool
	// say tells the user at once.
	say func(message string)
}

func (i *interruption) happened() bool { return i.code.Load() != 0 }

// run returns the exit code of a command, whose context it cancels at SIGINT, SIGTERM or SIGHUP. It gives
// up on the command at a second signal, or if it takes too long to end.
func (i *interruption) run(ctx context.Context, command func(context.Context) int) int {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signal.Notify(signals, syscall.SIGHUP)
	}
	defer signal.Stop(signals)
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)

	done := make(chan int, 1)
	go func() { done <- command(ctx) }()
	select {
	case code := <-done:
		return code
	case received := <-signals:
		i.code.Store(signalCode(received))
		cancel(errInterrupted)
	}
	return i.awaitEnd(done, signals)
}

// awaitEnd follows the first signal.
func (i *interruption) awaitEnd(done <-chan int, signals <-chan os.Signal) int {
	first := time.Now()
	limit := time.After(i.timeToCleanUp())
	if i.undoes.Load() {
		i.say("Interrupted: undoing what this run has changed. " +
			"A second interrupt ends it at once, and leaves the rest to `aicr rollback`.")
		limit = nil
	}
	for {
		select {
		case code := <-done:
			return code
		case <-signals:
			if time.Since(first) < echoTime {
				continue
			}
		case <-limit:
		}
		return int(i.code.Load())
	}
}

func (i *interruption) timeToCleanUp() time.Duration {
	if i.syncing.Load() {
		return syncCleanupTime
	}
	return cleanupTime
}

func signalCode(received os.Signal) int32 {
	switch received {
	case syscall.SIGTERM:
		return signalBase + int32(syscall.SIGTERM)
	case syscall.SIGHUP:
		return signalBase + int32(syscall.SIGHUP)
	}
	return signalBase + int32(syscall.SIGINT)
}

// reportInterrupt replaces the errors of an interrupted command, which blame whatever it was doing.
func (a *app) reportInterrupt() {
	if !a.interruption.happened() || a.endsByInterrupt {
		return
	}
	a.status = int(a.interruption.code.Load())
	a.diagnostics = slices.DeleteFunc(a.diagnostics, func(d *diag.Diagnostic) bool {
		return d.Severity == diag.Error && d.Class != diag.Interrupted && !a.keepsErrors
	})
	if !a.diagnostics.HasErrors() {
		a.diagnostics.Errorf(diag.Pos{}, "stopped: %v", errInterrupted).WithClass(diag.Interrupted)
	}
}
