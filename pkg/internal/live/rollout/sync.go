package rollout

import (
	"cmp"
	"context"
	"slices"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/live/conn"
	"github.com/aicr/aicr/pkg/internal/live/releases"
	"github.com/aicr/aicr/pkg/internal/model/plan"
	"github.com/aicr/aicr/pkg/internal/model/record"
)

// syncer is a session that has a bundle.
type syncer struct {
	*session
	bundle releases.Bundle
	// chosen are the places in the plan of the releases to run, and states is how each was found. Their
	// outcomes come first in the result, and then those of the stale releases.
	chosen        []int
	states, stale []releases.State
	// namespaces are those that were there at the start.
	namespaces map[string]metav1.ObjectMeta

	creatingMu sync.Mutex
	// creating holds the namespaces that a running install is about to create.
	creating map[string]bool
}

// Sync installs the releases that differ from the bundle. It returns what it did, also when it then failed.
func Sync(ctx context.Context, c *conn.Conn, b releases.Bundle, o Options) (Result, diag.List) {
	// A step waits so long for the Secret that an earlier one has asked an operator for, as under deploy.sh.
	env := slices.Concat([]string{"AICR_SECRET_WAIT=120"}, b.Env)
	tools := releases.Bundle{Plan: plan.Plan{Name: b.Plan.Name}, Dir: o.Tools, Env: env}
	s := &syncer{session: newSession(c, tools, o), bundle: b, creating: map[string]bool{}}
	s.owner = releases.Owner{Plan: b.Plan, Adopt: o.Adopt}
	s.chosen = chooseSteps(b.Plan, o.Only, o.Skip, &s.d)
	if o.Prune && !b.Plan.Named {
		s.d.Errorf(diag.At("--prune"), "two unnamed bundles cannot be told apart, so nothing can be pruned").
			WithClass(diag.Usage).WithHint("build the bundle with --name")
	}
	if !s.d.HasErrors() {
		s.withHistory(ctx, s.sync)
	}
	return s.finish()
}

func (s *syncer) sync(ctx, held context.Context) {
	if !s.observe(ctx) {
		return
	}
	if err := s.preflight(ctx); err != nil {
		s.fail(ctx, "cannot check the cluster", err)
	}
	if s.DryRun {
		s.predict(ctx)
		s.preview()
		return
	}
	if s.d.HasErrors() || s.hasWork() && !s.checkPrograms(ctx) {
		return
	}
	s.render(ctx)
	s.predict(ctx)
	if s.d.HasErrors() {
		return
	}
	s.journal.prepare(KindSync, 0)
	s.apply(ctx)
	isUndoing := s.Atomic && s.journal.hasBegun() && !conn.IsLeaseLost(held)
	if conn.IsStopped(ctx) && isUndoing {
		conn.Stopped(ctx, &s.d)
	} else {
		conn.ReportStop(ctx, &s.d)
	}
	status := s.status(ctx)
	if status != Succeeded && isUndoing && s.undoRun(held) {
		status = Undone
	}
	s.endRun(held, status)
}

// observe finds out how the releases stand, and reports whether it could.
func (s *syncer) observe(ctx context.Context) bool {
	isChosen := map[string]bool{}
	for _, i := range s.chosen {
		isChosen[s.bundle.Plan.Releases[i].Name] = true
	}
	only := func(r plan.Release) bool { return isChosen[r.Name] }
	states, d := s.compare(ctx, only, s.DryRun)
	s.d.Add(d)
	if states == nil {
		return false
	}
	// What keeps a release from being compared, such as a broken webhook, may be what this run cures.
	for _, e := range d {
		if e.Severity == diag.Error && !s.DryRun {
			e.Severity = diag.Warning
			e.WithHint("it is taken for changed")
		}
	}
	s.states = states[:len(s.chosen)]
	s.stale = states[len(s.chosen):]
	for _, state := range states {
		outcome := Outcome{State: state, Action: Skipped, Revision: numberOf(refer(state.Stored))}
		s.result.Releases = append(s.result.Releases, outcome)
	}
	return true
}

func (s *syncer) compare(ctx context.Context, only func(plan.Release) bool, diff bool) ([]releases.State, diag.List) {
	options := releases.Options{Only: only, Diff: diff, Adopt: s.Adopt, HandedOver: s.owner.HandedOver}
	return releases.Observe(ctx, s.conn, s.bundle, options)
}

// render fills in the Contents of the releases that change, as a dry run has them. A first install and a
// repair need none. What goes wrong here, the release's own step finds and reports.
func (s *syncer) render(ctx context.Context) {
	changes := map[string]bool{}
	isUpgrade := slices.ContainsFunc(s.stale, s.isToPrune)
	for _, state := range s.states {
		changes[state.Name] = state.Phase == releases.Changed || state.Phase == releases.Missing
		mayReceive := state.Phase == releases.Missing && len(s.stale)+len(s.owner.HandedOver) > 0
		isUpgrade = isUpgrade || state.Phase == releases.Changed || mayReceive
	}
	if !isUpgrade {
		return
	}
	rendered, _ := s.compare(ctx, func(r plan.Release) bool { return changes[r.Name] }, true)
	for _, states := range [][]releases.State{s.states, s.stale} {
		for i, state := range states {
			at := slices.IndexFunc(rendered, func(r releases.State) bool { return r.ID == state.ID })
			if at >= 0 && rendered[at].Phase == state.Phase {
				states[i] = rendered[at]
			}
		}
	}
}

func (s *syncer) hasWork() bool {
	differs := func(state releases.State) bool { return state.Phase != releases.InSync }
	return slices.ContainsFunc(s.states, differs) || slices.ContainsFunc(s.stale, s.isToPrune)
}

// preview says what a real run would do, and where it would fail.
func (s *syncer) preview() {
	for i := range s.result.Releases {
		outcome := &s.result.Releases[i]
		switch {
		case outcome.Phase == releases.Stale && s.isToPrune(outcome.State):
			outcome.Action = Pruned
		case outcome.Phase != releases.Stale && outcome.Phase != releases.Foreign:
			outcome.Action = actionFor(outcome.State)
		}
	}
}

// apply hands objects over, and runs the steps between the pruning of moved releases and that of the others.
func (s *syncer) apply(ctx context.Context) {
	for _, state := range s.states {
		s.setMasker(state.ID, state.Masker())
	}
	made, err := s.handOver(ctx, releases.Parties(s.bundle.Plan, slices.Concat(s.states, s.stale)))
	for id, latest := range made {
		outcome := s.outcomeOf(id)
		outcome.Action = HandedOver
		outcome.Revision = numberOf(refer(latest))
	}
	if err != nil {
		if !conn.IsStopped(ctx) {
			s.failRelease(diag.Pos{}, "cannot hand objects over", err)
		}
		return
	}
	// An old release and its moved successor would both claim the cluster-scoped objects.
	hasMoved := func(stale releases.State) bool { return s.successorOf(stale) >= 0 }
	s.prune(ctx, hasMoved)
	if s.d.HasErrors() {
		return
	}
	schedule(installOrder(s.bundle.Plan, s.states), s.Parallel, func(i int, isEarly bool) verdict {
		return s.runStep(ctx, &s.result.Releases[i], isEarly)
	})
	if !s.d.HasErrors() {
		s.prune(ctx, func(stale releases.State) bool { return !hasMoved(stale) })
	}
}

func (s *syncer) prune(ctx context.Context, isDue func(releases.State) bool) {
	var ids []releases.ID
	for _, stale := range s.stale {
		if s.isToPrune(stale) && isDue(stale) {
			ids = append(ids, stale.ID)
		}
	}
	if len(ids) == 0 || ctx.Err() != nil {
		return
	}
	scripts := s.bundle // which knows where a moved release has gone
	if !hasLibrary(scripts) {
		scripts = s.tools
	}
	left, err := s.remove(ctx, scripts, Pruned, ids...)
	for _, id := range ids {
		outcome := s.outcomeOf(id)
		if slices.Contains(left, id) {
			outcome.Action = Failed
			outcome.Error = err.Error()
			continue
		}
		outcome.Action = Pruned
		outcome.Revision = 0
	}
	if err != nil && !conn.IsStopped(ctx) {
		s.failRelease(diag.Pos{}, "not every old release could be pruned", err)
	}
}

func (s *syncer) outcomeOf(id releases.ID) *Outcome {
	return &s.result.Releases[slices.IndexFunc(s.result.Releases, func(o Outcome) bool { return o.ID == id })]
}

// undoRun puts back what the current run has changed, and reports whether that is all of it.
func (s *syncer) undoRun(held context.Context) bool {
	s.say("", "Undoing this run")
	run := s.journal.current
	errorsBefore := s.d.Count(diag.Error)
	for _, c := range run.Changes {
		if c.Doing == "" {
			continue
		}
		if _, err := s.end(held, idOf(c)); err != nil {
			s.failRelease(diag.Pos{}, "cannot undo "+describe(idOf(c)), err)
		}
	}
	s.reportLasting(run.Changes)
	known := copiesIn(s.journal.past)
	planned := planUndo([]*record.Run{run}, known)
	isLeft := map[releases.ID]bool{}
	for _, u := range planned {
		isLeft[u.ID] = true
	}
	for _, undone := range s.undoAll(held, s.locateAll(held, planned, known)) {
		outcome := s.outcomeOf(undone.ID)
		outcome.Action = undone.Action
		outcome.Revision = undone.Revision
		outcome.Error = cmp.Or(outcome.Error, undone.Error)
		isLeft[undone.ID] = undone.Action != RolledBack && undone.Action != Removed
	}
	for id, left := range isLeft {
		if left {
			s.result.NotUndone = append(s.result.NotUndone, "release "+id.Name+": it is not back as it was")
		}
	}
	return s.d.Count(diag.Error) == errorsBefore && held.Err() == nil
}
