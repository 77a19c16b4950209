package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

const smallTemplates = `apiVersion: v1
kind: ServiceAccount
metadata: {name: {{ .Release.Name }}}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: {{ .Release.Name }}}
data: {greeting: {{ .Values.greeting | quote }}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: {{ .Release.Name }}}
spec:
  selector: {matchLabels: {app: {{ .Release.Name }}}}
  template:
    metadata: {labels: {app: {{ .Release.Name }}}}
    spec:
      serviceAccountName: {{ .Release.Name }}
      containers: [{name: app, image: example.com/app:1}]
`

// stack is independent releases of one small chart, as a catalog and as a plain helmfile. The chart is
// local, so that neither tool pays for a repository.
type stack struct {
	// name is that of its bundle, its namespace and its folder.
	name     string
	dir      string
	releases int
}

func (s stack) path(name string) string { return filepath.Join(s.dir, s.name, name) }

func (s stack) write() error {
	var refs, releases strings.Builder
	for i := range s.releases {
		const ref = "    - {name: app-%d, namespace: %s, source: 'file://charts/small', " +
			"overrides: {greeting: hi-%[1]d}}\n"
		fmt.Fprintf(&refs, ref, i, s.name)
		const release = "  - {name: app-%d, namespace: %s, chart: ./catalog/charts/small, " +
			"values: [{greeting: hi-%[1]d}]}\n"
		fmt.Fprintf(&releases, release, i, s.name)
	}
	const overlay = "metadata: {name: lab}\nspec:\n  criteria: {service: lab}\n  componentRefs:\n"
	for name, text := range map[string]string{
		"catalog/charts/small/Chart.yaml":         "apiVersion: v2\nname: small\nversion: 1.0.0\n",
		"catalog/charts/small/values.yaml":        "greeting: hello\n",
		"catalog/charts/small/templates/all.yaml": smallTemplates,
		"catalog/registry.yaml":                   "components: []\n",
		"catalog/overlays/lab.yaml":               overlay + refs.String(),
		"helmfile.yaml":                           "releases:\n" + releases.String(),
	} {
		if err := os.MkdirAll(filepath.Dir(s.path(name)), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(s.path(name), []byte(text), 0o644); err != nil {
			return err
		}
	}
	return nil
}
