package cluster

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/fluxcd/cli-utils/pkg/object"
	"github.com/fluxcd/pkg/ssa"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/values"
)

const pollEvery = 300 * time.Millisecond

// await waits until hooks have succeeded and all else is healthy.
func (s *session) await(ctx context.Context, step step, objects []desired) {
	var set object.ObjMetadataSet
	for _, o := range objects {
		if !o.isTask() {
			if !cleansUpItself(o) {
				set = append(set, object.ObjMetadata{Namespace: o.id.Namespace, Name: o.id.Name, GroupKind: schema.GroupKind{Group: o.id.Group, Kind: o.id.Kind}})
			}
			continue
		}
		entry := s.inventory.byID[o.id]
		if err := s.awaitTask(ctx, o); err != nil {
			entry.LastError = err.Error()
			s.fail(o.Node.Pos, "the hook "+o.id.String()+" did not succeed", err).WithHint("see its logs; the next sync runs it again")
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
			if strings.Contains(err.Error(), o.id.String()) {
				s.inventory.byID[o.id].LastError = "it did not become ready"
			}
		}
	}
}

func (s *session) awaitTask(ctx context.Context, o desired) error {
	for {
		live, err := s.live(ctx, o.id)
		if err != nil || live == nil { // one that is gone has run, and has been cleaned up
			return err
		}
		status := values.From(live.Object["status"])
		outcome, reason := status.Get("phase").Str(), status.Get("message").Str()
		for _, condition := range status.Get("conditions").List() {
			if kind := condition.Get("type").Str(); (kind == "Complete" || kind == "Failed") && condition.Get("status").Str() == "True" {
				outcome, reason = kind, condition.Get("message").Str()
			}
		}
		switch outcome {
		case "Complete", "Succeeded":
			return nil
		case "Failed":
			return errors.New("it failed: " + reason)
		}
		if err := sleep(ctx, pollEvery); err != nil {
			return fmt.Errorf("it is still running: %w", err)
		}
	}
}
