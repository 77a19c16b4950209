package script

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

// sample has every kind of step. Release b needs a; c needs nothing.
func sample() Bundle {
	return Bundle{Name: "lab", Steps: []Step{
		{Folder: "001-a", Release: "a", Component: "a", Namespace: "one", Chart: ".", Namespaces: []string{"one"}, Wait: true, Retries: 2},
		{Folder: "002-b", Release: "b", Component: "b", Namespace: "two", Needs: []string{"a"}, Values: true, CreateNamespace: true, Wait: true},
		{Folder: "003-c", Release: "c", Component: "c", Namespace: "two", Chart: "c-1.0.0.tgz", Timeout: 90 * time.Second},
	}}
}

func TestShellcheckFindsNothing(t *testing.T) {
	if _, err := exec.LookPath("shellcheck"); err != nil && os.Getenv("CI") != "true" {
		t.Skip(err)
	}
	d := newDesk(t)
	var scripts []string
	for name := range bundleFiles(sample()) {
		if strings.HasSuffix(name, ".sh") {
			scripts = append(scripts, d.path(name))
		}
	}
	if output, err := exec.CommandContext(t.Context(), "shellcheck", scripts...).CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, output)
	}
}

func TestInstallFitsOnOneScreen(t *testing.T) {
	step := Step{Values: true, Namespaces: []string{"a"}, CreateNamespace: true, Wait: true}
	if lines := strings.Count(string(Install(Bundle{}, step)), "\n"); lines > 45 {
		t.Errorf("the longest install.sh has %d lines", lines)
	}
}

func TestDeployRunsEachStepOnce(t *testing.T) {
	d := newDesk(t)
	d.want(0, "3 of 3", "deploy.sh")
	const ours = " --reset-values --labels bundle.aicr/name=lab"
	want := []string{
		"kubectl apply --server-side --field-manager aicr/lab/a -f namespaces.yaml --namespace one",
		"helm upgrade --install a . --namespace one" + ours + " --timeout 10m --wait",
		"helm upgrade --install b b --repo http://charts.invalid --version 1.0.0 --namespace two" + ours +
			" --timeout 10m --wait --create-namespace -f values.yaml -f cluster-values.yaml",
		"helm upgrade --install c ./c-1.0.0.tgz --namespace two" + ours + " --timeout 1m30s",
	}
	if diff := cmp.Diff(want, d.calls("kubectl apply", "helm upgrade")); diff != "" {
		t.Error(diff)
	}
}

func TestSettingsReachEveryCall(t *testing.T) {
	tests := []struct {
		name, script  string
		env           []string
		calls         string
		want, without string
	}{
		{"context for helm", "deploy.sh", []string{"KUBECONFIG_FLAG=--kube-context stage"}, "helm [lu]", "--kube-context stage", ""},
		{"context for kubectl", "deploy.sh", []string{"KUBECONFIG_FLAG=--kube-context=stage"}, "kubectl", "--context=stage", ""},
		{"Helm's own context", "deploy.sh", []string{"HELM_KUBECONTEXT=stage"}, "kubectl", "--context stage", ""},
		{"relative flag", "deploy.sh", []string{"KUBECONFIG_FLAG=--kubeconfig=my/config"}, "helm [lu]|kubectl", "--kubeconfig DESK/my/config", ""},
		{"relative variable", "deploy.sh", []string{"KUBECONFIG=a b:/c:d"}, "KUBECONFIG", "=DESK/a b:/c:DESK/d", ""},
		{"dry install", "deploy.sh", []string{"DRY_RUN_FLAG=--dry-run"}, "helm upgrade|kubectl apply", "--dry-run", ""},
		{"not dry", "deploy.sh", []string{"DRY_RUN_FLAG=--dry-run=none"}, "helm upgrade|kubectl apply", "", "--dry-run"},
		{"dry removal", "undeploy.sh", []string{"DRY_RUN_FLAG=--dry-run=server"}, "helm uninstall", "--dry-run", "=server"},
		{"debug", "deploy.sh", []string{"HELM_DEBUG_FLAG=--debug"}, "helm upgrade", "--debug", ""},
		{"wait", "deploy.sh", []string{"COMPONENT_WAIT_ARGS=--wait --timeout 1h"}, "helm upgrade", "--wait --timeout 1h", ""},
		{"no wait", "deploy.sh --no-wait", nil, "helm upgrade", "", "--wait"},
		{"existing namespace", "deploy.sh", []string{"EXISTING=namespace/two"}, "helm upgrade", "", "--create-namespace"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			d := newDesk(t, test.env...)
			d.want(0, "3 of 3", strings.Fields(test.script)...)
			calls := d.calls(test.calls)
			if len(calls) == 0 {
				t.Fatal("no such call")
			}
			want := strings.ReplaceAll(test.want, "DESK", d.dir)
			for _, call := range calls {
				if !strings.Contains(call, want) || test.without != "" && strings.Contains(call, test.without) {
					t.Errorf("want %q and not %q in: %s", want, test.without, call)
				}
			}
		})
	}
}

func TestFailures(t *testing.T) {
	tests := []struct {
		name, script string
		env          []string
		message      string
		tried        string
	}{
		{"stops", "deploy.sh", []string{"FAIL=upgrade --install b"}, "step 002-b failed", "a b"},
		{"retries", "deploy.sh", []string{"FAIL=upgrade --install a"}, "retry 2 of 2 in 20s", "a a a"},
		{"retries by flag", "deploy.sh --retries=1", []string{"FAIL=upgrade --install b"}, "retry 1 of 1", "a b b"},
		{"permanent", "deploy.sh", []string{"FAIL=upgrade --install a", "ERROR=field is immutable"}, "step 001-a failed", "a"},
		{"best effort", "deploy.sh --best-effort --retries 0", []string{"FAIL=upgrade --install a"}, "failed or skipped: a b.", "a c"},
		{"foreign release", "deploy.sh", []string{"FOREIGN=a"}, "does not belong to bundle lab", ""},
		{"failed listing", "deploy.sh --retries 0", []string{"FAIL=list"}, "step 001-a failed", ""},
		{"bad number", "deploy.sh --retries", nil, "--retries needs a number", ""},
		{"unknown flag", "deploy.sh --force", nil, "unknown argument: --force", ""},
		{"removal stops", "undeploy.sh", []string{"FAIL=uninstall b"}, "step 002-b failed", "c b"},
		{"removal without a listing", "undeploy.sh", []string{"FAIL=list"}, "step 003-c failed", ""},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			d := newDesk(t, test.env...)
			d.want(1, test.message, strings.Fields(test.script)...)
			if got := d.releases(); got != test.tried {
				t.Errorf("tried %q, want %q", got, test.tried)
			}
		})
	}
}

func TestDeployChecksTheBundleFirst(t *testing.T) {
	const remove = "\x00"
	tests := []struct {
		file, content string
		status        int
		message       string
	}{
		{"checksums.txt", remove, 4, "checksums.txt is missing"},
		{"checksums.txt", "0123", 4, "checksums.txt is damaged"},
		{"002-b/values.yaml", "edited", 4, "002-b/values.yaml: FAILED"},
		{"003-c/install.sh", remove, 4, "003-c/install.sh"},
		{"002-b/cluster-values.yaml", remove, 4, "002-b/cluster-values.yaml is missing"},
		{"001-a/templates/.stray one", "", 4, "001-a/templates/.stray one is not in checksums.txt"},
		{"004-d/install.sh", "", 4, "004-d/install.sh is not in checksums.txt"},
		{"002-b/cluster-values.yaml", "edited", 0, "002-b/cluster-values.yaml has been edited"},
		{"001-notes.txt", "", 0, "3 of 3"},
	}
	for _, test := range tests {
		t.Run(test.message, func(t *testing.T) {
			d := newDesk(t)
			d.write(d.path(test.file), test.content)
			if test.content == remove {
				if err := os.Remove(d.path(test.file)); err != nil {
					t.Fatal(err)
				}
			}
			d.want(test.status, test.message, "deploy.sh")
			if calls := d.calls("helm|kubectl"); test.status != 0 && len(calls) > 0 {
				t.Errorf("a refused bundle ran %q", calls)
			}
		})
	}
}

func TestUpstreamEnvStaysText(t *testing.T) {
	want := []string{"it's $HOME", "`false` \\ \"*\"", "a\nb"}
	file := filepath.Join(t.TempDir(), "upstream.env")
	if err := os.WriteFile(file, UpstreamEnv(want[0], want[1], want[2]), 0o600); err != nil {
		t.Fatal(err)
	}
	output, err := exec.CommandContext(t.Context(), "bash", "-c", `source "$0"; printf '%s|%s|%s' "$CHART" "$REPO" "$VERSION"`, file).Output()
	if got := strings.Split(string(output), "|"); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}
