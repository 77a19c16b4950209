package cluster

import (
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// assessment is the phase of an object, as far as it can be told without a dry run.
type assessment struct {
	phase  string
	reason string
	// needsDiff is true if the object is in sync only as long as a dry run finds no change.
	needsDiff bool
}

// assess compares an object of the bundle with the live one, which is nil if there is none.
// appliedHash is the inventory's hash of the manifest that was last dealt with.
func assess(o desired, live *unstructured.Unstructured, appliedHash string, us owner) assessment {
	if idle, reason := isIdleUpgradeHook(o, live, appliedHash); idle {
		return assessment{phase: InSync, reason: reason}
	}
	applied := appliedHash == o.hash
	if live == nil {
		if !applied || o.mustPersist() || o.isImplied() {
			return assessment{phase: Missing}
		}
		return assessment{phase: InSync}
	}
	if isTerminating(live) && o.mustPersist() && us.owns(live) {
		return assessment{phase: Missing, reason: "it is being deleted"}
	}
	// Even in one-time mode, a hook is not over until it has succeeded once.
	hookNeverSucceeded := o.isHookRun() && appliedHash == ""
	if o.isImplied() || (o.isOneTime() && !hookNeverSucceeded) {
		return assessment{phase: InSync}
	}
	if !o.IsNamespace() && !us.mayClaim(live) {
		return assessment{phase: Foreign, reason: whyForeign(live)}
	}
	if o.isHookRun() && !applied {
		return assessment{phase: Drifted}
	}
	return assessment{phase: InSync, needsDiff: !o.isHookRun()}
}

func isTerminating(live *unstructured.Unstructured) bool { return live.GetDeletionTimestamp() != nil }

// observation is what a run knows of one object of the bundle.
type observation struct {
	Object
	// live is nil if the cluster does not have the object.
	live *unstructured.Unstructured
	// immutable is true if the dry run found that it cannot be changed in place.
	immutable bool
	// unconfirmed is true if an earlier run applied it, and did not see it become ready or succeed.
	unconfirmed bool
	// awaited is true if this run's step waits for it.
	awaited bool
}

// isUnconfirmed reports whether a live object was applied by a run that did not see it become ready,
// however that run ended.
func isUnconfirmed(entry Entry, live *unstructured.Unstructured, us owner) bool {
	return live != nil && (entry.LastError == notReady || (entry.Hash == "" && us.owns(live)))
}

// action is what a sync does to an object of the bundle.
type action string

const (
	leaveAlone action = "leave alone"
	create     action = "create"
	update     action = "update"
	// recreate waits for a deletion that is under way, and replace deletes the object itself.
	recreate action = "recreate"
	replace  action = "replace"
	// rerunHook replaces a hook that has changed or failed, and resumeHook waits for an earlier run's.
	rerunHook  action = "rerun hook"
	resumeHook action = "resume hook"
)

// actionFor returns what brings an object in sync.
func actionFor(o desired, seen observation) action {
	switch {
	case seen.Phase == InSync, seen.Phase == Foreign:
		return leaveAlone
	case seen.live == nil:
		return create
	case seen.Phase == Missing:
		return recreate
	case o.isHookRun() && canResumeHook(o, seen.live):
		return resumeHook
	case o.isHookRun():
		return rerunHook
	case seen.immutable:
		return replace
	default:
		return update
	}
}

func (a action) deletesFirst() bool { return a == replace || a == rerunHook }

// reason says what an action does that a diff does not show, or returns "".
func (a action) reason() string {
	switch a {
	case replace:
		return "it is deleted and created again, since the change cannot be made in place"
	case rerunHook:
		return "the hook is deleted and run again"
	case resumeHook:
		return "an earlier sync started the hook, and has not seen it succeed"
	}
	return ""
}

// mustClearHash reports whether the inventory must drop an object's hash before the object is
// written. A run that is killed would otherwise leave the new object passing for the old, finished one.
func mustClearHash(o desired, entry Entry) bool { return entry.Hash != "" && !o.mustPersist() }

// canResumeHook reports whether a live hook was started from this manifest, and has succeeded or still may.
func canResumeHook(o desired, live *unstructured.Unstructured) bool {
	return !hasFailed(live) && !isTerminating(live) && live.GetAnnotations()[hashAnnotation] == o.hash
}

// isPending reports whether an object was applied, by this run or an earlier one, and is not known to be ready.
func (seen observation) isPending() bool { return seen.Phase != InSync || seen.unconfirmed }

// hashAfterApply returns the inventory's hash of an object that was applied or found in sync.
func hashAfterApply(o desired, seen observation) string {
	if o.isUpgradeHook() && !seen.isPending() {
		return seen.Hash // it has not run, so what it last ran for stands
	}
	isChecked := o.isHookRun() || (seen.awaited && !o.hasTTL())
	if isChecked && seen.isPending() {
		return "" // it counts as done only once the wait for it has succeeded
	}
	return o.hash
}

// errorAfterApply returns the last error of an object that was applied or found in sync. One that did
// not become ready stays so until the wait says otherwise.
func errorAfterApply(seen observation) string {
	if seen.awaited && seen.LastError == notReady {
		return notReady
	}
	return ""
}

// isTransient reports whether an apply may have failed because a kind or a webhook that an earlier
// step brings is still coming up.
func isTransient(err error) bool {
	if err == nil {
		return false
	}
	serverBusy := apierrors.IsServiceUnavailable(err) || apierrors.IsTooManyRequests(err)
	return serverBusy || meta.IsNoMatchError(err) || strings.Contains(err.Error(), "failed calling webhook")
}

// blocksReplacement reports whether the error of a dry-run create would still be there once the
// object's predecessor is gone.
func blocksReplacement(err error) bool {
	quotaFull := apierrors.IsForbidden(err) && strings.Contains(err.Error(), "exceeded quota")
	return err != nil && !quotaFull && !apierrors.IsAlreadyExists(err)
}
