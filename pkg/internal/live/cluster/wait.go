package cluster

import (
	"context"
	"fmt"
	"time"

	"github.com/fluxcd/cli-utils/pkg/object"
	"github.com/fluxcd/pkg/ssa"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/live/conn"
)

const pollInterval = 300 * time.Millisecond

// await waits until hooks have succeeded and all else is healthy.
func (s *session) await(ctx context.Context, step step, objects []desired) {
	for _, o := range objects {
		if !o.isHookRun() {
			continue
		}
		err := s.awaitHook(ctx, o)
		if err != nil && conn.IsStopped(ctx) {
			return
		}
		if err != nil {
			s.inventory.byID[o.id].LastError = err.Error()
			s.fail(o.Node.Pos, "the hook "+o.id.String()+" did not succeed", err).
				WithHint("see its logs; the next sync runs it again, unless it is still running")
			return
		}
		s.inventory.confirm(o)
	}
	s.awaitHealthy(ctx, step, objects)
}

func (s *session) awaitHook(ctx context.Context, o desired) error {
	var failure error
	err := conn.Poll(ctx, pollInterval, func() (over bool) {
		live, err := s.get(ctx, o.id)
		if err != nil {
			failure = err
			return true
		}
		over, failure = hookProgress(o, live)
		return over
	})
	if err != nil {
		return fmt.Errorf("it is still running: %w", err)
	}
	return failure
}

// awaitHealthy waits until kstatus finds the objects current, but for those that may vanish.
func (s *session) awaitHealthy(ctx context.Context, step step, objects []desired) {
	var set object.ObjMetadataSet
	for _, o := range objects {
		if !o.isHookRun() && !o.hasTTL() {
			id := s.servedID(o.id)
			set = append(set, object.ObjMetadata{GroupKind: groupKind(id), Namespace: id.Namespace, Name: id.Name})
		}
	}
	deadline, _ := ctx.Deadline()
	options := ssa.WaitOptions{Interval: pollInterval, Timeout: time.Until(deadline), FailFast: true}
	err := s.manager.WaitForSetWithContext(ctx, set, options)
	for _, o := range objects {
		switch readinessAfter(err, s.servedID(o.id)) {
		case seenReady:
			s.inventory.confirm(o)
		case seenUnready:
			s.inventory.byID[o.id].LastError = notReady
		}
	}
	if err == nil || conn.IsStopped(ctx) {
		return
	}
	e := s.fail(step.release.pos, step.file.path+" did not become ready", err).WithHint("fix the cause and sync again")
	if time.Until(deadline) < pollInterval {
		e.Class = diag.Timeout
	}
}

// servedID drops the namespace that a cluster-wide object of an unknown kind was given offline.
func (s *session) servedID(id kube.ID) kube.ID {
	mapping, err := s.client.RESTMapper().RESTMapping(groupKind(id))
	if err == nil && mapping.Scope.Name() == meta.RESTScopeNameRoot {
		id.Namespace = ""
	}
	return id
}

// awaitGone waits until an object that was deleted has lost its finalizers.
func (s *session) awaitGone(ctx context.Context, id kube.ID, deleted *unstructured.Unstructured) error {
	var live *unstructured.Unstructured
	var getErr error
	err := conn.Poll(ctx, pollInterval, func() bool {
		live, getErr = s.get(context.WithoutCancel(ctx), id) // one that is gone has not timed out
		return getErr != nil || isGone(deleted, live)
	})
	if err != nil {
		return fmt.Errorf("it is still being deleted, with the finalizers %q: %w", live.GetFinalizers(), err)
	}
	return getErr
}
