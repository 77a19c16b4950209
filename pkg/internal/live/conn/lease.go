package conn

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

	"github.com/aicr/aicr/pkg/diag"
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

// WithLease runs work while it holds the bundle's Lease in a namespace. If the Lease is not to be had,
// it reports why and does not run work. The context of work ends if the Lease is lost; see ReportStop.
func (c *Conn) WithLease(
	ctx context.Context, namespace, bundle string, progress func(string), d *diag.List, work func(context.Context),
) {
	l := &leaser{client: c.Client, namespace: namespace, bundle: bundle, progress: progress}
	lease, err := l.acquire(ctx)
	if err == nil {
		l.hold(ctx, lease, work)
		return
	}
	if ReportStop(ctx, d) {
		return
	}
	e := Fail(d, diag.Pos{}, "cannot start", err)
	if errors.Is(err, errBusy) {
		e.WithClass(diag.Unavailable).WithHint("try again when it has finished")
	}
}

// leaser takes, renews and gives up the Lease of one bundle.
type leaser struct {
	client    client.Client
	namespace string
	bundle    string
	progress  func(string)
}

// acquire takes the bundle's Lease, waiting to see whether a sync that holds it is alive.
func (l *leaser) acquire(ctx context.Context) (*coordinationv1.Lease, error) {
	watch := &leaseWatch{since: time.Now()}
	var lease *coordinationv1.Lease
	var err error
	interrupted := Poll(ctx, leasePollInterval, func() bool {
		lease, err = l.try(ctx, watch)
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

// try returns neither a Lease nor an error while it is too early to say whether the holder is alive.
func (l *leaser) try(ctx context.Context, watch *leaseWatch) (*coordinationv1.Lease, error) {
	key := client.ObjectKey{Namespace: l.namespace, Name: "aicr." + l.bundle}
	lease := &coordinationv1.Lease{}
	err := l.client.Get(ctx, key, lease)
	ctx = context.WithoutCancel(ctx) // a claim that is cut short might hold, and would not be released
	if apierrors.IsNotFound(err) {
		l.claim(lease, key)
		return lease, l.client.Create(ctx, lease)
	}
	if err != nil {
		return nil, err
	}
	switch watch.stateOf(lease, time.Now()) {
	case leaseHeld:
		return nil, fmt.Errorf("%w: %s holds the Lease %s", errBusy, holderOf(lease), key)
	case leaseFree:
		l.claim(lease, key)
		return lease, l.client.Update(ctx, lease)
	}
	if watch.version == "" {
		l.progress("The Lease is held by " + holderOf(lease) + "; waiting to see whether that sync is alive")
		watch.version = lease.ResourceVersion
	}
	return nil, nil
}

// claim writes this run into a Lease as its holder.
func (l *leaser) claim(lease *coordinationv1.Lease, key client.ObjectKey) {
	host, _ := os.Hostname() // it only helps a person to find the holder
	lease.Name = key.Name
	lease.Namespace = key.Namespace
	lease.Labels = map[string]string{kube.OwnerLabel: l.bundle}
	lease.Spec = coordinationv1.LeaseSpec{
		HolderIdentity:       new(host + "/" + rand.Text()[:8]),
		LeaseDurationSeconds: new(int32(leaseDuration.Seconds())),
		RenewTime:            new(metav1.NowMicro()),
	}
}

// hold renews the Lease while work runs, and then gives it up. The context of work ends if the Lease is lost.
func (l *leaser) hold(ctx context.Context, lease *coordinationv1.Lease, work func(context.Context)) {
	defer l.release(ctx, lease)
	held, cancel := context.WithCancelCause(ctx)
	jobs := []func(){
		func() { work(held) },
		func() { cancel(l.renew(held, lease)) },
	}
	parallel.Each(len(jobs), len(jobs), func(i int) {
		defer cancel(nil) // however one job ends, it stops the other
		jobs[i]()
	})
}

// renew goes on until the context ends or the Lease is lost, and says which.
func (l *leaser) renew(ctx context.Context, lease *coordinationv1.Lease) error {
	renewed := time.Now()
	return wait.PollUntilContextCancel(ctx, leaseRenewInterval, false, func(ctx context.Context) (bool, error) {
		started := time.Now()
		err := l.write(ctx, lease, func(ctx context.Context) error {
			lease.Spec.RenewTime = new(metav1.NowMicro())
			return l.client.Update(ctx, lease)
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

// release ignores a failure, after which the Lease expires by itself.
func (l *leaser) release(ctx context.Context, lease *coordinationv1.Lease) {
	_ = l.write(ctx, lease, func(ctx context.Context) error {
		return l.client.Delete(ctx, lease, client.Preconditions{ResourceVersion: &lease.ResourceVersion})
	})
}

// write makes a write that needs the Lease's latest version, even after an interrupt. A conflict
// may come from a renewal of ours whose reply was lost, so only another holder ends the attempt.
func (l *leaser) write(ctx context.Context, lease *coordinationv1.Lease, write func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), leaseRenewTimeout)
	defer cancel()
	if err := write(ctx); !apierrors.IsConflict(err) {
		return err
	}
	current := &coordinationv1.Lease{}
	if err := l.client.Get(ctx, client.ObjectKeyFromObject(lease), current); client.IgnoreNotFound(err) != nil {
		return err
	}
	if holderOf(current) != holderOf(lease) {
		return errLeaseTaken
	}
	*lease = *current
	return write(ctx)
}
