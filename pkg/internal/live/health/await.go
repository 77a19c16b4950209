package health

import (
	"context"
	"errors"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/parallel"
)

const (
	firstInterval = 40 * time.Millisecond
	maxInterval   = time.Second
	// quietPeriod keeps what is ready in a moment out of the progress.
	quietPeriod = 500 * time.Millisecond
)

// poll calls done until it returns true or the context ends: often at first, since most waits are short.
func poll(ctx context.Context, done func() bool) error {
	delays := wait.Backoff{Duration: firstInterval, Factor: 1.4, Steps: 100, Cap: maxInterval}.DelayFunc()
	return delays.Until(ctx, true, true, func(context.Context) (bool, error) { return done(), nil })
}

// narrator says what is waited for, whenever that changes.
type narrator struct {
	checker  *Checker
	progress func(string)
	started  time.Time
	said     map[kube.ID]string
}

func (c *Checker) newNarrator(progress func(string)) narrator {
	return narrator{checker: c, progress: progress, started: time.Now(), said: map[kube.ID]string{}}
}

func (n narrator) tell(f finding) {
	if n.progress == nil || f.state == Healthy || n.said[f.id] == f.message {
		return
	}
	switch {
	case f.state == Settled:
		n.progress("Not waiting for " + n.checker.maskedReport(f).String())
	case time.Since(n.started) < quietPeriod:
		return
	default:
		n.progress("Waiting for " + n.checker.maskedReport(f).String())
	}
	n.said[f.id] = f.message
}

// Await waits until objects that have just been applied are Healthy or Settled. The error is a *Trouble
// as soon as one has Failed, and at the context's deadline. If the context is cancelled, it is the cause.
//
// A Job that is absent from the start counts as done, since its TTL may have removed it.
func (c *Checker) Await(ctx context.Context, ids []kube.ID, progress func(string)) error {
	return c.AwaitEach(ctx, ids, progress, func(kube.ID) {})
}

// AwaitEach is Await, and calls ready for each object once it is. That object is not looked at again.
func (c *Checker) AwaitEach(ctx context.Context, ids []kube.ID, progress func(string), ready func(kube.ID)) error {
	in := inspector{Checker: c, since: time.Now()}
	pending := make([]finding, len(ids))
	for i, id := range ids {
		pending[i] = unseen(id)
	}
	look := func(last finding) finding {
		f := in.inspect(ctx, last.id)
		if f.state == Absent {
			f.verdict = in.judgeAbsence(ctx, f, last.live)
		}
		if f.state == Unknown {
			f.live = last.live // to tell, later, what has vanished
		}
		return f
	}
	return c.await(ctx, pending, look, progress, ready)
}

func unseen(id kube.ID) finding {
	return finding{id: id, verdict: verdict{Unknown, "the server has not answered"}}
}

// await looks at what is pending until nothing is. look gets an object's last finding.
func (c *Checker) await(
	ctx context.Context, pending []finding, look func(finding) finding, progress func(string), ready func(kube.ID),
) error {
	narrator := c.newNarrator(progress)
	err := poll(ctx, func() bool {
		parallel.Each(len(pending), maxRequestsAtOnce, func(i int) {
			// A look that was cut short knows less than the one before.
			if f := look(pending[i]); ctx.Err() == nil || f.state == Healthy {
				pending[i] = f
			}
		})
		for _, f := range pending {
			if f.state.IsReady() {
				ready(f.id)
			}
			if !f.isHopeless() && ctx.Err() == nil {
				narrator.tell(f)
			}
		}
		pending = slices.DeleteFunc(pending, func(f finding) bool { return f.state.IsReady() })
		return len(pending) == 0 || slices.ContainsFunc(pending, finding.isHopeless)
	})
	if len(pending) == 0 {
		return nil
	}
	if errors.Is(err, context.Canceled) {
		return context.Cause(ctx)
	}
	slices.SortStableFunc(pending, func(a, b finding) int { return b.rank() - a.rank() })
	if err == nil {
		err = pending[0].err
	}
	trouble := c.explain(ctx, pending[0], err)
	for _, other := range pending[1:] {
		trouble.Others = append(trouble.Others, c.maskedReport(other))
	}
	return trouble
}

// isHopeless reports whether there is no use in looking again.
func (f finding) isHopeless() bool { return f.state == Failed || apierrors.IsForbidden(f.err) }

// rank is highest for the finding that best explains why a wait has ended.
func (f finding) rank() int {
	switch {
	case f.isHopeless():
		return 2
	case f.refused, f.pod != nil && f.pod.severity > starting:
		return 1
	}
	return 0
}

// judgeAbsence says what it means that an object is gone. last is how it was last seen, or nil.
func (in inspector) judgeAbsence(ctx context.Context, f finding, last *unstructured.Unstructured) verdict {
	isJob := kindOf(f.id) == kindJob
	isHookPod := last != nil && kindOf(f.id) == kindPod && isHook(last)
	switch {
	case last == nil && isJob:
		return verdict{state: Healthy}
	case !isJob && !isHookPod:
		return f.verdict
	}
	if _, hasTTL, _ := unstructured.NestedInt64(last.Object, "spec", "ttlSecondsAfterFinished"); !hasTTL {
		return verdict{Failed, "it was deleted before it had finished"}
	}
	// A TTL removes a Job that has failed too, and only its events are left to say so.
	failures := []string{"BackoffLimitExceeded", "DeadlineExceeded", "PodFailurePolicy", "FailedIndexes"}
	for _, event := range in.events(ctx, last, "type", corev1.EventTypeWarning) {
		if slices.Contains(failures, event.Reason) {
			return verdict{Failed, "it failed" + condition{reason: event.Reason, message: event.Message}.why()}
		}
	}
	return verdict{state: Healthy}
}
