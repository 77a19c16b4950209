package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"k8s.io/client-go/tools/clientcmd"

	"github.com/aicr/aicr/pkg/fleet"
	"github.com/aicr/aicr/pkg/internal/testkit/testcluster"
)

// fleetSite is three clusters in two waves. Each is a context of the shared server, and has a namespace there.
type fleetSite struct {
	site
	names []string
}

func newFleetSite(t *testing.T) fleetSite {
	s := fleetSite{site: newSite(t, testcluster.Helm4)}
	clusters := ""
	for i, wave := range []int{1, 1, 2} {
		name := fmt.Sprintf("%s-%d", s.namespace, i)
		s.names = append(s.names, name)
		const entry = "    - {name: %s, context: %[1]s, wave: %d, labels: {site: s%d}}\n"
		clusters += fmt.Sprintf(entry, name, wave, i)
	}
	const defaults = "  defaults: {criteria: {service: lab}, dynamic: ['app:greeting']}\n"
	files := testcluster.Files{
		"fleet.yaml":               "kind: Fleet\nspec:\n" + defaults + "  clusters:\n" + clusters,
		"c/registry.yaml":          "components: []\n",
		"c/charts/app/Chart.yaml":  "{apiVersion: v2, name: app, version: 1.0.0}\n",
		"c/charts/app/values.yaml": "greeting: default\n",
	}
	files["c/charts/app/templates/cm.yaml"] = appChart().Files["templates/cm.yaml"]
	for i, name := range s.names {
		const overlay = "metadata: {name: s%d}\nspec:\n  criteria: {service: lab, labels: {site: s%[1]d}}\n" +
			"  componentRefs: [{name: app, namespace: %s, source: 'file://charts/app', overrides: {greeting: hi}}]\n"
		files[fmt.Sprintf("c/overlays/s%d.yaml", i)] = fmt.Sprintf(overlay, i, name)
	}
	files.Write(t, s.Dir)
	return s
}

// writeKubeconfig points one cluster's context at a port on which nothing can listen.
func (s fleetSite) writeKubeconfig(unreachable string) {
	config, err := clientcmd.LoadFromFile(s.cluster.Kubeconfig)
	if err != nil {
		s.t.Fatal(err)
	}
	working := config.Contexts[testcluster.Context]
	config.Clusters["down"] = config.Clusters[working.Cluster].DeepCopy()
	config.Clusters["down"].Server = "https://127.0.0.1:0"
	for _, name := range append(s.names, "current") {
		config.Contexts[name] = working.DeepCopy()
		if name == unreachable || name == "current" {
			config.Contexts[name].Cluster = "down"
		}
	}
	config.CurrentContext = "current"
	if err := clientcmd.WriteToFile(*config, filepath.Join(s.Dir, "kubeconfig")); err != nil {
		s.t.Fatal(err)
	}
}

func (s fleetSite) wantStates(command string, exit int, want ...string) {
	s.t.Helper()
	line := "fleet " + command + " fleet.yaml --external-only --data c -k kubeconfig -t json"
	result := s.Try(binary, strings.Fields(line)...)
	var statuses []fleet.ClusterStatus
	err := json.Unmarshal([]byte(result.Stdout), &statuses)
	var states []string
	for _, status := range statuses {
		states = append(states, status.State)
	}
	if err != nil || result.Status != exit || !slices.Equal(states, want) {
		s.t.Fatalf("aicr %s exited %d with %v, want %d with %v\n%s%s",
			line, result.Status, states, exit, want, result.Stdout, result.Stderr)
	}
}

func TestAFleetIsSyncedWaveByWave(t *testing.T) {
	t.Parallel()
	s := newFleetSite(t)
	s.Run(binary, "fleet", "build", "fleet.yaml", "--external-only", "--data", "c")
	edited := filepath.Join(s.Dir, "fleet", s.names[1], "001-app", "cluster-values.yaml")
	if err := os.WriteFile(edited, []byte("greeting: edited\n"), 0o600); err != nil {
		t.Fatal(err)
	}

	s.writeKubeconfig(s.names[0])
	s.wantStates("sync", 6, fleet.Failed, fleet.Synced, fleet.NotStarted)
	if got := s.object(s.names[1], "configmaps/app").Data["greeting"]; got != "edited" {
		t.Errorf("the greeting is %q, and not that of the built folder", got)
	}
	s.wantAbsent(s.names[2], "")
	s.wantStates("status", 6, fleet.Unreachable, fleet.InSync, fleet.OutOfSync)

	s.writeKubeconfig("")
	s.wantStates("sync --dry-run", 0, fleet.OutOfSync, fleet.InSync, fleet.OutOfSync)
	s.wantStates("sync --atomic", 0, fleet.Synced, fleet.Synced, fleet.Synced)
	s.wantStates("status", 0, fleet.InSync, fleet.InSync, fleet.InSync)
}
