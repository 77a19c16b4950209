package rollout

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/live/conn"
	"github.com/aicr/aicr/pkg/internal/live/health"
	"github.com/aicr/aicr/pkg/internal/live/releases"
	"github.com/aicr/aicr/pkg/internal/model/plan"
	"github.com/aicr/aicr/pkg/internal/model/record"
	"github.com/aicr/aicr/pkg/internal/model/spec"
)

// diagnosisTime is the least that is spent on finding out how a release's objects stand.
const diagnosisTime = 2 * time.Second

// step is the work on one release of the bundle.
type step struct {
	*syncer
	outcome *Outcome
	release plan.Release
	id      releases.ID
	// latest follows the release's revisions as the step makes them.
	latest  *releases.Revision
	timeout time.Duration
	// deadline is when the last attempt's time is up.
	deadline time.Time
	// isEarly is true if a step that deploy.sh runs before this one has not ended.
	isEarly bool
}

// runStep brings one release into sync and waits for it.
func (s *syncer) runStep(ctx context.Context, outcome *Outcome, isEarly bool) verdict {
	if ctx.Err() != nil {
		return halt
	}
	t := &step{syncer: s, outcome: outcome, release: outcome.Release, id: outcome.ID, isEarly: isEarly}
	t.latest = outcome.Stored
	t.timeout = cmp.Or(s.Timeout, time.Duration(t.release.Timeout), defaultTimeout)
	t.deadline = time.Now().Add(t.timeout)
	err := t.apply(ctx)
	outcome.Revision = numberOf(refer(t.latest))
	if err == nil {
		outcome.Action = actionFor(outcome.State)
		if outcome.Action != Unchanged {
			s.say(t.id.Name, fmt.Sprintf("%s, revision %d", outcome.Action, outcome.Revision))
		}
		return proceed
	}
	if isEarly && mayNeedEarlierStep(err) {
		s.say(t.id.Name, "failed, and is tried again when the steps before it have ended")
		return postpone
	}
	outcome.Action = Failed
	outcome.Error = err.Error()
	s.noteFailure(t.id)
	reason, _, _ := strings.Cut(outcome.Error, "\n") // the whole report waits for the other releases
	s.say(t.id.Name, "failed: "+reason)
	if !conn.IsStopped(ctx) {
		s.failRelease(t.release.Pos, describe(t.id)+" failed", err).Release = t.id.Name
	}
	return halt
}

func (t *step) apply(ctx context.Context) error {
	// An earlier step may have changed the Secret that the release reads.
	if t.outcome.Phase == releases.InSync && t.release.ReadsSecret() && t.journal.hasBegun() {
		state, err := releases.ObserveOne(ctx, t.conn, t.bundle, t.release, releases.Options{})
		if err != nil {
			return err
		}
		t.outcome.State = state
	}
	t.setMasker(t.id, t.outcome.Masker())
	if t.outcome.Phase != releases.InSync {
		if err := t.change(ctx); err != nil {
			return err
		}
	}
	if t.NoWait {
		return nil
	}
	if t.release.Wait {
		if err := t.await(ctx, t.latest, t.deadline); err != nil {
			return err
		}
	}
	gates := slices.Clone(t.release.WaitFor)
	for i := range gates {
		gates[i].Timeout = cmp.Or(spec.Duration(t.Timeout), gates[i].Timeout)
	}
	if len(gates) == 0 {
		return nil
	}
	return t.checkerOf(t.id).AwaitGates(ctx, gates, t.timeout, t.sayFor(t.id.Name))
}

// change gives the release a new revision.
func (t *step) change(ctx context.Context) error {
	if err := t.refresh(ctx); err != nil {
		return err
	}
	if err := t.clearPending(ctx); err != nil {
		return err
	}
	before := t.latest
	unfinished, err := t.unfinishedRevisions(ctx)
	if err != nil {
		return err
	}
	if err := t.installWithRetries(ctx); err != nil {
		return err
	}
	if t.latest == nil || t.latest.Status != releases.StatusDeployed {
		return errors.New("install.sh has succeeded, but Helm has no deployed revision of it")
	}
	if before == nil && len(t.receivedBy(t.id)) == 0 {
		return nil
	}
	if err := t.deleteLeftovers(ctx, unfinished); err != nil {
		return err
	}
	return releases.Repair(ctx, t.conn, t.latest)
}

// refresh reads the latest revision, and checks its owner again if that is not the one that the run has seen.
func (t *step) refresh(ctx context.Context) error {
	var err error
	t.latest, err = t.store.Latest(ctx, t.id)
	if err != nil || isSame(refer(t.latest), refer(t.outcome.Stored)) {
		return err
	}
	var d diag.List
	t.checkOwner(releases.State{ID: t.id, Stored: t.latest}, &d)
	if d.HasErrors() {
		return errors.New(d[0].Message)
	}
	return nil
}

func (t *step) operation(kind string) operation {
	fill := func(c *record.RunChange) {
		c.NoWait = !t.release.Wait
		c.ByReference = t.maskerOf(t.id) != nil
		c.Timeout = cmp.Or(t.release.Timeout, spec.Duration(defaultTimeout))
	}
	return operation{ID: t.id, kind: kind, action: actionFor(t.outcome.State), latest: t.latest, fill: fill}
}

func (t *step) installWithRetries(ctx context.Context) error {
	for attempt := 1; ; {
		err := t.install(ctx)
		if err == nil || ctx.Err() != nil {
			return err
		}
		if t.takeWhatIsInTheWay(ctx, err) {
			continue
		}
		if attempt > t.release.Retries || !isWorthRetrying(err) || t.isEarly && mayNeedEarlierStep(err) {
			return t.explain(ctx, err)
		}
		pause := retryPause(attempt)
		t.say(t.id.Name, fmt.Sprintf("%v; retry %d of %d in %v", err, attempt, t.release.Retries, pause))
		if err := sleep(ctx, pause); err != nil {
			return err
		}
		if err := t.refresh(ctx); err != nil {
			return err
		}
		attempt++
	}
}

// install runs the release's install.sh once.
func (t *step) install(ctx context.Context) error {
	missing, err := t.claimNamespaces(ctx, t.release)
	if err != nil {
		return err
	}
	defer t.unclaim(missing)
	crds, err := t.crdsBefore(ctx)
	if err != nil {
		return err
	}
	before := t.latest
	if before == nil {
		t.say(t.id.Name, "installing")
	} else {
		t.say(t.id.Name, "upgrading: "+t.outcome.Reason)
	}
	t.deadline = time.Now().Add(t.timeout)
	var failure error
	t.latest, failure = t.perform(ctx, t.operation(installing), func() error {
		// An edit can make Helm's own patch invalid, as a Service's changed port does.
		if t.outcome.Phase == releases.Drifted && before != nil {
			_ = releases.Repair(ctx, t.conn, before) // it is tried again after the upgrade, and reported then
		}
		return t.withOldFieldsDropped(ctx, t.id, func() error {
			return t.runWatched(ctx, t.id, numberOf(refer(before)), t.installCall(ctx, missing))
		})
	})
	t.maskerOf(t.id).Learn(t.latest)
	t.noteEffects(before, missing)
	if err := t.markNew(ctx, t.release, missing, crds); err != nil {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.d.Warnf(t.release.Pos, "cannot mark what release %s has made: %v", t.id.Name, err).
			WithHint("undeploy.sh will not offer to delete its new namespaces and CRDs")
	}
	return failure
}

func (t *step) installCall(ctx context.Context, missingNamespaces []string) call {
	path := filepath.Join(t.release.Folder, "install.sh")
	c := script(t.bundle, path)
	keepsData := t.mayHoldData(ctx, t.latest)
	if keepsData && !hasLibrary(t.bundle) {
		c = library(t.tools, keepingData, t.name, t.id.String(), filepath.Join(t.bundle.Dir, path))
	}
	c.release = t.id.Name
	c.env = []string{
		presenceVariable(keepsData),
		"AICR_NAMESPACE_EXISTS=" + strconv.FormatBool(!slices.Contains(missingNamespaces, t.id.Namespace)),
		"AICR_TIMEOUT=" + seconds(t.timeout),
		"AICR_ADOPT=yes", // the owner has been checked
		// The scripts of every age pass this variable's words on to Helm.
		fmt.Sprintf("HELM_DEBUG_FLAG=--labels %s=%d", runLabel, t.journal.current.Number),
		t.historyVariable(t.id),
	}
	switch {
	case t.NoWait:
		c.env = append(c.env, "COMPONENT_WAIT_ARGS=")
	case t.release.Wait && t.helmMajor != "3" && !hasLibrary(t.bundle):
		// Those scripts would let Helm 4 wait for ever for an OnDelete DaemonSet or a suspended Job.
		c.env = append(c.env, "COMPONENT_WAIT_ARGS=--wait=legacy")
	}
	if t.mayRelabel() {
		c.env = append(c.env, "AICR_RELABEL=yes")
	}
	return c
}

// mayRelabel reports whether a namespace of the release has its labels from one that this run adopts.
func (t *step) mayRelabel() bool {
	return slices.ContainsFunc(t.states, func(state releases.State) bool {
		holds := func(name string) bool { return releases.HolderOf(new(t.namespaces[name])) == state.ID }
		return state.Unlabelled && (state.ID == t.id || slices.ContainsFunc(namespacesOf(t.release), holds))
	})
}

// noteEffects records what an install may have done beyond the release's own objects.
func (t *step) noteEffects(before *releases.Revision, newNamespaces []string) {
	for _, name := range t.release.Declares {
		if !slices.Contains(newNamespaces, name) {
			t.noteLasting(t.id, "the labels and annotations that it gave namespace %s stay", name)
		}
	}
	if t.release.OwnsCRDs && before != nil {
		t.noteLasting(t.id, "the CRDs in its chart's crds/ stay as they were applied")
	}
	if t.latest == nil || isSame(refer(t.latest), refer(before)) {
		return
	}
	events := []string{"pre-upgrade", "post-upgrade"}
	if before == nil {
		events = []string{"pre-install", "post-install"}
	}
	if hooks := hooksOf(t.latest, events...); len(hooks) > 0 {
		t.noteLasting(t.id, "whatever its hooks have done stays: %s", abridge(hooks))
	}
}

// explain adds to Helm's error the object behind it, with its events and log lines, if there is one.
func (t *step) explain(ctx context.Context, failure error) error {
	_, isScript := errors.AsType[*scriptError](failure)
	if !isScript || t.latest == nil || t.latest.Status != releases.StatusFailed {
		return failure
	}
	hasTimedOut := errors.Is(failure, context.DeadlineExceeded)
	var suspects []kube.ID
	for _, report := range t.checker.Look(ctx, slices.Concat(t.latest.HookIDs(), t.latest.IDs())) {
		isNamed := report.State == health.Failed && strings.Contains(failure.Error(), report.ID.Name)
		if isNamed || hasTimedOut && (report.State == health.Progressing || report.State == health.Failed) {
			suspects = append(suspects, report.ID)
		}
	}
	if len(suspects) == 0 {
		return failure
	}
	ctx, cancel := context.WithTimeout(ctx, diagnosisTime)
	defer cancel()
	trouble, isTrouble := errors.AsType[*health.Trouble](t.checkerOf(t.id).Await(ctx, suspects, func(string) {}))
	if !isTrouble {
		return failure
	}
	return fmt.Errorf("%w\n%w", trouble, failure)
}
