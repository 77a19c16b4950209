package health

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aicr/aicr/pkg/internal/live/conn"
)

// explainCrash explains a restarted container on a server that has its log, and refuses all else.
// The test control plane has no kubelet to ask.
func explainCrash(t *testing.T, log http.HandlerFunc) *Trouble {
	t.Helper()
	mux := http.NewServeMux()
	mux.Handle("/api/v1/namespaces/web/pods/p/log", log)
	mux.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusForbidden) })
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	const config = `{current-context: c, contexts: [{name: c, context: {cluster: c}}],
		clusters: [{name: c, cluster: {server: %q}}]}`
	path := filepath.Join(t.TempDir(), "kubeconfig")
	if err := os.WriteFile(path, fmt.Appendf(nil, config, server.URL), 0o600); err != nil {
		t.Fatal(err)
	}
	c, err := conn.Open(conn.Target{Kubeconfig: path})
	if err != nil {
		t.Fatal(err)
	}
	pod := podWith(t, `containerStatuses: [{name: main, restartCount: 1, lastState: {terminated: {exitCode: 1}}}]`)
	pod.Namespace = "web"
	id, live := parse(t, "apps/v1 Deployment", "spec: {}")
	f := finding{id: id, live: live, verdict: progressing("Ready: 0/1")}
	f.blame(problemOf(pod), "Pod p: ")
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	return New(c).Masking(strings.NewReplacer("hunter2", "hidden").Replace).explain(ended, f, context.DeadlineExceeded)
}

func TestTheLogIsThePreviousRunsAndBounded(t *testing.T) {
	trouble := explainCrash(t, func(w http.ResponseWriter, r *http.Request) {
		query := r.URL.Query()
		fmt.Fprint(w, strings.Repeat(strings.Repeat("x", 5000)+"\n", 30))
		fmt.Fprintf(w, "\x1b%s previous=%s\n", query.Get("container"), query.Get("previous"))
	})
	details := trouble.Details()
	if len(details) != maxLogLines+1 || len(details[1]) > 2*maxLineLength {
		t.Fatalf("%d lines: %.2000q", len(details), details)
	}
	first := details[0]
	last := details[maxLogLines]
	if first != "the log of the previous run of container main of Pod p ends with:" || last != "|  main previous=true" {
		t.Errorf("it runs from %q to %q", first, last)
	}
}

func TestALogThatNeverComesIsLeftOut(t *testing.T) {
	trouble := explainCrash(t, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	const want = "timed out waiting for Deployment/a: Ready: 0/1; Pod p: container main exited with 1 " +
		"and keeps restarting (CrashLoopBackOff), which may recover"
	if trouble.Error() != want || len(trouble.Details()) > 0 {
		t.Errorf("got %v, with %q", trouble, trouble.Details())
	}
}

func TestTheLogIsMasked(t *testing.T) {
	trouble := explainCrash(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "db refuses hunter2") })
	if got := strings.Join(trouble.Logs, "\n"); got != "db refuses hidden" {
		t.Errorf("the log is %q", got)
	}
}
