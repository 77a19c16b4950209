package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/aicr/aicr/pkg/internal/testkit/testcharts"
	"github.com/aicr/aicr/pkg/internal/testkit/testcluster"
)

// prometheusCatalog holds the rendered Prometheus stack and its CRDs as two local charts.
func prometheusCatalog(t *testing.T) testcluster.Files {
	dependencies := map[string]string{
		"prometheus-operator-crds": "",
		"kube-prometheus-stack":    "prometheus-operator-crds",
	}
	files := testcluster.Files{"overlays/base.yaml": document("RecipeMetadata", "base", " {}")}
	spec := "\n  criteria: {service: lab}\n  componentRefs:"
	for _, r := range testcharts.Rendered(t) {
		dependency, inStack := dependencies[r.Name]
		if !inStack {
			continue
		}
		files[r.Name+"/Chart.yaml"] = "{apiVersion: v2, version: 1.0.0, name: " + r.Name + "}"
		for i, f := range r.Files {
			files[fmt.Sprintf("%s/templates/%03d.yaml", r.Name, i)] = strings.ReplaceAll(f.Text, "{{", `{{"{{"}}`)
		}
		const ref = "\n    - {name: %[1]s, source: 'file://%[1]s', namespace: %s, dependencyRefs: [%s]}"
		spec += fmt.Sprintf(ref, r.Name, r.Namespace, dependency)
	}
	files["overlays/lab.yaml"] = document("RecipeMetadata", "lab", spec)
	return files
}

// syncedVersions has a line for each synced object, which changes whenever the object is written.
// Controllers write the status of workloads, so those go by generation. The hook Jobs vanish after
// their TTL, so the runs' own reports must speak for them.
func (s site) syncedVersions() string {
	const lines = `jsonpath={range .items[*]}{.kind} {.metadata.name} {.metadata.uid} {.metadata.%s}{"\n"}{end}`
	get := func(kinds, field string) string {
		return s.Run("kubectl", "get", kinds, "-A", "-l", "bundle.aicr/name", "-o", fmt.Sprintf(lines, field)).Stdout
	}
	return get("crds,deployments,daemonsets", "generation") +
		get("configmaps,secrets,services,clusterroles,validatingwebhookconfigurations", "resourceVersion") +
		get("prometheuses,prometheusrules,servicemonitors", "resourceVersion")
}

// The stack has a control plane of its own, for its CRDs and webhooks.
func TestRenderedPrometheusStackSyncsOnce(t *testing.T) {
	t.Parallel()
	files := prometheusCatalog(t)
	cluster := testcluster.Start(t, testcluster.Options{PodSecurity: "privileged", IgnoreWebhooks: true})
	s := site{Shell: cluster.Shell(t, testcluster.Helm4), t: t, cluster: cluster}
	s.Timeout = 6 * time.Minute
	s.bundle("out", files, "--deployer", "manifests", "--kube-version", testcharts.KubeVersion)

	report := s.Run(binary, "sync", "out").Stdout
	first := s.syncedVersions()
	if !strings.Contains(first, "\nPrometheus ") || !strings.Contains(report, "created Job/") {
		t.Fatalf("the cluster has only:\n%s", first)
	}
	second := s.Run(binary, "sync", "out")
	if diff := cmp.Diff(first, s.syncedVersions()); diff != "" {
		t.Errorf("the second run changed (-before +after):\n%s%s", diff, second.Stderr)
	}
	if strings.Contains(second.Stdout, "created") || strings.Contains(second.Stdout, "updated") {
		t.Errorf("the second run reports:\n%s", second.Stdout)
	}
	s.Run(binary, "status", "out")
}
