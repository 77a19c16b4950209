package health

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

const revisionAnnotation = "deployment.kubernetes.io/revision"

func judgeDeployment(deployment *unstructured.Unstructured) verdict {
	v := judgeByKstatus(deployment)
	if v.state != Healthy && isSet(deployment, "spec", "paused") {
		return verdict{Settled, "it is paused"}
	}
	deadline := conditionOf(deployment, "Progressing")
	switch {
	case v.state != Failed:
		return v
	case deadline.updated.Before(changedAt(deployment)): // the controller leaves it until there is progress
		return progressing("it has made no progress since its last change")
	}
	return verdict{Failed, "its progress deadline has passed (" + deadline.reason + ")"}
}

// judgeStatefulSet waits for the Pods of an OnDelete set, which kstatus does not, and tells a
// partition that holds Pods back from a finished rollout.
func judgeStatefulSet(set *unstructured.Unstructured) verdict {
	v := judgeByKstatus(set)
	if v.state != Healthy {
		return v
	}
	ready := numberAt(set, "status", "readyReplicas")
	wanted := numberAt(set, "spec", "replicas")
	if ready < wanted {
		return progressing("Ready: %d/%d", ready, wanted)
	}
	if held := heldBack(kindStatefulSet, set); held != "" {
		return verdict{Settled, held}
	}
	return v
}

// podCounts are a DaemonSet's or a StatefulSet's Pods, by its status.
type podCounts struct{ wanted, existing, updated int64 }

func countPods(kind string, set *unstructured.Unstructured) podCounts {
	if kind == kindDaemonSet {
		return podCounts{
			wanted:   numberAt(set, "status", "desiredNumberScheduled"),
			existing: numberAt(set, "status", "currentNumberScheduled"),
			updated:  numberAt(set, "status", "updatedNumberScheduled"),
		}
	}
	return podCounts{
		wanted:   numberAt(set, "spec", "replicas"),
		existing: numberAt(set, "status", "replicas"),
		updated:  numberAt(set, "status", "updatedReplicas"),
	}
}

// heldBack says why a workload's controller leaves old Pods and has nothing more to do, or returns "".
func heldBack(kind string, set *unstructured.Unstructured) string {
	pods := countPods(kind, set)
	old := pods.existing - pods.updated
	if old <= 0 || pods.existing != pods.wanted {
		return ""
	}
	switch {
	case textAt(set, "spec", "updateStrategy", "type") == "OnDelete":
		return fmt.Sprintf("%d of %d Pods stay old until they are deleted (OnDelete)", old, pods.wanted)
	case old <= numberAt(set, "spec", "updateStrategy", "rollingUpdate", "partition"):
		return fmt.Sprintf("%d of %d Pods stay old, below its partition", old, pods.wanted)
	}
	return ""
}

// lacksPods reports whether a workload's controller may be trying to create a Pod.
func (f finding) lacksPods() bool {
	kind := kindOf(f.id)
	switch kind {
	case kindDeployment:
		return conditionOf(f.podOwner(), "ReplicaFailure").isTrue()
	case kindJob:
		return numberAt(f.live, "status", "active") == 0
	default:
		pods := countPods(kind, f.live)
		canSurge := kind == kindDaemonSet && pods.updated < pods.wanted
		return pods.existing < pods.wanted || canSurge
	}
}

// podOwner returns the object that creates a workload's current Pods, as far as it is known.
func (f finding) podOwner() *unstructured.Unstructured {
	if f.replicaSet != nil {
		return f.replicaSet
	}
	return f.live
}

// owns reports whether a Pod that matches a workload's selector is its own.
func (f finding) owns(pod *corev1.Pod) bool {
	if kindOf(f.id) != kindDeployment {
		return metav1.IsControlledBy(pod, f.live)
	}
	owner := metav1.GetControllerOf(pod)
	return owner != nil && owner.Name == f.id.Name+"-"+pod.Labels[appsv1.DefaultDeploymentUniqueLabelKey]
}

// isCurrent reports whether one of a workload's Pods was made from its present template.
func (f finding) isCurrent(pod *corev1.Pod) bool {
	switch kindOf(f.id) {
	case kindDeployment:
		return metav1.IsControlledBy(pod, f.podOwner())
	case kindStatefulSet:
		return pod.Labels[appsv1.StatefulSetRevisionLabel] == textAt(f.live, "status", "updateRevision")
	case kindDaemonSet:
		return pod.Labels["pod-template-generation"] == f.live.GetAnnotations()[appsv1.DeprecatedTemplateGeneration]
	}
	return true
}

// isFinalRefusal reports whether the server will go on refusing a Pod until someone changes it or the
// rules. A webhook that is down, an account or a class that is absent and a full quota all may pass.
func isFinalRefusal(message string) bool {
	mentions := func(texts ...string) bool {
		return slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(message, text) })
	}
	if mentions("failed calling webhook", "failed to configure") { // the latter: a policy's parameters are absent
		return false
	}
	return mentions(
		"violates PodSecurity",
		"denied the request", // a webhook
		"denied request",     // a policy
		" is invalid: ",
		"must specify",                           // resources, under a quota
		" usage per Container", " usage per Pod", // a LimitRange
	)
}

// refusalReason returns what a refusal says, without the Pod's name, which differs with each attempt.
func refusalReason(message string) string {
	return regexp.MustCompile(`^(.*Error creating: )?(.*?[Pp]ods? "[^"]*" is (forbidden: )?)?`).
		ReplaceAllString(message, "")
}
