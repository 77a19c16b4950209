package rollout

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/parallel"
	"github.com/aicr/aicr/pkg/internal/live/releases"
	"github.com/aicr/aicr/pkg/internal/model/record"
)

// An object moves between two releases in three steps, after each of which the run may be killed:
//
//  1. The old release gets a revision without it, so that no Helm deletes it for that release.
//  2. Its UID is recorded, and its annotations are set to the new release, so that Helm adopts it.
//  3. At the new release's turn, it loses the fields that only the old one has set.
//
// The first two are done for all objects before any release is installed, so their order does not matter.

// handOver does the first two steps. It returns the new revision of each release that has let go.
func (s *session) handOver(ctx context.Context, parties []releases.Party) (map[releases.ID]*releases.Revision, error) {
	s.receivers = releases.Receivers(parties)
	leaving := map[releases.ID][]kube.ID{}
	for _, move := range releases.Moves(parties) {
		leaving[move.From] = append(leaving[move.From], move.Object)
	}
	made := map[releases.ID]*releases.Revision{}
	for _, p := range parties {
		if len(leaving[p.ID]) == 0 {
			continue
		}
		latest, err := s.letGo(ctx, p.ID, leaving[p.ID])
		if err != nil {
			return made, fmt.Errorf("%s: %w", describe(p.ID), err)
		}
		made[p.ID] = latest
	}
	for _, p := range parties {
		if _, err := s.take(ctx, p); err != nil {
			return made, fmt.Errorf("%s: %w", describe(p.ID), err)
		}
	}
	return made, nil
}

// letGo gives a release a revision that lacks some objects, and changes no object.
func (s *session) letGo(ctx context.Context, id releases.ID, leaving []kube.ID) (*releases.Revision, error) {
	history, err := s.store.History(ctx, id)
	if err != nil || len(history) == 0 {
		return nil, err
	}
	latest := history[len(history)-1]
	if isBeingRemoved(latest.Status) {
		return latest, nil
	}
	op := operation{ID: id, kind: handingOver, action: HandedOver, latest: latest}
	op.fill = func(c *record.RunChange) { inheritPolicy(c, changesOf(s.journal.past, id)) }
	return s.perform(ctx, op, func() error { return s.insertWithout(ctx, releases.SinceDeployed(history), leaving) })
}

// insertWithout adds a revision that stands for all of revisions, since Helm goes by one alone.
func (s *session) insertWithout(ctx context.Context, revisions []*releases.Revision, leaving []kube.ID) error {
	base := revisions[0]
	latest := revisions[len(revisions)-1]
	if latest.IsPending() {
		if err := s.markFailed(ctx, latest); err != nil {
			return err
		}
	}
	objects, err := base.AllObjects()
	if err != nil {
		return err
	}
	objects = slices.DeleteFunc(append(objects, objectsBeyond(base, revisions[1:])...), func(o kube.Object) bool {
		return slices.Contains(leaving, o.ID())
	})
	stored, err := s.readRecord(ctx, base)
	if err != nil {
		return err
	}
	status := releases.StatusFailed
	if base.Status == releases.StatusDeployed {
		status = releases.StatusDeployed
	}
	reduced, err := stored.reducedTo(objects, latest.Number+1, status)
	if err != nil {
		return err
	}
	reduced.Labels[runLabel] = strconv.Itoa(s.journal.current.Number)
	err = s.conn.Client.Create(ctx, s.objectOf(base.ID, latest.Number+1, reduced))
	if err != nil || status != releases.StatusDeployed {
		return err
	}
	superseded, err := stored.amended(base.Number, releases.StatusSuperseded, base.Description, nil)
	if err != nil {
		return err
	}
	return s.conn.Client.Update(ctx, s.objectOf(base.ID, base.Number, superseded))
}

// take gives a release those of its new objects that are the bundle's, and that no release holds. It
// reports whether one has changed hands.
func (s *session) take(ctx context.Context, p releases.Party) (hasTaken bool, err error) {
	objects := slices.DeleteFunc(p.New(), func(o kube.Object) bool {
		receiver, isWanted := s.receivers[o.ID()]
		return isWanted && receiver != p.ID
	})
	free := make([]*unstructured.Unstructured, len(objects))
	errs := make([]error, len(objects))
	holders := &releases.Holders{Store: s.store}
	parallel.Each(len(objects), defaultParallel, func(i int) {
		free[i], errs[i] = s.readFree(ctx, objects[i], holders)
	})
	for i, live := range free {
		if errs[i] != nil {
			return hasTaken, errs[i]
		}
		if live == nil {
			continue
		}
		from := releases.HolderOf(live)
		if from == p.ID && !slices.Contains(s.owner.HandedOver, string(live.GetUID())) {
			continue // it was kept from this very release
		}
		s.noteReceived(p.ID, objects[i])
		if from == p.ID {
			continue
		}
		s.journal.noteHandedOver(string(live.GetUID()))
		if err := s.journal.save(ctx); err != nil {
			return hasTaken, err
		}
		s.say(p.Name, s.maskerOf(p.ID).Mask("taking over "+objects[i].ID().String()+" from release "+from.String()))
		if err := releases.Assign(ctx, s.conn, live, p.ID); err != nil {
			return hasTaken, fmt.Errorf("a %s: %w", objects[i].Kind(), err)
		}
		hasTaken = true
	}
	return hasTaken, nil
}

// readFree returns the live object if it is the bundle's and no release holds it, or else nil.
func (s *session) readFree(
	ctx context.Context, o kube.Object, holders *releases.Holders,
) (*unstructured.Unstructured, error) {
	live, err := s.conn.Read(ctx, o)
	if err != nil || live == nil {
		return nil, ctx.Err() // Helm reads it too, and says what is wrong
	}
	held, err := holders.Of(ctx, live)
	if err != nil || held.Find(o.ID()).Node != nil || !s.owner.Owns(live, held.Latest) {
		return nil, ctx.Err()
	}
	return live, nil
}

func (s *session) noteReceived(id releases.ID, o kube.Object) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.received[id] = append(s.received[id], o)
}

func (s *session) receivedBy(id releases.ID) []kube.Object {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.received[id]
}

// dropOldFields is the third step. Helm 4's own apply then removes the fields. Helm 3 only adds to an object
// that it adopts, which may make it invalid, so there the object is applied first. It returns those that the
// server has refused, which may need what the release has yet to bring.
func (s *session) dropOldFields(ctx context.Context, id releases.ID, objects []kube.Object) (refused []kube.Object) {
	for _, o := range objects {
		err := releases.InheritFields(ctx, s.conn, o)
		if err == nil && s.helmMajor == "3" {
			err = releases.Apply(ctx, s.conn, o, id)
		}
		if err != nil {
			refused = append(refused, o)
		}
	}
	return refused
}

// withOldFieldsDropped runs the Helm that gives a release the objects that it has received.
func (s *session) withOldFieldsDropped(ctx context.Context, id releases.ID, helm func() error) error {
	refused := s.dropOldFields(ctx, id, s.receivedBy(id))
	if err := helm(); err != nil {
		return err
	}
	for _, o := range s.dropOldFields(ctx, id, refused) {
		s.say(id.Name, s.maskerOf(id).Mask(o.ID().String()+" may keep fields that its earlier release has set"))
	}
	return nil
}

// takeWhatIsInTheWay is for a release that was not rendered at the start, and that Helm has refused an
// object. It reports whether another attempt is of use.
func (t *step) takeWhatIsInTheWay(ctx context.Context, failure error) bool {
	if !releases.IsOwnershipError(failure) {
		return false
	}
	state, err := releases.ObserveOne(ctx, t.conn, t.bundle, t.release, releases.Options{Diff: true, Adopt: t.Adopt})
	if err != nil || state.Contents == nil {
		return false
	}
	hasTaken, err := t.take(ctx, releases.Party{ID: t.id, Held: state.Contents.Held, Wanted: state.Contents.Wanted})
	return hasTaken && err == nil
}

// handBack is handOver for undos.
func (s *session) handBack(ctx context.Context, undos []*undo) error {
	var parties []releases.Party
	for _, u := range undos {
		held, err := s.store.Holdings(ctx, u.ID)
		if err != nil {
			return err
		}
		if !isSame(refer(held.Latest), refer(u.latest)) {
			continue // undoOne refuses it
		}
		if err := s.cancelHooks(ctx, u.latest); err != nil {
			s.say(u.Name, "a hook Job may still start: "+err.Error())
		}
		target := u.source
		if u.saved != nil {
			target, err = s.store.Decode(u.ID, u.saved.Labels, u.saved.Encoded)
			if err != nil {
				return err
			}
		}
		party := releases.Party{ID: u.ID, Held: held.Objects}
		if target != nil {
			party.Wanted = target.Objects()
		}
		parties = append(parties, party)
	}
	made, err := s.handOver(ctx, parties)
	for _, u := range undos {
		if made[u.ID] != nil {
			u.latest = made[u.ID]
		}
	}
	return err
}
