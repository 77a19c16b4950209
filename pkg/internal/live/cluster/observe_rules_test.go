package cluster

import (
	"errors"
	"testing"
)

func TestWhatADryRunSaysOfAnObject(t *testing.T) {
	unknownField := errors.New("failed to create typed patch object: .spec.size: field not declared in schema")
	for name, test := range map[string]struct {
		phase, live             string
		err                     error
		crdChanges, unconfirmed bool
		want, reason            string
	}{
		"in sync":            {phase: InSync, live: ours, want: InSync},
		"new, refused":       {phase: Missing, err: unknownField, want: Failed},
		"new, as is its CRD": {phase: Missing, err: unknownField, crdChanges: true, want: Missing},
		"unread, with a CRD": {err: errors.New("refused"), crdChanges: true, want: Failed},
		"refused, same CRD":  {phase: InSync, live: ours, err: unknownField, want: Failed},
		"refused by the old CRD": {
			phase: InSync, live: ours, err: unknownField, crdChanges: true,
			want: Drifted, reason: "it cannot be compared until its CRD is updated",
		},
		"left by an interrupt": {
			phase: InSync, live: ours, unconfirmed: true,
			want: InSync, reason: "no sync has seen it become ready",
		},
	} {
		seen := observation{Object: Object{Phase: test.phase}, live: liveObject(t, test.live)}
		seen.unconfirmed = test.unconfirmed
		got := previewOf(seen, test.err, test.crdChanges)
		wantEqual(t, name, got.Phase, test.want)
		wantEqual(t, name+": reason", got.Reason, test.reason)
	}
}
