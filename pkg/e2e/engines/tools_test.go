package engines

import (
	"testing"
	"time"

	"github.com/aicr/aicr/pkg/internal/testkit/need"
	"github.com/aicr/aicr/pkg/internal/testkit/testcluster"
)

func scriptDriver() driver {
	deploy := func(s *site) []string { return []string{s.bundle + "/deploy.sh", "--prune", "--retries", "0"} }
	return driver{
		name:   "deploy.sh",
		start:  tool{deployer: "helm", command: deploy, fleetCommand: deploy}.start,
		limits: map[promise]string{upgradesOnlyChanges: ""},
	}
}

func syncDriver() driver {
	sync := func(s *site) []string { return []string{program(), "sync", s.bundle, "--prune"} }
	fleetSync := func(s *site) []string { return append([]string{program()}, s.fleetArgs("sync")...) }
	return driver{
		name:  "sync",
		start: tool{deployer: "helm", command: sync, fleetCommand: fleetSync}.start,
	}
}

func helmfileDriver() driver {
	sync := func(s *site) []string { return []string{"helmfile", "sync", "-f", s.bundle + "/helmfile.yaml"} }
	return driver{
		name:  "helmfile",
		start: tool{needs: "helmfile", deployer: "helmfile", command: sync, fleetCommand: sync}.start,
		limits: map[promise]string{
			upgradesOnlyChanges: "",
			prunes:              "and stays installed",
			prunesMoved:         "the old one keeps running",
			movesCRDs:           "error[changed-owner]",
		},
	}
}

// tool is an engine that is run once for each bundle.
type tool struct {
	// needs is a program besides Helm and kubectl.
	needs                 string
	deployer              string
	command, fleetCommand func(*site) []string
}

func (e tool) start(t *testing.T, _ *testcluster.Cluster) engine {
	if e.needs != "" {
		need.Tool(t, e.needs)
	}
	return e
}

func (e tool) bundleFlags(*site) []string { return []string{"--deployer", e.deployer} }

func (e tool) fleetDefaults(*site) map[string]string {
	return map[string]string{"deployer": e.deployer}
}

func (e tool) deliver(s *site) { e.run(s, e.command(s)) }

func (e tool) deliverFleet(s *site) { e.run(s, e.fleetCommand(s)) }

func (tool) run(s *site, command []string) {
	patient := s.Shell
	patient.Timeout = 10 * time.Minute // all rows share the cores
	s.state = patient.Start(command[0], command[1:]...)
}

func (tool) await(s *site) []string {
	s.t.Helper()
	process, started := s.state.(*testcluster.Process)
	if !started {
		s.t.Fatal("nothing was delivered")
	}
	result := process.Wait()
	if result.Status == 0 {
		return nil
	}
	return []string{result.Stdout, result.Stderr}
}

func (tool) revisions(s *site) map[string]string { return s.helmRevisions(s.name) }
