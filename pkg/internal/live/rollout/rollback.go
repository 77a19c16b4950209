package rollout

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/parallel"
	"github.com/aicr/aicr/pkg/internal/live/conn"
	"github.com/aicr/aicr/pkg/internal/live/releases"
	"github.com/aicr/aicr/pkg/internal/model/record"
)

// Rollback undoes every run after run to, which may be 0 or Previous. tools is script.Tools of the
// bundle's name, on disk. Rollback returns what it did, also when it then failed.
func Rollback(ctx context.Context, c *conn.Conn, tools releases.Bundle, to int, o Options) (Result, diag.List) {
	s := newSession(c, tools, o)
	s.withHistory(ctx, func(ctx, held context.Context) { s.rollback(ctx, held, to) })
	return s.finish()
}

func (s *session) rollback(ctx, held context.Context, requested int) {
	to := s.chooseTarget(ctx, requested)
	if s.d.HasErrors() {
		return
	}
	later := slices.DeleteFunc(slices.Clone(s.journal.past), func(run *record.Run) bool { return run.Number <= to })
	known := copiesIn(s.journal.past)
	undos, leftOut := s.chooseUndos(planUndo(later, known))
	undos = s.locateAll(ctx, undos, known)
	if s.d.HasErrors() || len(undos) > 0 && !s.checkPrograms(ctx) {
		return
	}
	for _, u := range undos {
		s.reportLasting(u.changes)
	}
	s.say("", "Going back to the state "+describeState(to))
	if s.DryRun {
		for _, u := range undos {
			s.result.Releases = append(s.result.Releases, u.outcome())
		}
		return
	}
	s.journal.prepare(KindRollback, to)
	s.journal.current.LeftOut = leftOut
	// Also with nothing to do, the record says that those runs are undone.
	if requested == Previous || s.journal.last().Status != Succeeded && len(later) > 0 {
		if err := s.journal.save(ctx); err != nil {
			s.fail(ctx, "cannot start", err)
			return
		}
	}
	s.result.Releases = s.undoAll(ctx, undos)
	if conn.IsStopped(ctx) {
		conn.Stopped(ctx, &s.d).WithHint("the next rollback goes on from here")
	}
	s.endRun(held, s.status(ctx))
}

func describeState(run int) string {
	if run == 0 {
		return "before run 1"
	}
	return "after run " + strconv.Itoa(run)
}

// chooseTarget returns the run to go back to, or reports why there is none.
func (s *session) chooseTarget(ctx context.Context, to int) int {
	runs := s.journal.past
	if len(runs) == 0 {
		s.explainNoHistory(ctx)
		return 0
	}
	const listed = "aicr history lists the runs"
	if to == Previous {
		to = defaultTarget(runs, s.isChosen)
	}
	last := s.journal.last().Number
	later := 0
	for _, run := range runs {
		if run.Number > to {
			later++
		}
	}
	switch {
	case to < 0:
		s.d.Errorf(diag.Pos{}, "every recorded run of bundle %s has been undone", s.name).
			WithClass(diag.NotFound).WithHint("--to N returns to the state after run N; " + listed)
	case to > last:
		s.d.Errorf(diag.At("--to"), "bundle %s has no run %d; its last is %d", s.name, to, last).
			WithClass(diag.NotFound).WithHint(listed)
	case later < last-to:
		s.d.Errorf(diag.At("--to"), "the history no longer reaches back to the state %s", describeState(to)).
			WithClass(diag.NotFound).WithHint("sync the bundle of that time; " + listed)
	}
	return to
}

// chooseUndos applies Only and Skip.
func (s *session) chooseUndos(undos []*undo) (chosen []*undo, leftOut []string) {
	var names []string
	for _, run := range s.journal.past {
		for _, c := range run.Changes {
			names = append(names, c.Name)
		}
	}
	slices.Sort(names)
	names = slices.Compact(names)
	for _, name := range splitNames(slices.Concat(s.Only, s.Skip)) {
		if !slices.Contains(names, name) {
			s.d.Errorf(diag.Pos{}, "no recorded run has changed a release %q", name).
				WithClass(diag.Usage).WithChoices(name, names)
		}
	}
	for _, u := range undos {
		if s.isChosen(u.Name) {
			chosen = append(chosen, u)
		} else {
			leftOut = append(leftOut, u.Name)
		}
	}
	return chosen, leftOut
}

func (s *session) isChosen(release string) bool {
	only := splitNames(s.Only)
	return (len(only) == 0 || slices.Contains(only, release)) && !slices.Contains(splitNames(s.Skip), release)
}

// locateAll returns the undos that have something to do, and reports each that cannot be done.
func (s *session) locateAll(ctx context.Context, undos []*undo, known copies) []*undo {
	// Runs record their changes in no fixed order.
	slices.SortFunc(undos, func(a, b *undo) int { return strings.Compare(a.String(), b.String()) })
	isNeeded := make([]bool, len(undos))
	errs := make([]error, len(undos))
	parallel.Each(len(undos), defaultParallel, func(i int) { isNeeded[i], errs[i] = s.locate(ctx, undos[i], known) })
	if conn.IsStopped(ctx) {
		conn.Stopped(ctx, &s.d)
		return nil
	}
	var needed []*undo
	for i, u := range undos {
		if errs[i] == nil {
			if isNeeded[i] {
				needed = append(needed, u)
			}
			continue
		}
		e := conn.Fail(&s.d, diag.Pos{}, "cannot undo "+describe(u.ID), errs[i])
		if _, isRefused := errors.AsType[refusal](errs[i]); isRefused {
			e.WithHint("aicr rollback --skip %s leaves it as it is; or sync the old bundle", u.Name)
		}
	}
	return inUndoOrder(needed)
}

// inUndoOrder returns undos in the order that they would run in one at a time.
func inUndoOrder(undos []*undo) []*undo {
	var ordered []*undo
	schedule(undoOrder(undos), 1, func(i int, _ bool) verdict {
		ordered = append(ordered, undos[i])
		return proceed
	})
	return ordered
}
