package health

import (
	"context"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// judgeRefusal adds to the finding on a workload why its controller could not create a Pod.
//
// A controller retries ever more slowly, so its last refusal may be of an earlier template, or under a
// rule that has been lifted since. One from before the wait counts only if the server repeats it.
func (in inspector) judgeRefusal(ctx context.Context, f *finding, current []*corev1.Pod) {
	message, at := in.lastRefusal(ctx, f.podOwner())
	createdSince := func(pod *corev1.Pod) bool { return pod.CreationTimestamp.After(at) }
	if message == "" || slices.ContainsFunc(current, createdSince) {
		return
	}
	f.refused = true
	if isFinalRefusal(message) {
		isRecent := at.After(changedAt(f.live)) && at.After(in.onServer(ctx, in.since))
		if isRecent || in.refuses(ctx, f.live) {
			f.verdict = verdict{Failed, "its Pods are refused: " + refusalReason(message)}
			return
		}
	}
	f.message += "; its last Pod was refused, which may recover: " + refusalReason(message)
}

// lastRefusal prefers events, since the condition keeps the first of several reasons.
func (in inspector) lastRefusal(ctx context.Context, owner *unstructured.Unstructured) (message string, at time.Time) {
	if events := in.events(ctx, owner, "reason", "FailedCreate"); len(events) > 0 {
		last := events[len(events)-1]
		return last.Message, timeOf(last)
	}
	failure := conditionOf(owner, "ReplicaFailure")
	return failure.message, failure.updated
}

// refuses reports whether a dry run of a workload's Pod is refused for good.
func (c *Checker) refuses(ctx context.Context, workload *unstructured.Unstructured) bool {
	err := c.conn.Client.Create(ctx, podOf(workload), client.DryRunAll)
	return err != nil && isFinalRefusal(err.Error())
}

// podOf returns a Pod like those that a workload's controller creates.
func podOf(workload *unstructured.Unstructured) *corev1.Pod {
	// A StatefulSet has the other kinds' template, and claims as well.
	spec := decode[appsv1.StatefulSet](workload.Object).Spec
	pod := &corev1.Pod{ObjectMeta: spec.Template.ObjectMeta, Spec: spec.Template.Spec}
	pod.Name = ""
	pod.GenerateName = workload.GetName() + "-"
	pod.Namespace = workload.GetNamespace()
	pod.OwnerReferences = []metav1.OwnerReference{{
		APIVersion: workload.GetAPIVersion(),
		Kind:       workload.GetKind(),
		Name:       workload.GetName(),
		UID:        workload.GetUID(),
		Controller: new(true),
	}}
	for _, claim := range spec.VolumeClaimTemplates {
		source := corev1.VolumeSource{
			PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: claim.Name},
		}
		sameName := func(v corev1.Volume) bool { return v.Name == claim.Name }
		pod.Spec.Volumes = slices.DeleteFunc(pod.Spec.Volumes, sameName)
		pod.Spec.Volumes = append(pod.Spec.Volumes, corev1.Volume{Name: claim.Name, VolumeSource: source})
	}
	return pod
}
