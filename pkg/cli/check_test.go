package cli_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/aicr/aicr/pkg/internal/testkit/testcatalog"
)

// checkCatalog has one local chart. Each service adds one fault, and Talos adds none.
const checkCatalog = `-- c/overlays/base.yaml --
metadata: {name: base}
spec:
  componentRefs:
    - {name: web, source: "file://web", overrides: {target: web}}
-- c/overlays/faults.yaml --
metadata: {name: talos}
spec: {criteria: {os: talos}}
---
metadata: {name: lost}
spec:
  criteria: {service: lost}
  componentRefs:
    - name: web
      overrides:
        target: elsewhere
---
metadata: {name: absent}
spec:
  criteria: {service: absent}
  componentRefs:
    - {name: db, source: "https://127.0.0.1/charts", version: 1.0.0}
---
metadata: {name: lucky}
spec:
  criteria: {service: lucky}
  componentRefs:
    - {name: zoo, manifestFiles: [zoo.yaml]}
---
metadata: {name: waived}
spec:
  base: lucky
  criteria: {service: waived}
  componentRefs:
    - {name: zoo, waivers: [{code: lucky-order, subject: ConfigMap/zoo, reason: web is never renamed}]}
-- c/zoo.yaml --
{apiVersion: v1, kind: ConfigMap, metadata: {name: zoo, namespace: web}}
-- c/web/Chart.yaml --
{apiVersion: v2, name: web, version: 1.0.0}
-- c/web/templates/all.yaml --
apiVersion: v1
kind: ConfigMap
metadata:
  name: web
  namespace: {{ .Values.target }}
---
apiVersion: v1
kind: Pod
metadata: {name: agent}
spec:
  hostNetwork: true
  containers: [{name: agent, image: agent}]
-- there/deep/namespace.yaml --
{apiVersion: v1, kind: List, items: [{apiVersion: v1, kind: Namespace, metadata: {name: elsewhere}}]}`

// says runs a command line offline, and looks for each text in its exit code and output.
func says(t *testing.T, line string, texts ...string) string {
	t.Helper()
	got := aicr(t, line+" --offline")
	for _, text := range texts {
		if !strings.Contains(got, text) {
			t.Errorf("aicr %s lacks %q:\n%s", line, text, got)
		}
	}
	return got
}

func TestCheckPointsAtWhatCanBeEdited(t *testing.T) {
	testcatalog.Write(t, checkCatalog)
	says(t, "bundle CATALOG --service lost --check", "exit 2", "Would fail: web\n", "c/overlays/faults.yaml:10:17: error", "missing-namespace")
	if _, err := os.Stat("bundle"); !os.IsNotExist(err) {
		t.Fatalf("a failed check left a bundle: %v", err)
	}
	says(t, "bundle CATALOG --service lost --helm 3", "exit 1", "--helm needs --check")
	says(t, "bundle CATALOG --service lost --check --existing there", "exit 0", "1 of 1 release passed", "Wrote bundle")
	says(t, "check bundle", "exit 2", "0 of 1 release passed; 1 error", "bundle/001-web/values.yaml:1:9: error", "namespace elsewhere does not exist yet")
	says(t, "check bundle --existing there", "exit 0")
	says(t, "check bundle --existing there/deep/namespace.yaml", "exit 0")
	says(t, "check bundle --existing nowhere", "exit 3", "nowhere: error")
	says(t, "check bundle --kube-version new", "exit 2", "is not a Kubernetes version")
	says(t, "check bundle --existing there --api-versions apps/v1,resource.k8s.io/v1beta1", "exit 0")
	says(t, "check bundle --existing there --api-versions apps/v9", "exit 2", "--api-versions apps/v9: error")
	says(t, "check bundle --lock absent.lock", "exit 3\nstderr: absent.lock: error")
}

func TestCheckFormats(t *testing.T) {
	testcatalog.Write(t, checkCatalog)
	says(t, "bundle CATALOG --service lost", "exit 0")
	for line, texts := range map[string][]string{
		"-t json": {
			`"passed":false`, `"releases":{"passed":[],"failed":["web"],"unchecked":[]}`,
			`"level":"error","code":"missing-namespace","release":"web","subject":"ConfigMap/web"`, `"file":"bundle/001-web/values.yaml","line":1,"column":9,"hint":`,
		},
		"-t json --existing there": {`"passed":true`, `"findings":[]`},
		"-t sarif": {
			`"version":"2.1.0"`, `"rules":[{"id":"missing-namespace"}]`, `"ruleId":"missing-namespace","level":"error"`,
			`{"uri":"bundle/001-web/values.yaml"},"region":{"startLine":1,"startColumn":9}`,
		},
		"-t sarif --existing there": {`"rules":[]`, `"results":[]`},
	} {
		exit, rest, _ := strings.Cut(says(t, "check bundle "+line), "\n")
		stdout, _, _ := strings.Cut(rest, "stderr: ")
		if !json.Valid([]byte(stdout)) || (exit == "exit 0") != strings.Contains(line, "--existing") {
			t.Errorf("%s gave %s and:\n%s", line, exit, rest)
		}
		for _, text := range texts {
			if !strings.Contains(strings.Join(strings.Fields(stdout), ""), text) {
				t.Errorf("%s lacks %s:\n%s", line, text, stdout)
			}
		}
	}
}

func TestCheckStrictAndWaivers(t *testing.T) {
	testcatalog.Write(t, checkCatalog)
	says(t, "bundle CATALOG --service lucky --check --strict", "exit 2", "(--strict)")
	says(t, "bundle CATALOG --service lucky --check", "exit 0", "0 errors, 1 warning", "lucky-order")
	says(t, "check bundle --strict", "exit 2", "1 of 2 releases passed; 1 error, 0 warnings", "Would fail: zoo")
	says(t, "check bundle --strict -t json", "exit 2", `"passed": false`, "found 1 error")
	says(t, "bundle CATALOG --service waived --check --strict", "exit 0", "waived: web is never renamed")
	says(t, "check bundle --strict", "exit 0", "2 of 2 releases passed; 0 errors, 0 warnings", "waived: web is never renamed")
}

func TestCheckNeverPassesAChartThatIsNotAtHand(t *testing.T) {
	testcatalog.Write(t, checkCatalog)
	says(t, "bundle CATALOG --service absent --check", "exit 6", "Not checked: db\n")
	says(t, "bundle CATALOG --service absent", "exit 0")
	says(t, "AICR_CACHE_DIR=cache check bundle", "exit 6", "1 of 2 releases passed", "Not checked: db\n", "--chart-dir")
	says(t, "AICR_CACHE_DIR=cache check bundle -t json", "exit 6", `"passed": false`, `"code": "unchecked"`)
	says(t, "check bundle -t sarif", "exit 6", `"ruleId": "unchecked"`)
}

func TestCheckTakesBaselineFromTalos(t *testing.T) {
	testcatalog.Write(t, checkCatalog)
	says(t, "bundle CATALOG --service lucky --check", "exit 0", "Pod Security privileged")
	says(t, "check bundle --pod-security baseline", "exit 2", "pod-security")
	says(t, "bundle CATALOG --os talos", "exit 0")
	says(t, "check bundle", "exit 2", "Pod Security baseline", "web, Pod/agent", "hostNetwork")
	says(t, "check bundle --pod-security privileged", "exit 0")
}

func TestCheckRemembersOnlyWhatHasNotChanged(t *testing.T) {
	testcatalog.Write(t, checkCatalog)
	write := func(name, text string) {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	const check = "AICR_CACHE_DIR=cache check bundle"
	says(t, "bundle CATALOG --service lost", "exit 0")
	first := says(t, check, "exit 2")
	testcatalog.Equal(t, says(t, check), first)
	kept, _ := filepath.Glob("cache/checks/*")
	if len(kept) != 1 {
		t.Fatalf("the cache holds %q", kept)
	}
	write(kept[0], "[]")
	says(t, check, "exit 0") // so the file is what answers
	write(kept[0], "[{")
	testcatalog.Equal(t, says(t, check), first)

	says(t, check+" --existing there", "exit 0")
	says(t, check+" --existing there --pod-security baseline", "exit 2")
	write("there/deep/namespace.yaml", "{apiVersion: v1, kind: Namespace, metadata: {name: other}}")
	says(t, check+" --existing there", "exit 2")
	write("bundle/001-web/cluster-values.yaml", "target: third\n")
	says(t, check, "exit 2", "bundle/001-web/cluster-values.yaml:1:9", "namespace third")
}

func TestTheManualListsEveryCode(t *testing.T) {
	read := func(name string) string {
		text, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		return string(text)
	}
	page := read("../../docs/reference/diagnostics.md")
	for _, name := range []string{"../internal/inspect/check/codes.go", "../internal/inspect/admit/admit.go"} {
		codes := regexp.MustCompile(`(?m)^\t[A-Z]\w+ += "([a-z-]+)"`).FindAllStringSubmatch(read(name), -1)
		if codes == nil {
			t.Errorf("%s declares no code", name)
		}
		for _, code := range codes {
			if !strings.Contains(page, "\n| `"+code[1]+"` |") {
				t.Errorf("docs/reference/diagnostics.md has no row for %s", code[1])
			}
		}
	}
}
