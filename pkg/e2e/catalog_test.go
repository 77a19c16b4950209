package e2e

import (
	"fmt"

	"github.com/aicr/aicr/pkg/internal/testkit/testcluster"
)

const header = "apiVersion: aicr.run/v1alpha2\n"

// appChart puts its one value in a ConfigMap named after the release.
func appChart() testcluster.Chart {
	return testcluster.Chart{Name: "app", Version: "1.0.0", Files: testcluster.Files{
		"values.yaml":       "greeting: default\n",
		"templates/cm.yaml": configMap("{{ .Release.Name }}", "greeting: {{ .Values.greeting | quote }}"),
	}}
}

// driverChart has a privileged Pod, DaemonSet and pre-install Job, each of which
// fails differently in a baseline namespace.
func driverChart() testcluster.Chart {
	const containers = "containers: [{name: c, image: driver, securityContext: {privileged: true}}]"
	return testcluster.Chart{Name: "driver", Version: "1.0.0", Files: testcluster.Files{
		"values.yaml": "hook: true\n",
		"templates/pod.yaml": `apiVersion: v1
kind: Pod
metadata: {name: driver}
spec:
  ` + containers,
		"templates/daemonset.yaml": `apiVersion: apps/v1
kind: DaemonSet
metadata: {name: driver}
spec:
  selector: {matchLabels: {app: driver}}
  template:
    metadata: {labels: {app: driver}}
    spec:
      ` + containers,
		"templates/job.yaml": `{{ if .Values.hook }}
apiVersion: batch/v1
kind: Job
metadata: {name: prepare, annotations: {helm.sh/hook: pre-install}}
spec:
  template:
    spec:
      restartPolicy: Never
      ` + containers + "\n{{ end }}",
	}}
}

func configMap(name, data string) string {
	return fmt.Sprintf("apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: %s\ndata:\n  %s\n", name, data)
}

func privilegedNamespace(name string) string {
	return `apiVersion: v1
kind: Namespace
metadata:
  name: ` + name + `
  labels:
    pod-security.kubernetes.io/enforce: privileged
    pod-security.kubernetes.io/audit: privileged
    pod-security.kubernetes.io/warn: privileged
`
}

func document(kind, name, spec string) string {
	return fmt.Sprintf("%skind: %s\nmetadata:\n  name: %s\nspec:%s\n", header, kind, name, spec)
}

// catalog registers the charts app and driver from source, both in namespace,
// and has one overlay, for the service "lab", with the given spec fields.
func catalog(source, namespace, spec string) testcluster.Files {
	registry := header + "kind: ComponentRegistry\ncomponents:\n"
	for _, name := range []string{"app", "driver"} {
		registry += registryEntry(name, source, namespace)
	}
	return testcluster.Files{
		"registry.yaml":      registry,
		"overlays/base.yaml": document("RecipeMetadata", "base", "\n  componentRefs: []"),
		"overlays/lab.yaml":  document("RecipeMetadata", "lab", "\n  criteria: {service: lab}"+spec),
	}
}

// registryEntry registers version 1.0.0 of a chart as the component of its name.
func registryEntry(chart, source, namespace string) string {
	return fmt.Sprintf(`  - name: %[1]s
    helm: {defaultRepository: %[2]q, defaultChart: %[1]s, defaultVersion: 1.0.0, defaultNamespace: %[3]s}
`, chart, source, namespace)
}

// appCatalog installs only the app chart, from source.
func (s site) appCatalog(source string) testcluster.Files {
	return catalog(source, s.namespace, "\n  componentRefs: [{name: app, overrides: {greeting: hello}}]")
}
