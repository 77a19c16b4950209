package rollout

import (
	"context"
	"errors"
	"os"
	"regexp"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/live/releases"
	"github.com/aicr/aicr/pkg/internal/model/plan"
	"github.com/aicr/aicr/pkg/internal/model/record"
)

func wantEqual[T any](t *testing.T, name string, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", name, diff)
	}
}

// revision returns one whose time follows from its number.
func revision(number int, status string) *releases.Revision {
	return &releases.Revision{Number: number, Status: status, Deployed: time.Unix(int64(number), 0)}
}

// at refers to a deployed revision, or for 0 to none.
func at(number int) *record.RunRevision {
	if number == 0 {
		return nil
	}
	return refer(revision(number, "deployed"))
}

func TestDefaultTarget(t *testing.T) {
	sync := func(status string) record.Run { return record.Run{Kind: KindSync, Status: status} }
	back := func(to int, status string) record.Run { return record.Run{Kind: KindRollback, To: to, Status: status} }
	ok := sync(Succeeded)
	without := func(release string) record.Run {
		return record.Run{Kind: KindRollback, To: 1, Status: Succeeded, LeftOut: []string{release}}
	}
	for name, c := range map[string]struct {
		runs []record.Run
		want int
	}{
		"the last sync":          {[]record.Run{ok, ok}, 1},
		"a killed sync":          {[]record.Run{ok, sync(Killed)}, 1},
		"past an atomic failure": {[]record.Run{ok, ok, sync(Undone)}, 1},
		"a second rollback":      {[]record.Run{ok, ok, back(1, Succeeded)}, 0},
		"left out before":        {[]record.Run{ok, ok, without("b")}, 1},
		"left out again":         {[]record.Run{ok, ok, without("a")}, 0},
		"nothing left":           {[]record.Run{ok, back(0, Succeeded)}, Previous},
		"a killed rollback":      {[]record.Run{ok, ok, ok, back(1, Killed)}, 1},
		"a rollback taken back":  {[]record.Run{ok, ok, back(1, Succeeded), back(2, Succeeded)}, 1},
		"through two rollbacks":  {[]record.Run{ok, ok, back(1, Succeeded), ok, back(3, Succeeded)}, 0},
	} {
		var runs []*record.Run
		for i, run := range c.runs {
			run.Number = i + 1
			runs = append(runs, &run)
		}
		wantEqual(t, name, c.want, defaultTarget(runs, func(release string) bool { return release == "b" }))
	}
}

func TestPlanUndo(t *testing.T) {
	change := func(before, after, copyOf int) *record.RunChange {
		return &record.RunChange{Before: at(before), Undo: at(before), After: at(after), CopyOf: at(copyOf)}
	}
	type changes = []*record.RunChange
	restored := &record.RunChange{After: refer(revision(1, "failed"))} // a saved record, and as yet no object
	type planned struct {
		Target, Left  int
		IsInterleaved bool
	}
	for name, c := range map[string]struct {
		changes changes
		want    []planned
	}{
		"two upgrades":         {changes{change(1, 2, 0), change(2, 3, 0)}, []planned{{1, 3, false}}},
		"an install":           {changes{change(0, 1, 0)}, []planned{{0, 1, false}}},
		"a removal":            {changes{change(4, 0, 0)}, []planned{{4, 0, false}}},
		"half brought back":    {changes{change(1, 0, 0), restored}, []planned{{1, 1, false}}},
		"no revision made":     {changes{change(1, 1, 0)}, nil},
		"already undone":       {changes{change(1, 2, 0), change(2, 3, 1)}, nil},
		"installed and gone":   {changes{change(0, 1, 0), change(1, 0, 0)}, nil},
		"a stranger between":   {changes{change(1, 2, 0), change(3, 4, 0)}, []planned{{1, 4, true}}},
		"undone, then changed": {changes{change(1, 3, 1), change(4, 5, 0)}, []planned{{4, 5, false}}},
	} {
		var runs []*record.Run
		for _, change := range c.changes {
			runs = append(runs, &record.Run{Changes: changes{change}})
		}
		var got []planned
		for _, u := range planUndo(runs, copiesIn(runs)) {
			got = append(got, planned{numberOf(u.target()), numberOf(u.left()), u.isInterleaved})
		}
		wantEqual(t, name, c.want, got)
	}
}

func TestSettleClaimsOnlyTheRunsOwnRevisions(t *testing.T) {
	labelled := func(number int, status, run string) *releases.Revision {
		r := revision(number, status)
		r.Labels = map[string]string{runLabel: run}
		return r
	}
	type history = []*releases.Revision
	old := labelled(1, "deployed", "6")
	failed := labelled(2, "failed", "7")
	for name, c := range map[string]struct {
		doing     string
		history   history
		after     int
		hasFailed bool
	}{
		"Helm had not started":      {installing, history{old}, 1, true},
		"Helm was at work":          {installing, history{old, labelled(2, "pending-upgrade", "7")}, 2, true},
		"Helm had finished":         {installing, history{old, labelled(2, "deployed", "7")}, 2, false},
		"a stranger in its place":   {installing, history{old, labelled(2, "deployed", "6")}, 1, true},
		"a stranger after it":       {installing, history{failed, labelled(3, "deployed", "7")}, 2, true},
		"a stranger has removed it": {installing, nil, 1, true},
		"removed":                   {removing, nil, 0, false},
		"a stranger, no rollback":   {rollingBack, history{old, revision(2, "deployed")}, 1, true},
	} {
		change := &record.RunChange{After: at(1), Doing: c.doing, Limit: 1 + revisionsMadeBy(c.doing)}
		settle(change, 7, c.history)
		wantEqual(t, name, []any{c.after, c.hasFailed}, []any{numberOf(change.After), change.Failed})
	}
}

func TestLastGood(t *testing.T) {
	for want, statuses := range map[int][]string{
		0: {"pending-install"},
		1: {"superseded", "failed"},
		2: {"superseded", "deployed", "failed", "pending-upgrade"},
		3: {"failed", "failed", "failed"},
	} {
		var history []*releases.Revision
		for i, status := range statuses {
			history = append(history, revision(i+1, status))
		}
		wantEqual(t, statuses[len(statuses)-1], want, numberOf(refer(lastGood(history))))
	}
}

func TestHistoryLimitReachesTheOldestRevisionNeeded(t *testing.T) {
	wantEqual(t, "limit", 13, historyLimit([]*record.RunChange{{}, {Undo: at(3)}, {Undo: at(14)}}, 15))
}

func TestUndoOrder(t *testing.T) {
	// pair returns the undos of a release and of one that needs it.
	pair := func(target int, isInstalled bool) []*undo {
		var undos []*undo
		for name, labels := range []map[string]string{nil, {"needs.bundle.aicr/a": "true"}} {
			u := &undo{ID: releases.ID{Name: "ab"[name : name+1]}, changes: []*record.RunChange{{Undo: at(target)}}}
			if isInstalled {
				u.latest = &releases.Revision{Labels: labels}
			} else {
				u.saved = &helmRecord{Labels: labels}
			}
			undos = append(undos, u)
		}
		return undos
	}
	wantEqual(t, "rolled back", [][]int{{1}, nil}, undoOrder(pair(1, true)))
	wantEqual(t, "removed", [][]int{{1}, nil}, undoOrder(pair(0, true)))
	wantEqual(t, "brought back", [][]int{nil, {0}}, undoOrder(pair(1, false)))
}

func samplePlan() plan.Plan {
	return plan.Plan{Releases: []plan.Release{
		{Name: "db-pre", Folder: "001-db-pre", Component: "db", Policy: plan.Policy{Declares: []string{"data"}}},
		{Name: "db", Folder: "002-db", Component: "db", Policy: plan.Policy{Needs: []string{"db-pre"}}},
		{Name: "web", Folder: "003-web", Component: "web", Policy: plan.Policy{Needs: []string{"db"}}},
		{Name: "backup", Folder: "004-backup", Component: "backup", Namespace: "data"},
		{Name: "alone", Folder: "005-alone", Component: "alone"},
	}}
}

func TestChooseSteps(t *testing.T) {
	var d diag.List
	chosen := chooseSteps(samplePlan(), []string{"db,003", "5"}, []string{"001-db-pre/"}, &d)
	wantEqual(t, "chosen", []int{1, 2, 4}, chosen)
	wantEqual(t, "diagnostics", 0, len(d))
	chooseSteps(samplePlan(), []string{"wbe"}, nil, &d)
	chooseSteps(samplePlan(), nil, []string{""}, &d)
	wantEqual(t, "unknown names", 2, d.Count(diag.Error))
}

func TestInstallOrderReachesThroughWhatIsLeftOut(t *testing.T) {
	p := samplePlan()
	var states []releases.State
	for _, i := range []int{0, 2, 3, 4} {
		states = append(states, releases.State{ID: releases.IDOf(p.Releases[i]), Release: p.Releases[i]})
	}
	wantEqual(t, "order", [][]int{nil, {0}, {0}, nil}, installOrder(p, states))
	states[3].Unread = []releases.Unread{{NotYet: true}}
	wantEqual(t, "with a Secret to come", []int{0, 1, 2}, installOrder(p, states)[3])
}

func TestWhatIsRetried(t *testing.T) {
	for message, want := range map[string]struct{ Retry, Timeout bool }{
		"failed calling webhook \"a\": connection refused":        {true, false},
		"failed calling webhook \"a\": context deadline exceeded": {true, false},
		"UPGRADE FAILED: context deadline exceeded":               {false, true},
		"pre-upgrade hooks failed: job a failed: BackoffLimit":    {false, false},
		"admission webhook \"a\" denied the request":              {false, false},
		"Service \"a\" is invalid":                                {false, false},
	} {
		err := &scriptError{status: 1, lines: []string{"Error: " + message}}
		got := struct{ Retry, Timeout bool }{isWorthRetrying(err), errors.Is(err, context.DeadlineExceeded)}
		wantEqual(t, message, want, got)
	}
	wantEqual(t, "a script's refusal", false, isWorthRetrying(&scriptError{status: refusedStatus}))
}

func TestPermanentErrorsAreThoseOfTheScripts(t *testing.T) {
	text, err := os.ReadFile("../../deployer/script/sh/lib/steps.sh")
	if err != nil {
		t.Fatal(err)
	}
	scripts := ""
	for _, line := range regexp.MustCompile(`(?m)^permanent\+?='(.*)'$`).FindAllSubmatch(text, -1) {
		scripts += string(line[1])
	}
	wantEqual(t, "pattern", scripts, permanentErrors)
}

func TestAServersWarningLosesItsLogHeader(t *testing.T) {
	const logged = `I1231 02:34:05.189923    2684 warnings.go:107] "Warning: would violate \"restricted\""`
	wantEqual(t, "a warning", `Warning: would violate "restricted"`, withoutLogHeader(logged))
	wantEqual(t, "another line", `"quoted"`, withoutLogHeader(`"quoted"`))
}
