// Package rollout changes the cluster of a Helm bundle: it syncs the releases that differ, records each
// run, and undoes runs.
//
// Helm is only ever started through the bundle's scripts, so there is one install logic. What to do is
// decided in the files named *_rules.go, which need no cluster.
package rollout

import (
	"time"

	"github.com/aicr/aicr/pkg/internal/live/forecast"
	"github.com/aicr/aicr/pkg/internal/live/releases"
)

// Options say what a run may do.
type Options struct {
	// InventoryNamespace holds the Lease and the history. The default is kube-system.
	InventoryNamespace string
	// Tools is a folder that holds script.Tools of the bundle's name. Only Sync reads it.
	Tools string
	// Parallel is how many releases are worked on at once. The default is 4.
	Parallel int
	// Only and Skip name steps as deploy.sh does. For a rollback, they name releases.
	Only, Skip []string

	Prune, Adopt, Recover, Atomic, NoWait, DryRun bool
	// Timeout replaces each release's own.
	Timeout time.Duration
	// Predict, if set, is asked before a sync changes an installed release.
	Predict forecast.Predictor
	// Progress gets one call at a time. The release is empty for a message about the whole run.
	Progress func(release, message string)
}

// The actions of an Outcome. In a dry run, they are what a real one would do.
const (
	Unchanged  = "unchanged"
	Installed  = "installed"
	Upgraded   = "upgraded"
	Repaired   = "repaired"
	Pruned     = "pruned"
	Failed     = "failed"
	Skipped    = "skipped"
	RolledBack = "rolled-back"
	Removed    = "removed"
	// HandedOver has given objects to another release, and is otherwise as it was.
	HandedOver = "handed-over"
)

// Outcome is what a run did to one release.
type Outcome struct {
	// State is how the run found it. A rollback sets only ID, Stored and Reason.
	releases.State
	Action string
	// Revision is the latest one after the run, or 0.
	Revision int
	// Error stays set if the failed release was then rolled back or removed.
	Error string
}

// Result is what a run did.
type Result struct {
	// Run is its number in the history, or 0 if it changed nothing.
	Run      int
	Releases []Outcome
	// Kept are the namespaces, CRDs and volumes that have outlived their place in a release.
	Kept []string
	// NotUndone are the effects that a rollback, or the undoing of an atomic sync, leaves.
	NotUndone []string
}

// The kinds of Run.
const (
	KindSync     = "sync"
	KindRollback = "rollback"
)

// The statuses of a Run, besides Failed.
const (
	Running     = "running"
	Succeeded   = "succeeded"
	Interrupted = "interrupted"
	// Killed ended without recording how.
	Killed = "killed"
	// Undone is an atomic sync that failed, and put everything back.
	Undone = "undone"
)

// Run is one recorded sync or rollback.
type Run struct {
	Number       int
	Kind, Status string
	// To is the run whose result a rollback returned to.
	To int
	// Ended is zero for a run that is Running or was Killed.
	Started, Ended time.Time
	Changes        []Change
}

// Change is what a Run did to one release.
type Change struct {
	releases.ID
	// Action is one of an Outcome's. It is Failed also for a change that a kill cut short.
	Action string
	// From and To are revisions, or 0 where the release is not installed.
	From, To int
}

// Previous, as the target of a rollback, undoes the last run that has not been undone.
const Previous = -1
