// Package conn reaches a cluster, and holds a bundle's Lease there.
package conn

import (
	"path/filepath"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/client-go/discovery"
	_ "k8s.io/client-go/plugin/pkg/client/auth/oidc" // a kubeconfig's auth-provider, as in kubectl and Helm
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
)

// Target names a cluster.
type Target struct {
	// Kubeconfig is a file, or several as in KUBECONFIG. Without it, the Pod's own account is used.
	Kubeconfig string
	Context    string
}

// Conn is a connection to one cluster. It is safe for concurrent use.
type Conn struct {
	Target
	Config *rest.Config
	Client client.Client

	discovery *discovery.DiscoveryClient
}

// Open reads the kubeconfig. It does not yet ask the server anything.
func Open(target Target) (*Conn, error) {
	rules := &clientcmd.ClientConfigLoadingRules{Precedence: filepath.SplitList(target.Kubeconfig)}
	if len(rules.Precedence) == 1 {
		rules.ExplicitPath = target.Kubeconfig // so that a missing file is an error
	}
	overrides := &clientcmd.ConfigOverrides{CurrentContext: target.Context}
	config, err := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, overrides).ClientConfig()
	if err != nil {
		return nil, err
	}
	config.QPS = -1 // the server has its own flow control
	config.Timeout = time.Minute
	config.WarningHandler = rest.NoWarnings{}
	log.SetLogger(logr.Discard())
	c, err := client.New(config, client.Options{})
	if err != nil {
		return nil, err
	}
	served, err := discovery.NewDiscoveryClientForConfig(config)
	if err != nil {
		return nil, err
	}
	return &Conn{Target: target, Config: config, Client: c, discovery: served}, nil
}
