package e2e

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aicr/aicr/pkg/internal/base/parallel"
	"github.com/aicr/aicr/pkg/internal/testkit/testcases"
	"github.com/aicr/aicr/pkg/internal/testkit/testcluster"
)

const (
	// bundlesAtOnce is for each installer.
	bundlesAtOnce = 3
	// upgradesPerDeploy share a bundle, and so the checks with which deploy.sh starts.
	upgradesPerDeploy = 12
)

// TestPredictionAgreesWithTheUpgrade really upgrades, and compares what happens with the table and with
// check --from. A subtest is a bundle, which may hold several upgrades.
func TestPredictionAgreesWithTheUpgrade(t *testing.T) {
	t.Parallel()
	for _, installer := range testcases.Installers() {
		t.Run(installer.String(), func(t *testing.T) {
			t.Parallel()
			shared.Get(t)
			groups := groupUpgrades(installer, chosenUpgrades(t, installer))
			parallel.Each(len(groups), bundlesAtOnce, func(i int) {
				t.Run(groups[i][0].ID, func(t *testing.T) { compareWithUpgrades(t, installer, groups[i]) })
			})
		})
	}
}

// chosenUpgrades are those that the pattern in AICR_UPGRADES names, or else all or the quick ones.
func chosenUpgrades(t *testing.T, installer testcases.Installer) []testcases.Upgrade {
	pattern, err := regexp.Compile(os.Getenv("AICR_UPGRADES"))
	if err != nil {
		t.Fatalf("AICR_UPGRADES: %v", err)
	}
	return slices.DeleteFunc(testcases.Upgrades(installer), func(u testcases.Upgrade) bool {
		return !pattern.MatchString(installer.String()+"/"+u.Name()) || !atFullSize() && !u.Pair.Quick
	})
}

// groupUpgrades says which share a bundle. deploy.sh can go on after a failure, whereas a sync stops.
func groupUpgrades(installer testcases.Installer, upgrades []testcases.Upgrade) [][]testcases.Upgrade {
	var alone [][]testcases.Upgrade
	var together []testcases.Upgrade
	for _, u := range upgrades {
		if usesDeployScript(installer) && !u.Pair.Alone {
			together = append(together, u)
		} else {
			alone = append(alone, []testcases.Upgrade{u})
		}
	}
	return append(slices.Collect(slices.Chunk(together, upgradesPerDeploy)), alone...)
}

func usesDeployScript(installer testcases.Installer) bool {
	return installer == testcases.Helm3 || installer == testcases.Helm4
}

func compareWithUpgrades(t *testing.T, installer testcases.Installer, upgrades []testcases.Upgrade) {
	helm := testcluster.Helm4
	if installer == testcases.Helm3 {
		helm = testcluster.Helm3
	}
	s := newSite(t, helm)
	s.Timeout = 15 * time.Minute
	before, after := testcases.UpgradeCatalogs(upgrades...)
	flags := append(installer.BundleFlags(), "--name", upgrades[0].ID)
	s.bundle("old", before, flags...)
	s.bundle("new", after, flags...)

	seen := s.observeUpgrades(installer, upgrades)
	for _, u := range upgrades {
		got := seen[u.ID]
		t.Logf("%s %s", u.Name(), got.outcome)
		if got.outcome != u.Want {
			t.Errorf("%s: it %s, but the table says that it %s\n%s", u.Name(), got.outcome, u.Want, got.detail)
			continue
		}
		// Agreement is worth little if it went wrong for another reason. A sync refuses in its own words.
		hasReason := got.outcome == testcases.Loses || got.outcome == testcases.Fails && usesDeployScript(installer)
		if hasReason && !regexp.MustCompile(u.Pair.Says).MatchString(got.detail) {
			t.Errorf("%s: want a reason that matches %q, got:\n%s", u.Name(), u.Pair.Says, got.detail)
		}
	}

	report := s.Try(binary, append([]string{"check", "new", "--from", "old"}, installer.CheckFlags()...)...)
	predictions, err := testcases.Predictions(report.Stdout, upgrades)
	if err != nil {
		t.Fatalf("%v\n%s", err, report.Stderr)
	}
	for _, u := range upgrades {
		if got, said := seen[u.ID], predictions[u.ID]; got.outcome != said.Outcome {
			t.Errorf("%s: it %s, but the check says that it %s\n%s%s",
				u.Name(), got.outcome, said.Outcome, said.Findings, got.detail)
		}
	}
}

// observation is how an upgrade really ended, with the installer's output or with what was lost.
type observation struct {
	outcome testcases.Outcome
	detail  string
}

// observeUpgrades installs the bundle old and then the bundle new. The result is by ID.
func (s site) observeUpgrades(installer testcases.Installer, upgrades []testcases.Upgrade) map[string]observation {
	if result := s.rollOut(installer, "old"); result.Status != 0 {
		s.t.Fatalf("%s: the old bundle does not install:\n%s%s", upgrades[0].Name(), result.Stdout, result.Stderr)
	}
	before := map[string]holdings{}
	for _, u := range upgrades {
		before[u.ID] = s.settledHoldings(u.ID)
	}
	result := s.rollOut(installer, "new")
	seen := map[string]observation{}
	for _, u := range upgrades {
		if failure := failureOf(u, result, len(upgrades) == 1); failure != "" {
			seen[u.ID] = observation{testcases.Fails, failure}
			continue
		}
		losses := append(before[u.ID].lostIn(s.settledHoldings(u.ID)), s.staleCRDs(u)...)
		seen[u.ID] = observation{outcome: testcases.Passes}
		if len(losses) > 0 {
			seen[u.ID] = observation{testcases.Loses, strings.Join(losses, "\n")}
		}
	}
	return seen
}

func (s site) rollOut(installer testcases.Installer, bundle string) testcluster.Result {
	if usesDeployScript(installer) {
		return s.Try("./"+bundle+"/deploy.sh", "--no-wait", "--timeout", "2m", "--best-effort", "--retries", "0")
	}
	return s.Try(binary, "sync", bundle, "--no-wait", "--timeout", "2m", "--prune")
}

// failureOf returns what a run printed of an upgrade that failed in it, or else "".
func failureOf(u testcases.Upgrade, run testcluster.Result, alone bool) string {
	if run.Status == 0 {
		return ""
	}
	steps := strings.Split(run.Stderr, "==> [")[1:]
	if alone || len(steps) == 0 {
		return run.Stdout + run.Stderr
	}
	failed := regexp.MustCompile(u.ID + `-\S+ failed; going on`)
	return strings.Join(slices.DeleteFunc(steps, func(step string) bool { return !failed.MatchString(step) }), "")
}
