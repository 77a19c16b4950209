package cluster

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/parallel"
)

const (
	leaseDuration      = 10 * time.Second
	leaseRenewInterval = 2 * time.Second
	leaseRenewTimeout  = 2 * leaseRenewInterval
	leasePollInterval  = leaseRenewInterval / 4
)

var (
	errBusy       = errors.New("another sync of this bundle is running")
	errLeaseLost  = errors.New("the Lease was lost")
	errLeaseTaken = errors.New("it was deleted, or another sync has taken it")
)

// acquireLease takes the bundle's Lease, waiting to see whether a sync that holds it is alive.
func (s *session) acquireLease(ctx context.Context) (*coordinationv1.Lease, error) {
	watch := &leaseWatch{since: time.Now()}
	var lease *coordinationv1.Lease
	var err error
	interrupted := poll(ctx, leasePollInterval, func() bool {
		lease, err = s.tryLease(ctx, watch)
		return lease != nil || err != nil
	})
	if interrupted != nil {
		return nil, interrupted
	}
	if apierrors.IsAlreadyExists(err) || apierrors.IsConflict(err) { // another sync was quicker
		return nil, errBusy
	}
	return lease, err
}

// tryLease returns neither a Lease nor an error while it is too early to say whether the holder is alive.
func (s *session) tryLease(ctx context.Context, watch *leaseWatch) (*coordinationv1.Lease, error) {
	key := client.ObjectKey{Namespace: s.InventoryNamespace, Name: "aicr." + s.bundle.name}
	lease := &coordinationv1.Lease{}
	err := s.client.Get(ctx, key, lease)
	ctx = context.WithoutCancel(ctx) // a claim that is cut short might hold, and would not be released
	if apierrors.IsNotFound(err) {
		s.claimLease(lease, key)
		return lease, s.client.Create(ctx, lease)
	}
	if err != nil {
		return nil, err
	}
	switch watch.stateOf(lease, time.Now()) {
	case leaseHeld:
		return nil, fmt.Errorf("%w: %s holds the Lease %s", errBusy, holderOf(lease), key)
	case leaseFree:
		s.claimLease(lease, key)
		return lease, s.client.Update(ctx, lease)
	}
	if watch.version == "" {
		s.Progress("The Lease is held by " + holderOf(lease) + "; waiting to see whether that sync is alive")
		watch.version = lease.ResourceVersion
	}
	return nil, nil
}

// claimLease writes this run into a Lease as its holder.
func (s *session) claimLease(lease *coordinationv1.Lease, key client.ObjectKey) {
	host, _ := os.Hostname() // it only helps a person to find the holder
	lease.Name = key.Name
	lease.Namespace = key.Namespace
	lease.Labels = map[string]string{kube.OwnerLabel: s.bundle.name}
	lease.Spec = coordinationv1.LeaseSpec{
		HolderIdentity:       new(host + "/" + rand.Text()[:8]),
		LeaseDurationSeconds: new(int32(leaseDuration.Seconds())),
		RenewTime:            new(metav1.NowMicro()),
	}
}

// holdLease renews the Lease while work runs, and then gives it up. The context of work ends if the Lease is lost.
func (s *session) holdLease(ctx context.Context, lease *coordinationv1.Lease, work func(context.Context)) {
	defer s.releaseLease(ctx, lease)
	held, cancel := context.WithCancelCause(ctx)
	jobs := []func(){
		func() { work(held) },
		func() { cancel(s.renewLease(held, lease)) },
	}
	parallel.Each(len(jobs), len(jobs), func(i int) {
		defer cancel(nil) // however one job ends, it stops the other
		jobs[i]()
	})
}

// renewLease goes on until the context ends or the Lease is lost, and says which.
func (s *session) renewLease(ctx context.Context, lease *coordinationv1.Lease) error {
	renewed := time.Now()
	return wait.PollUntilContextCancel(ctx, leaseRenewInterval, false, func(ctx context.Context) (bool, error) {
		started := time.Now()
		err := s.writeLease(ctx, lease, func(ctx context.Context) error {
			lease.Spec.RenewTime = new(metav1.NowMicro())
			return s.client.Update(ctx, lease)
		})
		if isLeaseLost(err, time.Since(renewed)) {
			return false, fmt.Errorf("%w: %w", errLeaseLost, err)
		}
		if err == nil {
			renewed = started
		}
		return false, nil
	})
}

// releaseLease ignores a failure, after which the Lease expires by itself.
func (s *session) releaseLease(ctx context.Context, lease *coordinationv1.Lease) {
	_ = s.writeLease(ctx, lease, func(ctx context.Context) error {
		return s.client.Delete(ctx, lease, client.Preconditions{ResourceVersion: &lease.ResourceVersion})
	})
}

// writeLease makes a write that needs the Lease's latest version, even after an interrupt. A conflict
// may come from a renewal of ours whose reply was lost, so only another holder ends the attempt.
func (s *session) writeLease(
	ctx context.Context, lease *coordinationv1.Lease, write func(context.Context) error,
) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), leaseRenewTimeout)
	defer cancel()
	if err := write(ctx); !apierrors.IsConflict(err) {
		return err
	}
	current := &coordinationv1.Lease{}
	if err := s.client.Get(ctx, client.ObjectKeyFromObject(lease), current); client.IgnoreNotFound(err) != nil {
		return err
	}
	if holderOf(current) != holderOf(lease) {
		return errLeaseTaken
	}
	*lease = *current
	return write(ctx)
}
