package testcluster

import (
	"cmp"
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"time"
)

// startTimeout is generous because a busy machine is not a failure.
const startTimeout = 3 * time.Minute

// logTail is how many bytes of its log are shown of a server that has ended.
const logTail = 2000

// admission has the defaults of Talos Linux, given the level baseline.
const admission = `apiVersion: apiserver.config.k8s.io/v1
kind: AdmissionConfiguration
plugins:
  - name: PodSecurity
    configuration:
      apiVersion: pod-security.admission.config.k8s.io/v1
      kind: PodSecurityConfiguration
      defaults:
        enforce: %s
        audit: restricted
        warn: restricted
      exemptions:
        namespaces: [kube-system]
`

const kubeconfig = `apiVersion: v1
kind: Config
current-context: %[1]s
contexts: [{name: %[1]s, context: {cluster: %[1]s, user: %[1]s}}]
clusters: [{name: %[1]s, cluster: {server: %[2]q, certificate-authority: %[3]q}}]
users: [{name: %[1]s, user: {token: %[4]q}}]
`

func (c *Cluster) path(name string) string { return filepath.Join(c.dir, name) }

func (c *Cluster) boot(ctx context.Context) error {
	ports, err := freePorts(3)
	if err != nil {
		return err
	}
	etcd := "http://127.0.0.1:" + ports[0]
	c.url = "https://127.0.0.1:" + ports[2]
	if err := c.writeConfig(); err != nil {
		return err
	}
	// The start is given up as soon as a server ends.
	starting, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	starting, cancel := context.WithTimeout(starting, startTimeout)
	defer cancel()

	c.serve(ctx, fail, "etcd", c.etcdFlags(etcd, ports[1])...)
	c.serve(ctx, fail, "kube-apiserver", c.apiServerFlags(etcd, ports[2])...)
	if err := poll(starting, c.trustServer); err != nil {
		return err
	}
	if err := c.await(starting, "/readyz"); err != nil {
		return err
	}
	c.serve(ctx, fail, "kube-controller-manager", c.controllerFlags()...)
	// No Pod is admitted before the controllers have made its service account.
	if err := c.await(starting, "/api/v1/namespaces/default/serviceaccounts/default"); err != nil {
		return err
	}
	c.running.Go(func() { c.playKubelet(ctx) })
	return c.send(starting, http.MethodPost, "/api/v1/nodes", node)
}

func (c *Cluster) etcdFlags(url, peerPort string) []string {
	peer := "http://127.0.0.1:" + peerPort
	return []string{
		"--data-dir=" + c.path("etcd"), "--unsafe-no-fsync",
		"--listen-client-urls=" + url, "--advertise-client-urls=" + url,
		"--listen-peer-urls=" + peer, "--initial-advertise-peer-urls=" + peer, "--initial-cluster=default=" + peer,
	}
}

func (c *Cluster) apiServerFlags(etcd, port string) []string {
	// Nothing would lift the not-ready taint from the node.
	disabled := "TaintNodesByCondition"
	if c.options.IgnoreWebhooks {
		disabled += ",MutatingAdmissionWebhook,ValidatingAdmissionWebhook"
	}
	return []string{
		"--etcd-servers=" + etcd, "--cert-dir=" + c.dir,
		"--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", "--secure-port=" + port,
		"--token-auth-file=" + c.path("tokens.csv"), "--authorization-mode=RBAC",
		"--service-account-issuer=https://kubernetes.default.svc",
		"--service-account-key-file=" + c.path("accounts.key"),
		"--service-account-signing-key-file=" + c.path("accounts.key"),
		"--admission-control-config-file=" + c.path("admission.yaml"), "--allow-privileged",
		"--disable-admission-plugins=" + disabled,
		"--service-cluster-ip-range=10.96.0.0/16", "--endpoint-reconciler-type=none",
		// Route by endpoints, so that a cluster IP is never dialled on the host's network.
		"--enable-aggregator-routing",
	}
}

func (c *Cluster) controllerFlags() []string {
	return []string{
		"--kubeconfig=" + c.Kubeconfig, "--secure-port=0", "--leader-elect=false",
		// The node sends no heartbeat, and must not be evicted for it.
		"--controllers=*,-nodelifecycle",
		"--kube-api-qps=500", "--kube-api-burst=1000",
		"--root-ca-file=" + c.path("apiserver.crt"),
		"--service-account-private-key-file=" + c.path("accounts.key"),
		"--flex-volume-plugin-dir=" + c.path("plugins"),
	}
}

func (c *Cluster) writeConfig() error {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return err
	}
	der, err := x509.MarshalECPrivateKey(key)
	if err != nil {
		return err
	}
	return writeFiles(c.dir, Files{
		"accounts.key":   string(pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: der})),
		"admission.yaml": fmt.Sprintf(admission, cmp.Or(c.options.PodSecurity, "baseline")),
		"tokens.csv":     c.token + ",admin,admin,system:masters\n",
		"kubeconfig":     fmt.Sprintf(kubeconfig, Context, c.url, c.path("apiserver.crt"), c.token),
	})
}

// serve runs a server until ctx ends, and tells fail why it ended.
func (c *Cluster) serve(ctx context.Context, fail context.CancelCauseFunc, program string, args ...string) {
	c.running.Go(func() {
		logPath := c.path(program + ".log")
		err := runLogged(ctx, logPath, program, args)
		log, _ := os.ReadFile(logPath)
		fail(fmt.Errorf("%s ended: %w\n%s", program, err, log[max(0, len(log)-logTail):]))
	})
}

func runLogged(ctx context.Context, logPath, program string, args []string) error {
	log, err := os.Create(logPath)
	if err != nil {
		return err
	}
	defer log.Close()
	cmd, err := command(ctx, program, args...)
	if err != nil {
		return err
	}
	cmd.Stdout = log
	cmd.Stderr = log
	return cmd.Run()
}

func (c *Cluster) await(ctx context.Context, path string) error {
	return poll(ctx, func() error { return c.send(ctx, http.MethodGet, path, "") })
}

// freePorts holds each port until it has all, so that they differ.
func freePorts(count int) ([]string, error) {
	var ports []string
	for range count {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return nil, err
		}
		defer listener.Close()
		_, port, err := net.SplitHostPort(listener.Addr().String())
		if err != nil {
			return nil, err
		}
		ports = append(ports, port)
	}
	return ports, nil
}
