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

func TestValidateFindings(t *testing.T) {
	manual := readFile(t, "../../docs/reference/diagnostics.md")
	const sound = `-- c/overlays/lab.yaml --
metadata: {name: lab}
spec:
  criteria: {service: lab}
  componentRefs: [{name: web, source: 'https://127.0.0.1/charts', version: 1.0.0}]
`
	overlayWith := func(fields string) string {
		return "-- c/overlays/x.yaml --\n" +
			"{metadata: {name: x}, spec: {criteria: {service: x}, componentRefs: [{name: x, " + fields + "}]}}\n"
	}
	const source = "source: 'https://127.0.0.1/c', "
	// Each finding, by its severity and code, and the files that cause it.
	for finding, files := range map[string]string{
		"error[does-not-load]":    overlayWith("overides: {}"),
		"error[does-not-resolve]": overlayWith(source + "version: 1.0.0, dependencyRefs: [absent]"),
		"error[does-not-bundle]":  overlayWith("manifestFiles: [m.yaml]") + "-- c/m.yaml --\nreplicas: 1",
		"warning[recipe-warning]": overlayWith(source + "version: '>=1.0'"),

		"warning[unreachable-overlay]": "-- c/overlays/x.yaml --\n{metadata: {name: x}, spec: {}}",
		"warning[unused-mixin]":        "-- c/mixins/x.yaml --\n{kind: RecipeMixin, metadata: {name: x}, spec: {}}",
		"warning[unused-file]":         "-- c/components/web/old.yaml --\na: 1",
		"warning[shadowed-setting]": "-- c/registry.yaml --\n" +
			"components: [{name: web, helm: {defaultVersion: 0.9.0}}]",
	} {
		severity, code, _ := strings.Cut(strings.TrimSuffix(finding, "]"), "[")
		t.Run(code, func(t *testing.T) {
			if !strings.Contains(manual, "`"+code+"`") {
				t.Error("docs/reference/diagnostics.md lacks the code")
			}
			testcatalog.Write(t, sound+files)
			exit := "exit 0"
			if severity == "error" {
				exit = "exit 2"
			}
			says(t, "recipe validate CATALOG", exit, finding)
			for format, want := range map[string]string{"json": `"passed": false`, "sarif": `"ruleId": "` + code} {
				got := says(t, "recipe validate CATALOG --strict -t "+format, "exit 2", code, want)
				stdout, _, _ := strings.Cut(strings.TrimPrefix(got, "exit 2"), "stderr: ")
				if !json.Valid([]byte(stdout)) {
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
