package check_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/helm"
	"github.com/aicr/aicr/pkg/internal/compile/render"
	"github.com/aicr/aicr/pkg/internal/inspect/check"
	"github.com/aicr/aicr/pkg/internal/model/plan"
	"github.com/aicr/aicr/pkg/internal/testkit/testcatalog"
	"github.com/aicr/aicr/pkg/internal/testkit/testcharts"
)

// realErrors installs the charts in the given order, each namespace at the level given for it, or
// unlabelled on a baseline cluster. It returns a line for each code, release and object in error.
func realErrors(t *testing.T, charts []testcharts.Release, labelled bool) string {
	t.Helper()
	var releases []*render.Release
	var earlier []string
	declared := map[string]bool{}
	for _, c := range charts {
		objects, err := render.Parse(c.Files)
		if err != nil || len(objects) == 0 {
			t.Fatalf("%s has %d objects: %v", c.Name, len(objects), err)
		}
		r := plan.Release{Name: c.Name, Component: c.Name, Namespace: c.Namespace}
		r.Policy = plan.Policy{Wait: true, Needs: slices.Clone(earlier)}
		if labelled && !declared[c.Namespace] {
			text := "{apiVersion: v1, kind: Namespace, metadata: {name: " + c.Namespace +
				", labels: {pod-security.kubernetes.io/enforce: " + c.Level + "}}}"
			namespace, err := render.Parse([]helm.File{{Name: "namespaces.yaml", Text: text}})
			if err != nil {
				t.Fatal(err)
			}
			r.Namespaces = append(r.Namespaces, namespace[0].Object)
			declared[c.Namespace] = true
		}
		releases = append(releases, &render.Release{Release: r, Objects: objects})
		earlier = append(earlier, c.Name)
	}
	cluster := render.NewCluster(plan.Plan{}, render.ClusterFlags{KubeVersion: testcharts.KubeVersion}, &diag.List{})
	lines := map[string]bool{}
	for _, f := range check.Install("real", releases, check.Target{Cluster: cluster, PodSecurity: "baseline"}) {
		if f.Severity == diag.Error {
			subject := f.Subject
			if f.Code == check.MissingCRD { // there are dozens of each kind
				subject, _, _ = strings.Cut(subject, "/")
			}
			lines[f.Code+" "+f.Release+" "+subject] = true
			t.Log(f.Message)
		}
	}
	return strings.Join(slices.Sorted(maps.Keys(lines)), "\n")
}

func TestRealChartsRaiseNoFalseAlarm(t *testing.T) {
	testcatalog.Equal(t, realErrors(t, testcharts.Rendered(t), true), "")
}

func TestRealChartsUnderBaseline(t *testing.T) {
	testcatalog.Equal(t, realErrors(t, testcharts.Rendered(t), false), `
pod-security kube-prometheus-stack DaemonSet/prometheus-node-exporter
pod-security nfd DaemonSet/nfd-node-feature-discovery-worker
pod-security nvidia-dra-driver-gpu DaemonSet/nvidia-dra-driver-gpu-kubelet-plugin
pod-security nvsentinel DaemonSet/gpu-health-monitor-dcgm-3.x
pod-security nvsentinel DaemonSet/gpu-health-monitor-dcgm-4.x
pod-security nvsentinel DaemonSet/metadata-collector
pod-security nvsentinel DaemonSet/platform-connectors
pod-security nvsentinel DaemonSet/syslog-health-monitor-kata
pod-security nvsentinel DaemonSet/syslog-health-monitor-regular`)
}

func TestRealChartsWithTheCRDChartLast(t *testing.T) {
	charts := testcharts.Rendered(t)
	testcatalog.Equal(t, realErrors(t, append(charts[1:], charts[0]), true), `
missing-crd kube-prometheus-stack Alertmanager
missing-crd kube-prometheus-stack Prometheus
missing-crd kube-prometheus-stack PrometheusRule
missing-crd kube-prometheus-stack ServiceMonitor
missing-crd nvsentinel PodMonitor`)
}
