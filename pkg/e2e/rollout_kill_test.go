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

// A step is a write to the cluster, by aicr, Helm or kubectl. The test kills a sync and a rollback
// ahead of each in turn; in make e2e, ahead of one that the seed picks.
func TestKilledRunsEndRight(t *testing.T) {
	testcluster.EachHelm(t, func(t *testing.T, helm testcluster.Helm) {
		s := newStack(t, helm)
		random := rand.New(rand.NewPCG(16, uint64(helm)))
		group := s.namespace + ".example.com"
		s.build("old",
			member{name: "a", value: "1", objects: removalCRD(group) + "---\n" + configMap("dropped", "v: x")},
			member{name: "pruned", value: "1", needs: "a", objects: removalClaim("data")})
		s.build("new",
			member{name: "a", value: "2", objects: configMap("added", "v: x")},
			member{name: "b", value: "2", needs: "a"})
		syncTo := func(bundle string) []string { return []string{"sync", bundle, "--prune", "--no-wait"} }
		rollback := []string{"rollback", "--name", s.namespace, "--no-wait"}
		s.Run(binary, syncTo("old")...)
		wantData := s.watchData(crdPath(group), s.claimPath("data"))
		wantOld := func() {
			t.Helper()
			s.wantValues("a=1", "dropped=x", "pruned=1")
			s.wantDeployed("a", "pruned")
			wantData()
		}
		wantNew := func() {
			t.Helper()
			s.wantValues("a=2", "added=x", "b=2")
			s.wantDeployed("a", "b")
			wantData()
		}

		// eachStep calls try with steps, until that says that the run has had no such step.
		eachStep := func(try func(step int) (wasKilled bool)) {
			if !atFullSize() {
				if step := 3 + random.IntN(15); !try(step) {
					t.Errorf("the run has no step %d", step)
				}
				return
			}
			for step := 2; try(step); step++ { // the first is the record of the run
				continue
			}
		}
		eachStep(func(step int) bool {
			wasKilled := s.killAt(step, syncTo("new")...)
			if runs := s.history(); wasKilled && runs[len(runs)-1] != "sync killed" {
				t.Fatalf("after a kill, the history is %q", runs)
			}
			if random.IntN(2) == 0 {
				s.Run(binary, rollback...)
				wantOld()
				return wasKilled
			}
			before := s.lastRun() - 1
			s.Run(binary, syncTo("new")...)
			wantNew()
			s.rollback("--no-wait", "--to", strconv.Itoa(before))
			wantOld()
			return wasKilled
		})
		eachStep(func(step int) bool {
			s.Run(binary, syncTo("new")...)
			wasKilled := s.killAt(step, rollback...)
			if wasKilled && random.IntN(3) > 0 {
				s.Run(binary, rollback...)
			} else {
				s.Run(binary, syncTo("old")...)
			}
			wantOld()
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
