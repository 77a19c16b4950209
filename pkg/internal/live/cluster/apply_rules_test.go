package cluster

import (
	"errors"
	"fmt"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

func TestAssess(t *testing.T) {
	// What the inventory says was last applied. The default is nothing.
	const this, older = "this manifest", "an older manifest"
	inSync := assessment{phase: InSync}
	missing := assessment{phase: Missing}
	drifted := assessment{phase: Drifted}
	diffed := assessment{phase: InSync, needsDiff: true}
	noLabel := assessment{phase: Foreign, reason: "it has no bundle label"}
	othersLabel := assessment{phase: Foreign, reason: "it belongs to bundle other"}
	deleting := assessment{phase: Missing, reason: "it is being deleted"}

	for name, test := range map[string]struct {
		manifest, mode, live, applied string
		adopt                         bool
		want                          assessment
	}{
		"new":             {manifest: configMap, want: missing},
		"deleted by hand": {manifest: configMap, applied: this, want: missing},
		"ours":            {manifest: configMap, live: ours, applied: this, want: diffed},
		"ours, unlisted":  {manifest: configMap, live: ours, want: diffed},
		"being deleted":   {manifest: configMap, live: oursTerminating, applied: this, want: deleting},

		"unlabelled":             {manifest: configMap, live: unlabelled, want: noLabel},
		"listed, label removed":  {manifest: configMap, live: unlabelled, applied: this, want: noLabel},
		"adopted":                {manifest: configMap, live: unlabelled, adopt: true, want: diffed},
		"another's":              {manifest: configMap, live: theirs, want: othersLabel},
		"another's, to adopt":    {manifest: configMap, live: theirs, adopt: true, want: othersLabel},
		"another's, and deleted": {manifest: configMap, live: theirsTerminating, want: othersLabel},

		"one-time, new":              {manifest: configMap, mode: oneTime, want: missing},
		"one-time, changed":          {manifest: configMap, mode: oneTime, live: ours, applied: older, want: inSync},
		"one-time, another's":        {manifest: configMap, mode: oneTime, live: theirs, want: inSync},
		"one-time, being deleted":    {manifest: configMap, mode: oneTime, live: oursTerminating, want: inSync},
		"one-time, deleted":          {manifest: configMap, mode: oneTime, applied: this, want: inSync},
		"one-time, deleted, changed": {manifest: configMap, mode: oneTime, applied: older, want: missing},

		"shared Namespace":           {manifest: namespace, live: theirs, want: diffed},
		"implied Namespace":          {manifest: impliedNamespace, live: unlabelled, want: inSync},
		"implied Namespace, deleted": {manifest: impliedNamespace, mode: oneTime, applied: this, want: missing},

		"hook, new":                 {manifest: hookJob, want: missing},
		"hook, done":                {manifest: hookJob, live: ours, applied: this, want: inSync},
		"hook, cleaned up":          {manifest: hookJob, applied: this, want: inSync},
		"hook Pod, cleaned up":      {manifest: hookPod, applied: this, want: inSync},
		"hook ConfigMap, deleted":   {manifest: hookConfigMap, applied: this, want: missing},
		"hook, changed":             {manifest: hookJob, live: ours, applied: older, want: drifted},
		"hook, unfinished":          {manifest: hookJob, live: ours, want: drifted},
		"hook, another's":           {manifest: hookJob, live: theirs, want: othersLabel},
		"one-time hook, changed":    {manifest: hookJob, mode: oneTime, live: ours, applied: older, want: inSync},
		"one-time hook, unfinished": {manifest: hookJob, mode: oneTime, live: ours, want: drifted},

		"Job, deleted":             {manifest: job, applied: this, want: missing},
		"Job with a TTL, gone":     {manifest: ttlJob, applied: this, want: inSync},
		"Job with a TTL, changed":  {manifest: ttlJob, applied: older, want: missing},
		"Job with a TTL, expiring": {manifest: ttlJob, live: oursTerminating, applied: this, want: diffed},
	} {
		o := desiredIn(t, test.mode, test.manifest)
		hashes := map[string]string{this: o.hash, older: "0123456789abcdef"}
		got := assess(o, liveObject(t, test.live), hashes[test.applied], owner{bundle: "lab", adopt: test.adopt})
		wantEqual(t, name, got, test.want)
	}
}

func TestActionFor(t *testing.T) {
	started := fmt.Sprintf("annotations: {bundle.aicr/hash: %q}", desiredIn(t, "", hookJob).hash)
	running := "{metadata: {" + started + "}}"
	succeeded := "{metadata: {" + started + "}, status: {phase: Succeeded}}"
	failed := "{metadata: {" + started + "}, status: {phase: Failed}}"
	deleted := "{metadata: {" + started + `, deletionTimestamp: "2026-01-02T03:04:05Z"}}`

	for name, test := range map[string]struct {
		manifest, phase, live string
		immutable             bool
		want                  action
	}{
		"in sync":          {manifest: configMap, phase: InSync, live: ours, want: leaveAlone},
		"in sync, gone":    {manifest: hookJob, phase: InSync, want: leaveAlone},
		"foreign":          {manifest: configMap, phase: Foreign, live: theirs, want: leaveAlone},
		"foreign hook":     {manifest: hookJob, phase: Foreign, live: theirs, want: leaveAlone},
		"missing":          {manifest: configMap, phase: Missing, want: create},
		"being deleted":    {manifest: configMap, phase: Missing, live: oursTerminating, want: recreate},
		"drifted":          {manifest: job, phase: Drifted, live: ours, want: update},
		"immutable":        {manifest: job, phase: Drifted, live: ours, immutable: true, want: replace},
		"new hook":         {manifest: hookJob, phase: Missing, want: create},
		"changed hook":     {manifest: hookJob, phase: Drifted, live: ours, want: rerunHook},
		"running hook":     {manifest: hookJob, phase: Drifted, live: running, want: resumeHook},
		"unrecorded hook":  {manifest: hookJob, phase: Drifted, live: succeeded, want: resumeHook},
		"failed hook":      {manifest: hookJob, phase: Drifted, live: failed, want: rerunHook},
		"terminating hook": {manifest: hookJob, phase: Drifted, live: deleted, want: rerunHook},
	} {
		seen := observation{
			Object:    Object{Phase: test.phase},
			live:      liveObject(t, test.live),
			immutable: test.immutable,
		}
		wantEqual(t, name, actionFor(desiredIn(t, "", test.manifest), seen), test.want)
	}
}

func TestAnObjectIsRecordedOnlyOnceItsWaitHasSucceeded(t *testing.T) {
	for name, test := range map[string]struct {
		manifest, phase                string
		awaited, unconfirmed, recorded bool
	}{
		"created, not awaited": {manifest: job, phase: Created, recorded: true},
		"created":              {manifest: job, phase: Created, awaited: true},
		"left by an interrupt": {manifest: job, phase: InSync, awaited: true, unconfirmed: true},
		"in sync":              {manifest: job, phase: InSync, awaited: true, recorded: true},
		"it may vanish":        {manifest: ttlJob, phase: Created, awaited: true, recorded: true},
		"started hook":         {manifest: hookJob, phase: Created},
		"resumed hook":         {manifest: hookJob, phase: InSync, unconfirmed: true},
		"finished hook":        {manifest: hookJob, phase: InSync, recorded: true},
	} {
		o := desiredIn(t, "", test.manifest)
		seen := observation{Object: Object{Phase: test.phase}, awaited: test.awaited, unconfirmed: test.unconfirmed}
		wantEqual(t, name, hashAfterApply(o, seen) == o.hash, test.recorded)
	}
}

func TestWhatAnEarlierRunLeftUnconfirmed(t *testing.T) {
	for name, test := range map[string]struct {
		entry Entry
		live  string
		want  bool
	}{
		"confirmed":           {entry: Entry{Hash: "a"}, live: ours},
		"the run was stopped": {live: ours, want: true},
		"the wait failed":     {entry: Entry{Hash: "a", LastError: notReady}, live: ours, want: true},
		"never applied":       {live: absent},
		"it was there before": {live: unlabelled},
	} {
		wantEqual(t, name, isUnconfirmed(test.entry, liveObject(t, test.live), owner{bundle: "lab"}), test.want)
	}
}

func TestWhoseHashIsClearedBeforeAWrite(t *testing.T) {
	for name, test := range map[string]struct {
		manifest, mode, hash string
		want                 bool
	}{
		"one-time":      {manifest: configMap, mode: oneTime, hash: "a", want: true},
		"one-time, new": {manifest: configMap, mode: oneTime},
		"a hook":        {manifest: hookJob, hash: "a", want: true},
		"full":          {manifest: configMap, hash: "a"},
	} {
		wantEqual(t, name, mustClearHash(desiredIn(t, test.mode, test.manifest), Entry{Hash: test.hash}), test.want)
	}
}

func TestWhatServerErrorsMean(t *testing.T) {
	jobs := schema.GroupResource{Group: "batch", Resource: "jobs"}
	for name, test := range map[string]struct {
		err               error
		transient, blocks bool
	}{
		"none":           {},
		"unknown kind":   {err: &meta.NoKindMatchError{}, transient: true, blocks: true},
		"unavailable":    {err: apierrors.NewServiceUnavailable("starting"), transient: true, blocks: true},
		"throttled":      {err: apierrors.NewTooManyRequests("slow down", 1), transient: true, blocks: true},
		"webhook down":   {err: errors.New(`failed calling webhook "a"`), transient: true, blocks: true},
		"bad request":    {err: apierrors.NewBadRequest("no image"), blocks: true},
		"forbidden":      {err: apierrors.NewForbidden(jobs, "a", errors.New("no role")), blocks: true},
		"quota is full":  {err: apierrors.NewForbidden(jobs, "a", errors.New("exceeded quota: jobs"))},
		"exists already": {err: apierrors.NewAlreadyExists(jobs, "a")},
	} {
		wantEqual(t, name+": isTransient", isTransient(test.err), test.transient)
		wantEqual(t, name+": blocksReplacement", blocksReplacement(test.err), test.blocks)
	}
}
