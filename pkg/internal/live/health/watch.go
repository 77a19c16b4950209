package health

import (
	"context"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/aicr/aicr/pkg/internal/base/kube"
)

const (
	// applyGrace is how long an installer gets to replace what may or may not be left from before it.
	applyGrace = 3 * time.Second
	// customEvery is in looks. A release may have a hundred custom resources, most of them with no status.
	customEvery = 8
)

// WatchObjects reports progress while an installer, started at since, applies objects and waits for them. It
// returns the first that cannot recover, or nil when the context ends. objects is called before each look. It
// returns the manifests with their namespaces, or nothing while they are not known.
//
// An object that the installer has not changed is not blamed, since the change may be yet to come, unless it is
// a workload whose manifest has the same fault.
func (c *Checker) WatchObjects(
	ctx context.Context, since time.Time, objects func() []kube.Object, progress func(string),
) *Trouble {
	w := watcher{inspector: inspector{Checker: c, since: since}, manifests: map[kube.ID]kube.Object{}}
	ids := func() []kube.ID {
		var ids []kube.ID
		for _, o := range objects() {
			w.manifests[o.ID()] = o
			ids = append(ids, o.ID())
		}
		return ids
	}
	return w.run(ctx, ids, progress)
}

type watcher struct {
	inspector
	manifests map[kube.ID]kube.Object
	// first is the version of each object at the first look that found it.
	first map[kube.ID]string
}

func (w watcher) run(ctx context.Context, ids func() []kube.ID, progress func(string)) *Trouble {
	w.first = map[kube.ID]string{}
	narrator := w.newNarrator(progress)
	var trouble *Trouble
	looks := 0
	_ = poll(ctx, func() bool { // its error is the end of the context
		looks++
		for _, f := range w.inspectAll(ctx, worthWatching(ids(), looks%customEvery == 0)) {
			if f.live == nil || ctx.Err() != nil {
				continue
			}
			if w.first[f.id] == "" {
				w.first[f.id] = versionOf(f.live)
			}
			if f.state == Failed && (w.isChanged(ctx, f) || w.willRepeat(ctx, f)) {
				trouble = w.explain(ctx, f, nil)
				return true
			}
			if f.state == Failed {
				f.message = "from before this run: " + f.message
			}
			narrator.tell(f)
		}
		return false
	})
	return trouble
}

// worthWatching leaves out the kinds that are ready once they exist, or a moment later.
func worthWatching(ids []kube.ID, withCustom bool) []kube.ID {
	return slices.DeleteFunc(slices.Clone(ids), func(id kube.ID) bool {
		switch kindOf(id) {
		case kindPod, kindClaim, kindDeployment, kindStatefulSet, kindDaemonSet, kindJob:
			return false
		}
		return !withCustom || !kube.IsCustomGroup(id.Group)
	})
}

func versionOf(live *unstructured.Unstructured) string {
	return fmt.Sprint(live.GetUID(), "/", live.GetGeneration())
}

// isChanged reports whether an object is as this run has made it.
func (w watcher) isChanged(ctx context.Context, f finding) bool {
	if versionOf(f.live) != w.first[f.id] {
		return true
	}
	changed := changedAt(f.live)
	if kindOf(f.id) == kindJob { // it cannot be cured, only replaced
		changed = f.live.GetCreationTimestamp().Time
	}
	if f.replicaSet != nil {
		changed = later(changed, f.replicaSet.GetCreationTimestamp().Time)
	}
	return isSince(changed, w.onServer(ctx, w.since), time.Since(w.since))
}

// isSince reports whether a stamp in whole seconds is of a run that has lasted a while. One of the second
// in which the run began may be the last run's, until this one has had the time to replace the object.
func isSince(stamp, began time.Time, lasted time.Duration) bool {
	return stamp.After(began) || (!stamp.Before(began.Truncate(time.Second)) && lasted > applyGrace)
}

// willRepeat reports whether a workload's failure from before this run is in its new manifest too.
func (w watcher) willRepeat(ctx context.Context, f finding) bool {
	manifest, known := w.manifests[f.id]
	next := &unstructured.Unstructured{}
	if !known || f.id.Group != "apps" || next.UnmarshalJSON(manifest.Node.AppendJSON(nil)) != nil {
		return false
	}
	replicas, hasReplicas, _ := unstructured.NestedInt64(next.Object, "spec", "replicas")
	if hasReplicas && replicas == 0 || isSet(next, "spec", "paused") {
		return false
	}
	if f.refused {
		next.SetUID(f.live.GetUID())
		return time.Since(w.since) > applyGrace && w.refuses(ctx, next)
	}
	return f.pod != nil && f.pod.isRepeatedBy(podOf(next).Spec)
}
