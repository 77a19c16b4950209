// Package e2e runs the aicr binary and its bundles against a real API server.
// The tests run only with AICR_E2E=1, which make e2e sets.
package e2e

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/aicr/aicr/pkg/internal/testkit/testcluster"
)

var (
	shared testcluster.Shared
	binary string
)

func TestMain(m *testing.M) {
	if err := run(m); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(m *testing.M) error {
	if os.Getenv("AICR_E2E") != "1" {
		m.Run()
		return nil
	}
	dir, err := os.MkdirTemp("", "aicr-e2e-")
	if err != nil {
		return err
	}
	binary = filepath.Join(dir, "aicr")
	build := exec.Command("go", "build", "-o", binary, "../../cmd/aicr")
	if output, err := build.CombinedOutput(); err != nil {
		return errors.Join(fmt.Errorf("building aicr: %w\n%s", err, output), os.RemoveAll(dir))
	}
	m.Run()
	return errors.Join(shared.Stop(), os.RemoveAll(dir))
}

// site is one test's corner of the shared cluster.
type site struct {
	testcluster.Shell
	t         *testing.T
	cluster   *testcluster.Cluster
	namespace string
}

func newSite(t *testing.T, helm testcluster.Helm) site {
	t.Helper()
	cluster := shared.Get(t)
	return site{Shell: cluster.Shell(t, helm), t: t, cluster: cluster, namespace: testcluster.Name("site")}
}

// bundle compiles a catalog for the service "lab" into the folder out.
func (s site) bundle(out string, catalog testcluster.Files, flags ...string) {
	s.t.Helper()
	data := s.t.TempDir()
	catalog.Write(s.t, data)
	args := []string{"bundle", "--external-only", "--data", data, "--service", "lab", "-o", out}
	s.Run(binary, append(args, flags...)...)
}

// object returns a core object that must exist, such as "pods/agent"; "" is the namespace itself.
func (s site) object(namespace, path string) testcluster.Object {
	s.t.Helper()
	object, found := s.cluster.Object(s.t, corePath(namespace, path))
	if !found || object.Metadata.DeletionTimestamp != "" {
		s.t.Fatalf("%s is absent or being deleted", corePath(namespace, path))
	}
	return object
}

func (s site) wantAbsent(namespace, path string) {
	s.t.Helper()
	if _, found := s.cluster.Object(s.t, corePath(namespace, path)); found {
		s.t.Errorf("%s exists", corePath(namespace, path))
	}
}

func (s site) wantReleases(namespace string, want ...string) {
	s.t.Helper()
	if diff := cmp.Diff(want, s.Releases(namespace), cmpopts.EquateEmpty()); diff != "" {
		s.t.Errorf("releases in %s (-want +got):\n%s", namespace, diff)
	}
}

// wantGreeting checks the value that reached the cluster through the app chart.
func (s site) wantGreeting(want string) {
	s.t.Helper()
	if got := s.object(s.namespace, "configmaps/app").Data["greeting"]; got != want {
		s.t.Errorf("greeting is %q, want %q", got, want)
	}
}

func corePath(namespace, path string) string {
	return strings.TrimSuffix("/api/v1/namespaces/"+namespace+"/"+path, "/")
}

func wantFailure(t *testing.T, result testcluster.Result, mentions ...string) {
	t.Helper()
	if result.Status == 0 {
		t.Fatalf("want a failure, got:\n%s%s", result.Stdout, result.Stderr)
	}
	for _, text := range mentions {
		if !strings.Contains(result.Stderr, text) {
			t.Errorf("stderr lacks %q:\n%s", text, result.Stderr)
		}
	}
}
