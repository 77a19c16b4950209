package engines

import (
	"cmp"
	"fmt"
	"maps"
	"strings"

	"github.com/aicr/aicr/pkg/internal/testkit/testcluster"
)

// siteLabel marks every object of a site's releases with the site's name.
const siteLabel = "test.aicr/site"

// shape is where a component's objects come from.
type shape int

const (
	repositoryChart shape = iota
	localChart
	manifests
	// ownFields takes them from what the component's fields name.
	ownFields
)

// component makes a ConfigMap that has its name and holds its value. Names are given short, and
// the site puts its own before them.
type component struct {
	name, needs string
	shape       shape
	value       string
	// version is that of a repository's chart, or 1.0.0 if empty.
	version string
	// namespace is "main" if empty. If it is declared, a -pre step makes it, with a label.
	namespace string
	declared  bool

	// These are for charts. A workload is a Deployment, whose Pod has the value too, and stays
	// pending if it is held. A broken chart fails to render.
	workload, held, broken bool
	// objects are more manifests for the chart to hold, and overrides more of its values.
	objects, overrides string

	// fields are more of the componentRef's, in flow style, and files those that they name.
	fields string
	files  testcluster.Files
}

const memberValues = `site: ""
value: ""
objects: ""
workload: false
held: false
broken: false
defaults: {kept: chart, cleared: chart}
`

const memberTemplate = `{{ if .Values.broken }}{{ fail "this chart is broken" }}{{ end }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}
  labels: {test.aicr/site: {{ .Values.site }}}
data:
  value: {{ .Values.value | quote }}
  {{- toYaml .Values.defaults | nindent 2 }}
{{ if .Values.workload }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
  labels: {test.aicr/site: {{ .Values.site }}}
spec:
  selector: {matchLabels: {app: {{ .Release.Name }}}}
  template:
    metadata:
      labels: {app: {{ .Release.Name }}, test.aicr/site: {{ .Values.site }}}
      annotations:
        value: {{ .Values.value | quote }}
        {{ if .Values.held }}` + testcluster.HoldAnnotation + `: "true"{{ end }}
    spec:
      containers: [{name: main, image: registry.example.test/main:1}]
{{ end }}
---
{{ .Values.objects }}
`

const declaredNamespace = `apiVersion: v1
kind: Namespace
metadata:
  name: "{{ .Release.Namespace }}"
  labels: {pod-security.kubernetes.io/enforce: privileged}
`

func memberChart() testcluster.Chart {
	return testcluster.Chart{Name: "member", Version: "1.0.0", Files: testcluster.Files{
		"Chart.yaml":            "apiVersion: v2\nname: member\nversion: 1.0.0\n",
		"values.yaml":           memberValues,
		"templates/member.yaml": memberTemplate,
	}}
}

// writeCatalog writes a new catalog, which has the components for the service "lab".
func (s *site) writeCatalog(components []component) {
	s.t.Helper()
	files := testcluster.Files{"namespace.yaml": declaredNamespace}
	for name, text := range memberChart().Files {
		files["charts/member/"+name] = text
	}
	registry := "components:\n"
	overlay := "metadata: {name: lab}\nspec:\n  criteria: {service: lab}\n  componentRefs:\n"
	for _, c := range components {
		registry += fmt.Sprintf("  - {name: %s}\n", s.named(c.name))
		overlay += fmt.Sprintf("    - {%s}\n", strings.Join(s.componentRef(c), ", "))
		if c.shape == manifests {
			files[c.name+".yaml"] = s.configMap(c.name, c.value)
		}
		maps.Copy(files, c.files)
	}
	files["registry.yaml"] = registry
	files["overlays/lab.yaml"] = overlay
	s.catalog = s.t.TempDir()
	files.Write(s.t, s.catalog)
}

func (s *site) componentRef(c component) []string {
	fields := []string{"name: " + s.named(c.name), "namespace: " + s.namespace(c)}
	switch c.shape {
	case repositoryChart:
		chart := fmt.Sprintf("source: %q, chart: member, version: %s", s.chartsURL, cmp.Or(c.version, "1.0.0"))
		fields = append(fields, chart, s.overrides(c))
	case localChart:
		fields = append(fields, `source: "file://charts/member"`, s.overrides(c))
	case manifests:
		fields = append(fields, "manifestFiles: ["+c.name+".yaml]")
	}
	if c.needs != "" {
		fields = append(fields, "dependencyRefs: ["+s.named(c.needs)+"]")
	}
	if c.declared {
		fields = append(fields, "preManifestFiles: [namespace.yaml]")
	}
	return append(fields, c.fields)
}

func (s *site) overrides(c component) string {
	return fmt.Sprintf("overrides: {site: %s, value: %q, workload: %t, held: %t, broken: %t, objects: %q, %s}",
		s.name, c.value, c.workload, c.held, c.broken, c.objects, c.overrides)
}

func (s *site) namespace(c component) string { return s.named(cmp.Or(c.namespace, "main")) }

// object returns a manifest with the site's label. The annotations and the body are in flow style.
func (s *site) object(apiVersion, kind, name, annotations, body string) string {
	const manifest = "---\napiVersion: %s\nkind: %s\nmetadata: {name: %s, labels: {%s: %s}, annotations: {%s}}\n%s\n"
	return fmt.Sprintf(manifest, apiVersion, kind, name, siteLabel, s.name, annotations, body)
}

func (s *site) configMap(name, value string) string {
	return s.object("v1", "ConfigMap", s.named(name), "", fmt.Sprintf("data: {value: %q}", value))
}

// claims returns two volume claims, "plain" and "marked", of which the second asks Helm to keep it.
// It provides the volumes that bind them, once in each of two namespaces.
func (s *site) claims() string {
	s.t.Helper()
	const volume = `{"metadata": {"generateName": "%[1]s-"}, "spec": {"storageClassName": %[1]q,
		"capacity": {"storage": "1Gi"}, "accessModes": ["ReadWriteOnce"], "hostPath": {"path": "/data"}}}`
	for range 4 {
		s.cluster.Create(s.t, "/api/v1/persistentvolumes", fmt.Sprintf(volume, s.name))
	}
	spec := "spec: {storageClassName: " + s.name +
		", accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}"
	return s.object("v1", "PersistentVolumeClaim", "plain", "", spec) +
		s.object("v1", "PersistentVolumeClaim", "marked", "helm.sh/resource-policy: keep", spec)
}

// group is that of the site's kind Widget.
func (s *site) group() string { return s.name + ".example.test" }

func (s *site) widgetCRD() string {
	const spec = `spec:
  group: %s
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
    - name: v1
      served: true
      storage: true
      schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}`
	const kind = "CustomResourceDefinition"
	return s.object("apiextensions.k8s.io/v1", kind, "widgets."+s.group(), "", fmt.Sprintf(spec, s.group()))
}
