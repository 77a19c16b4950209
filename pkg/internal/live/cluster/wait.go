package cluster

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/fluxcd/cli-utils/pkg/object"
	"github.com/fluxcd/pkg/ssa"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/yml"
)

const (
	pollEvery = 300 * time.Millisecond
	notReady  = "it did not become ready"
)

// await waits until hooks have succeeded and all else is healthy.
func (s *session) await(ctx context.Context, step step, objects []desired) {
	var set object.ObjMetadataSet
	for _, o := range objects {
		if !o.isTask() {
			if !cleansUpItself(o) {
				set = append(set, s.polledAs(o.id))
			}
			continue
		}
		entry := s.inventory.byID[o.id]
		if err := s.awaitTask(ctx, o); err != nil {
			entry.LastError = err.Error()
			s.fail(o.Node.Pos, "the hook "+o.id.String()+" did not succeed", err).WithHint("see its logs; the next sync runs it again, unless it is still running")
			return
		}
		entry.Hash = o.hash
	}
	if len(set) == 0 {
		return
	}
	deadline, _ := ctx.Deadline()
	if err := s.manager.WaitForSetWithContext(ctx, set, ssa.WaitOptions{Interval: pollEvery, Timeout: time.Until(deadline), FailFast: true}); err != nil {
		e := s.fail(step.release.At(), step.release.Folder+"/"+step.File+" did not become ready", err).WithHint("fix the cause and sync again")
		if time.Until(deadline) < pollEvery {
			e.Class = diag.Timeout
		}
		for _, o := range objects {
			if strings.Contains(err.Error(), ID{Kind: o.id.Kind, Namespace: s.polledAs(o.id).Namespace, Name: o.id.Name}.String()+" ") {
				s.inventory.byID[o.id].LastError = notReady
			}
		}
	}
}

// polledAs drops the namespace that a cluster-wide object of an unknown kind was given offline.
func (s *session) polledAs(id ID) object.ObjMetadata {
	kind := schema.GroupKind{Group: id.Group, Kind: id.Kind}
	if mapping, err := s.client.RESTMapper().RESTMapping(kind); err == nil && mapping.Scope.Name() == meta.RESTScopeNameRoot {
		id.Namespace = ""
	}
	return object.ObjMetadata{Namespace: id.Namespace, Name: id.Name, GroupKind: kind}
}

func (s *session) awaitTask(ctx context.Context, o desired) error {
	for {
		live, err := s.live(ctx, o.id)
		if err != nil || live == nil && cleansUpItself(o) {
			return err
		} else if live == nil {
			return errors.New("it was deleted before it had finished")
		}
		if over, failure := outcome(live); over {
			return failure
		}
		if err := sleep(ctx, pollEvery); err != nil {
			return fmt.Errorf("it is still running: %w", err)
		}
	}
}

// outcome reports whether a Job or a Pod has ended, and how.
func outcome(live *unstructured.Unstructured) (over bool, failure error) {
	status := yml.From(live.Object["status"])
	state := status.Get("phase").Str()
	reason := status.Get("message").Str()
	for _, condition := range status.Get("conditions").List() {
		if kind := condition.Get("type").Str(); (kind == "Complete" || kind == "Failed") && condition.Get("status").Str() == "True" {
			state = kind
			reason = condition.Get("message").Str()
		}
	}
	if state == "Failed" {
		return true, errors.New("it failed: " + reason)
	}
	return state == "Complete" || state == "Succeeded", nil
}

// awaitGone waits until an object that was deleted has lost its finalizers.
func (s *session) awaitGone(ctx context.Context, id ID, deleted *unstructured.Unstructured) error {
	for {
		live, err := s.live(context.WithoutCancel(ctx), id) // one that is gone has not timed out
		if err != nil || live == nil || live.GetUID() != deleted.GetUID() {
			return err
		}
		if err := sleep(ctx, pollEvery); err != nil {
			return fmt.Errorf("it is still being deleted, with the finalizers %q: %w", live.GetFinalizers(), err)
		}
	}
}
