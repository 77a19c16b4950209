package bundle_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/aicr/aicr/pkg/bundle"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/testkit/golden"
)

func flatteners() []string { return []string{"manifests", "talos", "omni"} }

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
			fresh := write(t, compile(t, sample(t, "fresh"), deployer, bundle.Options{}))
			after, d := bundle.Open(t.Context(), fresh, bundle.Access{})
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
	crds := crdOf("Near", "Namespaced") + crdOf("Far", "Cluster")
	objects := objectOf("example.com/v1", "Near", "name: a") +
		objectOf("example.com/v1", "Far", "name: b") +
		objectOf("v1", "ConfigMap", "name: c") +
		objectOf("v1", "ConfigMap", "name: d, namespace: other") +
		objectOf("rbac.authorization.k8s.io/v1", "ClusterRole", "name: e")
	r := recipeOf(t, part{name: "api", template: crds}, part{name: "app", template: objects})
	b := compile(t, r, "manifests", bundle.Options{})
	assertLines(t, slices.Sorted(slices.Values(layout(t, b))),
		"001-api/01-namespaces.yaml Namespace /shop",
		"001-api/02-crds.yaml CustomResourceDefinition /fars.example.com",
		"001-api/02-crds.yaml CustomResourceDefinition /nears.example.com",
		"002-app/01-objects.yaml ClusterRole /e",
		"002-app/01-objects.yaml ConfigMap other/d",
		"002-app/01-objects.yaml ConfigMap shop/c",
		"002-app/01-objects.yaml Far /b",
		"002-app/01-objects.yaml Near shop/a")
}

func TestRenderedHooksAreOrderedOrListed(t *testing.T) {
	template := hookOf("name: ten", "pre-install", 10) +
		hookOf("name: two", "pre-upgrade", 2) +
		hookOf("generateName: minus-", "pre-install", -1) +
		hookOf("name: migrate", "post-install,pre-upgrade", 1) +
		hookOf("name: after", "post-upgrade,post-delete", 0) +
		mapOf("app", "") +
		hookOf("generateName: probe-", "test", 0) +
		hookOf("name: bye", "pre-delete", 0) +
		hookOf("name: back", "post-rollback", 0) +
		hookOf("name: odd", "pre-install,presync", 0)
	b := compile(t, recipeOf(t, part{name: "app", template: template}), "manifests", bundle.Options{})
	assertLines(t, layout(t, b),
		"001-app/01-namespaces.yaml Namespace /shop",
		"001-app/02-pre-hooks.yaml Job shop/minus",
		"001-app/03-pre-hooks.yaml Job shop/two",
		"001-app/04-pre-hooks.yaml Job shop/ten",
		"001-app/05-objects.yaml ConfigMap shop/app",
		"001-app/06-post-hooks.yaml Job shop/after",
		"001-app/07-post-hooks.yaml Job shop/migrate")
	for _, hook := range []string{
		"Job/probe (test)",
		"Job/bye (pre-delete)",
		"Job/back (post-rollback)",
		"Job/odd (pre-install,presync)",
	} {
		if !strings.Contains(string(b.File("README.md")), hook) {
			t.Errorf("the README does not list %s", hook)
		}
	}
}

func TestRenderedNamespacesAreCreatedUnlessBuiltIn(t *testing.T) {
	r := recipeOf(t,
		part{name: "a", namespace: "kube-ovn", template: mapOf("a", "")},
		part{name: "b", namespace: "kube-system", template: mapOf("b", "")})
	b := compile(t, r, "manifests", bundle.Options{})
	assertLines(t, layout(t, b),
		"001-a/01-namespaces.yaml Namespace /kube-ovn",
		"001-a/02-objects.yaml ConfigMap kube-ovn/a",
		"002-b/01-objects.yaml ConfigMap kube-system/b")
}

func TestChartsSeeTheAPIsThatAreSwitchedOn(t *testing.T) {
	const api = "resource.k8s.io/v1beta1"
	const guard = `{{ if not (.Capabilities.APIVersions.Has "` + api + `") }}{{ fail "no DRA" }}{{ end }}`
	r := recipeOf(t, part{name: "a", template: guard + mapOf("a", "")})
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
		r := recipeOf(t, part{name: "a", template: mapOf("a", "{{ .Values.size }}")})
		return compile(t, r, "manifests", bundle.Options{Settings: bundle.Settings{Set: []string{"a:size=x", set}}})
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
	before := compile(t, r, "helm", bundle.Options{})
	after := compile(t, r, "manifests", bundle.Options{})
	changes, d := bundle.Diff(t.Context(), before, after, bundle.DiffOptions{})
	quiet(t, d)
	text := changes.Text()
	if !strings.Contains(text, "bundle.aicr/name") && !strings.Contains(text, `bundle\.aicr/name`) {
		t.Errorf("the owner label is not in:\n%s", text)
	}
	for _, unchanged := range []string{"size", "ownsCRDs", "chart"} {
		if strings.Contains(text, unchanged) {
			t.Errorf("%s is in:\n%s", unchanged, text)
		}
	}
}
