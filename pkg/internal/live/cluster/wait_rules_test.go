package cluster

import (
	"context"
	"errors"
	"testing"

	"github.com/aicr/aicr/pkg/internal/base/kube"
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

func TestHookProgress(t *testing.T) {
	condition := func(fields string) string { return "{status: {conditions: [{" + fields + "}]}}" }
	for name, test := range map[string]struct {
		manifest, live string
		over           bool
		failure        string
	}{
		"no status":      {manifest: hookJob, live: ours},
		"running Pod":    {manifest: hookPod, live: `{status: {phase: Running}}`},
		"succeeded Pod":  {manifest: hookPod, live: `{status: {phase: Succeeded}}`, over: true},
		"complete Job":   {manifest: hookJob, live: condition(`type: Complete, status: "True"`), over: true},
		"not yet failed": {manifest: hookJob, live: condition(`type: Failed, status: "False"`)},
		"suspended Job":  {manifest: hookJob, live: condition(`type: Suspended, status: "True"`)},
		"gone by TTL":    {manifest: ttlJob, live: absent, over: true},
		"deleted": {
			manifest: hookJob, live: absent,
			over: true, failure: "it was deleted before it had finished",
		},
		"failed Pod": {
			manifest: hookPod, live: `{status: {phase: Failed, message: evicted}}`,
			over: true, failure: "it failed: evicted",
		},
		"failed Job": {
			manifest: hookJob, live: condition(`type: Failed, status: "True", message: too many tries`),
			over: true, failure: "it failed: too many tries",
		},
	} {
		over, failure := hookProgress(desiredIn(t, "", test.manifest), liveObject(t, test.live))
		wantEqual(t, name+": over", over, test.over)
		wantEqual(t, name+": failure", errorText(failure), test.failure)
	}
}

func TestASuccessorCountsAsGone(t *testing.T) {
	const deleted, successor = `{metadata: {uid: a}}`, `{metadata: {uid: b}}`
	for live, want := range map[string]bool{absent: true, deleted: false, successor: true} {
		wantEqual(t, live, isGone(liveObject(t, deleted), liveObject(t, live)), want)
	}
}

func TestAFailedHealthCheckBlamesWholeNames(t *testing.T) {
	err := errors.New("timeout waiting for: [Deployment/web/app-db status: 'InProgress']")
	for name, want := range map[string]bool{"app-db": true, "app": false} {
		id := kube.ID{Group: "apps", Kind: "Deployment", Namespace: "web", Name: name}
		wantEqual(t, name, blames(err, id), want)
	}
}

func TestWhatAHealthCheckSaysOfAnObject(t *testing.T) {
	for name, test := range map[string]struct {
		err  error
		want readiness
	}{
		"it passed":          {want: seenReady},
		"it timed out":       {errors.New("timeout waiting for: [Widget/web/a status: 'InProgress']"), seenUnready},
		"another timed out":  {errors.New("timeout waiting for: [Widget/web/b status: 'InProgress']"), seenReady},
		"it was not reached": {errors.New("timeout waiting for: [can't determine status for Widget/web/a]"), notSeen},
		"another failed":     {errors.New("failed early: [Widget/web/b status: 'Failed']"), notSeen},
		"an interrupt":       {context.Canceled, notSeen},
	} {
		wantEqual(t, name, readinessAfter(test.err, widgetID("a")), test.want)
	}
}
