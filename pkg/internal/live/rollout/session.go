package rollout

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/live/conn"
	"github.com/aicr/aicr/pkg/internal/live/health"
	"github.com/aicr/aicr/pkg/internal/live/releases"
)

const (
	defaultParallel = 4
	// defaultTimeout is install.sh's.
	defaultTimeout = 10 * time.Minute
)

// session is one run against one cluster.
type session struct {
	Options
	name    string
	conn    *conn.Conn
	store   *releases.Store
	checker *health.Checker
	journal *journal
	// tools holds today's scripts, whatever the age of the bundle.
	tools releases.Bundle
	// helmMajor is known once the programs have been checked.
	helmMajor string
	// owner tells the bundle's objects, and receivers has the release that each is meant for, if that is known.
	owner     releases.Owner
	receivers map[kube.ID]releases.ID

	// mu guards what releases that run side by side report.
	mu     sync.Mutex
	result Result
	d      diag.List
	// maskers are each used by one release's work alone.
	maskers map[releases.ID]*releases.Masker
	// received are the objects that each release has got from another, as it wants them.
	received map[releases.ID][]kube.Object
}

func newSession(c *conn.Conn, tools releases.Bundle, o Options) *session {
	o.InventoryNamespace = cmp.Or(o.InventoryNamespace, metav1.NamespaceSystem)
	if o.Parallel < 1 {
		o.Parallel = defaultParallel
	}
	if o.Progress == nil {
		o.Progress = func(string, string) {}
	}
	return &session{
		Options:  o,
		name:     tools.Plan.Name,
		conn:     c,
		store:    releases.NewStore(c, tools.Env),
		checker:  health.New(c),
		journal:  &journal{client: c.Client, namespace: o.InventoryNamespace, bundle: tools.Plan.Name},
		tools:    tools,
		maskers:  map[releases.ID]*releases.Masker{},
		owner:    releases.Owner{Plan: tools.Plan},
		received: map[releases.ID][]kube.Object{},
	}
}

// withHistory runs work once the history is read, and under the Lease unless it is a dry run. The
// context of work ends at an interrupt. held outlasts that, and ends only if the Lease is lost.
func (s *session) withHistory(ctx context.Context, work func(ctx, held context.Context)) {
	start := func(ctx, held context.Context) {
		if err := s.readHistory(ctx); err != nil {
			s.fail(ctx, "cannot read the history in namespace "+s.InventoryNamespace, err)
			return
		}
		work(ctx, held)
	}
	if s.DryRun {
		start(ctx, ctx)
		return
	}
	claiming, cancelClaim := context.WithCancelCause(context.WithoutCancel(ctx))
	defer cancelClaim(nil)
	detach := context.AfterFunc(ctx, func() { cancelClaim(context.Cause(ctx)) })
	s.conn.WithLease(claiming, s.InventoryNamespace, s.name, s.sayFor(""), &s.d, func(held context.Context) {
		detach()
		working, cancel := context.WithCancelCause(held)
		defer cancel(nil)
		defer context.AfterFunc(ctx, func() { cancel(context.Cause(ctx)) })()
		start(working, held)
	})
}

func (s *session) readHistory(ctx context.Context) error {
	if err := s.journal.load(ctx); err != nil {
		return err
	}
	s.owner.HandedOver = handedOverIn(s.journal.past)
	return s.journal.settleLast(ctx, s.store)
}

// endRun records how the run ended, if it has changed anything.
func (s *session) endRun(held context.Context, status string) {
	if !s.journal.hasBegun() {
		return
	}
	s.result.Run = s.journal.current.Number
	if err := s.journal.end(held, status); err != nil && !conn.IsLeaseLost(held) {
		conn.Fail(&s.d, diag.Pos{}, "the history is incomplete", err)
	}
}

// status says how the run has gone so far.
func (s *session) status(ctx context.Context) string {
	switch {
	case !s.d.HasErrors():
		return Succeeded
	case conn.IsStopped(ctx):
		return Interrupted
	}
	return Failed
}

// finish returns the run's report, in an order that does not depend on which release was quicker.
func (s *session) finish() (Result, diag.List) {
	slices.Sort(s.result.Kept)
	slices.Sort(s.result.NotUndone)
	s.result.Kept = slices.Compact(s.result.Kept)
	s.result.NotUndone = slices.Compact(s.result.NotUndone)
	return s.result, s.d
}

func (s *session) say(release, message string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.Progress(release, diag.Mask(message))
}

func (s *session) sayFor(release string) func(string) {
	return func(message string) { s.say(release, message) }
}

// fail reports an error that ends the run, or else that the run was stopped.
func (s *session) fail(ctx context.Context, what string, err error) {
	if !conn.ReportStop(ctx, &s.d) {
		conn.Fail(&s.d, diag.Pos{}, what, err)
	}
}

// failRelease reports what went wrong with a release, with the events and log lines that explain it.
func (s *session) failRelease(pos diag.Pos, what string, err error) *diag.Diagnostic {
	s.mu.Lock()
	defer s.mu.Unlock()
	e := conn.Fail(&s.d, pos, what, err)
	if trouble, isTrouble := errors.AsType[*health.Trouble](err); isTrouble {
		for _, line := range trouble.Details() {
			e.WithNote(diag.Pos{}, "%s", line)
		}
	}
	return e
}

// variable returns a variable of the installer's environment.
func (s *session) variable(name string) (value string, isSet bool) {
	for _, variable := range slices.Backward(s.tools.Env) {
		if value, isSet := strings.CutPrefix(variable, name+"="); isSet {
			return value, true
		}
	}
	return "", false
}

// describe names a release in a message.
func describe(id releases.ID) string { return "release " + id.Name + " in namespace " + id.Namespace }
