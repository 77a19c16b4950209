package e2e

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/aicr/aicr/pkg/internal/testkit/testcases"
	"github.com/aicr/aicr/pkg/internal/testkit/testcluster"
)

// installsAtOnce is for each major. An install mostly waits, so it is more than -parallel would allow.
const installsAtOnce = 5

func TestCheckAgreesWithTheAPIServer(t *testing.T) {
	testcluster.EachHelm(t, func(t *testing.T, helm testcluster.Helm) {
		shared.Get(t)
		var all sync.WaitGroup
		places := make(chan struct{}, installsAtOnce)
		for _, pair := range testcases.Pairs() {
			for _, side := range []string{"faulty", "sound"} {
				places <- struct{}{}
				all.Go(func() {
					defer func() { <-places }()
					t.Run(pair.Name+"/"+side, func(t *testing.T) { compare(newSite(t, helm), helm, pair, side == "faulty") })
				})
			}
		}
		all.Wait()
	})
}

func compare(s site, helm testcluster.Helm, pair testcases.Pair, faulty bool) {
	catalog := testcluster.Files(pair.Catalog(faulty, s.namespace))
	s.bundle("out", catalog, "--name", s.namespace)
	args := []string{"check", "out", "--helm", strconv.Itoa(int(helm)), "--kube-version", "1.34", "--pod-security", "baseline"}
	if existing := catalog[testcases.Existing]; existing != "" {
		// The check reads the objects as the server prints them.
		testcluster.Files{"before.yaml": existing}.Write(s.t, s.Dir)
		s.Run("kubectl", "create", "-f", "before.yaml")
		testcluster.Files{"existing.yaml": s.Run("kubectl", "get", "-f", "before.yaml", "-o", "yaml").Stdout}.Write(s.t, s.Dir)
		args = append(args, "--existing", "existing.yaml")
	}
	verdict := s.Try(binary, args...)

	failure := s.installFolders(faulty && pair.Stalls)
	if failure == "" && pair.Stalls && !strings.Contains(pair.Text, "helm.sh/hook") {
		failure = s.awaitPod()
	}
	want := 0
	if failure != "" {
		want = 2
	}
	if verdict.Status != want {
		s.t.Errorf("check exited %d, want %d:\n%s\nthe install's failure: %s", verdict.Status, want, verdict.Stderr, failure)
	}
	// Agreement is worth little if the install failed for another reason, or not at all.
	if fails := faulty && pair.FailsUnder(int(helm)); fails && !regexp.MustCompile(pair.Says).MatchString(failure) {
		s.t.Errorf("want a failure that matches %q, got %q", pair.Says, failure)
	} else if !fails && failure != "" {
		s.t.Errorf("the install failed: %s", failure)
	}
}

// installFolders runs each install.sh in order, and returns what went wrong, or "".
func (s site) installFolders(stalls bool) string {
	scripts, err := filepath.Glob(filepath.Join(s.Dir, "out", "*", "install.sh"))
	if err != nil || len(scripts) == 0 {
		s.t.Fatalf("the bundle has no install.sh: %v", err)
	}
	timeout := "AICR_TIMEOUT=90s"
	if stalls {
		timeout = "AICR_TIMEOUT=3s"
	}
	for _, script := range scripts {
		if result := s.With(timeout).Try(script); result.Status != 0 && stalls {
			return fmt.Sprintf("exit %d: %s", result.Status, s.awaitPod()) // a timeout alone may be a slow machine
		} else if result.Status != 0 {
			return fmt.Sprintf("exit %d: %s", result.Status, result.Stderr)
		}
	}
	// Helm exits 0 after a hook has deleted the namespace with the releases in it.
	if _, found := s.cluster.Object(s.t, corePath(s.namespace, "secrets/sh.helm.release.v1.a.v1")); !found {
		return "release a is gone"
	}
	return ""
}

// awaitPod returns "" once the namespace has a Pod, or else why its controller was refused one.
func (s site) awaitPod() string {
	const report = `jsonpath={range .items[?(@.kind=="Pod")]}POD{end}{.items[?(@.reason=="FailedCreate")].message}`
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(500 * time.Millisecond) {
		seen := s.Run("kubectl", "get", "pods,events", "-n", s.namespace, "-o", report).Stdout
		if strings.HasPrefix(seen, "POD") {
			return ""
		}
		// A new namespace gets its default ServiceAccount a moment later.
		seen = regexp.MustCompile(`serviceaccount "default" not found`).ReplaceAllString(seen, "")
		if strings.Contains(seen, "violates") || strings.Contains(seen, "not found") {
			return seen
		}
	}
	return "no Pod came"
}
