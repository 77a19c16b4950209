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
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/aicr/aicr/pkg/internal/base/kube"
)

const (
	leaseSeconds = 10
	renewEvery   = 2 * time.Second
)

var errBusy = errors.New("another sync of this bundle is running")

// lock takes the bundle's Lease and keeps renewing it. The returned context ends if that fails.
func (s *session) lock(ctx context.Context) (held context.Context, unlock func(), err error) {
	lease, err := s.acquire(ctx)
	if err != nil {
		return nil, nil, err
	}
	held, cancel := context.WithCancelCause(ctx)
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		for last := time.Now(); sleep(held, renewEvery) == nil; {
			lease.Spec.RenewTime = new(metav1.NowMicro())
			attempt, done := context.WithTimeout(context.WithoutCancel(held), 2*renewEvery)
			if err := s.client.Update(attempt, lease); err == nil {
				last = time.Now()
			} else if apierrors.IsConflict(err) || time.Since(last) > leaseSeconds*time.Second-renewEvery {
				cancel(fmt.Errorf("the Lease was lost: %w", err))
			}
			done()
		}
	}()
	return held, func() {
		cancel(nil)
		<-stopped
		// If this fails the Lease expires by itself.
		_ = s.client.Delete(context.WithoutCancel(ctx), lease, client.Preconditions{ResourceVersion: &lease.ResourceVersion})
	}, nil
}

// acquire takes over a Lease only after watching it go unrenewed, which needs no common clock.
func (s *session) acquire(ctx context.Context) (*coordinationv1.Lease, error) {
	key := client.ObjectKey{Namespace: s.InventoryNamespace, Name: "aicr." + s.plan.Name}
	host, _ := os.Hostname() // it only helps a person to find the holder
	seen := ""
	since := time.Now()
	for {
		lease := &coordinationv1.Lease{}
		err := s.client.Get(ctx, key, lease)
		holder := ""
		if lease.Spec.HolderIdentity != nil {
			holder = *lease.Spec.HolderIdentity
		}
		lease.Name = key.Name
		lease.Namespace = key.Namespace
		lease.Labels = map[string]string{kube.OwnerLabel: s.plan.Name}
		lease.Spec = coordinationv1.LeaseSpec{HolderIdentity: new(host + "/" + rand.Text()[:8]), LeaseDurationSeconds: new(int32(leaseSeconds)), RenewTime: new(metav1.NowMicro())}
		switch {
		case apierrors.IsNotFound(err):
			err = s.client.Create(ctx, lease)
		case err != nil:
		case seen != "" && seen != lease.ResourceVersion:
			return nil, fmt.Errorf("%w: %s holds the Lease %s", errBusy, holder, key)
		case holder == "" || time.Since(since) > leaseSeconds*time.Second:
			err = s.client.Update(ctx, lease)
		default:
			if seen == "" {
				s.Progress("The Lease is held by " + holder + "; waiting to see whether that sync is alive")
			}
			seen = lease.ResourceVersion
			err = sleep(ctx, renewEvery/4)
			if err == nil {
				continue
			}
		}
		if apierrors.IsAlreadyExists(err) || apierrors.IsConflict(err) {
			err = errBusy
		}
		return lease, err
	}
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(d):
		return nil
	}
}
