package script

import (
	"encoding/base64"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/aicr/aicr/pkg/internal/base/fileset"
)

// wrapped is the sample with a secret value for b and a patch for a.
func wrapped() Bundle {
	b := sample()
	b.Steps[0].Patched = true
	b.Steps[1].Sources = []Source{{Kind: "env", Name: "TOKEN", Path: []string{"auth", "it's"}}}
	return b
}

func TestOnlyABundleThatUsesThemHoldsTheWrappersFiles(t *testing.T) {
	patched := sample()
	patched.Steps[0].Patched = true
	for _, test := range []struct {
		bundle           Bundle
		secrets, patches bool
	}{{sample(), false, false}, {patched, false, true}, {wrapped(), true, true}} {
		files := fileset.Set{}
		AddLibrary(files, test.bundle)
		_, secrets := files["lib/secrets.sh"]
		_, patches := files["lib/patch.sh"]
		if secrets != test.secrets || patches != test.patches {
			t.Errorf("want secrets %t and patches %t, got %v", test.secrets, test.patches, files.Paths())
		}
	}
}

// Before 5.1, and for a long text since, bash writes a here-string to a temporary file.
func TestWhatHoldsSecretsHasNoHereString(t *testing.T) {
	for _, subject := range []string{"wrap", "render", "secrets", "mask", "patch", "post-render", "newlines"} {
		if strings.Contains(string(source("lib/"+subject+".sh")), "<<") {
			t.Errorf("lib/%s.sh has a here-string or a here-document", subject)
		}
	}
}

func TestASecretIsOnNoCommandLine(t *testing.T) {
	d := newDesk(t, "TOKEN=hunter2", "HELM_DEBUG_FLAG=--debug", "SHELLOPTS=xtrace")
	d.writeBundle(wrapped())
	output := d.want(0, "1 of 3", "deploy.sh", "--only", "b")
	upgrades := d.calls("helm upgrade")
	if len(upgrades) != 1 || !strings.Contains(upgrades[0], "--values /dev/fd/") ||
		strings.Contains(upgrades[0], "--debug") {
		t.Errorf("want a pipe and no --debug, got %q", upgrades)
	}
	seen := output + strings.Join(d.calls("helm|kubectl"), "\n")
	if leak := regexp.MustCompile(`.*(hunter2|aHVudGVy).*`).FindString(seen); leak != "" {
		t.Errorf("the secret is in: %s", leak)
	}
}

func TestAnUnusableVariableChangesNothing(t *testing.T) {
	for env, message := range map[string]string{
		"OTHER=x":      "002-b: the environment variable TOKEN is not set",
		"TOKEN=\xff\n": "002-b: TOKEN is not UTF-8 text",
	} {
		d := newDesk(t, env)
		d.writeBundle(wrapped())
		d.want(2, message, "deploy.sh")
		d.want(0, "1 of 3", "deploy.sh", "--only", "c")
		if got := d.releases(); got != "c" {
			t.Errorf("changed %q", got)
		}
	}
}

// To helmfile, status 2 of helm diff means that a release has changed.
func TestHelmfileDiff(t *testing.T) {
	diff := strings.Fields("helm.sh diff upgrade --allow-unreleased b chart --detailed-exitcode")
	for _, test := range []struct {
		source  Source
		status  int
		message string
		calls   int
	}{
		{Source{Kind: "env", Name: "TOKEN", Path: []string{"a"}}, 0, "", 1},
		{Source{Kind: "env", Name: "UNSET", Path: []string{"a"}}, 1, "UNSET is not set", 0},
		{Source{Kind: "secret", Name: "db", Key: "a"}, 2, "until an earlier step has run", 0},
	} {
		b := sample()
		b.Steps[1].Sources = []Source{test.source}
		d := newDesk(t, "TOKEN=hunter2")
		d.writeBundle(b)
		d.write(d.path("helm.sh"), string(HelmWrapper(b)))
		d.want(test.status, test.message, diff...)
		if calls := d.calls("helm diff .* --output simple --values /dev/fd/"); len(calls) != test.calls {
			t.Errorf("%s: got %q", test.source.Name, d.calls("helm"))
		}
	}
}

func TestMask(t *testing.T) {
	const program = `source sh/lib/common.sh
load secrets mask
from_env TOKEN a
read_source 0
printf '%s\n' "$MESSAGE" | mask`
	encode := func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }
	for _, test := range []struct{ secret, message, want string }{
		{"hunter2", `Invalid value: "hunter2": too  short`, "Invalid value: *** too  short"},
		{"007", "line 7: got '007', want 1007", "line 7: got *** want 1007"},
		{"correct-horse-battery", "cannot read `correct...`", "cannot read ***"},
		{"ab\ncd", `got "ab\ncd" here`, "got *** here"},
		{"open sesame", "bad: OPEN SESAME", "bad: *** ***"},
		{"!@#$%^&", "bad: '!@#$%^&'", "bad: ***"},
		{"пароль", "bad: x-пароль", "bad: ***"},
		{"hunter2", `patch {"url":"` + encode("pg://me:hunter2@db") + `"} failed`, "patch *** failed"},
		{"abc", "data: " + encode("abc"), "data: ***"},
		{"", "context deadline exceeded", "context deadline exceeded"},
	} {
		cmd := exec.CommandContext(t.Context(), "bash", "-c", program)
		cmd.Env = append(os.Environ(), "TOKEN="+test.secret, "MESSAGE="+test.message)
		output, err := cmd.CombinedOutput()
		if got := strings.TrimSuffix(string(output), "\n"); err != nil || got != test.want {
			t.Errorf("%q in %q: got %q, %v; want %q", test.secret, test.message, got, err, test.want)
		}
	}
}

func TestMaskTellsKeysFromTextThatLooksLikeThem(t *testing.T) {
	const program = `source sh/lib/common.sh
load secrets mask
from_secret db values.yaml
encoded[0]=$(printf %s "$VALUES" | encode)
echo 'logins alice wonder bob list carol port' | mask`
	const values = "logins: |\n  alice: wonder\n\n  bob:\nlist:\n  - 'carol: x'\n\"port\": 1\n"
	for _, lineEnd := range []string{"\n", "\r\n"} {
		cmd := exec.CommandContext(t.Context(), "bash", "-c", program)
		cmd.Env = append(os.Environ(), "VALUES="+strings.ReplaceAll(values, "\n", lineEnd))
		output, err := cmd.CombinedOutput()
		if want := "logins *** *** *** list *** port\n"; err != nil || string(output) != want {
			t.Errorf("got %q, %v; want %q", output, err, want)
		}
	}
}

func TestUsesVariable(t *testing.T) {
	for name, want := range map[string]bool{
		"VERSION": true, "KUBECONFIG": true, "work": true, "GRAFANA_PASSWORD": false, "TOKEN": false, "password": false,
	} {
		if got := UsesVariable(name); got != want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}
