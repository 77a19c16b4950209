package cluster

import (
	"cmp"
	"fmt"
	"testing"

	"github.com/aicr/aicr/pkg/diag"
)

// hookedSteps returns a release of a Namespace, a hook and a ConfigMap that holds the value.
func hookedSteps(t *testing.T, mode, events, value string) []step {
	t.Helper()
	const hook = `{apiVersion: batch/v1, kind: Job, metadata: {name: a, annotations: {bundle.aicr/hook: %q}}}`
	const settings = `{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {v: %s}}`
	manifests := []string{namespace, fmt.Sprintf(hook, events), fmt.Sprintf(settings, value)}
	r := releaseWith(t, release{name: "app", mode: mode}, manifests...)
	r.files[0].alwaysAwaited = true
	r.files[1].alwaysAwaited = true
	return stepsOf(bundle{releases: []*release{r}}, &diag.List{})
}

// playSync plays a sync that gets through so many steps, and reports whether it runs the hook.
func playSync(inv *inventory, steps []step, count int) (ran bool) {
	inv.trackAll(steps)
	for _, o := range objectsOf(steps[:count]) {
		entry := inv.byID[o.id]
		seen := observation{Object: Object{Entry: *entry, Phase: assess(o, nil, entry.Hash, owner{}).phase}}
		ran = ran || o.isHookRun() && seen.Phase != InSync
		entry.Hash = hashAfterApply(o, seen)
		if seen.Phase != InSync {
			inv.confirm(o)
		}
	}
	if count == len(steps) {
		inv.endInstall(steps)
	}
	return ran
}

func TestWhenAHookRuns(t *testing.T) {
	type sync struct {
		mode, value string
		stopsAfter  int
		runs        bool
	}
	for name, test := range map[string]struct {
		events string
		syncs  []sync
	}{
		"with each change": {"pre-upgrade", []sync{
			{value: "a"}, {value: "a"}, {value: "b", runs: true}, {value: "b"}, {value: "a", runs: true},
		}},
		"an install that takes two runs": {"post-upgrade,pre-rollback", []sync{
			{value: "a", stopsAfter: 2}, {value: "b"}, {value: "b"}, {value: "c", runs: true},
		}},
		"an upgrade that takes two runs": {"pre-upgrade", []sync{
			{value: "a"}, {value: "b", stopsAfter: 1}, {value: "b", stopsAfter: 2, runs: true}, {value: "b"},
		}},
		"one-time, and then full": {"pre-upgrade", []sync{
			{mode: oneTime, value: "a"}, {mode: oneTime, value: "b"}, {value: "b", runs: true},
		}},
		"an install hook too": {"pre-install,pre-upgrade", []sync{{value: "a", runs: true}, {value: "b"}}},
	} {
		inv := newInventory()
		for i, s := range test.syncs {
			steps := hookedSteps(t, s.mode, test.events, s.value)
			ran := playSync(inv, steps, cmp.Or(s.stopsAfter, len(steps)))
			wantEqual(t, fmt.Sprintf("%s, sync %d", name, i+1), ran, s.runs)
		}
	}
}

func TestUpgradeHooksOfAnOlderInventory(t *testing.T) {
	for name, test := range map[string]struct {
		confirmed int
		value     string
		runs      bool
	}{
		"unchanged":                       {confirmed: 3, value: "a"},
		"changed":                         {confirmed: 3, value: "b", runs: true},
		"the hook held the first sync up": {confirmed: 1, value: "a"},
	} {
		inv := newInventory()
		for i, o := range objectsOf(hookedSteps(t, "", "pre-upgrade", "a")) {
			entry := inv.track(o)
			if i <= test.confirmed {
				entry.LastChange = "2026-01-02T03:04:05Z"
			}
			if i < test.confirmed {
				entry.Hash = hashOf(o.Object)
			}
		}
		wantEqual(t, name, playSync(inv, hookedSteps(t, "", "pre-upgrade", test.value), 3), test.runs)
	}
}
