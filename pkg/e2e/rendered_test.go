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

// The stack has a control plane of its own, for its CRDs and webhooks.
func TestRenderedPrometheusStackSyncsOnce(t *testing.T) {
	t.Parallel()
	cluster := testcluster.Start(t, testcluster.Options{PodSecurity: "privileged", IgnoreWebhooks: true})
	files := testcluster.Files{"overlays/base.yaml": document("RecipeMetadata", "base", " {}")}
	refs := ""
	for _, r := range testcharts.Rendered(t) {
		if r.Name != "prometheus-operator-crds" && r.Name != "kube-prometheus-stack" {
			continue
		}
		files[r.Name+"/Chart.yaml"] = "{apiVersion: v2, version: 1.0.0, name: " + r.Name + "}"
		for i, f := range r.Files {
			files[fmt.Sprintf("%s/templates/%03d.yaml", r.Name, i)] = strings.ReplaceAll(f.Text, "{{", `{{"{{"}}`)
		}
		refs += fmt.Sprintf("{name: %[1]s, source: 'file://%[1]s', namespace: %s},", r.Name, r.Namespace)
	}
	refs = strings.Replace(refs, "{name: kube-", "{dependencyRefs: [prometheus-operator-crds], name: kube-", 1)
	files["overlays/lab.yaml"] = document("RecipeMetadata", "lab", " {criteria: {service: lab}, componentRefs: ["+refs+"]}")
	s := site{Shell: cluster.Shell(t, testcluster.Helm4), t: t, cluster: cluster}
	s.Timeout = 6 * time.Minute
	s.bundle("out", files, "--deployer", "manifests", "--kube-version", testcharts.KubeVersion)

	// Controllers write the status of workloads, so those are compared by generation. The hook Jobs
	// vanish after their TTL, so the runs' own reports speak for them.
	state := func() string {
		const each = `jsonpath={range .items[*]}{.kind} {.metadata.name} {.metadata.uid} {.metadata.%s}{"\n"}{end}`
		get := func(kinds, field string) string {
			return s.Run("kubectl", "get", kinds, "-A", "-l", "bundle.aicr/name", "-o", fmt.Sprintf(each, field)).Stdout
		}
		return get("crds,deployments,daemonsets", "generation") +
			get("configmaps,secrets,services,clusterroles,validatingwebhookconfigurations,prometheuses,prometheusrules,servicemonitors", "resourceVersion")
	}
	report := s.Run(binary, "sync", "out").Stdout
	first := state()
	if !strings.Contains(first, "\nPrometheus ") || !strings.Contains(report, "created Job/") {
		t.Fatalf("the cluster has only:\n%s", first)
	}
	second := s.Run(binary, "sync", "out")
	if diff := cmp.Diff(first, state()); diff != "" {
		t.Errorf("the second run changed (-before +after):\n%s%s", diff, second.Stderr)
	}
	if strings.Contains(second.Stdout, "created") || strings.Contains(second.Stdout, "updated") {
		t.Errorf("the second run reports:\n%s", second.Stdout)
	}
	s.Run(binary, "status", "out")
}
