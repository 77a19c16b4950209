package releases

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/parallel"
	"github.com/aicr/aicr/pkg/internal/live/conn"
	"github.com/aicr/aicr/pkg/internal/live/forecast"
	"github.com/aicr/aicr/pkg/internal/live/health"
	"github.com/aicr/aicr/pkg/internal/model/plan"
)

// observer holds what the comparisons of all releases share.
type observer struct {
	conn    *conn.Conn
	server  server
	store   *Store
	holders *Holders
	checker *health.Checker
	bundle  Bundle
	options Options
	// hasLibrary is false for a bundle from before lib/, whose scripts neither label content nor render.
	hasLibrary   bool
	capabilities func() (conn.Capabilities, error)
}

func newObserver(c *conn.Conn, b Bundle, options Options) *observer {
	o := &observer{
		conn: c, server: server{c.Client}, store: NewStore(c, b.Env), checker: health.New(c),
		bundle: b, options: options,
	}
	o.holders = &Holders{Store: o.store}
	_, err := os.Stat(filepath.Join(b.Dir, "lib", "folder.sh"))
	o.hasLibrary = err == nil
	o.capabilities = sync.OnceValues(c.Capabilities)
	return o
}

// Observe returns the state of each chosen release in install order, and then the stale ones. It is
// nil if the cluster cannot be read. A release that cannot be compared is changed, and has an Error.
func Observe(ctx context.Context, c *conn.Conn, b Bundle, options Options) ([]State, diag.List) {
	var d diag.List
	o := newObserver(c, b, options)
	latest, err := o.listLatest(ctx, &d)
	states := o.candidates(latest)
	errs := make([]error, len(states))
	if err == nil {
		err = o.store.checkDriver(ctx, "", nil, absentAmong(states, latest))
	}
	if err == nil {
		parallel.Each(len(states), releasesAtOnce, func(i int) {
			states[i], errs[i] = o.observe(ctx, states[i], latest[states[i].ID].number)
		})
	}
	if conn.IsStopped(ctx) {
		conn.Stopped(ctx, &d)
		return nil, d
	}
	if err != nil {
		conn.Fail(&d, diag.Pos{}, "cannot list the cluster's releases", err)
		return nil, d
	}
	excuse(states)
	previewMoves(b.Plan, states)
	for i, state := range states {
		report(state, errs[i], &d)
	}
	return states, d
}

func absentAmong(states []State, latest map[ID]entry) (absent []ID) {
	for _, state := range states {
		if latest[state.ID].number == 0 {
			absent = append(absent, state.ID)
		}
	}
	return absent
}

// ObserveOne returns the state of one release.
func ObserveOne(ctx context.Context, c *conn.Conn, b Bundle, r plan.Release, options Options) (State, error) {
	o := newObserver(c, b, options)
	state := State{ID: IDOf(r), Release: r, Phase: Changed}
	latest, err := o.store.listLatest(ctx, r.Namespace, client.MatchingLabels{"name": r.Name})
	if err != nil {
		return state, err
	}
	return o.observe(ctx, state, latest[state.ID].number)
}

// listLatest asks once for the whole cluster, or for each namespace if the account may do no more.
func (o *observer) listLatest(ctx context.Context, d *diag.List) (map[ID]entry, error) {
	latest, err := o.store.listLatest(ctx, "", nil)
	if !apierrors.IsForbidden(err) {
		return latest, err
	}
	asked := map[string]bool{}
	for _, r := range o.bundle.Plan.Releases {
		if asked[r.Namespace] || !o.isChosen(r) {
			continue
		}
		asked[r.Namespace] = true
		found, err := o.store.listLatest(ctx, r.Namespace, nil)
		if err != nil {
			return nil, err
		}
		maps.Copy(latest, found)
	}
	d.Warnf(diag.Pos{}, "stale releases in other namespaces go unnoticed: this account may not list them")
	return latest, nil
}

func (o *observer) isChosen(r plan.Release) bool { return o.options.Only == nil || o.options.Only(r) }

// candidates returns a state for each release to compare. One is changed until it is shown to be in sync.
func (o *observer) candidates(latest map[ID]entry) []State {
	states := []State{}
	inBundle := map[ID]bool{}
	for _, r := range o.bundle.Plan.Releases {
		inBundle[IDOf(r)] = true
		if o.isChosen(r) {
			states = append(states, State{ID: IDOf(r), Release: r, Phase: Changed})
		}
	}
	for _, e := range slices.SortedFunc(maps.Values(latest), entry.compare) {
		if e.bundle == o.bundle.Plan.Name && !inBundle[e.id] {
			states = append(states, State{ID: e.id, Phase: Stale})
		}
	}
	return states
}

// maskedError keeps the class of an error whose text may hold a secret.
type maskedError struct {
	text  string
	cause error
}

func (e maskedError) Error() string { return e.text }
func (e maskedError) Unwrap() error { return e.cause }

func (o *observer) observe(ctx context.Context, state State, latest int) (State, error) {
	c := comparison{observer: o, State: state}
	err := c.run(ctx, latest)
	if c.Phase == Stale {
		c.Reason = staleReason(o.bundle.Plan, c.Name)
	}
	if err != nil {
		c.Error = c.Mask(err.Error())
		err = maskedError{text: c.Error, cause: err}
	}
	return c.result(), err
}

func staleReason(p plan.Plan, name string) string {
	if r, moved := p.Release(name); moved {
		return "it has moved to namespace " + r.Namespace
	}
	return "it is no longer in the bundle"
}

func report(state State, err error, d *diag.List) {
	at := state.Release.At()
	if err != nil {
		conn.Fail(d, at, "release "+state.Name+" cannot be compared", err).Release = state.Name
	}
	for _, o := range state.Objects {
		if o.Action == Refused {
			what := fmt.Sprintf("release %s: %s would be refused", state.Name, o.ID)
			e := conn.Fail(d, at, what, errors.New(o.Reason))
			e.Release = state.Name
			e.Subject = forecast.Subject(o.ID)
		}
	}
	for _, message := range state.Unrepairable {
		d.Warnf(at, "release %s: %s", state.Name, message).WithHint("delete the object, and a sync makes it again")
	}
}
