// Package cluster keeps a cluster in step with a bundle of rendered manifests.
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
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/model/plan"
)

// Options say which cluster is meant, and what may be done to it.
type Options struct {
	Kubeconfig         string
	Context            string
	InventoryNamespace string
	DryRun             bool
	Prune              bool
	Adopt              bool
	NoWait             bool
	Timeout            time.Duration
	Progress           func(message string)
}

// session is one run against one cluster.
type session struct {
	Options
	plan      *plan.Plan
	client    client.Client
	manager   *ssa.ResourceManager
	inventory *inventory
	objects   []Object
	d         *diag.List
}

func connect(ctx context.Context, p *plan.Plan, options Options, d *diag.List) *session {
	options.InventoryNamespace = cmp.Or(options.InventoryNamespace, "kube-system")
	if options.Progress == nil {
		options.Progress = func(string) {}
	}
	rules := &clientcmd.ClientConfigLoadingRules{Precedence: filepath.SplitList(options.Kubeconfig)}
	if len(rules.Precedence) == 1 {
		rules.ExplicitPath = options.Kubeconfig // so that a missing file is an error
	}
	config, err := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, &clientcmd.ConfigOverrides{CurrentContext: options.Context}).ClientConfig()
	if err != nil {
		d.Errorf(diag.At(options.Kubeconfig), "cannot use the kubeconfig: %v", err).WithHint("name it with --kubeconfig or KUBECONFIG")
		return nil
	}
	config.QPS = -1
	config.Timeout = time.Minute
	config.WarningHandler = rest.NoWarnings{}
	log.SetLogger(logr.Discard())
	s := &session{Options: options, plan: p, d: d}
	s.client, err = client.New(config, client.Options{})
	if err == nil {
		poller := polling.NewStatusPoller(s.client, s.client.RESTMapper(), polling.Options{
			ClusterReaderFactory: engine.ClusterReaderFactoryFunc(clusterreader.NewDirectClusterReader),
		})
		s.manager = ssa.NewResourceManager(s.client, poller, ssa.Owner{Field: s.fieldManager(), Group: "bundle.aicr"})
		s.Progress("Bundle " + p.Name + ", server " + config.Host)
		s.inventory, err = s.loadInventory(ctx)
	}
	if err != nil {
		s.fail(diag.Pos{}, "cannot read the inventory from "+config.Host, err)
		return nil
	}
	return s
}

func (s *session) fieldManager() string { return "aicr/" + s.plan.Name }

func (s *session) fail(pos diag.Pos, what string, err error) *diag.Diagnostic {
	e := s.d.Errorf(pos, "%s: %v", what, err)
	if errors.Is(err, context.DeadlineExceeded) {
		e.Class = diag.Timeout
	} else if _, network := errors.AsType[net.Error](err); network {
		e.Class = diag.Unavailable
	}
	return e
}
