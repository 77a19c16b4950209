package conn

import (
	"context"
	"errors"
	"net"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/aicr/aicr/pkg/diag"
)

// Fail reports an error, in the class that gives it its exit code.
func Fail(d *diag.List, pos diag.Pos, what string, err error) *diag.Diagnostic {
	e := d.Errorf(pos, "%s: %v", what, err)
	if errors.Is(err, context.DeadlineExceeded) {
		return e.WithClass(diag.Timeout)
	}
	if _, isNetwork := errors.AsType[net.Error](err); isNetwork || apierrors.IsServiceUnavailable(err) {
		return e.WithClass(diag.Unavailable)
	}
	return e
}

// IsStopped reports whether the run was interrupted or has lost its Lease. What fails after that says
// nothing about an object, so it is neither reported nor recorded.
func IsStopped(ctx context.Context) bool { return errors.Is(ctx.Err(), context.Canceled) }

// IsLeaseLost reports whether the run was stopped because another may now hold its Lease.
func IsLeaseLost(ctx context.Context) bool { return errors.Is(context.Cause(ctx), errLeaseLost) }

// ReportStop reports an error and returns true if a run that changes the cluster was stopped.
func ReportStop(ctx context.Context, d *diag.List) bool {
	if !IsStopped(ctx) {
		return false
	}
	Stopped(ctx, d).WithHint("the next sync goes on from here")
	return true
}

// Stopped reports why a run was stopped, with no hint of what to do next.
func Stopped(ctx context.Context, d *diag.List) *diag.Diagnostic {
	e := d.Errorf(diag.Pos{}, "stopped: %v", context.Cause(ctx))
	if IsLeaseLost(ctx) {
		return e.WithClass(diag.Unavailable)
	}
	return e.WithClass(diag.Interrupted)
}

// Poll calls done at once and after each interval, until it returns true. If the context ends
// first, the error is its cause, such as a lost Lease.
func Poll(ctx context.Context, interval time.Duration, done func() bool) error {
	condition := func(context.Context) (bool, error) { return done(), nil }
	if err := wait.PollUntilContextCancel(ctx, interval, true, condition); err != nil {
		return context.Cause(ctx)
	}
	return nil
}
