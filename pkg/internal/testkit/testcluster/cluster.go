// Package testcluster gives tests a real Kubernetes control plane on loopback,
// chart repositories beside it, and shells that are set up to use them.
//
// Admission, workload controllers and garbage collection are real, and Pod
// Security enforces baseline. No container runs: Pods are only reported ready.
package testcluster

import (
	"context"
	"crypto/rand"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/aicr/aicr/pkg/internal/testkit/need"
)

// Context is the name of the only context in a cluster's kubeconfig.
const Context = "test"

// Shared is one control plane for all tests of a package. It starts on first
// use, and TestMain stops it. Tests keep apart by using names from [Name].
type Shared struct {
	once    sync.Once
	cluster *Cluster
	err     error
}

// Get returns the running cluster. It skips the test unless AICR_E2E is 1.
func (s *Shared) Get(t testing.TB) *Cluster {
	t.Helper()
	needControlPlane(t)
	s.once.Do(func() { s.cluster, s.err = start(Options{}) })
	if s.err != nil {
		t.Fatalf("starting the control plane: %v", s.err)
	}
	return s.cluster
}

// Stop ends the control plane, if it was started, and removes its files.
func (s *Shared) Stop() error {
	if s.cluster == nil {
		return nil
	}
	return s.cluster.stop()
}

// Options say how a control plane differs from the shared one.
type Options struct {
	// PodSecurity is the level of namespaces without their own. The default is baseline.
	PodSecurity string
	// IgnoreWebhooks stores admission webhooks but calls none, since no container serves them.
	IgnoreWebhooks bool
}

// Start runs a control plane for one test alone. It skips the test unless AICR_E2E is 1.
func Start(t testing.TB, options Options) *Cluster {
	t.Helper()
	needControlPlane(t)
	c, err := start(options)
	if err != nil {
		t.Fatalf("starting the control plane: %v", err)
	}
	t.Cleanup(func() {
		if err := c.stop(); err != nil {
			t.Error(err)
		}
	})
	return c
}

func needControlPlane(t testing.TB) {
	t.Helper()
	if os.Getenv("AICR_E2E") != "1" {
		t.Skip("cluster tests run with AICR_E2E=1; see make e2e")
	}
	for _, name := range []string{"etcd", "kube-apiserver", "kube-controller-manager"} {
		need.Tool(t, name)
	}
}

// Cluster is a running control plane.
type Cluster struct {
	// Kubeconfig is the path of an administrator's kubeconfig.
	Kubeconfig string

	options         Options
	dir, url, token string
	client          *http.Client
	cancel          context.CancelFunc
	running         sync.WaitGroup
}

func start(options Options) (*Cluster, error) {
	dir, err := os.MkdirTemp("", "aicr-cluster-")
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(context.Background())
	c := &Cluster{
		Kubeconfig: filepath.Join(dir, "kubeconfig"),
		options:    options,
		dir:        dir,
		token:      rand.Text(),
		cancel:     cancel,
	}
	if err := c.boot(ctx); err != nil {
		return nil, errors.Join(err, c.stop())
	}
	return c, nil
}

func (c *Cluster) stop() error {
	c.cancel()
	c.running.Wait()
	return os.RemoveAll(c.dir)
}

// Name returns prefix with a random suffix, for a namespace or another
// cluster-wide name that no other test uses.
func Name(prefix string) string {
	return prefix + "-" + strings.ToLower(rand.Text()[:8])
}
