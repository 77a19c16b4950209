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
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/kube"
)

// session is one run against one cluster.
type session struct {
	Options
	bundle bundle
	steps  []step
	us     owner

	client    client.Client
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
		s.fail(diag.Pos{}, "cannot read the inventory from "+config.Host, err)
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
	if _, isNetwork := errors.AsType[net.Error](err); isNetwork {
		return e.WithClass(diag.Unavailable)
	}
	return e
}

// get returns an object as the cluster has it, or nil if it or its kind is absent.
func (s *session) get(ctx context.Context, id kube.ID) (*unstructured.Unstructured, error) {
	mapping, err := s.client.RESTMapper().RESTMapping(groupKind(id))
	if err != nil {
		return nil, ignoreAbsence(err)
	}
	live := &unstructured.Unstructured{}
	live.SetGroupVersionKind(mapping.GroupVersionKind)
	if err := s.client.Get(ctx, client.ObjectKey{Namespace: id.Namespace, Name: id.Name}, live); err != nil {
		return nil, ignoreAbsence(err)
	}
	return live, nil
}

func ignoreAbsence(err error) error {
	if meta.IsNoMatchError(err) {
		return nil
	}
	return client.IgnoreNotFound(err)
}

func groupKind(id kube.ID) schema.GroupKind { return schema.GroupKind{Group: id.Group, Kind: id.Kind} }

// delete deletes the very object that was looked at, and no successor of it.
func (s *session) delete(ctx context.Context, live *unstructured.Unstructured) error {
	sameObject := client.Preconditions{UID: new(live.GetUID())}
	inBackground := client.PropagationPolicy(metav1.DeletePropagationBackground)
	return client.IgnoreNotFound(s.client.Delete(ctx, live, sameObject, inBackground))
}
