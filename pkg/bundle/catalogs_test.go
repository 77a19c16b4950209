package bundle_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/aicr/aicr/pkg/bundle"
	"github.com/aicr/aicr/pkg/internal/testkit/testcluster"
	"github.com/aicr/aicr/pkg/recipe"
)

// shopOverlay takes a platform's name, and the fields of its one component.
const shopOverlay = `{
  kind: RecipeMetadata,
  metadata: {name: %[1]s},
  spec: {criteria: {platform: %[1]s}, componentRefs: [{name: web, namespace: shop, %s}]}
}`

// shop returns a catalog with one platform for each shape of component, and the way to its chart.
func shop(t *testing.T) (string, bundle.Sources) {
	dir := t.TempDir()
	charts := t.TempDir()
	web := testcluster.Chart{
		Name:    "web",
		Version: "1.0.0",
		Files:   testcluster.Files{"templates/map.yaml": mapOf("web", "{{ .Values.size }}")},
	}
	testcluster.Files{"web.tgz": string(web.Archive(t))}.Write(t, charts)
	large := strings.Repeat("x", 400<<10)
	files := testcluster.Files{
		"overlays/base.yaml":     "{kind: RecipeMetadata, metadata: {name: base}, spec: {}}",
		"own/Chart.yaml":         "{apiVersion: v2, name: own, version: 1.0.0}",
		"own/templates/map.yaml": mapOf("own", "{{ .Values.size }}"),
		"own.tgz":                string(web.Archive(t)),

		"pre.yaml":      objectOf("v1", "Namespace", "name: shop, labels: {team: web}") + mapOf("before", "a"),
		"again.yaml":    objectOf("v1", "Namespace", "name: shop, labels: {tier: front}"),
		"kept.yaml":     objectOf("v1", "ConfigMap", "name: data, annotations: {helm.sh/resource-policy: keep}"),
		"post.raw.yaml": mapOf("after", "{{ .text }}"),
		"hook.yaml":     objectOf("v1", "ConfigMap", "name: bye, annotations: {helm.sh/hook: pre-delete}"),
		"large.yaml":    mapOf("a", large) + mapOf("b", large) + mapOf("c", large),
		"huge.yaml":     mapOf("a", large+large+large),
	}
	for platform, fields := range map[string]string{
		"chart": `source: "https://charts.example.invalid", chart: web, version: 1.0.0,
			preManifestFiles: [pre.yaml], manifestFiles: [post.raw.yaml],
			overrides: {size: 1, gone: null, alert: "{{ $x }} ${y}", deep: {a: 1, b: null}}`,
		"folder":  `source: "file://own", overrides: {size: 1}`,
		"archive": `source: "file://own.tgz", overrides: {size: 1}`,
		"twice":   "preManifestFiles: [pre.yaml], manifestFiles: [again.yaml]",
		"kept":    "manifestFiles: [kept.yaml]",
		"range":   `source: "https://charts.example.invalid", chart: web, version: ^1.0.0`,
		"hook":    "manifestFiles: [hook.yaml]",
		"large":   "manifestFiles: [large.yaml]",
		"huge":    "manifestFiles: [huge.yaml]",
	} {
		files["overlays/"+platform+".yaml"] = fmt.Sprintf(shopOverlay, platform, strings.ReplaceAll(fields, "\t", " "))
	}
	files.Write(t, dir)
	return dir, bundle.Sources{Access: bundle.Access{ChartDirs: []string{charts}, Offline: true}}
}

// part is a component with a chart of one template, by default in the namespace shop.
type part struct {
	name      string
	namespace string
	ref       string // more fields of its componentRef
	entry     string // more fields of its registry entry
	template  string
}

// labOverlay takes the componentRefs.
const labOverlay = `
kind: RecipeMetadata
metadata: {name: lab}
spec:
  criteria: {platform: lab}
  componentRefs: [%s]
`

const labMachine = `  machine:
    extensions: [siderolabs/b, siderolabs/a]
    kernelModules: [{name: nvidia, parameters: [a=1]}]
    sysctls: {net.core.bpf_jit_harden: '1'}
`

func recipeOf(t *testing.T, parts ...part) *recipe.Recipe {
	t.Helper()
	return recipeWith(t, labMachine, parts)
}

// recipeWithoutMachine draws no warning from the deployers that write no machine config.
func recipeWithoutMachine(t *testing.T, parts ...part) *recipe.Recipe {
	t.Helper()
	return recipeWith(t, "", parts)
}

func recipeWith(t *testing.T, machine string, parts []part) *recipe.Recipe {
	t.Helper()
	dir := t.TempDir()
	files := testcluster.Files{}
	refs := ""
	entries := ""
	for _, p := range parts {
		if p.namespace == "" {
			p.namespace = "shop"
		}
		files[p.name+"/Chart.yaml"] = "{apiVersion: v2, version: 1.0.0, name: " + p.name + "}"
		files[p.name+"/templates/all.yaml"] = p.template
		refs += fmt.Sprintf("{name: %[1]s, namespace: %s, source: 'file://%[1]s', %[3]s},", p.name, p.namespace, p.ref)
		entries += fmt.Sprintf("{name: %s, %s},", p.name, p.entry)
	}
	files["registry.yaml"] = "{kind: ComponentRegistry, components: [" + entries + "]}"
	files["overlays/base.yaml"] = "{kind: RecipeMetadata, metadata: {name: base}, spec: {}}"
	files["overlays/lab.yaml"] = fmt.Sprintf(labOverlay, refs) + machine
	files.Write(t, dir)
	return resolveIn(t, dir, "lab")
}

// sample has a part in the machine config, and one in the other mode.
func sample(t *testing.T, text string) *recipe.Recipe {
	hooks := hookOf("name: warm", "post-install", 0) + hookOf("name: probe", "test", 0)
	return recipeOf(t,
		part{name: "dns", ref: "bootstrap: true", template: mapOf("dns", text)},
		part{name: "web", ref: "syncMode: one-time, hooks: keep", template: mapOf("web", text) + hooks})
}

func mapOf(name, text string) string {
	return fmt.Sprintf("---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: %s}, data: {text: %q}}\n", name, text)
}

func objectOf(apiVersion, kind, metadata string) string {
	return fmt.Sprintf("---\n{apiVersion: %s, kind: %s, metadata: {%s}}\n", apiVersion, kind, metadata)
}

func hookOf(name, events string, weight int) string {
	const job = `---
{apiVersion: batch/v1, kind: Job, metadata: {%s, annotations: {helm.sh/hook: '%s', helm.sh/hook-weight: '%d'}},
 spec: {template: {spec: {restartPolicy: Never, containers: [{name: a, image: 'a:1'}]}}}}
`
	return fmt.Sprintf(job, name, events, weight)
}

func crdOf(kind, scope string) string {
	const crd = `---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: %[1]ss.example.com}
spec:
  group: example.com
  scope: %[3]s
  names: {kind: %[2]s, plural: %[1]ss}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
`
	return fmt.Sprintf(crd, strings.ToLower(kind), kind, scope)
}
