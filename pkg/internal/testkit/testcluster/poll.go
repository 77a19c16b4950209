package testcluster

import (
	"context"
	"fmt"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
)

const pollInterval = 100 * time.Millisecond

// poll calls try until it succeeds or the context ends.
func poll(ctx context.Context, try func() error) error {
	var lastErr error
	err := wait.PollUntilContextCancel(ctx, pollInterval, true, func(context.Context) (bool, error) {
		lastErr = try()
		return lastErr == nil, nil
	})
	if err != nil {
		return fmt.Errorf("%w; last attempt: %w", context.Cause(ctx), lastErr)
	}
	return nil
}

// Eventually waits for up to a minute until a condition holds, and else ends the test.
func Eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	condition := func(context.Context) (bool, error) { return holds(), nil }
	if wait.PollUntilContextTimeout(t.Context(), pollInterval, time.Minute, true, condition) != nil {
		t.Fatal("gave up waiting for " + what)
	}
}
