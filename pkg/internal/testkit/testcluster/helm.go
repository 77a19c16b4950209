package testcluster

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aicr/aicr/pkg/internal/testkit/need"
)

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
		return need.Tool(t, path)
	}
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		for _, name := range []string{fmt.Sprintf("helm%d", h), "helm"} {
			path := filepath.Join(dir, name)
			if h.isVersionOf(t.Context(), path) {
				return need.Tool(t, path)
			}
		}
	}
	need.MissingTool(t, fmt.Sprintf("Helm %[1]d is not on PATH and HELM%[1]d is not set", h))
	return ""
}

func (h Helm) isVersionOf(ctx context.Context, program string) bool {
	version, err := exec.CommandContext(ctx, program, "version", "--short").Output()
	return err == nil && strings.HasPrefix(string(version), fmt.Sprintf("v%d.", h))
}
