package e2e

import (
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/aicr/aicr/pkg/internal/testkit/testcluster"
)

// upgrade is a stack with the bundles "old", which is installed, and "new". That changes one release,
// adds one and prunes one, and drops a CRD and a claim.
type upgrade struct {
	stack
	random   *rand.Rand
	wantData func()
}

func newUpgrade(t *testing.T, helm testcluster.Helm) upgrade {
	t.Helper()
	u := upgrade{stack: newStack(t, helm), random: rand.New(rand.NewPCG(16, uint64(helm)))}
	group := u.namespace + ".example.com"
	u.build("old",
		member{name: "a", value: "1", objects: removalCRD(group) + "---\n" + configMap("dropped", "v: x")},
		member{name: "pruned", value: "1", needs: "a", objects: removalClaim("data")})
	u.build("new",
		member{name: "a", value: "2", objects: configMap("added", "v: x")},
		member{name: "b", value: "2", needs: "a"})
	u.Run(binary, syncTo("old")...)
	u.wantData = u.watchData(crdPath(group), u.claimPath("data"))
	return u
}

func syncTo(bundle string) []string { return []string{"sync", bundle, "--prune", "--no-wait"} }

func (u upgrade) wantOld() {
	u.t.Helper()
	u.wantValues("a=1", "dropped=x", "pruned=1")
	u.wantDeployed("a", "pruned")
	u.wantData()
}

// eachStep calls try with each step, until that says that the run has had no such step. A step is a
// write to the cluster, by aicr, Helm or kubectl. In make e2e, the seed picks just one.
func (u upgrade) eachStep(try func(step int) (wasKilled bool)) {
	if atFullSize() {
		for step := 2; try(step); step++ { // the first is the record of the run
			continue
		}
		return
	}
	if step := 3 + u.random.IntN(15); !try(step) {
		u.t.Errorf("the run has no step %d", step)
	}
}

func TestAKilledSyncEndsRight(t *testing.T) {
	testcluster.EachHelm(t, func(t *testing.T, helm testcluster.Helm) {
		if helm == testcluster.Helm4 && !atFullSize() {
			t.Skip("it runs with AICR_E2E_LONG=1; see make e2e-long")
		}
		u := newUpgrade(t, helm)
		u.eachStep(func(step int) bool {
			before := strconv.Itoa(u.lastRun())
			wasKilled := u.killAt(step, syncTo("new")...)
			if runs := u.history(); wasKilled && runs[len(runs)-1] != "sync killed" {
				t.Fatalf("after a kill, the history is %q", runs)
			}
			switch u.random.IntN(3) {
			case 0:
				u.rollback("--no-wait")
			case 1:
				u.Run(binary, syncTo("old")...)
			default:
				u.Run(binary, syncTo("new")...)
				u.wantValues("a=2", "added=x", "b=2")
				u.wantDeployed("a", "b")
				u.rollback("--no-wait", "--to", before)
			}
			u.wantOld()
			return wasKilled
		})
	})
}

func TestAKilledRollbackEndsRight(t *testing.T) {
	testcluster.EachHelm(t, func(t *testing.T, helm testcluster.Helm) {
		if helm == testcluster.Helm3 && !atFullSize() {
			t.Skip("it runs with AICR_E2E_LONG=1; see make e2e-long")
		}
		u := newUpgrade(t, helm)
		u.eachStep(func(step int) bool {
			u.Run(binary, syncTo("new")...)
			wasKilled := u.killAt(step, "rollback", "--name", u.namespace, "--no-wait")
			if wasKilled && u.random.IntN(3) > 0 {
				u.rollback("--no-wait")
			} else {
				u.Run(binary, syncTo("old")...)
			}
			u.wantOld()
			return wasKilled
		})
	})
}

func (s stack) lastRun() (last int) {
	s.t.Helper()
	path := corePath("kube-system", "configmaps?labelSelector=bundle.aicr/name%3D"+s.namespace)
	for _, o := range testcluster.List[testcluster.Object](s.t, s.cluster, path) {
		number, _ := strconv.Atoi(o.Metadata.Labels["bundle.aicr/history"])
		last = max(last, number)
	}
	return last
}

// killAt runs aicr as on a machine that loses power just ahead of the given write: aicr is killed,
// and nothing that it has started reaches the cluster again. It reports whether it came to that.
func (s stack) killAt(step int, args ...string) bool {
	s.t.Helper()
	fuse := &fuse{left: step, pidFile: filepath.Join(s.Dir, "pid"), server: s.passThrough()}
	proxy := httptest.NewServer(fuse)
	defer proxy.Close()
	const kubeconfig = `{apiVersion: v1, kind: Config, current-context: c,
  clusters: [{name: c, cluster: {server: %q}}], contexts: [{name: c, context: {cluster: c}}]}`
	testcluster.Files{"fused": fmt.Sprintf(kubeconfig, proxy.URL)}.Write(s.t, s.Dir)
	words := append([]string{"-c", `echo $$ >pid; exec "$@"`, "sh", binary}, args...)
	result := s.With("KUBECONFIG="+filepath.Join(s.Dir, "fused")).Try("sh", words...)
	proxy.CloseClientConnections()
	proxy.Close()
	if fuse.left > 0 {
		if result.Status != 0 {
			s.t.Fatalf("aicr %q exited %d\n%s%s", args, result.Status, result.Stdout, result.Stderr)
		}
		return false
	}
	s.t.Logf("aicr %s was killed ahead of step %d, %s", args[0], step, fuse.last)
	s.kubectl("-n", "kube-system", "delete", "lease/aicr."+s.namespace) // or else each run waits for it to expire
	return true
}

// passThrough returns a handler that sends requests on to the test's cluster, as its administrator.
func (s stack) passThrough() http.Handler {
	s.t.Helper()
	config, err := clientcmd.BuildConfigFromFlags("", s.cluster.Kubeconfig)
	if err != nil {
		s.t.Fatal(err)
	}
	server, err := url.Parse(config.Host)
	if err != nil {
		s.t.Fatal(err)
	}
	proxy := httputil.NewSingleHostReverseProxy(server)
	proxy.ErrorLog = log.New(io.Discard, "", 0)
	proxy.Transport, err = rest.TransportFor(config)
	if err != nil {
		s.t.Fatal(err)
	}
	return proxy
}

// fuse lets a number of writes through to a server, and then kills a process and lets nothing through.
type fuse struct {
	server  http.Handler
	pidFile string

	mu   sync.Mutex
	left int
	last string
}

func (f *fuse) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if f.isBlownBy(r) {
		http.Error(w, "the machine is off", http.StatusBadGateway)
		return
	}
	f.server.ServeHTTP(w, r)
}

func (f *fuse) isBlownBy(r *http.Request) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	isWrite := r.Method != http.MethodGet && !r.URL.Query().Has("dryRun") && !strings.Contains(r.URL.Path, "/leases")
	// Old runs are dropped only once a run has ended.
	isTidying := r.Method == http.MethodDelete && strings.Contains(r.URL.Path, "/kube-system/configmaps/")
	if f.left == 0 || !isWrite || isTidying {
		return f.left == 0
	}
	f.left--
	f.last = r.Method + " " + r.URL.Path
	text, _ := os.ReadFile(f.pidFile)
	if pid, err := strconv.Atoi(strings.TrimSpace(string(text))); err == nil && f.left == 0 {
		_ = syscall.Kill(pid, syscall.SIGKILL) // if that fails, the history shows no kill
	}
	return f.left == 0
}
