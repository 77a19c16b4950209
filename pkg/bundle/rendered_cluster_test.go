package bundle_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aicr/aicr/pkg/bundle"
	"github.com/aicr/aicr/pkg/diag"
)

func existingFile(t *testing.T, text string) []string {
	t.Helper()
	name := filepath.Join(t.TempDir(), "existing.yaml")
	must(t, os.WriteFile(name, []byte(text), 0o600))
	return []string{name}
}

func textOf(t *testing.T, b *bundle.Bundle, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(write(t, b), name))
	must(t, err)
	return string(data)
}

// assertSays wants the words in the only warning or error, or none of those if words is empty.
func assertSays(t *testing.T, d diag.List, words string) {
	t.Helper()
	count := d.Count(diag.Error) + d.Count(diag.Warning)
	if count != min(len(words), 1) || !strings.Contains(d.String(), words) {
		t.Errorf("want %q, got:\n%s", words, d)
	}
}

func gatedBy(api string) string {
	return mapOf("a", "") + `{{ if .Capabilities.APIVersions.Has "` + api + `" }}` + "\n" +
		objectOf("example.com/v1", "Far", "name: gated") + "{{ end }}"
}

func TestRenderedChartsSeeTheClustersCRDs(t *testing.T) {
	for api, options := range map[string]bundle.Options{
		"example.com/v1":     {APIVersions: []string{"example.com/v1/Far"}},
		"example.com/v2":     {APIVersions: []string{"example.com/v1", "example.com/v2"}},
		"example.com/v1/Far": {Existing: existingFile(t, crdOf("Far", "Cluster"))},
	} {
		b := compile(t, recipeWithoutMachine(t, part{name: "app", template: gatedBy(api)}), "manifests", options)
		_, gated, found := strings.Cut(textOf(t, b, "001-app/02-objects.yaml"), "kind: Far")
		if !found || strings.Contains(gated, "namespace:") != (options.Existing == nil) {
			t.Errorf("%s: got %q", api, gated)
		}
		cluster := bundle.CheckOptions{APIVersions: options.APIVersions, Existing: options.Existing}
		checked, d := b.Check(t.Context(), cluster)
		assertSays(t, append(d, checked.Findings...), "")
	}
	r := recipeWithoutMachine(t, part{name: "app", template: mapOf("a", "")})
	for _, api := range []string{"example.com", "example.com/Far", "apps/v9", "apps/v1/Far", "example/v1"} {
		assertRefused(t, r, bundle.Options{APIVersions: []string{api}}, "this is not GROUP/VERSION")
	}
}

func TestAChartThatMissesALaterCRD(t *testing.T) {
	for ref, want := range map[string]string{
		"":                      "add zoo to the dependencyRefs of app",
		"dependencyRefs: [zoo]": "",
		"waivers: [{code: later-crd, subject: Far/gated, reason: unwanted}]": "",
	} {
		r := recipeWithoutMachine(t,
			part{name: "app", ref: ref, template: gatedBy("example.com/v1/Far")},
			part{name: "near", template: crdOf("Near", "Cluster")},
			part{name: "zoo", template: crdOf("Far", "Cluster")})
		_, d := bundle.Build(t.Context(), r, bundle.Options{Deployer: "manifests"})
		assertSays(t, d, want)
	}
}

func TestMisprintedIntegers(t *testing.T) {
	for expression, want := range map[string]string{
		".Values.size":                            "prints 2097152 as 2.097152e+06",
		"print .Values.size `Ki`":                 "prints 2097152 as 2.097152e+06",
		"printf `%d` .Values.size":                "prints 2097152 as %!d(float64=2.097152e+06)",
		"int .Values.size":                        "",
		"print `2.097152e+06` (int .Values.size)": "",
	} {
		r := recipeWithoutMachine(t, part{name: "app", template: mapOf("a", "{{ "+expression+" }}")})
		options := bundle.Options{Settings: bundle.Settings{Set: []string{"app:size=2097152"}}}
		checked, _ := compile(t, r, "helm", options).Check(t.Context(), bundle.CheckOptions{})
		assertSays(t, checked.Findings, want)
		_, d := bundle.Build(t.Context(), r, optionsFor("manifests", options))
		assertSays(t, d, want)
	}
}

func TestAValueBesideTheTimeIsNotDead(t *testing.T) {
	for _, text := range []string{"{{ range .Values }}{{ . }}{{ end }}{{ now }}", "{{ print .Values now | sha1sum }}"} {
		r := recipeWithoutMachine(t, part{name: "app", ref: "overrides: {workers: 2}", template: mapOf("a", text)})
		checked, _ := compile(t, r, "helm", bundle.Options{}).Check(t.Context(), bundle.CheckOptions{})
		assertSays(t, checked.Findings, "differs between two renders")
	}
}

func TestCheckFollowsWhatInstalls(t *testing.T) {
	shared := mapOf("shared", "")
	far := objectOf("example.com/v1", "Far", "name: a")
	crd := crdOf("Far", "Cluster")
	hook := strings.Replace(hookOf("name: a", "pre-upgrade", 0), "containers", "serviceAccount: s, containers", 1)
	account := objectOf("v1", "ServiceAccount", "name: s")
	typo := objectOf("v1", "ConfigMap", "name: a, lables: {}")
	const there = "name: shared, namespace: shop"
	for name, c := range map[string]struct{ deployer, first, second, secondRef, existing, want string }{
		"equal objects":       {deployer: "manifests", first: shared + shared, second: shared},
		"unknown field":       {deployer: "manifests", first: typo, want: "lables is not a known field\n"},
		"late CRD":            {deployer: "manifests", first: far, second: crd, want: "its CRD comes later"},
		"late CRD in Omni":    {deployer: "omni", first: far, second: crd},
		"CRD at bootstrap":    {deployer: "talos", first: far, second: crd, secondRef: "bootstrap: true"},
		"hook before account": {deployer: "manifests", second: hook + account, want: "need ServiceAccount s"},
		"hook in Omni":        {deployer: "omni", second: hook + account, secondRef: "hooks: keep"},
		"foreign": {
			deployer: "manifests", first: shared, existing: objectOf("v1", "ConfigMap", there), want: "sync --adopt",
		},
		"ours": {
			deployer: "manifests", first: shared,
			existing: objectOf("v1", "ConfigMap", there+", labels: {bundle.aicr/name: default}"),
		},
		"one-time": {
			deployer: "manifests", second: shared, secondRef: "syncMode: one-time",
			existing: objectOf("v1", "ConfigMap", there),
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := recipeWithoutMachine(t,
				part{name: "a", template: c.first},
				part{name: "b", ref: c.secondRef, template: c.second})
			options := bundle.CheckOptions{Existing: existingFile(t, c.existing), Helm: 3}
			checked, d := compile(t, r, c.deployer, bundle.Options{}).Check(t.Context(), options)
			assertSays(t, d, "Helm does not install")
			assertSays(t, checked.Findings, c.want)
			if checked.Findings.HasErrors() != (c.want != "") {
				t.Errorf("got:\n%s", checked.Findings)
			}
		})
	}
}

func TestEnginesExpandNoText(t *testing.T) {
	const values = "overrides: {a: 'ref+echo://a', b: 'x secretref+file://b'}"
	r := recipeWithoutMachine(t, part{name: "app", ref: values, template: mapOf("a", "")})
	b := compile(t, r, "helmfile", bundle.Options{Settings: bundle.Settings{Dynamic: []string{"app:b"}}})
	text := textOf(t, b, "001-app/values.yaml") + textOf(t, b, "001-app/cluster-values.yaml")
	read := parseYAML(t, []byte(text))[0].String()
	if strings.Contains(text, "ref+") || read != `{"a":"ref+echo://a","b":"x secretref+file://b"}` {
		t.Errorf("got:\n%s", text)
	}
	options := optionsFor("argocd", bundle.Options{})
	options.RepoPath = "clusters/$prod"
	assertRefused(t, r, options, "as a variable")
}
