package conn

import (
	"errors"
	"testing"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

func TestALeaseIsTakenOnlyOnceItHasGoneUnrenewed(t *testing.T) {
	for name, test := range map[string]struct {
		holder       *string
		firstVersion string
		watched      time.Duration
		want         leaseState
	}{
		"no holder":       {want: leaseFree},
		"the first look":  {holder: new("a"), want: leaseUnknown},
		"not yet expired": {holder: new("a"), firstVersion: "2", watched: 9 * time.Second, want: leaseUnknown},
		"expired":         {holder: new("a"), firstVersion: "2", watched: 11 * time.Second, want: leaseFree},
		"renewed":         {holder: new("a"), firstVersion: "1", watched: time.Second, want: leaseHeld},
		"renewed late":    {holder: new("a"), firstVersion: "1", watched: 11 * time.Second, want: leaseHeld},
	} {
		lease := &coordinationv1.Lease{Spec: coordinationv1.LeaseSpec{HolderIdentity: test.holder}}
		lease.ResourceVersion = "2"
		watch := leaseWatch{since: time.Now(), version: test.firstVersion}
		wantEqual(t, name, watch.stateOf(lease, watch.since.Add(test.watched)), test.want)
	}
}

func TestALeaseIsGivenUpBeforeAnotherMayTakeIt(t *testing.T) {
	conflict := apierrors.NewConflict(coordinationv1.Resource("leases"), "a", errors.New("changed"))
	for name, test := range map[string]struct {
		err          error
		sinceRenewal time.Duration
		want         bool
	}{
		"renewed, late":  {sinceRenewal: time.Minute},
		"a short outage": {err: errors.New("refused"), sinceRenewal: 6 * time.Second},
		"a long outage":  {err: errors.New("refused"), sinceRenewal: 9 * time.Second, want: true},
		"taken over":     {err: errLeaseTaken, want: true},
		"a late renewal": {err: conflict},
	} {
		wantEqual(t, name, isLeaseLost(test.err, test.sinceRenewal), test.want)
	}
}

func wantEqual[T comparable](t *testing.T, name string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", name, got, want)
	}
}
