package testcluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// runTimeout ends a stuck command long before the whole test binary times out.
const runTimeout = 3 * time.Minute

// Helm is a major version of Helm.
type Helm int

// The majors that bundles support.
const (
	Helm3 Helm = 3
	Helm4 Helm = 4
)

// EachHelm runs test once for each major, in parallel with all other tests.
func EachHelm(t *testing.T, test func(*testing.T, Helm)) {
	t.Helper()
	t.Parallel()
	for _, helm := range []Helm{Helm3, Helm4} {
		t.Run(fmt.Sprintf("helm%d", helm), func(t *testing.T) {
			t.Parallel()
			test(t, helm)
		})
	}
}

// path finds the program that HELM3 or HELM4 names, or else one on PATH.
func (h Helm) path(t testing.TB) string {
	t.Helper()
	if path := os.Getenv(fmt.Sprintf("HELM%d", h)); path != "" {
		return Tool(t, path)
	}
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		for _, name := range []string{fmt.Sprintf("helm%d", h), "helm"} {
			path := filepath.Join(dir, name)
			version, err := exec.CommandContext(t.Context(), path, "version", "--short").Output()
			if err == nil && strings.HasPrefix(string(version), fmt.Sprintf("v%d.", h)) {
				return Tool(t, path)
			}
		}
	}
	missing(t, fmt.Sprintf("Helm %[1]d is not on PATH and HELM%[1]d is not set", h))
	return ""
}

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
	for name, path := range map[string]string{"helm": helm.path(t), "kubectl": Tool(t, "kubectl")} {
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
	ctx, cancel := context.WithTimeout(s.t.Context(), cmp.Or(s.Timeout, runTimeout))
	defer cancel()
	cmd, err := command(ctx, program, args...)
	if err != nil {
		s.t.Fatal(err)
	}
	var stdout, stderr strings.Builder
	cmd.Dir = s.Dir
	cmd.Env = s.env
	cmd.Stdout = &stdout
	cmd.Stderr = &stderr
	err = cmd.Run()
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited || ctx.Err() != nil {
		s.t.Fatalf("%s %q: %v\n%s%s", program, args, errors.Join(err, ctx.Err()), &stdout, &stderr)
	}
	return Result{Status: cmd.ProcessState.ExitCode(), Stdout: stdout.String(), Stderr: stderr.String()}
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
	for deadline := time.Now().Add(runTimeout); s.Try("kubectl", args...).Status != 0; time.Sleep(time.Second) {
		if time.Now().After(deadline) {
			s.t.Fatalf("%v are not established", which)
		}
	}
}

// Releases lists the Helm releases of a namespace, in any state, by name.
func (s Shell) Releases(namespace string) []string {
	s.t.Helper()
	return strings.Fields(s.Run("helm", "list", "-q", "--namespace", namespace,
		"--deployed", "--failed", "--pending", "--uninstalling", "--uninstalled").Stdout)
}
