package cluster

import (
	"context"
	"errors"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/live/health"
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

// unreadyIn returns the objects that a wait found wanting. One that met a failure leaves the rest open.
func unreadyIn(trouble *health.Trouble) []health.Report {
	unready := []health.Report{trouble.Report}
	for _, other := range trouble.Others {
		if other.State == health.Failed || errors.Is(trouble, context.DeadlineExceeded) {
			unready = append(unready, other)
		}
	}
	return unready
}

// recordUnready makes the next run wait for an object again, or run it again.
func recordUnready(entry *Entry, o desired, report health.Report) {
	entry.LastError = notReady
	if o.isHookRun() {
		entry.LastError = report.Message
	}
	if o.hasTTL() && report.State == health.Failed {
		entry.Hash = "" // or it would pass for done once it has vanished
	}
}

// hasFailed reports whether a Job or a Pod has ended badly. A Pod says so in its phase, and a Job in
// its conditions.
func hasFailed(live *unstructured.Unstructured) bool {
	status := yml.From(live.Object["status"])
	for _, condition := range status.Get("conditions").List() {
		isFailure := slices.Contains([]string{"Failed", "FailureTarget"}, condition.Get("type").Str())
		if isFailure && condition.Get("status").Str() == "True" {
			return true
		}
	}
	return status.Get("phase").Str() == "Failed"
}

// isGone reports whether a deleted object has lost its finalizers. live is what now has its name, or nil.
func isGone(deleted, live *unstructured.Unstructured) bool {
	return live == nil || live.GetUID() != deleted.GetUID()
}
