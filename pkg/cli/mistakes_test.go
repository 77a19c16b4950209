package cli_test

import (
	"bytes"
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/aicr/aicr/pkg/cli"
	"github.com/aicr/aicr/pkg/internal/testkit/testcluster"
)

// Each of these inputs would otherwise be dropped with exit 0 and no word.
func TestNothingIsDroppedSilently(t *testing.T) {
	const (
		lab      = "metadata: {name: lab}\nspec:\n  criteria: {service: lab}\n  componentRefs:\n"
		web      = "    - {name: web, source: 'https://charts.example.com', version: 1.0.0, manifestFiles: [m.yaml], overrides: {tag: a}}\n"
		manifest = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: x}\n"
	)
	for _, c := range []struct{ file, text, flags, want string }{
		{"c/m.yaml", manifest + "data: {a: {{ .Values.web.typo | quote }} }", "", "m.yaml:4:33: error: this prints a value that is not set"},
		{"c/m.yaml", strings.Replace(manifest, "ConfigMap", "namespace", 1), "", `m.yaml:2:7: error: there is no kind "namespace"`},
		{"c/overlays/lab.yaml", lab + web + "    - {name: wbe, optional: true, namespace: x}\n", "", "lab.yaml:6:14: warning: the optional entry is dropped"},
		{"c/overlay/x.yaml", "", "", "c/overlay: warning: the folder is not read"},
		{"c/registry.yaml", "defaultTolerations: {system: [{operator: exist}]}", "", `registry.yaml:1:42: error: unknown operator "exist"`},
		{"s.yaml", "measurements: [{type: k8s}]", "-s s.yaml", `s.yaml:1:23: warning: readings of type "k8s" are not used`},
		{"s.yaml", "measurements: [{type: OS, subtypes: [{subtype: a}, {subtype: a}]}]", "-s s.yaml", "s.yaml:1:62: warning: these readings are not used: OS.a is listed twice"},
		{"s.yaml", "measurements: [{type: NodeTopology, subtypes: [{subtype: summary, data: {node-count: N/A}}]}]", "-s s.yaml", `s.yaml:1:86: warning: "N/A" is not a number of nodes`},
		{"c/overlays/x.yaml", "metadata: {name: x}\nspec:\n  criteria:\n", "", "x.yaml:3:3: warning: criteria is empty"},
		{"c/overlays/x.yaml", "metadata: {name: x}\nspec: {criteria: {service: 'lab, eks'}}", "", `x.yaml:2:28: warning: "lab, eks" is taken as one service`},
		{"c/registry.json", "{}", "", "c/registry.json: warning: the file is not read"},
		{"c/registry.yaml", "components: [{name: web, cidrLists: [{path: a, default: [all]}]}]", "", `registry.yaml:1:58: error: "all" in a is not an address range`},
		{"c/overlays/lab.yaml", lab + strings.Replace(web, "1.0.0", "1.2", 1), "", "lab.yaml:5:66: warning: the version of web is a range"},
		{"c/overlays/lab.yaml", lab + strings.Replace(web, ".com", ".com/web-1.0.0.tgz", 1), "", "lab.yaml:5:27: error: \"https://charts.example.com/web-1.0.0.tgz\" names more than"},
		{"c/overlays/lab.yaml", lab + strings.Replace(web, "https://charts.example.com", "oci://r.example:5000/web:1.0.0", 1), "", "web:1.0.0\" names more than a chart repository"},
		{"c/overlays/lab.yaml", lab + web + "  constraints: [{name: OS.release.ID, value: = talos}]", "", `lab.yaml:6:46: warning: the reading is compared with the text "= talos"`},
		{"c/m.yaml", "{apiVersion: v1, kind: Namespace, metadata: {name: a b}}", "", `m.yaml:1:52: error: "a b" cannot name a namespace`},
		{"c/overlays/lab.yaml", lab + strings.Replace(web, "tag: a", "tag:a", 1), "", `lab.yaml:5:110: warning: "tag:a" is read as a key without a value`},
		{"c/overlays/base.yaml", "metadata: {name: root}\n---\nmetadata: {name: base}", "", `base.yaml:3:18: error: root overlay "base" is defined twice`},
		{"ca.pem", "-----BEGIN-----\nabc\n-----END-----\n", "--set-file web:ca=ca.pem", "ca.pem:1:1: error: --set-file reads YAML"},
		{"run.sh", "#!/bin/sh\nsleep 1\n", "--set-file web:script=run.sh", "run.sh:2:1: error: --set-file reads YAML"},
		{"unused", "", "--snapshot=", `--snapshot "": it is empty`},
		{"unused", "", "--kube-version 1.34", "--kube-version: warning: this has no effect"},
		{"unused", "", "--chart-mirror https://charts.example.com=https://m.example?token=t", "--chart-mirror: error: a mirror cannot have a query"},
		{"bundle/001-web/cluster-values.yaml", "a: 1\n b: 2\n", "", "warning: your edited file was kept, and cannot be used"},
		{"unused", "", "--name=", `--name "": it is empty`},
		{"unused", "", "--set web:a=1,b=2", `warning: --set takes one assignment, so the value is the text "1,b=2"`},
		{"bundle/001-web/cluster-values.yaml", "mine: 1", "--dynamic web:tag", "warning: your edited file was kept, and lacks the dynamic value tag"},
	} {
		t.Run(c.want, func(t *testing.T) {
			t.Chdir(t.TempDir())
			var stdout, stderr bytes.Buffer
			build := func(flags string) {
				args := strings.Fields("bundle --external-only --data c --service lab " + flags)
				cli.Run(t.Context(), cli.Process{Args: args, Stdout: &stdout, Stderr: &stderr})
			}
			testcluster.Files{"c/overlays/lab.yaml": lab + web, "c/m.yaml": manifest}.Write(t, ".")
			build("")
			if stderr.Len() > 0 {
				t.Fatalf("the sound catalog gives:\n%s", &stderr)
			}
			testcluster.Files{c.file: c.text}.Write(t, ".")
			build(c.flags)
			if !strings.Contains(stderr.String(), c.want) {
				t.Errorf("got:\n%s", &stderr)
			}
		})
	}
}

func TestKeyWithAColonMayBeNull(t *testing.T) {
	t.Chdir(t.TempDir())
	testcluster.Files{"c/overlays/lab.yaml": `metadata: {name: lab}
spec:
  criteria: {service: lab}
  componentRefs:
    - name: web
      source: https://charts.example.com
      version: 1.0.0
      overrides:
        role:admin:
        "system:masters":
`}.Write(t, ".")
	exits(t, "bundle CATALOG --service lab --strict", 0, "Wrote bundle")
}

func TestSnapshotThatSelectsNothingWarns(t *testing.T) {
	enter(t)
	testcluster.Files{"s.yaml": "measurements: [{type: NodeTopology, subtypes: [{subtype: summary, data: {node-count: 8.0}}]}]"}.Write(t, ".")
	exits(t, "recipe CATALOG -s s.yaml", 0, "s.yaml:1:1: warning: the snapshot selects no overlay: it reads as nodes=8")
}

func TestBundleInsideItsChartIsNotCopiedAgain(t *testing.T) {
	t.Chdir(t.TempDir())
	testcluster.Files{
		"c/overlays/lab.yaml": "{metadata: {name: lab}, spec: {criteria: {service: lab}, componentRefs: [{name: web, source: 'file://web'}]}}",
		"c/web/Chart.yaml":    "{apiVersion: v2, name: web, version: 1.0.0}",
	}.Write(t, ".")
	const line = "bundle CATALOG --service lab -o c/web/out"
	exits(t, line, 0, "Wrote c/web/out")
	exits(t, line, 2, "its folder out is a bundle")
	testcluster.Files{"c/web/.helmignore": "out/\n"}.Write(t, ".")
	exits(t, line, 0, "Wrote c/web/out")
	exits(t, line, 0, "Nothing changed")
}

func TestLaterBaseFileWinsUnderAnyName(t *testing.T) {
	t.Chdir(t.TempDir())
	testcluster.Files{"c/overlays/base.yaml": "metadata: {name: base}", "d/overlays/base.yml": "metadata: {name: mine}"}.Write(t, ".")
	expect(t, "query CATALOG --data d --nodes 1 --selector metadata.appliedOverlays", "exit 0\n- mine")
}

func TestRefusedFlagMayBeSwitchedOff(t *testing.T) {
	enter(t)
	exits(t, "bundle CATALOG --os talos --attest=false --readiness-hooks=false", 0, "Wrote bundle")
}

func TestOutputNames(t *testing.T) {
	enter(t)
	for line, want := range map[string]string{
		"recipe -o cm://ns/name": "exit 1\nstderr: --output cm://ns/name: error: a file cannot be written to a cm:// address; give a path",
		"recipe -o out/":         "exit 2\nstderr: out/: error: cannot write the file: the name is that of a folder",
		"bundle --output=~/out":  "exit 1\nstderr: --output ~/out: error: only a shell expands ~; give the full path",
		"bundle -o out.tar.xz":   "exit 1\nstderr: --output out.tar.xz: error: a bundle goes to a folder, a .tar.gz file or an oci:// reference",
	} {
		expect(t, line+" CATALOG --os talos", want)
	}
	if entries, _ := os.ReadDir("."); len(entries) != 1 {
		t.Errorf("beside the catalog there is now more: %v", entries)
	}
	exits(t, "recipe CATALOG --os talos -o R.JSON", 0, "Wrote R.JSON")
	exits(t, "bundle CATALOG --os talos -o B.TGZ", 0, "tar -xzf B.TGZ")
	exits(t, "verify B.TGZ", 0, "Verified B.TGZ")
	if data, _ := os.ReadFile("R.JSON"); !json.Valid(data) {
		t.Errorf("R.JSON holds:\n%s", data)
	}
}

func TestQueryMistakes(t *testing.T) {
	enter(t)
	exits(t, "recipe CATALOG --os talos -o r.yaml", 0, "Wrote r.yaml")
	const query = "query CATALOG -r r.yaml --selector "
	exits(t, query+". --nodes 5", 1, "--nodes cannot change the recipe")
	exits(t, query+". --criteria-strict", 1, "--criteria-strict cannot change the recipe")
	exits(t, query+"deploymentOrder.0", 3, "deploymentOrder is a list of length 2")
	exits(t, query+"kind.x", 3, "kind is text")
	testcluster.Files{"r.yaml": "componentRefs: [{name: a.b, source: 'oci://r.example', version: 1.0.0}]"}.Write(t, ".")
	exits(t, query+"components.a.b", 3, `a key with a dot is written a\.b`)
	expect(t, query+`components.a\.b.version`, "exit 0\n1.0.0")
}

func TestVerifyNamesChangedLineEnds(t *testing.T) {
	enter(t)
	exits(t, "bundle CATALOG --os talos", 0, "Wrote bundle")
	list, err := os.ReadFile("bundle/checksums.txt")
	if err != nil {
		t.Fatal(err)
	}
	testcluster.Files{"bundle/checksums.txt": strings.ReplaceAll(string(list), "\n", "\r\n")}.Write(t, ".")
	if got := says(t, "verify bundle", "exit 4", "checksums.txt:1: error: the line ends have been changed to CRLF"); strings.Count(got, "error:") != 1 {
		t.Errorf("want one error, got:\n%s", got)
	}
}
