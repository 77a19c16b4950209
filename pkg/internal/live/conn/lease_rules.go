package conn

import (
	"errors"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
)

// leaseState says whether a Lease that exists can be taken.
type leaseState string

const (
	leaseFree    leaseState = "free"
	leaseHeld    leaseState = "held"
	leaseUnknown leaseState = "unknown"
)

// leaseWatch is what a sync has seen of another's Lease. It takes one over only after watching it
// go unrenewed, which needs no common clock. client-go's leader election would queue behind a live
// holder, where a second sync must fail.
type leaseWatch struct {
	since time.Time
	// version is the Lease's resourceVersion at the first look, and empty before that.
	version string
}

func (w leaseWatch) stateOf(lease *coordinationv1.Lease, now time.Time) leaseState {
	wasRenewed := w.version != "" && w.version != lease.ResourceVersion
	switch {
	case wasRenewed:
		return leaseHeld
	case holderOf(lease) == "", now.Sub(w.since) > leaseDuration:
		return leaseFree
	default:
		return leaseUnknown
	}
}

func holderOf(lease *coordinationv1.Lease) string {
	if lease.Spec.HolderIdentity == nil {
		return ""
	}
	return *lease.Spec.HolderIdentity
}

// isLeaseLost reports whether, after a renewal's error, another sync has the Lease or may take it
// before the next renewal.
func isLeaseLost(err error, sinceRenewal time.Duration) bool {
	if err == nil {
		return false
	}
	return errors.Is(err, errLeaseTaken) || sinceRenewal > leaseDuration-leaseRenewInterval
}
