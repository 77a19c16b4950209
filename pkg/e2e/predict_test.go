package e2e

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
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
	// upgradesPerBundle share its build, its check, and the checks with which deploy.sh starts.
	upgradesPerBundle = 8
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

// groupUpgrades says which share a bundle. The scripts can go on after a failure, whereas a sync stops.
func groupUpgrades(installer testcases.Installer, upgrades []testcases.Upgrade) [][]testcases.Upgrade {
	var alone [][]testcases.Upgrade
	var together []testcases.Upgrade
	for _, u := range upgrades {
		if usesScripts(installer) && !u.Pair.Alone {
			together = append(together, u)
		} else {
			alone = append(alone, []testcases.Upgrade{u})
		}
	}
	return append(slices.Collect(slices.Chunk(together, upgradesPerBundle)), alone...)
}

func usesScripts(installer testcases.Installer) bool {
	return installer == testcases.Helm3 || installer == testcases.Helm4
}

func compareWithUpgrades(t *testing.T, installer testcases.Installer, upgrades []testcases.Upgrade) {
	helm := testcluster.Helm4
	if installer == testcases.Helm3 {
		helm = testcluster.Helm3
	}
	s := newSite(t, helm)
	s.Shell = s.With("AICR_HELM_MAJOR=" + strconv.Itoa(int(helm)))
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
		hasReason := got.outcome == testcases.Loses || got.outcome == testcases.Fails && usesScripts(installer)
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
		got := seen[u.ID]
		said := predictions[u.ID]
		if got.outcome != said.Outcome {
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
	before := map[string]holdings{}
	for _, u := range upgrades {
		if failure := s.install(installer, u); failure != "" {
			s.t.Fatalf("%s: the old bundle does not install:\n%s", u.Name(), failure)
		}
		before[u.ID] = s.settledHoldings(u.ID)
	}
	failures := s.upgrade(installer, upgrades)
	seen := map[string]observation{}
	for _, u := range upgrades {
		if failure := failures[u.ID]; failure != "" {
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

// install installs an upgrade's part of the bundle old, and returns what went wrong, or "".
func (s site) install(installer testcases.Installer, u testcases.Upgrade) string {
	if usesScripts(installer) {
		return s.runHelmAlone("old", u)
	}
	return s.trySync("old")
}

// upgrade goes to the bundle new, and returns what went wrong, by ID. deploy.sh runs a dozen programs
// for each release, so it gets only the cases in which there is more to do than to call Helm.
func (s site) upgrade(installer testcases.Installer, upgrades []testcases.Upgrade) map[string]string {
	if !usesScripts(installer) {
		return map[string]string{upgrades[0].ID: s.trySync("new")}
	}
	failures := map[string]string{}
	var steps []string
	for _, u := range upgrades {
		if u.Pair.InPlace {
			failures[u.ID] = s.runHelmAlone("new", u)
		} else {
			steps = append(steps, s.foldersOf("new", u)...)
		}
	}
	if len(steps) == 0 {
		return failures
	}
	run := s.Try("./new/deploy.sh", "--only", strings.Join(steps, ","),
		"--no-wait", "--timeout", "2m", "--best-effort", "--retries", "0")
	for _, u := range upgrades {
		if run.Status != 0 && !u.Pair.InPlace {
			failures[u.ID] = failedSteps(u, run.Stderr)
		}
	}
	return failures
}

// trySync goes on where a sync would act on its own prediction, so that the server has the last word.
func (s site) trySync(bundle string) string {
	run := s.Try(binary, "sync", bundle, "--no-wait", "--timeout", "2m", "--prune", "--ignore-dangers")
	if run.Status == 0 {
		return ""
	}
	return fmt.Sprintf("exit %d: %s%s", run.Status, run.Stdout, run.Stderr)
}

// runHelmAlone runs each install.sh of an upgrade, with the answers to what it would look up first.
func (s site) runHelmAlone(bundle string, u testcases.Upgrade) string {
	shell := s.With("AICR_SYNC=absent", "AICR_NAMESPACE_EXISTS="+strconv.FormatBool(bundle == "new"),
		"AICR_TIMEOUT=2m", "COMPONENT_WAIT_ARGS=")
	for _, folder := range s.foldersOf(bundle, u) {
		if run := shell.Try("./" + filepath.Join(bundle, folder, "install.sh")); run.Status != 0 {
			return fmt.Sprintf("exit %d: %s", run.Status, run.Stderr)
		}
		s.awaitSettled(u.ID)
	}
	return ""
}

func (s site) foldersOf(bundle string, u testcases.Upgrade) []string {
	folders, err := fs.Glob(os.DirFS(filepath.Join(s.Dir, bundle)), "*-"+u.ID+"-*")
	if err != nil || len(folders) == 0 {
		s.t.Fatalf("%s has no folder in the bundle %s: %v", u.Name(), bundle, err)
	}
	return folders
}

// failedSteps returns what a failed deploy.sh printed of an upgrade's failed steps, or why it took no step.
func failedSteps(u testcases.Upgrade, log string) string {
	steps := strings.Split(log, "==> [")[1:]
	if len(steps) == 0 {
		return "no step ran: " + log
	}
	failed := regexp.MustCompile(u.ID + `-\S+ failed; going on`)
	return strings.Join(slices.DeleteFunc(steps, func(step string) bool { return !failed.MatchString(step) }), "")
}
