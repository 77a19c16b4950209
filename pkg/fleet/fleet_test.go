package fleet_test

import (
	"strings"
	"testing"

	"github.com/aicr/aicr/pkg/fleet"
)

func TestAClusterBeatsTheDefaultsInEitherSpelling(t *testing.T) {
	s := newSite(t, `  defaults: {criteria: {service: lab}, labels: {site: fra}, nodes: 2}
  clusters: [{name: a, criteria: {labels: {site: ams}, nodes: 5}}]`)
	s.build("out", fleet.BuildOptions{})
	equal(t, s.read("out/a/001-app/values.yaml"), "size: 2\nwhere: ams\n")
	contains(t, s.read("out/a/recipe.yaml"), "nodes: 5")
}

func TestAClusterRemovesAndRepeatsDefaults(t *testing.T) {
	s := newSite(t, `  defaults:
    criteria: {service: lab}
    labels: {site: fra, rack: r1, row: r2}
    set: [app:size=3, app:size=4]
    systemNodeSelector: {pool: a}
  clusters:
    - name: a
      labels: {rack: null}
      criteria: {labels: {row: null}}
      set: [app:size=3]
      systemNodeSelector: {pool: null}`)
	s.write("c/registry.yaml", "components: [{name: app, nodeScheduling: {system: {nodeSelectorPaths: [nodes]}}}]")
	s.build("out", fleet.BuildOptions{})
	equal(t, s.read("out/a/001-app/values.yaml"), "size: 3\nwhere: fra\n")
	equal(t, s.build("out", selecting("!rack,!row")).Unchanged, []string{"a"})
}

func TestErrorsPointToTheirSetting(t *testing.T) {
	for _, setting := range []string{
		"vendorCharts: true",
		"maxInlineBytes: 5",
		"appName: manifests",
		"snapshot: absent.yaml",
		"setFile: [app:a=absent.yaml]",
	} {
		s := newSite(t, `  clusters:
  - name: a
    `+setting+`
    deployer: manifests
    criteria: {service: lab}
    labels: {site: manifests}`)
		_, d := s.tryBuild(fleet.BuildOptions{})
		if len(d) != 1 || !strings.HasPrefix(d[0].Pos.String(), "fleet.yaml:6:") {
			t.Errorf("%s: got %s", setting, d)
		}
	}
}

func TestMistakesInTheFile(t *testing.T) {
	const overlap = " could claim the same machine"
	for _, c := range []struct{ old, replacement, want string }{
		{"site: fra", "site: ams", "fleet.yaml:9:27: error: the machine classes ams-1-cp and fra-1-cp" + overlap},
		{"provider: other, site: osl", "provider: acme", "the machine classes ams-1-cp and osl-1-cp" + overlap},
		{"name: gpu, role", "name: cp, role", "the machine classes ams-1-cp and ams-1-cp" + overlap},
		{"name: fra-1", "name: ams-1", `fleet.yaml:12:14: error: cluster "ams-1" is listed twice`},
		{"name: fra-1", "name: ../x", `fleet.yaml:12:14: error: "../x" cannot name a cluster`},
		{"deployer: omni", "deployer: omin", `did you mean "omni"?`},
		{"deployer: omni", "podSecurity: basline", `did you mean "baseline"?`},
		{"deployer: omni", "deployer: omni\n    clusterName: x", "ams-1 and fra-1 are both the Omni cluster x"},
		{"site: fra", "bundle.aicr/cluster: x", "always the cluster's name"},
		{"name: fra-1", "name: fra-1, criteria: {labels: {site: x}}", "the label site has two values"},
		{"name: fra-1", "name: fra-1, nodes: 1, criteria: {nodes: 2}", "nodes has two values"},
		{", " + gpuPool, "", "ams-1 needs a pool with the role worker"},
		{
			"deployer: omni", "deployer: argocd\n    set: [deployer:destinationServer=https://a.example.com]",
			"ams-1 and fra-1 would have the same names on the hub",
		},
		{"role: worker", "role: worker, gpu: false", "ams-1 needs a worker pool with GPUs"},
		{"role: worker", "role: worker, machineSet: A", `"A" cannot name a machine set`},
		{"role: controlplane", "role: controlplane, machineSet: a", "Omni names the control plane's set itself"},
		{"role: controlplane", "role: controlplane, gpu: true", "only workers get the settings of GPU nodes"},
		{"role: worker", "role: wroker", `did you mean "worker"?`},
		{"talosVersion", "talosVersoin", `did you mean "talosVersion"?`},
	} {
		newSite(t, omniSites).edit("fleet.yaml", c.old, c.replacement)
		_, d := fleet.Read("fleet.yaml")
		contains(t, d.String(), c.want)
	}
}
