package check_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/aicr/aicr/pkg/cli"
	"github.com/aicr/aicr/pkg/internal/testkit/testcases"
	"github.com/aicr/aicr/pkg/internal/testkit/testcluster"
)

// The end-to-end tests hold the same outcomes against a real API server.
func TestUpgradesAndTheirTwins(t *testing.T) {
	for _, installer := range testcases.Installers() {
		t.Run(installer.String(), func(t *testing.T) {
			t.Parallel()
			upgrades := testcases.Upgrades(installer)
			predictions := predictUpgrades(t, installer, upgrades)
			for _, u := range upgrades {
				if got := predictions[u.ID]; got.Outcome != u.Want {
					t.Errorf("%s: it %s, but the check says that it %s\n%s",
						u.Name(), u.Want, got.Outcome, got.Findings)
				}
			}
		})
	}
}

func predictUpgrades(
	t *testing.T, installer testcases.Installer, upgrades []testcases.Upgrade,
) map[string]testcases.Prediction {
	t.Helper()
	before, after := testcases.UpgradeCatalogs(upgrades...)
	args := []string{"check", bundleFor(t, installer, after), "--from", bundleFor(t, installer, before)}
	var report, log strings.Builder
	cli.Run(t.Context(), cli.Process{Args: slices.Concat(args, installer.CheckFlags()), Stdout: &report, Stderr: &log})
	predictions, err := testcases.Predictions(report.String(), upgrades)
	if err != nil {
		t.Fatalf("%v\n%s", err, &log)
	}
	return predictions
}

func bundleFor(t *testing.T, installer testcases.Installer, catalog testcluster.Files) string {
	t.Helper()
	data := t.TempDir()
	out := filepath.Join(t.TempDir(), "out")
	catalog.Write(t, data)
	args := []string{"bundle", "--external-only", "--data", data, "--service", "lab", "--name", "site", "-o", out}
	if status, output := aicr(t, slices.Concat(args, installer.BundleFlags())...); status != 0 {
		t.Fatalf("bundle exited %d:\n%s", status, output)
	}
	return out
}
