package cluster

import (
	"cmp"
	"context"
	"errors"
	"net"
	"path/filepath"
	"time"

	"github.com/fluxcd/cli-utils/pkg/kstatus/polling"
	"github.com/fluxcd/cli-utils/pkg/kstatus/polling/clusterreader"
	"github.com/fluxcd/cli-utils/pkg/kstatus/polling/engine"
	"github.com/fluxcd/pkg/ssa"
	"github.com/go-logr/logr"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/discovery"
	_ "k8s.io/client-go/plugin/pkg/client/auth/oidc" // a kubeconfig's auth-provider, as in kubectl and Helm
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/aicr/aicr/pkg/diag"
)

// session is one run against one cluster.
type session struct {
	Options
	bundle bundle
	steps  []step
	us     owner

	client    client.Client
	discovery *discovery.DiscoveryClient
	manager   *ssa.ResourceManager
	inventory *inventory

	results []Object
	d       *diag.List
}

// newSession connects and reads the inventory, or reports an error and returns nil. A bundle that
// cannot be applied reaches no cluster.
func newSession(ctx context.Context, b bundle, options Options, d *diag.List) *session {
	options.InventoryNamespace = cmp.Or(options.InventoryNamespace, metav1.NamespaceSystem)
	if options.Progress == nil {
		options.Progress = func(string) {}
	}
	s := &session{
		Options: options,
		bundle:  b,
		steps:   stepsOf(b, d),
		us:      owner{bundle: b.name, adopt: options.Adopt},
		d:       d,
	}
	if d.HasErrors() {
		return nil
	}
	config, err := restConfig(options)
	if err != nil {
		d.Errorf(diag.At(options.Kubeconfig), "cannot use the kubeconfig: %v", err).
			WithHint("name it with --kubeconfig or KUBECONFIG")
		return nil
	}
	if err := s.connect(ctx, config); err != nil {
		if !s.reportStop(ctx) {
			s.fail(diag.Pos{}, "cannot read the inventory from "+config.Host, err)
		}
		return nil
	}
	return s
}

func restConfig(options Options) (*rest.Config, error) {
	rules := &clientcmd.ClientConfigLoadingRules{Precedence: filepath.SplitList(options.Kubeconfig)}
	if len(rules.Precedence) == 1 {
		rules.ExplicitPath = options.Kubeconfig // so that a missing file is an error
	}
	overrides := &clientcmd.ConfigOverrides{CurrentContext: options.Context}
	config, err := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, overrides).ClientConfig()
	if err != nil {
		return nil, err
	}
	config.QPS = -1 // the server has its own flow control
	config.Timeout = time.Minute
	config.WarningHandler = rest.NoWarnings{}
	return config, nil
}

func (s *session) connect(ctx context.Context, config *rest.Config) error {
	log.SetLogger(logr.Discard())
	c, err := client.New(config, client.Options{})
	if err != nil {
		return err
	}
	s.discovery, err = discovery.NewDiscoveryClientForConfig(config)
	if err != nil {
		return err
	}
	poller := polling.NewStatusPoller(c, c.RESTMapper(), polling.Options{
		ClusterReaderFactory: engine.ClusterReaderFactoryFunc(clusterreader.NewDirectClusterReader),
	})
	s.client = c
	s.manager = ssa.NewResourceManager(c, poller, ssa.Owner{Field: s.us.fieldManager(), Group: "bundle.aicr"})
	s.Progress("Bundle " + s.bundle.name + ", server " + config.Host)
	return s.loadInventory(ctx)
}

// fail reports an error, in the class that gives it its exit code.
func (s *session) fail(pos diag.Pos, what string, err error) *diag.Diagnostic {
	e := s.d.Errorf(pos, "%s: %v", what, err)
	if errors.Is(err, context.DeadlineExceeded) {
		return e.WithClass(diag.Timeout)
	}
	if _, isNetwork := errors.AsType[net.Error](err); isNetwork || apierrors.IsServiceUnavailable(err) {
		return e.WithClass(diag.Unavailable)
	}
	return e
}

// isStopped reports whether the run was interrupted or has lost its Lease. What fails after that says
// nothing about an object, so it is neither reported nor recorded.
func isStopped(ctx context.Context) bool { return errors.Is(ctx.Err(), context.Canceled) }

// reportStop reports an error and returns true if the run was stopped.
func (s *session) reportStop(ctx context.Context) bool {
	if !isStopped(ctx) {
		return false
	}
	cause := context.Cause(ctx)
	e := s.d.Errorf(diag.Pos{}, "stopped: %v", cause).WithClass(diag.Interrupted)
	if errors.Is(cause, errLeaseLost) {
		e.Class = diag.Unavailable
	}
	if !s.DryRun {
		e.WithHint("the next sync goes on from here")
	}
	return true
}

// delete deletes the very object that was looked at, and no successor of it.
func (s *session) delete(ctx context.Context, live *unstructured.Unstructured) error {
	sameObject := client.Preconditions{UID: new(live.GetUID())}
	inBackground := client.PropagationPolicy(metav1.DeletePropagationBackground)
	return client.IgnoreNotFound(s.client.Delete(ctx, live, sameObject, inBackground))
}
