package cluster

import (
	"cmp"
	"context"

	"github.com/fluxcd/pkg/ssa"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/live/conn"
	"github.com/aicr/aicr/pkg/internal/live/health"
	"github.com/aicr/aicr/pkg/internal/model/plan"
)

// session is one run against one cluster.
type session struct {
	Options
	plan   plan.Plan
	bundle bundle
	steps  []step
	us     owner

	conn      *conn.Conn
	client    client.Client
	health    *health.Checker
	manager   *ssa.ResourceManager
	inventory *inventory

	// dangers are those that were predicted.
	dangers diag.List
	results []Object
	d       *diag.List
}

// newSession connects and reads the inventory, or reports an error and returns nil. A bundle that
// cannot be applied reaches no cluster.
func newSession(ctx context.Context, p plan.Plan, options Options, d *diag.List) *session {
	options.InventoryNamespace = cmp.Or(options.InventoryNamespace, metav1.NamespaceSystem)
	if options.Progress == nil {
		options.Progress = func(string) {}
	}
	b := bundleOf(p)
	s := &session{
		plan:    p,
		Options: options,
		bundle:  b,
		steps:   stepsOf(b, d),
		us:      owner{bundle: b.name, adopt: options.Adopt},
		d:       d,
	}
	if d.HasErrors() {
		return nil
	}
	var err error
	s.conn, err = conn.Open(conn.Target{Kubeconfig: options.Kubeconfig, Context: options.Context})
	if err != nil {
		d.Errorf(diag.At(options.Kubeconfig), "cannot use the kubeconfig: %v", err).
			WithHint("name it with --kubeconfig or KUBECONFIG")
		return nil
	}
	if err := s.connect(ctx); err != nil {
		if !s.reportStop(ctx) {
			s.fail(diag.Pos{}, "cannot read the inventory from "+s.conn.Config.Host, err)
		}
		return nil
	}
	return s
}

func (s *session) connect(ctx context.Context) error {
	s.client = s.conn.Client
	s.health = health.New(s.conn)
	// The manager needs a poller only for its own waits.
	s.manager = ssa.NewResourceManager(s.client, nil, ssa.Owner{Field: s.us.fieldManager(), Group: "bundle.aicr"})
	s.Progress("Bundle " + s.bundle.name + ", server " + s.conn.Config.Host)
	return s.loadInventory(ctx)
}

// fail reports an error, in the class that gives it its exit code.
func (s *session) fail(pos diag.Pos, what string, err error) *diag.Diagnostic {
	return health.Fail(s.d, pos, what, err)
}

// reportStop reports an error and returns true if the run was stopped.
func (s *session) reportStop(ctx context.Context) bool {
	if s.DryRun && conn.IsStopped(ctx) {
		conn.Stopped(ctx, s.d)
		return true
	}
	return conn.ReportStop(ctx, s.d)
}

// delete deletes the very object that was looked at, and no successor of it.
func (s *session) delete(ctx context.Context, live *unstructured.Unstructured) error {
	sameObject := client.Preconditions{UID: new(live.GetUID())}
	inBackground := client.PropagationPolicy(metav1.DeletePropagationBackground)
	return client.IgnoreNotFound(s.client.Delete(ctx, live, sameObject, inBackground))
}
