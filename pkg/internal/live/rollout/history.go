package rollout

import (
	"context"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/live/conn"
	"github.com/aicr/aicr/pkg/internal/live/releases"
	"github.com/aicr/aicr/pkg/internal/model/plan"
)

// renewalTime is long enough for a living holder to renew its Lease twice.
const renewalTime = 5 * time.Second

// History returns the recorded runs of a bundle, oldest first.
func History(ctx context.Context, c *conn.Conn, name, inventoryNamespace string) ([]Run, diag.List) {
	s := newSession(c, releases.Bundle{Plan: plan.Plan{Name: name}}, Options{InventoryNamespace: inventoryNamespace})
	isAlive, err := s.readOpenHistory(ctx)
	if err != nil {
		s.fail(ctx, "cannot read the history in namespace "+s.InventoryNamespace, err)
		return nil, s.d
	}
	if len(s.journal.past) == 0 {
		s.explainNoHistory(ctx)
		return nil, s.d
	}
	if !isAlive && s.journal.settleLast(ctx, s.store) != nil {
		s.journal.last().Status = Killed // not everyone who may read the history may read Helm's records
	}
	var runs []Run
	for _, run := range s.journal.past {
		runs = append(runs, summarize(run))
	}
	return runs, s.d
}

// readOpenHistory reads the history without the Lease, and reports whether its last run is still at work.
func (s *session) readOpenHistory(ctx context.Context) (isAlive bool, err error) {
	if err := s.journal.load(ctx); err != nil || s.journal.last().Status != Running {
		return false, err
	}
	isAlive, err = s.isLeaseRenewed(ctx)
	if err != nil {
		return false, err
	}
	return isAlive, s.journal.load(ctx) // it may have ended meanwhile
}

// isLeaseRenewed watches the Lease, which needs no clock in common with its holder.
func (s *session) isLeaseRenewed(ctx context.Context) (bool, error) {
	key := client.ObjectKey{Namespace: s.InventoryNamespace, Name: "aicr." + s.name}
	first := ""
	for started := time.Now(); time.Since(started) < renewalTime; {
		var lease coordinationv1.Lease
		if err := s.conn.Client.Get(ctx, key, &lease); err != nil {
			return false, client.IgnoreNotFound(err)
		}
		if first != "" && first != lease.ResourceVersion {
			return true, nil
		}
		first = lease.ResourceVersion
		if err := sleep(ctx, renewalTime/20); err != nil {
			return false, err
		}
	}
	return false, nil
}

// explainNoHistory reports why a bundle has no runs.
func (s *session) explainNoHistory(ctx context.Context) {
	inventory := kube.ID{Kind: "ConfigMap", Namespace: s.InventoryNamespace, Name: "aicr." + s.name + ".components"}
	if isRendered, _ := s.exists(ctx, inventory); isRendered {
		s.d.Errorf(diag.Pos{}, "bundle %s is one of rendered manifests, whose earlier states are not recorded", s.name).
			WithHint("to go back, sync the old bundle, with --prune for what the new one has added")
		return
	}
	if err := s.find(ctx, kube.NamespaceID(s.InventoryNamespace)); apierrors.IsNotFound(err) {
		conn.Fail(&s.d, diag.Pos{}, "cannot read the history", err).WithClass(diag.NotFound)
		return
	}
	s.d.Errorf(diag.Pos{}, "bundle %s has no recorded run in namespace %s", s.name, s.InventoryNamespace).
		WithClass(diag.NotFound).
		WithHint("only aicr sync records runs; check --name and --inventory-namespace")
}
