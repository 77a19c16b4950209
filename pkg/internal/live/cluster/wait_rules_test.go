package cluster

import (
	"testing"

	"github.com/aicr/aicr/pkg/internal/live/health"
)

func TestWhatAStepWaitsFor(t *testing.T) {
	for name, test := range map[string]struct {
		manifest, mode, phase string
		unconfirmed           bool
		// The flag, the release's install.wait: false, and a step of Namespaces, CRDs or hooks.
		noWait, releaseNoWait, always bool
		want                          bool
	}{
		"created":              {manifest: job, phase: Created, want: true},
		"in sync":              {manifest: job, phase: InSync, want: true},
		"--no-wait":            {manifest: job, phase: Created, noWait: true},
		"install.wait: false":  {manifest: job, phase: Created, releaseNoWait: true},
		"a CRD, --no-wait":     {manifest: crd, phase: Created, noWait: true, want: true},
		"a hook, --no-wait":    {manifest: hookJob, phase: Created, noWait: true, always: true, want: true},
		"a finished hook":      {manifest: hookJob, phase: InSync, always: true},
		"a resumed hook":       {manifest: hookJob, phase: InSync, unconfirmed: true, always: true, want: true},
		"one-time, created":    {manifest: job, mode: oneTime, phase: Created, want: true},
		"one-time, left alone": {manifest: job, mode: oneTime, phase: InSync},
		"one-time, not ready":  {manifest: job, mode: oneTime, phase: InSync, unconfirmed: true, want: true},
	} {
		s := step{release: &release{wait: !test.releaseNoWait}, file: manifestFile{alwaysAwaited: test.always}}
		seen := observation{Object: Object{Phase: test.phase}, unconfirmed: test.unconfirmed}
		wantEqual(t, name, s.mustAwait(desiredIn(t, test.mode, test.manifest), seen, test.noWait), test.want)
	}
}

func TestWhichHooksHaveFailed(t *testing.T) {
	condition := func(fields string) string { return "{status: {conditions: [{" + fields + "}]}}" }
	for live, want := range map[string]bool{
		ours:                         false,
		`{status: {phase: Running}}`: false,
		`{status: {phase: Failed}}`:  true,
		condition(`type: Complete, status: "True"`):      false,
		condition(`type: Failed, status: "False"`):       false,
		condition(`type: Failed, status: "True"`):        true,
		condition(`type: FailureTarget, status: "True"`): true,
	} {
		wantEqual(t, live, hasFailed(liveObject(t, live)), want)
	}
}

func TestASuccessorCountsAsGone(t *testing.T) {
	const deleted, successor = `{metadata: {uid: a}}`, `{metadata: {uid: b}}`
	for live, want := range map[string]bool{absent: true, deleted: false, successor: true} {
		wantEqual(t, live, isGone(liveObject(t, deleted), liveObject(t, live)), want)
	}
}

func TestAFailureLeavesWhatIsStillStartingOpen(t *testing.T) {
	failed := func(name string) health.Report { return health.Report{ID: widgetID(name), State: health.Failed} }
	starting := health.Report{ID: widgetID("b"), State: health.Progressing}
	trouble := &health.Trouble{Report: failed("a"), Others: []health.Report{starting, failed("c")}}
	wantEqual(t, "unready", unreadyIn(trouble), []health.Report{failed("a"), failed("c")})
}

func TestAFailedJobRunsAgainOnceItsTTLHasRemovedIt(t *testing.T) {
	for state, want := range map[health.State]string{health.Failed: Missing, health.Progressing: InSync} {
		o := desiredIn(t, "", ttlJob)
		entry := &Entry{Hash: o.hash}
		recordUnready(entry, o, health.Report{State: state})
		wantEqual(t, string(state), assess(o, nil, entry.Hash, owner{bundle: "lab"}).phase, want)
	}
}
