package cluster

import (
	"errors"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
)

// notReady is the last error of an object that the next run must wait for again.
const notReady = "it did not become ready"

// mustAwait reports whether a step waits for an object that was applied or found in sync.
func (s step) mustAwait(o desired, seen observation, noWait bool) bool {
	waitsForAll := s.file.alwaysAwaited || (s.release.wait && !noWait)
	if !waitsForAll && !o.IsCRD() {
		return false
	}
	if o.isHookRun() || o.isOneTime() {
		return seen.isPending()
	}
	return true
}

// hookProgress reports whether the wait for a hook is over, and how. live is nil if the hook is gone.
func hookProgress(o desired, live *unstructured.Unstructured) (over bool, failure error) {
	switch {
	case live != nil:
		return hookOutcome(live)
	case o.hasTTL():
		return true, nil
	default:
		return true, errors.New("it was deleted before it had finished")
	}
}

// hookOutcome reports whether a Job or a Pod has ended, and how. A Pod says so in its phase, and a
// Job in its conditions.
func hookOutcome(live *unstructured.Unstructured) (over bool, failure error) {
	status := yml.From(live.Object["status"])
	state := status.Get("phase").Str()
	message := status.Get("message").Str()
	for _, condition := range status.Get("conditions").List() {
		conditionType := condition.Get("type").Str()
		isFinal := conditionType == "Complete" || conditionType == "Failed"
		if isFinal && condition.Get("status").Str() == "True" {
			state = conditionType
			message = condition.Get("message").Str()
		}
	}
	if state == "Failed" {
		return true, errors.New("it failed: " + message)
	}
	return state == "Complete" || state == "Succeeded", nil
}

// isGone reports whether a deleted object has lost its finalizers. live is what now has its name, or nil.
func isGone(deleted, live *unstructured.Unstructured) bool {
	return live == nil || live.GetUID() != deleted.GetUID()
}

// readiness is what a health check has found out about one of its objects.
type readiness string

const (
	seenReady   readiness = "ready"
	seenUnready readiness = "not ready"
	notSeen     readiness = "unknown"
)

// readinessAfter reads the result of a health check. Only one that timed out names all the objects
// that were not ready; one that was stopped, or met a failed object, leaves the others open.
func readinessAfter(err error, id kube.ID) readiness {
	switch {
	case err == nil:
		return seenReady
	case blames(err, id):
		return seenUnready
	case strings.HasPrefix(err.Error(), "timeout waiting for") && !strings.Contains(err.Error(), "can't determine"):
		return seenReady
	default:
		return notSeen
	}
}

// blames reports whether the error of a failed health check names an object. The library has no
// other way of saying which were not ready.
func blames(err error, id kube.ID) bool { return strings.Contains(err.Error(), id.String()+" ") }
