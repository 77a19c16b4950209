package conn

import (
	"context"
	"errors"
	"testing"
	"time"
)

func TestPollLooksOnceAndThenGivesTheCause(t *testing.T) {
	ctx, cancel := context.WithCancelCause(t.Context())
	cause := errors.New("the Lease was lost")
	cancel(cause)
	wantEqual(t, "done", Poll(ctx, time.Hour, func() bool { return true }), nil)
	wantEqual(t, "not done", Poll(ctx, time.Hour, func() bool { return false }), cause)
}
