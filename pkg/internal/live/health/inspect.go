package health

import (
	"cmp"
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/parallel"
)

// inspector judges objects. Beyond the object itself, what it cannot read only leaves it less to say.
type inspector struct {
	*Checker
	// since is when the wait began, by our clock. It is zero for a single look.
	since time.Time
}

func (in inspector) inspectAll(ctx context.Context, ids []kube.ID) []finding {
	findings := make([]finding, len(ids))
	parallel.Each(len(ids), maxRequestsAtOnce, func(i int) { findings[i] = in.inspect(ctx, ids[i]) })
	return findings
}

func (in inspector) inspect(ctx context.Context, id kube.ID) finding {
	live, err := in.conn.Get(ctx, id)
	if live == nil {
		return unread(id, err)
	}
	return in.judge(ctx, id, live)
}

// unread is the finding for an object that a read did not return.
func unread(id kube.ID, err error) finding {
	if err != nil {
		return finding{id: id, err: err, verdict: verdict{Unknown, "it cannot be read: " + err.Error()}}
	}
	return finding{id: id, verdict: verdict{Absent, "it does not exist"}}
}

func (in inspector) judge(ctx context.Context, id kube.ID, live *unstructured.Unstructured) finding {
	f := finding{id: id, live: live, verdict: judgeObject(id, live)}
	if f.state.IsReady() || live.GetDeletionTimestamp() != nil {
		return f
	}
	switch kindOf(id) {
	case kindClaim:
		if f.state == Progressing && mayAwaitConsumer(live) && in.bindsWithFirstPod(ctx, live) {
			f.verdict = verdict{Settled, "it binds with its first Pod"}
		}
	case kindPod:
		f.blame(problemOf(decode[corev1.Pod](live.Object)), "")
	case kindJob:
		in.judgePods(ctx, &f)
	case kindDeployment, kindStatefulSet, kindDaemonSet:
		// Until the controller has seen the change, there is no telling old Pods from new.
		if numberAt(live, "status", "observedGeneration") >= live.GetGeneration() {
			in.judgePods(ctx, &f)
		}
	}
	return f
}

// judgePods adds to the finding on a workload what its Pods say, or why it has none.
func (in inspector) judgePods(ctx context.Context, f *finding) {
	if kindOf(f.id) == kindDeployment {
		f.replicaSet = in.currentReplicaSet(ctx, *f)
	}
	var pods corev1.PodList
	in.listSelected(ctx, f.live, &pods)
	var current, old []*corev1.Pod
	for i := range pods.Items {
		pod := &pods.Items[i]
		switch {
		case !f.owns(pod), pod.DeletionTimestamp != nil:
		case f.isCurrent(pod):
			current = append(current, pod)
		default:
			old = append(old, pod)
		}
	}
	f.addPods(current, old)
	if f.state == Progressing && f.lacksPods() {
		in.judgeRefusal(ctx, f, current)
	}
}

// addPods blames the worst of a workload's Pods. An old one is named, but fails nothing.
func (f *finding) addPods(current, old []*corev1.Pod) {
	if problem := worstProblem(current); problem != nil {
		f.blame(problem, "Pod "+problem.Name+": ")
		return
	}
	if held := heldBack(kindOf(f.id), f.live); held != "" {
		f.verdict = verdict{Settled, held}
		return
	}
	if problem := worstProblem(old); problem != nil {
		problem.severity = min(problem.severity, mayRecover)
		f.blame(problem, "the earlier Pod "+problem.Name+": ")
	}
}

func (f *finding) blame(problem *podProblem, prefix string) {
	f.pod = problem
	if problem == nil || problem.reason == "" {
		return
	}
	f.message += "; " + prefix + problem.reason
	if problem.severity == cannotStart {
		f.verdict = verdict{Failed, prefix + problem.reason}
	}
}

func (in inspector) currentReplicaSet(ctx context.Context, deployment finding) *unstructured.Unstructured {
	var sets unstructured.UnstructuredList
	sets.SetGroupVersionKind(deployment.live.GroupVersionKind().GroupVersion().WithKind("ReplicaSetList"))
	in.listSelected(ctx, deployment.live, &sets)
	revision := deployment.live.GetAnnotations()[revisionAnnotation]
	for i := range sets.Items {
		set := &sets.Items[i]
		// Under the strategy Recreate, the revision is the old set's until that has been emptied.
		isCurrent := set.GetAnnotations()[revisionAnnotation] == revision && numberAt(set, "spec", "replicas") > 0
		if isCurrent && metav1.IsControlledBy(set, deployment.live) {
			return set
		}
	}
	return nil
}

// listSelected lists what a workload's selector matches, and leaves the list empty if it cannot.
func (in inspector) listSelected(ctx context.Context, workload *unstructured.Unstructured, into client.ObjectList) {
	fields, _, _ := unstructured.NestedMap(workload.Object, "spec", "selector")
	selector, err := metav1.LabelSelectorAsSelector(decode[metav1.LabelSelector](fields))
	if err != nil {
		return
	}
	matching := client.MatchingLabelsSelector{Selector: selector}
	_ = in.conn.Client.List(ctx, into, client.InNamespace(workload.GetNamespace()), matching)
}

// bindsWithFirstPod asks a claim's class, or its events if the account may not read classes.
func (in inspector) bindsWithFirstPod(ctx context.Context, claim *unstructured.Unstructured) bool {
	const mode = storagev1.VolumeBindingWaitForFirstConsumer
	name := cmp.Or(claim.GetAnnotations()[corev1.BetaStorageClassAnnotation], textAt(claim, "spec", "storageClassName"))
	if name == "" {
		return false
	}
	var class storagev1.StorageClass
	if in.conn.Client.Get(ctx, client.ObjectKey{Name: name}, &class) == nil {
		return class.VolumeBindingMode != nil && *class.VolumeBindingMode == mode
	}
	return len(in.events(ctx, claim, "reason", string(mode))) > 0
}

// events returns those of an object that have a field of the given value, the latest last.
func (c *Checker) events(ctx context.Context, of metav1.Object, field, value string) []corev1.Event {
	var list corev1.EventList
	matching := client.MatchingFields{"involvedObject.uid": string(of.GetUID()), field: value}
	_ = c.conn.Client.List(ctx, &list, client.InNamespace(of.GetNamespace()), matching) // not every account may
	slices.SortStableFunc(list.Items, func(a, b corev1.Event) int { return timeOf(a).Compare(timeOf(b)) })
	return list.Items
}

// timeOf returns when an event last happened.
func timeOf(event corev1.Event) time.Time {
	if event.Series != nil {
		return event.Series.LastObservedTime.Time
	}
	return later(event.LastTimestamp.Time, event.EventTime.Time)
}

// decode reads fields as a built-in type. What does not fit, which the server would refuse, stays empty.
func decode[T any](fields map[string]any) *T {
	typed := new(T)
	_ = runtime.DefaultUnstructuredConverter.FromUnstructured(fields, typed)
	return typed
}
