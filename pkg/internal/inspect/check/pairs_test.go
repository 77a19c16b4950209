package check_test

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/aicr/aicr/pkg/cli"
	"github.com/aicr/aicr/pkg/internal/testkit/testcases"
	"github.com/aicr/aicr/pkg/internal/testkit/testcluster"
)

func aicr(t *testing.T, args ...string) (status int, output string) {
	var b strings.Builder
	status = cli.Run(t.Context(), cli.Process{Args: args, Stdout: &b, Stderr: &b})
	return status, b.String()
}

// The end-to-end tests hold the same pairs against a real API server.
func TestFaultsAndTheirTwins(t *testing.T) {
	for _, pair := range testcases.Pairs() {
		t.Run(pair.Name, func(t *testing.T) {
			t.Parallel()
			for _, faulty := range []bool{true, false} {
				command := build(t, pair.Catalog(faulty, "site"))
				for _, helm := range []int{0, 3, 4} {
					expectVerdict(t, command, pair, faulty, helm)
				}
			}
		})
	}
}

// expectVerdict checks one side of a pair under a major of Helm, or under both for 0.
func expectVerdict(t *testing.T, command []string, pair testcases.Pair, faulty bool, helm int) {
	t.Helper()
	if helm != 0 {
		command = slices.Concat(command, []string{"--helm", strconv.Itoa(helm)})
	}
	status, output := aicr(t, command...)
	if faulty && pair.FailsUnder(helm) {
		if status != 2 || !strings.Contains(output, "error["+pair.Code+"]") {
			t.Errorf("Helm %d: want exit 2 and %s, got exit %d:\n%s", helm, pair.Code, status, output)
		}
		return
	}
	if status != 0 {
		t.Errorf("Helm %d, faulty=%t: a false alarm, with exit %d:\n%s", helm, faulty, status, output)
	}
}

// build bundles a catalog, and returns the arguments that check the bundle.
func build(t *testing.T, catalog testcluster.Files) []string {
	t.Helper()
	data := t.TempDir()
	out := filepath.Join(t.TempDir(), "out")
	catalog.Write(t, data)
	status, output := aicr(t, "bundle", "--external-only", "--data", data, "--service", "lab", "-o", out)
	if status != 0 {
		t.Fatalf("bundle exited %d:\n%s", status, output)
	}
	args := []string{"check", out, "--kube-version", "1.34", "--pod-security", "baseline"}
	if catalog[testcases.Existing] != "" {
		args = append(args, "--existing", filepath.Join(data, testcases.Existing))
	}
	return args
}
