package health

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/fluxcd/cli-utils/pkg/kstatus/status"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/model/steps"
)

// The kinds that have rules of their own, as kindOf names them.
const (
	kindPod         = "/Pod"
	kindClaim       = "/PersistentVolumeClaim"
	kindDeployment  = "apps/Deployment"
	kindStatefulSet = "apps/StatefulSet"
	kindDaemonSet   = "apps/DaemonSet"
	kindJob         = "batch/Job"
)

func kindOf(id kube.ID) string { return id.Group + "/" + id.Kind }

// verdict is a state, and the reason for it.
type verdict struct {
	state   State
	message string
}

func progressing(format string, args ...any) verdict {
	return verdict{Progressing, fmt.Sprintf(format, args...)}
}

// finding is a verdict on one object, and what it rests on.
type finding struct {
	verdict
	id kube.ID
	// live is nil if the object is Absent or Unknown.
	live *unstructured.Unstructured
	// err is why it is Unknown.
	err error
	// replicaSet is a Deployment's current one, or nil.
	replicaSet *unstructured.Unstructured
	// pod is the Pod that holds the object up, if one does.
	pod *podProblem
	// refused is true if its controller could not create a Pod.
	refused bool
}

func (f finding) report() Report {
	return Report{ID: f.id, State: f.state, Message: forDisplay(f.message)}
}

// judgeObject says what an object's own fields tell of it.
func judgeObject(id kube.ID, live *unstructured.Unstructured) verdict {
	if live.GetDeletionTimestamp() != nil {
		return progressing("it is being deleted")
	}
	switch kindOf(id) {
	case kindJob:
		return judgeJob(live)
	case kindPod:
		return judgePod(live)
	case kindDeployment:
		return judgeDeployment(live)
	case kindStatefulSet:
		return judgeStatefulSet(live)
	case kindClaim:
		return judgeClaim(live)
	}
	return judgeByKstatus(live)
}

func judgeByKstatus(live *unstructured.Unstructured) verdict {
	result, err := status.Compute(live)
	switch {
	case err != nil:
		return progressing("its status cannot be read: %v", err)
	case result.Status == status.CurrentStatus:
		return verdict{state: Healthy}
	case result.Status == status.FailedStatus && stalledBeforeChange(live):
		return progressing("it was stalled before its last change: %s", result.Message)
	case result.Status == status.FailedStatus:
		return verdict{Failed, result.Message}
	case isStale(live):
		return progressing("its controller has not seen the change yet")
	}
	return progressing("%s", cmp.Or(result.Message, "it is not ready"))
}

// stalledBeforeChange goes by time for a resource whose status names no generation.
func stalledBeforeChange(live *unstructured.Unstructured) bool {
	stalled := conditionOf(live, "Stalled")
	if stalled.stale || stalled.updated.IsZero() || numberAt(live, "status", "observedGeneration") != 0 {
		return stalled.stale
	}
	return stalled.updated.Before(changedAt(live))
}

func judgeJob(job *unstructured.Unstructured) verdict {
	// FailureTarget comes first, while the Job's Pods are still stopping.
	for _, name := range []string{"Failed", "FailureTarget"} {
		if failed := conditionOf(job, name); failed.isTrue() {
			return verdict{Failed, "it failed" + failed.why()}
		}
	}
	switch {
	case conditionOf(job, "Complete").isTrue():
		return verdict{state: Healthy}
	case !isSet(job, "spec", "suspend"):
		return progressing("it has not finished")
	case isHook(job): // what follows a hook counts on its work
		return progressing("the hook is suspended")
	}
	return verdict{Settled, "it is suspended"}
}

func judgePod(pod *unstructured.Unstructured) verdict {
	switch corev1.PodPhase(textAt(pod, "status", "phase")) {
	case corev1.PodSucceeded:
		return verdict{state: Healthy}
	case corev1.PodFailed:
		failure := condition{reason: textAt(pod, "status", "reason"), message: textAt(pod, "status", "message")}
		return verdict{Failed, "it failed" + failure.why()}
	}
	switch {
	case isHook(pod):
		return progressing("it has not finished")
	case conditionOf(pod, "Ready").isTrue():
		return verdict{state: Healthy}
	}
	return progressing("it is not ready")
}

func judgeClaim(claim *unstructured.Unstructured) verdict {
	switch corev1.PersistentVolumeClaimPhase(textAt(claim, "status", "phase")) {
	case corev1.ClaimBound:
		return verdict{state: Healthy}
	case corev1.ClaimLost:
		return verdict{Failed, "it has lost its volume"}
	}
	return progressing("it is not bound")
}

// mayAwaitConsumer reports whether an unbound claim has neither a volume nor a Pod that was scheduled.
func mayAwaitConsumer(claim *unstructured.Unstructured) bool {
	hasConsumer := claim.GetAnnotations()["volume.kubernetes.io/selected-node"] != ""
	return !hasConsumer && textAt(claim, "spec", "volumeName") == "" && claim.GetDeletionTimestamp() == nil
}

func isHook(live *unstructured.Unstructured) bool {
	annotations := live.GetAnnotations()
	return annotations[kube.HookAnnotation] != "" || annotations[steps.HookAnnotation] != ""
}

// isStale reports whether an object's status is that of an earlier generation.
func isStale(live *unstructured.Unstructured) bool {
	observed, found, _ := unstructured.NestedInt64(live.Object, "status", "observedGeneration")
	return found && observed < live.GetGeneration()
}

// changedAt returns when an object was created or last written, its status and scale apart. That is
// by the server's clock, in whole seconds.
func changedAt(live metav1.Object) time.Time {
	changed := live.GetCreationTimestamp().Time
	for _, entry := range live.GetManagedFields() {
		if entry.Subresource == "" && entry.Time != nil {
			changed = later(changed, entry.Time.Time)
		}
	}
	return changed
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

// condition is an item of status.conditions. Its status is empty if the object has none of that type.
type condition struct {
	status, reason, message string
	updated                 time.Time
	// stale is true if it, or else the status, names an earlier generation than the object's.
	stale bool
}

// conditionOf ignores case, as kubectl wait does.
func conditionOf(live *unstructured.Unstructured, name string) condition {
	field, _, _ := unstructured.NestedFieldNoCopy(live.Object, "status", "conditions")
	items, _ := field.([]any)
	for _, item := range items {
		fields, _ := item.(map[string]any)
		c := &unstructured.Unstructured{Object: fields}
		if !strings.EqualFold(textAt(c, "type"), name) {
			continue
		}
		// A time that is left out counts as long ago.
		updated, _ := time.Parse(time.RFC3339, cmp.Or(textAt(c, "lastUpdateTime"), textAt(c, "lastTransitionTime")))
		observed := cmp.Or(numberAt(c, "observedGeneration"), numberAt(live, "status", "observedGeneration"))
		return condition{
			status:  textAt(c, "status"),
			reason:  textAt(c, "reason"),
			message: textAt(c, "message"),
			updated: updated,
			stale:   observed != 0 && observed < live.GetGeneration(),
		}
	}
	return condition{}
}

func (c condition) isTrue() bool { return strings.EqualFold(c.status, "True") }

// why returns the reason and the message, to follow a clause.
func (c condition) why() string {
	var text string
	if c.reason != "" {
		text = " (" + c.reason + ")"
	}
	if c.message != "" {
		text += ": " + c.message
	}
	return text
}

func textAt(live *unstructured.Unstructured, path ...string) string {
	text, _, _ := unstructured.NestedString(live.Object, path...)
	return text
}

func numberAt(live *unstructured.Unstructured, path ...string) int64 {
	number, _, _ := unstructured.NestedInt64(live.Object, path...)
	return number
}

func isSet(live *unstructured.Unstructured, path ...string) bool {
	set, _, _ := unstructured.NestedBool(live.Object, path...)
	return set
}
