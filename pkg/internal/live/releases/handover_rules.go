package releases

import (
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/model/plan"
)

// The marks by which undeploy.sh knows what the bundle has made or left.
const (
	MadeByAnnotation = "bundle.aicr/made-by"
	leftByAnnotation = "bundle.aicr/left-by"
)

// HandedOverAnnotation marks the chart of a revision that lacks objects which the chart has made.
const HandedOverAnnotation = "bundle.aicr/handed-over"

// Party is one of the bundle's releases, with its objects before and after a run.
type Party struct {
	ID
	Held, Wanted []kube.Object
}

// New returns the objects that the release is to have, and does not hold yet.
func (p Party) New() []kube.Object { return without(p.Wanted, p.Held) }

// Move is an object that leaves one release for another.
type Move struct {
	Object   kube.ID
	From, To ID
}

// Moves returns each object that one party gives up and another wants.
func Moves(parties []Party) []Move {
	receivers := Receivers(parties)
	var moves []Move
	for _, p := range parties {
		for _, id := range idsOf(without(p.Held, p.Wanted)) {
			if to, isWanted := receivers[id]; isWanted {
				moves = append(moves, Move{Object: id, From: p.ID, To: to})
			}
		}
	}
	return moves
}

// Receivers returns for each wanted object the first party that wants it.
func Receivers(parties []Party) map[kube.ID]ID {
	receivers := map[kube.ID]ID{}
	for _, p := range slices.Backward(parties) {
		for _, id := range idsOf(p.Wanted) {
			receivers[id] = p.ID
		}
	}
	return receivers
}

// Parties returns the releases whose objects after a sync are known, or nil if none has been rendered.
func Parties(p plan.Plan, states []State) []Party {
	if !slices.ContainsFunc(states, func(state State) bool { return state.Contents != nil }) {
		return nil
	}
	var parties []Party
	for _, state := range states {
		switch {
		case state.Phase == InSync || state.Phase == Drifted:
			objects := state.Stored.Objects()
			parties = append(parties, Party{ID: state.ID, Held: objects, Wanted: objects})
		case state.Contents != nil && (state.Phase != Stale || isGivenUp(p, state, states)):
			parties = append(parties, Party{ID: state.ID, Held: state.Contents.Held, Wanted: state.Contents.Wanted})
		}
	}
	return parties
}

// isGivenUp reports whether a stale release is certainly the bundle's, and not awaited by a successor
// that the run leaves out.
func isGivenUp(p plan.Plan, stale State, states []State) bool {
	_, hasMoved := p.Release(stale.Name)
	isSuccessor := func(state State) bool { return state.Name == stale.Name && state.Phase != Stale }
	return p.Named && (!hasMoved || slices.ContainsFunc(states, isSuccessor))
}

// HolderOf returns the release that Helm's annotations give a live object to.
func HolderOf(live metav1.Object) ID {
	annotations := live.GetAnnotations()
	return ID{Namespace: annotations[kube.ReleaseNamespaceAnnotation], Name: annotations[kube.ReleaseNameAnnotation]}
}

// IsOwnershipError reports whether Helm has refused an object that is not marked as the release's.
func IsOwnershipError(err error) bool {
	return err != nil && strings.Contains(err.Error(), "invalid ownership metadata")
}

// Owner is what proves that an object is a bundle's.
type Owner struct {
	Plan plan.Plan
	// Adopt makes each of the plan's releases the bundle's, unless it is another's.
	Adopt bool
	// HandedOver are the UIDs of the objects that the bundle's runs have given to a release.
	HandedOver []string
}

// Owns reports whether a live object is the bundle's. holder is the latest revision of the release
// that its annotations name, or nil.
func (w Owner) Owns(live metav1.Object, holder *Revision) bool {
	annotations := live.GetAnnotations()
	switch {
	case HolderOf(live).Name == "":
		return false
	case annotations[MadeByAnnotation] == w.Plan.Name || annotations[leftByAnnotation] == w.Plan.Name:
		return true
	case holder == nil:
		return slices.Contains(w.HandedOver, string(live.GetUID()))
	case holder.Bundle() == "" && w.Adopt:
		planned, _ := w.Plan.Release(holder.Name)
		return IDOf(planned) == holder.ID
	}
	return holder.Bundle() == w.Plan.Name
}

// previewMoves amends each release's preview by what the others give up and want.
func previewMoves(p plan.Plan, states []State) {
	moves := Moves(Parties(p, states))
	for _, state := range states {
		for i, o := range state.Objects {
			at := slices.IndexFunc(moves, func(m Move) bool { return m.Object == o.ID })
			switch {
			case at >= 0 && moves[at].From == state.ID:
				state.Objects[i].Action = Kept
				state.Objects[i].Reason = "it moves to release " + moves[at].To.String()
			case at < 0 && o.heldBy != (ID{}) && !isUnrendered(o.heldBy, states):
				state.Objects[i] = Object{ID: o.ID, Action: Refused, Reason: belongsTo(o.heldBy)}
			}
		}
	}
}

func belongsTo(holder ID) string { return "it belongs to release " + holder.String() }

// isUnrendered reports whether a release changes in a way that is not known yet.
func isUnrendered(id ID, states []State) bool {
	return slices.ContainsFunc(states, func(s State) bool {
		return s.ID == id && s.Phase == Changed && s.Contents == nil
	})
}

// without returns the objects that have no namesake among others.
func without(objects, others []kube.Object) []kube.Object {
	isOther := map[kube.ID]bool{}
	for _, o := range others {
		isOther[o.ID()] = true
	}
	return slices.DeleteFunc(slices.Clone(objects), func(o kube.Object) bool { return isOther[o.ID()] })
}

// SinceDeployed returns the revisions from the last deployed one on, any of whose objects may be live.
func SinceDeployed(history []*Revision) []*Revision {
	for i, r := range slices.Backward(history) {
		if r.Status == StatusDeployed {
			return history[i:]
		}
	}
	return history
}
