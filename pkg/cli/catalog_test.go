package cli_test

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/aicr/aicr/pkg/internal/testkit/testcatalog"
	"github.com/aicr/aicr/pkg/internal/testkit/testcluster"
)

func TestBuiltinCatalogAndStarterAreClean(t *testing.T) {
	t.Chdir(t.TempDir())
	says(t, "recipe validate --strict", "exit 0", "0 errors, 0 warnings")
	_, next, _ := strings.Cut(says(t, "init c", "exit 0"), "Next: aicr ")
	says(t, next+" --strict", "exit 0", "-hello")
	says(t, "recipe validate --strict --data c", "exit 0", "0 errors, 0 warnings")
	testcluster.Files{"c/registry.yaml": "mine"}.Write(t, ".")
	says(t, "init c", "exit 2", "c/registry.yaml: error: this is in the way")
	says(t, "init c/registry.yaml", "exit 2", `"c/registry.yaml" is not a folder`)
	if got, _ := os.ReadFile("c/registry.yaml"); strings.TrimSpace(string(got)) != "mine" {
		t.Errorf("init replaced a file with:\n%s", got)
	}
}

func TestRecipeList(t *testing.T) {
	if got := says(t, "recipe list --service EKS --strict", "exit 0", "\neks ", "\nh100 "); strings.Contains(got, "\ngke ") {
		t.Errorf("the filter keeps gke:\n%s", got)
	}
	says(t, "recipe list --service ekz", `warning: no overlay names service "ekz"`, "eks")
	says(t, "recipe list -t yaml", "name: eks")
	testcatalog.Write(t, "-- c/overlays/lab.yaml --\n{metadata: {name: lab}, spec: {criteria: {service: lab}}}")
	says(t, "recipe list CATALOG -t json", `"file": "c/overlays/lab.yaml"`)
	says(t, "recipe list CATALOG -t json --service far", "exit 0\n[]")
}

func TestValidateFindings(t *testing.T) {
	manual, err := os.ReadFile("../../docs/reference/diagnostics.md")
	if err != nil {
		t.Fatal(err)
	}
	const (
		sound = "-- c/overlays/lab.yaml --\nmetadata: {name: lab}\nspec:\n  criteria: {service: lab}\n" +
			"  componentRefs: [{name: web, source: 'https://127.0.0.1/charts', version: 1.0.0}]\n"
		other = "{metadata: {name: x}, spec: {criteria: {service: x}, componentRefs: [{name: x, %}]}}"
	)
	with := func(fields string) string { return strings.Replace(other, "%", fields, 1) }
	for _, c := range []struct{ severity, code, file, text string }{
		{"error", "does-not-load", "overlays/x.yaml", with("overides: {}")},
		{"error", "does-not-resolve", "overlays/x.yaml", with("source: 'https://127.0.0.1/c', version: 1.0.0, dependencyRefs: [absent]")},
		{"error", "does-not-bundle", "overlays/x.yaml", with("manifestFiles: [m.yaml]") + "\n-- c/m.yaml --\nreplicas: 1"},
		{"warning", "recipe-warning", "overlays/x.yaml", with("source: 'https://127.0.0.1/c', version: '>=1.0'")},
		{"warning", "unreachable-overlay", "overlays/x.yaml", "{metadata: {name: x}, spec: {}}"},
		{"warning", "unused-mixin", "mixins/x.yaml", "{kind: RecipeMixin, metadata: {name: x}, spec: {}}"},
		{"warning", "unused-file", "components/web/old.yaml", "a: 1"},
		{"warning", "shadowed-setting", "registry.yaml", "components: [{name: web, helm: {defaultVersion: 0.9.0}}]"},
	} {
		t.Run(c.code, func(t *testing.T) {
			if !strings.Contains(string(manual), "`"+c.code+"`") {
				t.Error("docs/reference/diagnostics.md lacks the code")
			}
			testcatalog.Write(t, sound+"-- c/"+c.file+" --\n"+c.text)
			says(t, "recipe validate CATALOG", map[string]string{"error": "exit 2", "warning": "exit 0"}[c.severity], c.severity+"["+c.code+"]")
			for format, want := range map[string]string{"json": `"passed": false`, "sarif": `"ruleId": "` + c.code} {
				got, _, _ := strings.Cut(says(t, "recipe validate CATALOG --strict -t "+format, "exit 2", c.code, want), "stderr: ")
				if !json.Valid([]byte(strings.TrimPrefix(got, "exit 2"))) {
					t.Errorf("this is not JSON:\n%s", got)
				}
			}
		})
	}
}

func TestValidateAcceptsARangeBesideALock(t *testing.T) {
	l := newLab(t)
	l.ask("web ^1")
	says(t, "recipe validate CATALOG --strict", "exit 2", "is a range")
	l.run("lock", 0)
	says(t, "recipe validate CATALOG --strict", "exit 0", "0 errors, 0 warnings")
}
