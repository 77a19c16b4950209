package conn

import (
	"context"
	"errors"
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// lateServer holds one Lease. It stores the first renewal, and never replies to it.
type lateServer struct {
	client.Client
	stored *coordinationv1.Lease
	writes int
}

func (l *lateServer) conflict(sent client.Object) error {
	if sent.GetResourceVersion() == l.stored.ResourceVersion {
		return nil
	}
	return apierrors.NewConflict(coordinationv1.Resource("leases"), "a", errors.New("changed"))
}

func (l *lateServer) Get(_ context.Context, _ client.ObjectKey, into client.Object, _ ...client.GetOption) error {
	l.stored.DeepCopyInto(into.(*coordinationv1.Lease))
	return nil
}

func (l *lateServer) Update(ctx context.Context, sent client.Object, _ ...client.UpdateOption) error {
	if err := l.conflict(sent); err != nil {
		return err
	}
	l.writes++
	l.stored.ResourceVersion = strconv.Itoa(l.writes)
	if l.writes == 1 {
		<-ctx.Done()
		return ctx.Err()
	}
	sent.SetResourceVersion(l.stored.ResourceVersion)
	return nil
}

func (l *lateServer) Delete(_ context.Context, sent client.Object, _ ...client.DeleteOption) error {
	if err := l.conflict(sent); err != nil {
		return err
	}
	l.stored = nil
	return nil
}

func TestALateReplyDoesNotLoseTheLease(t *testing.T) {
	for name, test := range map[string]struct {
		work  time.Duration
		taken bool
	}{
		"the sync goes on":       {work: time.Minute},
		"the sync ends first":    {work: leaseRenewInterval + time.Second},
		"another sync has taken": {work: time.Minute, taken: true},
	} {
		synctest.Test(t, func(t *testing.T) {
			lease := &coordinationv1.Lease{Spec: coordinationv1.LeaseSpec{HolderIdentity: new("us")}}
			server := &lateServer{stored: lease.DeepCopy()}
			if test.taken {
				server.stored.Spec.HolderIdentity = new("them")
				server.stored.ResourceVersion = "theirs"
			}
			l := &leaser{client: server}
			l.hold(t.Context(), lease, func(ctx context.Context) {
				time.Sleep(test.work)
				wantEqual(t, name+": lost", errors.Is(context.Cause(ctx), errLeaseLost), test.taken)
			})
			wantEqual(t, name+": left in place", server.stored != nil, test.taken)
		})
	}
}
