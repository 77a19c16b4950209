package e2e

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/aicr/aicr/pkg/internal/base/parallel"
	"github.com/aicr/aicr/pkg/internal/testkit/testcases"
	"github.com/aicr/aicr/pkg/internal/testkit/testcluster"
)

// installsAtOnce is for each major. An install mostly waits, so it is more than -parallel would allow.
const installsAtOnce = 5

func TestCheckAgreesWithTheAPIServer(t *testing.T) {
	testcluster.EachHelm(t, func(t *testing.T, helm testcluster.Helm) {
		shared.Get(t)
		pairs := testcases.Pairs()
		sides := []string{"faulty", "sound"}
		parallel.Each(len(pairs)*len(sides), installsAtOnce, func(i int) {
			pair := pairs[i/len(sides)]
			side := sides[i%len(sides)]
			t.Run(pair.Name+"/"+side, func(t *testing.T) {
				compareCheckWithInstall(newSite(t, helm), helm, pair, side == "faulty")
			})
		})
	})
}

func compareCheckWithInstall(s site, helm testcluster.Helm, pair testcases.Pair, faulty bool) {
	catalog := testcluster.Files(pair.Catalog(faulty, s.namespace))
	s.bundle("out", catalog, "--name", s.namespace)
	args := []string{
		"check", "out", "--helm", strconv.Itoa(int(helm)), "--kube-version", "1.34", "--pod-security", "baseline",
	}
	if existing := catalog[testcases.Existing]; existing != "" {
		args = append(args, "--existing", s.createAndExport(existing))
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
		s.t.Errorf("check exited %d, want %d:\n%s\nthe install's failure: %s",
			verdict.Status, want, verdict.Stderr, failure)
	}
	// Agreement is worth little if the install failed for another reason, or not at all.
	mustFail := faulty && pair.FailsUnder(int(helm))
	if mustFail && !regexp.MustCompile(pair.Says).MatchString(failure) {
		s.t.Errorf("want a failure that matches %q, got %q", pair.Says, failure)
	}
	if !mustFail && failure != "" {
		s.t.Errorf("the install failed: %s", failure)
	}
}

// createAndExport creates objects, and returns the name of a file that has them as the server prints them.
func (s site) createAndExport(objects string) string {
	testcluster.Files{"before.yaml": objects}.Write(s.t, s.Dir)
	s.Run("kubectl", "create", "-f", "before.yaml")
	exported := s.Run("kubectl", "get", "-f", "before.yaml", "-o", "yaml").Stdout
	testcluster.Files{"existing.yaml": exported}.Write(s.t, s.Dir)
	return "existing.yaml"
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
		result := s.With(timeout).Try(script)
		if result.Status == 0 {
			continue
		}
		if stalls { // a timeout alone may be a slow machine
			return fmt.Sprintf("exit %d: %s", result.Status, s.awaitPod())
		}
		return fmt.Sprintf("exit %d: %s", result.Status, result.Stderr)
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
		seen = strings.ReplaceAll(seen, `serviceaccount "default" not found`, "")
		if strings.Contains(seen, "violates") || strings.Contains(seen, "not found") {
			return seen
		}
	}
	return "no Pod came"
}
