package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/live/conn"
	"github.com/aicr/aicr/pkg/internal/live/health"
	"github.com/aicr/aicr/pkg/internal/model/plan"
	"github.com/aicr/aicr/pkg/internal/model/spec"
)

const pollInterval = 300 * time.Millisecond

// await waits until hooks have succeeded and all else is healthy, and records which are.
func (s *session) await(ctx context.Context, step step, objects []desired) {
	byID := map[kube.ID]desired{}
	var ids []kube.ID
	for _, o := range objects {
		byID[o.id] = o
		ids = append(ids, o.id)
	}
	err := s.health.AwaitEach(ctx, ids, s.Progress, func(id kube.ID) { s.inventory.confirm(byID[id]) })
	trouble, isTrouble := errors.AsType[*health.Trouble](err)
	if !isTrouble || conn.IsStopped(ctx) {
		return
	}
	for _, report := range unreadyIn(trouble) {
		recordUnready(s.inventory.byID[report.ID], byID[report.ID], report)
	}
	if o := byID[trouble.ID]; o.isHookRun() {
		s.fail(o.Node.Pos, "a hook did not succeed", err).
			WithHint("the next sync runs it again, unless it is still running")
		return
	}
	s.fail(step.release.pos, step.file.path+" did not become ready", err).WithHint("fix the cause and sync again")
}

// awaitGates waits for what the dependants of a release need, beyond its objects.
func (s *session) awaitGates(ctx context.Context, r *release) {
	if s.NoWait {
		return
	}
	for _, gate := range r.gates {
		gate.Timeout = cmp.Or(spec.Duration(s.Timeout), gate.Timeout)
		err := s.health.AwaitGates(ctx, []plan.Gate{gate}, r.timeout, s.Progress)
		if err == nil {
			continue
		}
		if !conn.IsStopped(ctx) {
			s.fail(cmp.Or(gate.Pos, r.pos), "a gate of "+r.name+" did not open", err).
				WithHint("fix the cause and sync again; --no-wait skips gates")
		}
		return
	}
}

// awaitGone waits until an object that was deleted has lost its finalizers.
func (s *session) awaitGone(ctx context.Context, id kube.ID, deleted *unstructured.Unstructured) error {
	var live *unstructured.Unstructured
	var getErr error
	err := conn.Poll(ctx, pollInterval, func() bool {
		live, getErr = s.conn.Get(context.WithoutCancel(ctx), id) // one that is gone has not timed out
		return getErr != nil || isGone(deleted, live)
	})
	if err != nil {
		return fmt.Errorf("it is still being deleted, with the finalizers %q: %w", live.GetFinalizers(), err)
	}
	return getErr
}
