package bundle_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/aicr/aicr/pkg/bundle"
	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/testkit/golden"
	"github.com/aicr/aicr/pkg/internal/testkit/testcluster"
	"github.com/aicr/aicr/pkg/recipe"
)

func flatteners() []string { return []string{"manifests", "talos", "omni"} }

// part is a component with a chart of one template, by default in the namespace shop.
type part struct{ name, namespace, ref, entry, template string }

func recipeOf(t *testing.T, parts ...part) *recipe.Recipe {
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
	files["overlays/lab.yaml"] = "{kind: RecipeMetadata, metadata: {name: lab}, spec: {criteria: {platform: lab}, componentRefs: [" + refs + "], " +
		"machine: {extensions: [siderolabs/b, siderolabs/a], kernelModules: [{name: nvidia, parameters: [a=1]}], sysctls: {net.core.bpf_jit_harden: '1'}}}}"
	files.Write(t, dir)
	return resolveIn(t, dir, "lab")
}

func objectOf(apiVersion, kind, metadata string) string {
	return fmt.Sprintf("---\n{apiVersion: %s, kind: %s, metadata: {%s}}\n", apiVersion, kind, metadata)
}

func hookOf(name, events string, weight int) string {
	return fmt.Sprintf("---\n{apiVersion: batch/v1, kind: Job, metadata: {%s, annotations: {helm.sh/hook: '%s', helm.sh/hook-weight: '%d'}},\n"+
		" spec: {template: {spec: {restartPolicy: Never, containers: [{name: a, image: 'a:1'}]}}}}\n", name, events, weight)
}

func crdOf(kind, scope string) string {
	return fmt.Sprintf("---\n{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: %[1]ss.example.com}, spec: {group: example.com,\n"+
		" scope: %[3]s, names: {kind: %[2]s, plural: %[1]ss}, versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]}}\n",
		strings.ToLower(kind), kind, scope)
}

func parseYAML(t *testing.T, text []byte) []*yml.Node {
	t.Helper()
	var d diag.List
	docs := yml.Parse(&diag.Source{Name: "output", Text: string(text)}, &d)
	quiet(t, d)
	return docs
}

func objectsIn(t *testing.T, text []byte) []kube.Object {
	t.Helper()
	var d diag.List
	objects := kube.Objects(parseYAML(t, text), &d)
	quiet(t, d)
	return objects
}

// layout lists each object of the numbered folders after its file, and checks what all must carry.
func layout(t *testing.T, b *bundle.Bundle) (lines []string) {
	t.Helper()
	for _, path := range b.Paths() {
		if path[0] != '0' {
			continue
		}
		for _, o := range objectsIn(t, b.File(path)) {
			lines = append(lines, fmt.Sprintf("%s %s %s/%s", path, o.Kind(), o.Namespace(), o.Name()))
			if o.Node.Get("metadata", "labels", kube.OwnerLabel).Str() != "default" || len(o.Hooks()) > 0 {
				t.Errorf("%s lacks the label, or is still Helm's hook", lines[len(lines)-1])
			}
		}
	}
	return lines
}

func assertLines(t *testing.T, got []string, want ...string) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

// sample has a part in the machine config, and one in the other mode.
func sample(t *testing.T, text string) *recipe.Recipe {
	return recipeOf(t,
		part{name: "dns", ref: "bootstrap: true", template: mapOf("dns", text)},
		part{name: "web", ref: "syncMode: one-time, hooks: keep", template: mapOf("web", text) + hookOf("name: warm", "post-install", 0) + hookOf("name: probe", "test", 0)})
}

func TestRenderedGoldenAndReadBack(t *testing.T) {
	for _, deployer := range flatteners() {
		t.Run(deployer, func(t *testing.T) {
			b := compile(t, sample(t, "old"), deployer, bundle.Options{})
			out := write(t, b)
			golden.Golden(t, "../../testdata/golden/"+deployer+"/two-modes", out, golden.WithoutDigests)

			before, d := bundle.Open(t.Context(), out, bundle.Access{})
			quiet(t, d)
			checked, d := before.Check(t.Context(), bundle.CheckOptions{})
			quiet(t, d)
			if len(checked.Passed) != 2 {
				t.Errorf("only %v pass:\n%s", checked.Passed, checked.Findings)
			}
			after, d := bundle.Open(t.Context(), write(t, compile(t, sample(t, "fresh"), deployer, bundle.Options{})), bundle.Access{})
			quiet(t, d)
			changes, d := bundle.Diff(t.Context(), before, after, bundle.DiffOptions{})
			quiet(t, d)
			if strings.Count(changes.Text(), "fresh") != 2 {
				t.Errorf("want both changes in:\n%s", changes.Text())
			}
			must(t, os.WriteFile(filepath.Join(out, "002-web", "extra.yaml"), []byte(mapOf("extra", "")), 0o600))
			if _, d := bundle.Verify(t.Context(), out, bundle.Access{}); !d.HasErrors() {
				t.Error("an added manifest passes verification")
			}
		})
	}
}

func TestRenderedNamespacesFollowScope(t *testing.T) {
	b := compile(t, recipeOf(t,
		part{name: "api", template: crdOf("Near", "Namespaced") + crdOf("Far", "Cluster")},
		part{name: "app", template: objectOf("example.com/v1", "Near", "name: a") + objectOf("example.com/v1", "Far", "name: b") +
			objectOf("v1", "ConfigMap", "name: c") + objectOf("v1", "ConfigMap", "name: d, namespace: other") +
			objectOf("rbac.authorization.k8s.io/v1", "ClusterRole", "name: e")}), "manifests", bundle.Options{})
	assertLines(t, slices.Sorted(slices.Values(layout(t, b))),
		"001-api/01-namespaces.yaml Namespace /shop",
		"001-api/02-crds.yaml CustomResourceDefinition /fars.example.com", "001-api/02-crds.yaml CustomResourceDefinition /nears.example.com",
		"002-app/01-objects.yaml ClusterRole /e", "002-app/01-objects.yaml ConfigMap other/d", "002-app/01-objects.yaml ConfigMap shop/c",
		"002-app/01-objects.yaml Far /b", "002-app/01-objects.yaml Near shop/a")
}

func TestRenderedHooksAreOrderedOrListed(t *testing.T) {
	template := hookOf("name: ten", "pre-install", 10) + hookOf("name: two", "pre-upgrade", 2) + hookOf("generateName: minus-", "pre-install", -1) +
		hookOf("name: migrate", "post-install,pre-upgrade", 1) + hookOf("name: after", "post-upgrade,post-delete", 0) + mapOf("app", "") +
		hookOf("generateName: probe-", "test", 0) + hookOf("name: bye", "pre-delete", 0) + hookOf("name: back", "post-rollback", 0) +
		hookOf("name: odd", "pre-install,presync", 0)
	b := compile(t, recipeOf(t, part{name: "app", template: template}), "manifests", bundle.Options{})
	assertLines(t, layout(t, b), "001-app/01-namespaces.yaml Namespace /shop",
		"001-app/02-pre-hooks.yaml Job shop/minus", "001-app/03-pre-hooks.yaml Job shop/two", "001-app/04-pre-hooks.yaml Job shop/ten",
		"001-app/05-objects.yaml ConfigMap shop/app", "001-app/06-post-hooks.yaml Job shop/after", "001-app/07-post-hooks.yaml Job shop/migrate")
	for _, hook := range []string{"Job/probe (test)", "Job/bye (pre-delete)", "Job/back (post-rollback)", "Job/odd (pre-install,presync)"} {
		if !strings.Contains(string(b.File("README.md")), hook) {
			t.Errorf("the README does not list %s", hook)
		}
	}
}

func TestRenderedNamespacesAreCreatedUnlessBuiltIn(t *testing.T) {
	b := compile(t, recipeOf(t, part{name: "a", namespace: "kube-ovn", template: mapOf("a", "")}, part{name: "b", namespace: "kube-system", template: mapOf("b", "")}), "manifests", bundle.Options{})
	assertLines(t, layout(t, b), "001-a/01-namespaces.yaml Namespace /kube-ovn", "001-a/02-objects.yaml ConfigMap kube-ovn/a", "002-b/01-objects.yaml ConfigMap kube-system/b")
}

func TestChartsSeeTheAPIsThatAreSwitchedOn(t *testing.T) {
	const api = "resource.k8s.io/v1beta1"
	r := recipeOf(t, part{name: "a", template: `{{ if not (.Capabilities.APIVersions.Has "` + api + `") }}{{ fail "no DRA" }}{{ end }}` + mapOf("a", "")})
	for _, apis := range [][]string{nil, {api}} {
		_, rendered := bundle.Build(t.Context(), r, bundle.Options{Deployer: "manifests", APIVersions: apis})
		b := compile(t, r, "helm", bundle.Options{})
		_, listed := b.Images(t.Context(), bundle.ImagesOptions{APIVersions: apis})
		if rendered.HasErrors() != (apis == nil) || listed.HasErrors() != (apis == nil) {
			t.Errorf("with %v: %s%s", apis, rendered, listed)
		}
	}
}

func TestCheckSeesTheValuesOfAFreshlyRenderedBundle(t *testing.T) {
	build := func(set string) *bundle.Bundle {
		return compile(t, recipeOf(t, part{name: "a", template: mapOf("a", "{{ .Values.size }}")}), "manifests", bundle.Options{Settings: bundle.Settings{Set: []string{"a:size=x", set}}})
	}
	sound := build("a:size=x")
	misspelt := build("a:szie=y")
	for b, want := range map[*bundle.Bundle]int{sound: 0, misspelt: 1} {
		checked, d := b.Check(t.Context(), bundle.CheckOptions{})
		quiet(t, d)
		if len(checked.Findings) != want || want > 0 && checked.Findings[0].Code != "dead-value" {
			t.Errorf("want %d dead values, got %s", want, checked.Findings)
		}
	}
	if sound.Fingerprint() == misspelt.Fingerprint() {
		t.Error("a fleet would give the two one check")
	}
}

func TestRenderingAReleaseChangesOnlyItsObjects(t *testing.T) {
	r := recipeOf(t, part{name: "a", ref: "overrides: {size: x}", template: mapOf("a", "{{ .Values.size }}")})
	changes, d := bundle.Diff(t.Context(), compile(t, r, "helm", bundle.Options{}), compile(t, r, "manifests", bundle.Options{}), bundle.DiffOptions{})
	quiet(t, d)
	if text := changes.Text(); !strings.Contains(text, "bundle.aicr/name") && !strings.Contains(text, `bundle\.aicr/name`) || strings.Contains(text, "size") || strings.Contains(text, "ownsCRDs") || strings.Contains(text, "chart") {
		t.Error(text)
	}
}

func TestRenderedDiagnostics(t *testing.T) {
	const boot, random = "bootstrap: true", "{{ randAlphaNum 20 | lower }}"
	job := hookOf("name: job", "pre-install", 0)
	plain := mapOf("a", "")
	stranger := objectOf("example.com/v1", "Late", "name: a")
	large := mapOf("small", "") + mapOf("large", strings.Repeat("x", 4<<20))
	account := func(event string) string {
		return objectOf("v1", "ServiceAccount", "name: a, annotations: {helm.sh/hook: "+event+"}")
	}
	type settings = bundle.DeployerSettings
	for _, c := range []struct {
		deployer string
		parts    []part
		settings settings
		severity diag.Severity
		want     string // empty for no error and no warning
	}{
		{"manifests", []part{{template: "{apiVersion: v1, kind: Secret, metadata: {name: s}, data: {tls.key: ''} }"}}, settings{}, diag.Warning, ""},
		{"manifests", []part{{ref: "waivers: [{code: plain-secret, subject: Secret/s, reason: public}]", template: "{apiVersion: v1, kind: Secret, metadata: {name: s}, data: {ca: eA==} }"}}, settings{}, diag.Info, "waived: public"},
		{"manifests", []part{{ref: "waivers: [{code: lookup, reason: harmless}]", template: `{{ $_ := lookup "v1" "Secret" "a" "b" }}` + plain}}, settings{}, diag.Info, "waived: harmless"},
		{"manifests", []part{{template: mapOf("key", random)}}, settings{}, diag.Error, "ConfigMap key of a differs between two renders"},
		{"manifests", []part{{template: plain + hookOf("name: x"+random, "test", 0)}}, settings{}, diag.Info, "left out: Job/* in a/templates/all.yaml (test)"},
		{"manifests", []part{{template: hookOf("name: j", "test", 0) + hookOf("name: j, labels: {a: x"+random+"}", "pre-install", 0)}}, settings{}, diag.Error, "Job j of a differs"},
		{"manifests", []part{{template: plain + hookOf("name: j, labels: {a: x"+random+"}", "test", 0)}}, settings{}, 0, ""},
		{"manifests", []part{{template: mapOf("a", "{{ lookup `v1` `Secret` `shop` `old` | len }}")}}, settings{}, diag.Warning, "calls lookup"},
		{"manifests", []part{{template: "{apiVersion: v1, kind: Secret, metadata: {name: s}, stringData: {a: b}}"}}, settings{}, diag.Warning, "Secret s of a"},
		{"manifests", []part{{template: hookOf("name: j", "pre-install,post-install", 0)}}, settings{}, diag.Warning, "runs only before"},
		{"manifests", []part{{template: job + hookOf("name: job", "post-install", 1)}}, settings{}, diag.Error, "two hooks"},
		{"manifests", []part{{template: plain}}, settings{MaxInlineBytes: 1}, diag.Error, "it is for: talos"},
		{"talos", []part{{template: job}}, settings{}, 0, ""},
		{"talos", []part{{entry: boot, template: job}}, settings{}, diag.Error, "Talos keeps no order"},
		{"talos", []part{{entry: boot, ref: "bootstrap: false", template: job}}, settings{}, 0, ""},
		{"talos", []part{{template: plain}, {ref: boot + ", dependencyRefs: [a]", template: mapOf("b", "")}}, settings{}, diag.Error, "needs a, which is not"},
		{"talos", []part{{ref: boot, template: plain}}, settings{MaxInlineBytes: 100}, diag.Error, "over the budget of 100"},
		{"talos", []part{{ref: boot, template: large}}, settings{}, diag.Error, "4097 KiB: ConfigMap large of a"},
		{"talos", []part{{ref: boot, template: large}}, settings{MaxInlineBytes: 8 << 20}, diag.Warning, "before Talos 1.13"},
		{"omni", []part{{template: job}}, settings{}, diag.Error, "Omni keeps no order, and a has install hooks: Job/job"},
		{"omni", []part{{entry: "hooks: keep", template: job}}, settings{}, 0, ""},
		{"omni", []part{{entry: "hooks: keep", ref: "hooks: drop", template: job}}, settings{}, diag.Info, "left out: Job/job (pre-install)"},
		{"omni", []part{{template: stranger}}, settings{}, diag.Warning, "the CRD of Late/a"},
		{"omni", []part{{template: stranger}, {template: crdOf("Late", "Cluster")}}, settings{}, 0, ""},
		{"omni", []part{{template: crdOf("Late", "Cluster")}, {template: crdOf("Late", "Cluster")}}, settings{}, 0, ""},
		{"omni", []part{{template: crdOf("Late", "Cluster")}, {template: crdOf("Late", "Namespaced")}}, settings{}, diag.Warning, "differs from the one in a"},
		{"omni", []part{{template: plain}, {template: mapOf("a", "b")}}, settings{}, diag.Error, "in the bundle twice"},
		{"talos", []part{{ref: boot, template: plain}, {template: mapOf("a", "b")}}, settings{}, diag.Error, "in the bundle twice"},
		{"manifests", []part{{template: plain}, {template: mapOf("a", "b")}}, settings{}, diag.Error, "twice, and differs: in a and in b"},
		{"manifests", []part{{template: crdOf("Late", "Cluster")}, {template: crdOf("Late", "Namespaced")}}, settings{}, diag.Warning, "differs from the one in a"},
		{"omni", []part{{ref: "hooks: keep", template: account("pre-install") + account("post-install")}}, settings{}, 0, ""},
		{"talos", []part{{ref: boot, template: objectOf("v1", "ConfigMap", "name: a, namespace: far")}, {template: objectOf("v1", "Namespace", "name: far")}},
			settings{}, diag.Warning, "nothing that Talos applies creates the namespace far"},
		{"omni", []part{{template: plain}}, settings{ClusterName: "A b"}, diag.Error, "cannot name a cluster"},
		{"omni", []part{{template: plain}}, settings{ControlPlaneClass: "cp:unlimited"}, diag.Error, "a fixed size"},
		{"omni", []part{{template: plain}}, settings{WorkerClasses: []string{"gpu:-1"}}, diag.Error, "not NAME[:SIZE]"},
		{"omni", []part{{template: plain}}, settings{WorkerClasses: []string{"gpu", "gpu:2"}}, diag.Error, "another machine set"},
	} {
		t.Run(c.deployer+"/"+c.want, func(t *testing.T) {
			for i := range c.parts {
				c.parts[i].name = string(rune('a' + i))
			}
			b, d := bundle.Build(t.Context(), recipeOf(t, c.parts...), optionsFor(c.deployer, bundle.Options{DeployerSettings: c.settings}))
			if c.want == "" {
				quiet(t, slices.DeleteFunc(d, func(e *diag.Diagnostic) bool { return e.Severity == diag.Info }))
			} else if (b == nil) != (c.severity == diag.Error) || !slices.ContainsFunc(d, func(e *diag.Diagnostic) bool {
				return e.Severity == c.severity && strings.Contains(diag.List{e}.String(), c.want)
			}) {
				t.Errorf("got %.900s", d)
			}
		})
	}
}

func TestRenderedRefusesWhatNeedsHelm(t *testing.T) {
	r := recipeOf(t, part{name: "app", ref: "overrides: {size: 1}", template: mapOf("a", "{{ .Values.size }}")})
	for _, deployer := range flatteners() {
		assertRefused(t, r, optionsFor(deployer, bundle.Options{VendorCharts: true}), "needs no chart")
		assertRefused(t, r, optionsFor(deployer, bundle.Options{Settings: bundle.Settings{Dynamic: []string{"app:size"}}}), "is rendered now")
	}
}
