package testcluster

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/aicr/aicr/pkg/internal/testkit/need"
)

// runTimeout ends a stuck command long before the whole test binary times out.
const runTimeout = 3 * time.Minute

// Shell runs programs as an operator would, with one Helm major as helm. Of the
// caller's environment only PATH is passed on.
type Shell struct {
	// Dir is the working directory, at first an empty one.
	Dir string
	// Timeout ends each program. The default suits small charts.
	Timeout time.Duration

	t   testing.TB
	env []string
}

// Result is how a program ended.
type Result struct {
	Status         int
	Stdout, Stderr string
}

// Shell returns a shell with a home of its own and this cluster as its default.
func (c *Cluster) Shell(t testing.TB, helm Helm) Shell {
	t.Helper()
	home := t.TempDir()
	bin := t.TempDir()
	for name, path := range map[string]string{"helm": helm.path(t), "kubectl": need.Tool(t, "kubectl")} {
		if err := os.Symlink(path, filepath.Join(bin, name)); err != nil {
			t.Fatal(err)
		}
	}
	return Shell{Dir: t.TempDir(), t: t, env: []string{
		"PATH=" + bin + string(filepath.ListSeparator) + os.Getenv("PATH"),
		"HOME=" + home,
		"TMPDIR=" + home,
		"KUBECONFIG=" + c.Kubeconfig,
		"HELM_CACHE_HOME=" + filepath.Join(home, "cache"),
		"HELM_CONFIG_HOME=" + filepath.Join(home, "config"),
		"HELM_DATA_HOME=" + filepath.Join(home, "data"),
	}}
}

// With returns a copy of the shell with more NAME=value settings.
func (s Shell) With(env ...string) Shell {
	s.env = slices.Concat(s.env, env)
	return s
}

// Try runs a program, such as helm, kubectl or a script, which may fail.
func (s Shell) Try(program string, args ...string) Result {
	s.t.Helper()
	return s.Start(program, args...).Wait()
}

// Run runs a program that must succeed.
func (s Shell) Run(program string, args ...string) Result {
	s.t.Helper()
	result := s.Try(program, args...)
	if result.Status != 0 {
		s.t.Fatalf("%s %q exited %d\n%s%s", program, args, result.Status, result.Stdout, result.Stderr)
	}
	return result
}

// AwaitCRDs waits for the CRDs that kubectl's arguments name. It polls, because kubectl wait fails
// on one that has no conditions yet.
func (s Shell) AwaitCRDs(which ...string) {
	s.t.Helper()
	args := append([]string{"wait", "--for=condition=Established"}, which...)
	established := func(context.Context) (bool, error) { return s.Try("kubectl", args...).Status == 0, nil }
	if wait.PollUntilContextTimeout(s.t.Context(), time.Second, runTimeout, true, established) != nil {
		s.t.Fatalf("%v are not established", which)
	}
}

// Releases lists the Helm releases of a namespace, in any state, by name.
func (s Shell) Releases(namespace string) []string {
	s.t.Helper()
	return strings.Fields(s.Run("helm", "list", "-q", "--namespace", namespace,
		"--deployed", "--failed", "--pending", "--uninstalling", "--uninstalled").Stdout)
}
