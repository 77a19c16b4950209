package cluster

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/catalog"
	"github.com/aicr/aicr/pkg/internal/kube"
	"github.com/aicr/aicr/pkg/internal/plan"
)

// prune deals with the objects that are in the inventory and no longer in the bundle, the latest first.
func (s *session) prune(ctx context.Context, steps []step) {
	wanted := map[ID]bool{}
	for _, step := range steps {
		for _, o := range step.objects {
			wanted[o.id] = true
		}
	}
	for _, entry := range slices.Backward(slices.Clone(s.inventory.entries)) {
		if wanted[entry.ID] {
			continue
		}
		found := Object{Phase: Stale}
		live, err := s.live(ctx, entry.ID)
		if err == nil && live == nil {
			s.inventory.forget(entry)
			continue
		} else if err == nil {
			found.Reason = s.reasonToKeep(entry, live)
		}
		switch {
		case found.Reason != "":
			found.Phase = Kept
		case err == nil && s.Prune && !s.DryRun:
			found.Phase, err = Pruned, s.remove(ctx, live)
		}
		if err != nil {
			found.Phase, entry.LastError = Failed, err.Error()
			s.fail(diag.Pos{}, "cannot prune "+entry.String(), err).WithHint("it stays in the inventory, for the next sync")
		} else if s.Prune {
			s.inventory.forget(entry)
		}
		found.Entry = *entry
		s.objects = append(s.objects, found)
	}
}

func (s *session) reasonToKeep(e *Entry, live *unstructured.Unstructured) string {
	release := slices.IndexFunc(s.plan.Releases, func(r *plan.Release) bool { return r.Name == e.Release })
	switch {
	case s.stranger(live) != "":
		return s.stranger(live)
	case e.Group == "" && (e.Kind == "Namespace" || e.Kind == "PersistentVolumeClaim" || e.Kind == "PersistentVolume"), e.Kind == "CustomResourceDefinition":
		return "deleting it would delete data"
	case e.Mode == catalog.SyncOneTime, release >= 0 && s.plan.Releases[release].Rendered.SyncMode == catalog.SyncOneTime:
		return "its mode is one-time"
	case release >= 0 && s.plan.Releases[release].Rendered.Inlined:
		return "the machine config has its release now"
	case live.GetAnnotations()[kube.PolicyAnnotation] == "keep":
		return "it is annotated " + kube.PolicyAnnotation + ": keep"
	}
	return ""
}
