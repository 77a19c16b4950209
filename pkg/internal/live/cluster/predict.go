package cluster

import (
	"context"
	"slices"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/parallel"
	"github.com/aicr/aicr/pkg/internal/live/forecast"
	"github.com/aicr/aicr/pkg/internal/model/plan"
)

const readsAtOnce = 6

// pastObject is what the cluster has of one entry of the inventory.
type pastObject struct {
	// applied is the manifest that was last sent, and live is set only if the sync would change that.
	applied, live kube.Object
}

// predict reports the dangers of the manifests that have changed since they were applied, or are to be pruned.
// It must see the inventory before that takes in the new bundle.
func (s *session) predict(ctx context.Context) {
	wanted := map[kube.ID]desired{}
	for _, o := range objectsOf(s.steps) {
		wanted[o.id] = o
	}
	entries := slices.Clone(s.inventory.entries)
	if s.Predict == nil || !slices.ContainsFunc(entries, func(e *Entry) bool { return s.willChange(e, wanted) }) {
		return
	}
	past := make([]pastObject, len(entries))
	parallel.Each(len(entries), readsAtOnce, func(i int) { past[i] = s.readPast(ctx, entries[i], wanted) })
	u := forecast.Upgrade{Prunes: s.Prune, Server: forecast.Server{Conn: s.conn}}
	for i, entry := range entries {
		if past[i].applied.Node != nil {
			u.From = s.withInstalled(u.From, entry, past[i].applied)
		}
		if past[i].live.Node != nil {
			u.Live = append(u.Live, past[i].live)
		}
	}
	for _, r := range s.plan.Releases {
		rendered, _ := r.Rendered()
		u.To = append(u.To, forecast.Release{Release: r, Objects: rendered.Objects()})
	}
	u.Accepted = s.accepted(ctx, u.Live)
	s.dangers = s.Predict(ctx, u)
	s.d.Add(s.dangers)
}

// willChange reports whether a sync would send another manifest for an entry, or prune it. A Namespace is
// only ever relabelled.
func (s *session) willChange(entry *Entry, wanted map[kube.ID]desired) bool {
	o, isWanted := wanted[entry.ID]
	switch {
	case isCore(entry.ID, "Namespace"):
		return false
	case !isWanted:
		return s.Prune
	}
	return entry.Hash != o.hash && !o.isOneTime() && !o.isHookRun()
}

// readPast finds nothing for an object that is gone, is another's, or cannot be read. The sync reports those.
func (s *session) readPast(ctx context.Context, entry *Entry, wanted map[kube.ID]desired) pastObject {
	o, isWanted := wanted[entry.ID]
	if !s.willChange(entry, wanted) {
		return pastObject{applied: o.Object}
	}
	live, _ := s.conn.Get(ctx, entry.ID)
	if isWanted && live != nil && live.GetAPIVersion() != o.APIVersion() {
		live, _ = s.conn.Read(ctx, o.Object)
	}
	if live == nil || !s.us.owns(live) || isTerminating(live) {
		return pastObject{}
	}
	return pastObject{applied: forecast.Stored(appliedBy(s.us.fieldManager(), live)), live: forecast.Stored(live)}
}

// withInstalled adds an object to the release that the inventory has it in.
func (s *session) withInstalled(installed []forecast.Release, entry *Entry, o kube.Object) []forecast.Release {
	at := slices.IndexFunc(installed, func(r forecast.Release) bool { return r.Name == entry.Release })
	if at < 0 {
		// The inventory does not record a release's namespace, and each object has its own.
		next, _ := s.plan.Release(entry.Release)
		old := plan.Release{Name: entry.Release, Namespace: next.Namespace}
		old.SyncMode = s.bundle.modeOf(entry)
		at = len(installed)
		installed = append(installed, forecast.Release{Release: old})
	}
	if !o.IsNamespace() {
		installed[at].Objects = append(installed[at].Objects, o)
	}
	return installed
}

// accepted returns the bundle's objects, but for those of the changing ones that the server refuses.
func (s *session) accepted(ctx context.Context, changing []kube.Object) []kube.ID {
	objects := objectsOf(s.steps)
	isRefused := make([]bool, len(objects))
	parallel.Each(len(objects), readsAtOnce, func(i int) {
		o := objects[i]
		if slices.ContainsFunc(changing, func(live kube.Object) bool { return live.ID() == o.id }) {
			live, err := s.conn.Get(ctx, o.id)
			isRefused[i] = err == nil && s.diff(ctx, o, &observation{live: live}) != nil
		}
	})
	var ids []kube.ID
	for i, o := range objects {
		if !isRefused[i] {
			ids = append(ids, o.id)
		}
	}
	return ids
}

// isPredicted reports whether a danger has been reported for an object.
func (s *session) isPredicted(id kube.ID) bool {
	return slices.ContainsFunc(s.dangers, func(f *diag.Diagnostic) bool { return forecast.Concerns(f, id) })
}
