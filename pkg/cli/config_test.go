package cli_test

import (
	"os"
	"strings"
	"testing"

	"github.com/aicr/aicr/pkg/internal/testkit/testcatalog"
)

// writeConfig writes a.yaml, in which the spec starts on line 4.
func writeConfig(t *testing.T, spec string) {
	t.Helper()
	if err := os.WriteFile("a.yaml", []byte("apiVersion: aicr.run/v1alpha2\nkind: AICRConfig\nspec:\n"+spec+"\n"), 0o600); err != nil {
		t.Fatal(err)
	}
}

const withConfig = " --external-only --offline --config a.yaml"

func TestConfigSuppliesFlags(t *testing.T) {
	testcatalog.Write(t, explainCatalog)
	writeConfig(t, `  recipe: {data: c, criteria: {service: eks}, output: {path: r.yaml}}
  bundle:
    input: {recipe: r.yaml}
    output: {target: out}
    attestation: {enabled: false}
    deployment: {set: ["web:replicas=7", "web:port=8080"]}`)
	exits(t, "recipe --service gke"+withConfig, 0, "Wrote r.yaml: 2 components from base, gke.")
	exits(t, "recipe"+withConfig, 0, "Wrote r.yaml: 2 components from base, eks.")
	exits(t, "query --selector components.db.version"+withConfig, 0, "2.0.0")
	exits(t, "explain web:port"+withConfig, 0, "port = 8080")
	exits(t, "bundle"+withConfig, 0, "Wrote out")
	exits(t, "bundle -o other --set web:replicas=9"+withConfig, 0, "Wrote other")
	if got := leavesOf(t, "out/002-web"); got["replicas"].Value != 7.0 || got["port"].Value != 8080.0 {
		t.Errorf("the config's values are missing: %v", got)
	}
	if got := leavesOf(t, "other/002-web"); got["replicas"].Value != 9.0 || got["port"].Value != nil {
		t.Errorf("--set does not replace the config's list whole: %v", got)
	}
}

func TestConfigChoosesItsRecipe(t *testing.T) {
	testcatalog.Write(t, explainCatalog)
	writeConfig(t, "  recipe: {data: c, criteria: {service: eks}}\n  bundle: {input: {recipe: r.yaml}, output: {target: no}}")
	exits(t, "query --selector criteria.service"+withConfig, 0, "eks")
	exits(t, "recipe --service gke -o r.yaml"+withConfig, 0, "Wrote r.yaml")
	exits(t, "query --selector criteria.service"+withConfig, 0, "eks")
	exits(t, "bundle --allow-partial"+withConfig, 1, "--allow-partial cannot change the recipe")
	exits(t, "bundle"+withConfig, 0, "Wrote no:")

	writeConfig(t, "  recipe: {data: c}\n  bundle: {input: {recipe: r.yaml}, output: {target: ~/out}}")
	exits(t, "query --selector criteria.service"+withConfig, 0, "gke")
	exits(t, "bundle"+withConfig, 1, "a.yaml:5:54: error: only a shell expands ~")
}

func TestConfigMistakesLandOnTheirLines(t *testing.T) {
	testcatalog.Write(t, explainCatalog)
	for _, c := range []struct{ spec, place, phrase string }{
		{"  bundle:\n    deployment:\n      set:\n        - web:a=1\n        - wbe:a=1", "8:11", `no component "wbe"`},
		{"  bundle: {deployment: {deployer: hlem}}", "4:35", `did you mean "helm"?`},
		{"  bundle: {deploymnt: {}}", "4:12", `"deployment"`},
		{"  bundle: {scheduling: {systemNodeSelector: {a: b c}}}", "4:46", "b c"},
		{"  bundle: {attestation: {enabled: true}}", "4:35", "does not sign"},
		{"  bundle: {attestation: {enabeld: true}}", "4:25", "does not sign"},
		{"  recipe: {criteria: {service: ekz}}", "4:32", "ekz"},
		{"  recipe: {criteria: {service: eks}, input: {snapshot: s.yaml}}", "4:12", "either criteria or"},
		{"  recipe: {criteria: {service: eks, nodes: 4}}\n  bundle: {scheduling: {nodes: 8}}", "4:44", "two fields stand for --nodes"},
		{"  {}", "4:3", `needs a value for "spec"`},
	} {
		writeConfig(t, c.spec)
		line := "bundle --data c"
		if !strings.Contains(c.spec, "criteria") {
			line += " --service eks"
		}
		says(t, line+withConfig, "exit 2", "a.yaml:"+c.place+": error: ", c.phrase)
	}
	exits(t, "recipe --config absent.yaml", 3, "absent.yaml")
}
