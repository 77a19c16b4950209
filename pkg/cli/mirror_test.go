package cli_test

import (
	"os"
	"strings"
	"testing"

	"github.com/aicr/aicr/pkg/internal/testkit/testcatalog"
)

const imageCatalog = `-- c/registry.yaml --
apiVersion: aicr.run/v1alpha2
kind: ComponentRegistry
components:
  - name: app
    imagePaths: [image, agent.repository, "sidecars[1]"]
    laterImages: ["{agent.repository}/late:{agent.tag|$version}"]
-- c/overlays/base.yaml --
apiVersion: aicr.run/v1alpha2
kind: RecipeMetadata
metadata: {name: base}
spec:
  componentRefs:
    - {name: app, type: Helm, source: "file://chart", manifestFiles: [own.yaml]}
-- c/overlays/talos.yaml --
apiVersion: aicr.run/v1alpha2
kind: RecipeMetadata
metadata: {name: talos}
spec: {criteria: {os: talos}}
-- c/own.yaml --
apiVersion: example.com/v1
kind: Policy
metadata: {name: own}
spec:
  driver: {repository: docker.io/acme, image: driver, version: "1.0"}
  idle: {enabled: false, repository: docker.io/acme, image: idle, version: "1.0"}
  server: {image: "quay.io/server:v2", version: v2}
  template: {spec: {containers: [{name: a, image: "busybox:1.37"}]}}
-- c/chart/Chart.yaml --
{apiVersion: v2, name: app, version: 1.0.0}
-- c/chart/values.yaml --
{image: "busybox:1.37", agent: {repository: docker.io/acme}, sidecars: [quay.io/first, acme/second]}
-- c/chart/templates/all.yaml --
{{ if .Values.broken }}{{ fail "it is broken" }}{{ end }}
apiVersion: v1
kind: Pod
metadata: {name: hook, annotations: {helm.sh/hook: pre-install}}
spec:
  initContainers: [{name: a, image: "{{ .Values.image }}", env: [{name: HELPER_IMAGE, value: "quay.io/helper:1"}]}]
  containers: [{{ range .Values.sidecars }}{name: b, image: {{ . }} },{{ end }}]
  volumes: [{name: v, image: {reference: "acme/fixed:1"}}]
---
{apiVersion: v1, kind: Pod, metadata: {name: t, annotations: {helm.sh/hook: test}}, spec: {containers: [{image: tester}]}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {image: logo.png}}
---
{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: x}, spec: {default: {containers: [{image: schema}]}}}`

func expectParts(t *testing.T, line string, parts ...string) {
	t.Helper()
	got := aicr(t, line)
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("aicr %s got:\n%s\nwhich lacks:\n%s", line, got, part)
		}
	}
}

func TestMirrorList(t *testing.T) {
	testcatalog.Write(t, imageCatalog)
	expectParts(t, "bundle CATALOG --os talos --set app:agent.tag=v7", "exit 0")
	expect(t, "mirror list bundle", `exit 0
acme/fixed:1
acme/second
busybox:1.37
docker.io/acme/driver:1.0
docker.io/acme/late:v7
quay.io/first
quay.io/helper:1
quay.io/server:v2`)
	if got := strings.Join(strings.Fields(aicr(t, "mirror list bundle -t json")), ""); !strings.Contains(got, `{"image":"busybox:1.37","releases":["app","app-post"]}`) {
		t.Errorf("the JSON does not name both releases: %s", got)
	}
	expectParts(t, "mirror list bundle -t zarf", "kind: ZarfPackageConfig\n", "required: true\n", "- acme/second\n")
	expectParts(t, "mirror list bundle -t hauler", "apiVersion: content.hauler.cattle.io/v1\nkind: Images\n", "- name: acme/second\n")

	expectParts(t, "bundle CATALOG --os talos --set app:broken=true", "exit 0")
	expectParts(t, "mirror list bundle", "exit 2\nstderr: ", "release app cannot be rendered", "it is broken")
}

func TestImageMirror(t *testing.T) {
	testcatalog.Write(t, imageCatalog)
	const build = "bundle CATALOG --os talos --image-mirror "
	expectParts(t, build+"docker.io=m.test:5000/hub --image-mirror quay.io/ser=m.test --set app:image=alpine --dynamic app:image", "exit 0",
		"warning: release app still uses acme/fixed:1, which", "warning: no image starts with quay.io/ser\n")
	expect(t, "mirror list bundle", `exit 0
acme/fixed:1
m.test:5000/hub/acme/driver:1.0
m.test:5000/hub/acme/late:1.0.0
m.test:5000/hub/acme/second
m.test:5000/hub/library/alpine
m.test:5000/hub/library/busybox:1.37
quay.io/first
quay.io/helper:1
quay.io/server:v2`)
	if text, err := os.ReadFile("bundle/001-app/cluster-values.yaml"); !strings.Contains(string(text), "hub/library/alpine") {
		t.Errorf("the dynamic value did not move: %s %v", text, err)
	}
	expectParts(t, build+"docker.io/library/busybox=docker.io/library/busybox/copy --strict", "exit 0")
	expectParts(t, build+"quay.io=https://m.test", "exit 2", `"https://m.test" is not a registry or a path in one`)
}
