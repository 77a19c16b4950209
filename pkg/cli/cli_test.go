package cli_test

import (
	"errors"
	"io/fs"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/aicr/aicr/pkg/cli"
)

// enter moves to an empty folder that holds the small Talos catalog as c.
func enter(t *testing.T) {
	t.Helper()
	dir := t.TempDir()
	if err := os.CopyFS(dir+"/c", os.DirFS("../../testdata/catalogs/talos")); err != nil {
		t.Fatal(err)
	}
	t.Chdir(dir)
}

// aicr runs a command line, in which CATALOG stands for the flags that name c and leading words
// with = set the environment. It returns the exit code and both streams as text.
func aicr(t *testing.T, line string) string {
	args := strings.Fields(strings.ReplaceAll(line, "CATALOG", "--external-only --data c"))
	env := map[string]string{}
	for ; strings.Contains(args[0], "="); args = args[1:] {
		name, value, _ := strings.Cut(args[0], "=")
		env[name] = value
	}
	var stdout, stderr strings.Builder
	code := cli.Run(t.Context(), cli.Process{
		Args: args, Stdout: &stdout, Stderr: &stderr, Version: "v1.2.3", Getenv: func(name string) string { return env[name] },
	})
	text := "exit " + strconv.Itoa(code) + "\n" + stdout.String()
	if stderr.Len() > 0 {
		text += "stderr: " + stderr.String()
	}
	return strings.TrimSpace(text)
}

func expect(t *testing.T, line, want string) {
	t.Helper()
	if got := aicr(t, line); got != want {
		t.Errorf("aicr %s got:\n%s\nwant:\n%s", line, got, want)
	}
}

func TestCommandsThatWriteNothing(t *testing.T) {
	enter(t)
	for _, c := range []struct{ line, want string }{
		{"--version", "exit 0\naicr version v1.2.3"},
		{"-v", "exit 0\naicr version v1.2.3"},
		{"recipe CATALOG --os TALOS -t table", `exit 0
#  COMPONENT  TYPE  NAMESPACE          VERSION  AFTER
1  driver     Helm  privileged-driver  1.0.0    -
2  dashboard  Helm  dashboard          2.0.0    driver`},
		{"bundle --servce eks", "exit 1\nstderr: error: unknown flag: --servce; did you mean --service?\n  hint: see `aicr bundle --help`"},
		{"bundle --gpu h100 --accelerator b200", "exit 1\nstderr: error: --accelerator b200: it is given twice\n  hint: see `aicr bundle --help`"},
		{"bundle --nodes many", "exit 1\nstderr: error: --nodes many: it is not a whole number\n  hint: see `aicr bundle --help`"},
		{"recipe -t xml", "exit 1\nstderr: error: --format xml: choose from: yaml, json, table\n  hint: see `aicr recipe --help`"},
		{"bundle -r r.yaml --os talos", "exit 1\nstderr: error: --os cannot change the recipe that --recipe names; give one or the other\n  hint: see `aicr bundle --help`"},
		{"bundle --attest", "exit 1\nstderr: error: --attest is not supported: aicr does not sign or check signatures; use cosign on checksums.txt\n  hint: see `aicr bundle --help`"},
		{"bundle --readiness-hooks", "exit 1\nstderr: error: --readiness-hooks is not supported: aicr has no readiness hooks; deploy.sh waits for each release\n  hint: see `aicr bundle --help`"},
		{"recipe -k config", "exit 1\nstderr: error: --kubeconfig is not supported: aicr reads no cm:// input, so this command needs no cluster\n  hint: see `aicr recipe --help`"},
		{"verify b --key k.pub", "exit 1\nstderr: error: --key is not supported: aicr does not sign or check signatures; use cosign on checksums.txt\n  hint: see `aicr verify --help`"},
		{"bundle CATALOG --os plan9", `exit 2
stderr: --os plan9: error: unknown os "plan9"
  hint: choose from: talos`},
		{"bundle CATALOG --os talos -d hlem --set drivr:a=1", `exit 2
stderr: --deployer hlem: error: unknown deployer "hlem"
  hint: did you mean "helm"?
--set drivr:a=1: error: the recipe has no component "drivr"
  hint: did you mean "driver"?`},
		{"bundle CATALOG -r absent.yaml", `exit 3
stderr: absent.yaml: error: cannot read the recipe: no such file or directory`},
		{"verify absent", `exit 3
stderr: absent: error: there is no such folder
  hint: name a folder that aicr bundle wrote`},
		{"bundle CATALOG --os talos --storage-class fast --strict", `exit 2
stderr: --storage-class fast: error: --storage-class reaches no component of this bundle (--strict)
  hint: it writes to the paths that the registry lists, unless --set, --dynamic or an empty override takes them`},
		{"bundle CATALOG --os talos --set driver:enabled=false --strict --log-json", `exit 2
stderr: {"level":"error","msg":"driver is disabled, but dashboard depends on it (--strict)","file":"--set driver:enabled=false","hint":"make sure that the cluster already has it","notes":[{"msg":"the dependency is dropped","file":"c/overlays/base.yaml","line":8,"column":122}]}`},
		{"AICR_LOG_JSON=true AICR_DEBUG=1 bundle CATALOG --os talos --name A", `exit 2
stderr: {"level":"debug","msg":"applied overlays: base, talos"}
{"level":"error","msg":"\"A\" cannot name a bundle","file":"--name A","hint":"use up to 63 lower-case letters, digits and dashes"}`},
	} {
		expect(t, c.line, c.want)
		if _, err := os.Stat("bundle"); !errors.Is(err, fs.ErrNotExist) {
			t.Fatalf("aicr %s left a bundle: %v", c.line, err)
		}
	}
}

func TestRecipeThenBundleThenVerify(t *testing.T) {
	enter(t)
	expect(t, "recipe CATALOG --os talos -o r.json", `exit 0
Wrote r.json: 2 components from base, talos.
Next: aicr bundle -r r.json --external-only --data c`)
	expect(t, "bundle CATALOG -r r.json --storage-class fast", `exit 0
Wrote bundle: 3 steps.
  001-driver-pre  privileged-driver
  002-driver      privileged-driver
  003-dashboard   dashboard
Next: ./bundle/deploy.sh
stderr: --storage-class fast: warning: --storage-class reaches no component of this bundle
  hint: it writes to the paths that the registry lists, unless --set, --dynamic or an empty override takes them`)
	if got := aicr(t, "bundle CATALOG --os talos"); !strings.HasPrefix(got, "exit 0\nNothing changed in bundle: 3 steps.\n") {
		t.Errorf("criteria and their recipe file give different bundles:\n%s", got)
	}
	edit := func(name string) {
		if err := os.WriteFile("bundle/002-driver/"+name, []byte("a: 1\n"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	edit("cluster-values.yaml")
	expect(t, "verify bundle", `exit 0
Verified bundle: 18 files match checksums.txt.
Edited, as it may be: 002-driver/cluster-values.yaml`)
	expect(t, "verify bundle --min-trust-level attested", `exit 2
stderr: --min-trust-level attested: error: checksums alone reach the level unverified
  hint: aicr does not sign or check signatures; use cosign on checksums.txt`)
	edit("values.yaml")
	expect(t, "verify bundle", `exit 4
stderr: bundle/002-driver/values.yaml: error: the file does not match its checksum
  hint: run aicr bundle again to restore it; only cluster-values.yaml is meant to be edited`)
}

func TestCompletion(t *testing.T) {
	enter(t)
	for line, want := range map[string]string{
		"completion bash":                  "exit 0\n# bash completion V2 for aicr",
		"completion zsh":                   "exit 0\n#compdef aicr",
		"__complete bundle CATALOG --os t": "exit 0\ntalos\n:4\n",
		"__complete recipe --format y":     "exit 0\nyaml\njson\ntable\n:4\n",
	} {
		if got := aicr(t, line); !strings.HasPrefix(got, want) {
			t.Errorf("aicr %s gave:\n%.200s\nwant it to start:\n%s", line, got, want)
		}
	}
}
