package script

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/aicr/aicr/pkg/internal/base/fileset"
)

// recorder stands in for helm, kubectl and sleep, to show the scripts' control
// flow. What the real tools make of the calls is tested in pkg/e2e.
// FAIL and HANG name a call that fails, or waits for a signal. STORED is a row of helm repo list.
// RIVALS lists the field managers that a Namespace conflicts with.
// OURS, FOREIGN, UNLABELLED, PENDING and EMPTIED list releases as NAME/NAMESPACE.
const recorder = `#!/bin/sh
printf '%s\n' "${0##*/} $*" "KUBECONFIG=$KUBECONFIG" "KUBERC=$KUBERC" >>"$CALLS"
call=" ${0##*/} $*"
rows() { for release; do echo "${release%/*} ${release#*/}"; done; }
case $call in
  *" ${FAIL:-nothing}"*) echo "Error: ${ERROR:-connection refused}" >&2; exit 1 ;;
  *" ${HANG:-nothing}"*)
    trap 'echo stopped >>"$CALLS"; kill $!; exit 1' TERM
    /bin/sleep 30 &
    echo hanging >>"$CALLS"
    wait ;;
  ' helm version'*) echo "${HELM:-v3.19.0}" ;;
  ' helm repo list'*) printf 'NAME\tURL\n%s\n' "$STORED" ;;
  ' helm '*'list -q'*--selector*) echo "$TAKEN" ;;
  ' helm '*'list -q'*) rows $OURS $UNLABELLED ;;
  ' helm '*'list '*'name!='*) rows $FOREIGN ;;
  ' helm '*'list '*'!bundle'*) rows $UNLABELLED ;;
  ' helm '*'list '*'owner=helm --pending'*) rows $PENDING ;;
  ' helm '*'list '*owner=helm*) rows $OURS $FOREIGN $UNLABELLED ;;
  ' helm '*'list '*'name=lab --deployed'*) rows $OURS ;;
  ' helm '*'list '*'name=lab --uninstalled'*) rows $EMPTIED ;;
  ' helm status '*) echo "STATUS: ${STATUS:-pending-upgrade}" ;;
  ' helm template filter'*) echo "$OBJECTS" ;;
  ' helm template '*--output-dir*)
    out=${call##* --output-dir }
    out=${out% --kube-context *}
    mkdir -p "$out/c/crds" "$out/c/templates"
    touch "$out/c/crds/a.yaml" "$out/c/templates/b.yaml" ;;
  *'get nodes --selector gpu in (a, b) '*) echo "$NODES" ;;
  *'get Widget.v1.example.com/main '*) printf '%s' "$WIDGET" ;;
  *'config current-context') echo desk ;;
  *'version -o json'*)
    printf '"gitVersion": "v1.99.0",\n"serverVersion": {\n"gitVersion": "%s"\n' "${SERVER:-v1.33.1}" ;;
  *'get ns two '*) echo "$EXISTING" ;;
  *'namespaces.yaml --dry-run=server')
    for rival in $RIVALS; do echo "conflict with \"$rival\": .metadata.labels.a" >&2; done ;;
  *'get StatefulSet.apps '*) echo '2001 uid =Delete data' ;;
  *'get pvc --namespace '*) echo 'data-db-0 2000' ;;
  *'get Namespace '*) echo found ;;
  *'get namespace --all-namespaces'* | *'get namespaces --all-namespaces'*) echo "$MADE" ;;
  *'api-resources --namespaced '*) echo pods ;;
esac
`

// desk is a working directory that holds the sample bundle.
type desk struct {
	t   *testing.T
	dir string
	env []string
}

func bundleFiles(b Bundle) map[string][]byte {
	files := map[string][]byte{"deploy.sh": Deploy(b), "undeploy.sh": Undeploy()}
	library := fileset.Set{}
	AddLibrary(library, b)
	for name, file := range library {
		files[name] = file.Data
	}
	for _, s := range b.Steps {
		files[s.Folder+"/install.sh"] = Install(b, s)
		files[s.Folder+"/undeploy.sh"] = Uninstall(s)
		if s.OwnsCRDs {
			files[s.Folder+"/apply-crds.sh"] = ApplyCRDs(s)
		}
		if len(s.Gates) > 0 {
			files[s.Folder+"/"+WaitFile] = Wait(s)
		}
		if s.IsWrapped() {
			files[s.Folder+"/"+WrapFile] = Wrap(s)
		}
		if s.Chart == "" {
			files[s.Folder+"/upstream.env"] = UpstreamEnv(s.Release, "http://charts.invalid", "1.0.0", "")
		}
		if s.Values {
			files[s.Folder+"/values.yaml"] = []byte("{}\n")
			files[s.Folder+"/cluster-values.yaml"] = []byte("{}\n")
		}
	}
	return files
}

func newDesk(t *testing.T, env ...string) desk {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	tools := filepath.Join(dir, "tools")
	calls := filepath.Join(dir, "calls")
	d := desk{t: t, dir: dir, env: append([]string{
		"PATH=" + tools + ":" + os.Getenv("PATH"), "CALLS=" + calls, "TMPDIR=" + dir, "KUBECONFIG=" + os.DevNull,
	}, env...)}
	d.write(calls, "")
	d.write(filepath.Join(dir, "config"), "")
	for _, name := range []string{"helm", "kubectl", "sleep"} {
		d.write(filepath.Join(tools, name), recorder)
	}
	d.writeBundle(sample())
	return d
}

func (d desk) writeBundle(b Bundle) {
	d.t.Helper()
	var checksums strings.Builder
	for name, content := range bundleFiles(b) {
		d.write(d.path(name), string(content))
		fmt.Fprintf(&checksums, "%x  %s\n", sha256.Sum256(content), name)
	}
	d.write(d.path("checksums.txt"), checksums.String())
}

func (d desk) path(name string) string { return filepath.Join(d.dir, "my bundle", name) }

func (d desk) write(path, content string) {
	d.t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		d.t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o700); err != nil {
		d.t.Fatal(err)
	}
}

// want runs a script of the bundle, and checks its exit status and its message. It returns the output.
func (d desk) want(status int, message string, command ...string) string {
	d.t.Helper()
	arguments := append([]string{"my bundle/" + command[0]}, command[1:]...)
	cmd := exec.CommandContext(d.t.Context(), "bash", arguments...)
	cmd.Dir = d.dir
	cmd.Env = d.env
	output, err := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != status || !strings.Contains(string(output), message) {
		d.t.Fatalf("want exit %d and %q, got %v:\n%s", status, message, err, output)
	}
	return string(output)
}

// calls returns the recorded lines that start with one of the patterns.
func (d desk) calls(patterns ...string) []string {
	d.t.Helper()
	log, err := os.ReadFile(filepath.Join(d.dir, "calls"))
	if err != nil {
		d.t.Fatal(err)
	}
	return regexp.MustCompile(`(?m)^(`+strings.Join(patterns, "|")+`).*`).FindAllString(string(log), -1)
}

// releases names, in order, each release that Helm was asked to install or remove.
func (d desk) releases() string {
	d.t.Helper()
	var names []string
	change := regexp.MustCompile(`(?:upgrade --install (\S+)|uninstall (\S+) .*--keep-history)`)
	for _, call := range d.calls("helm") {
		if match := change.FindStringSubmatch(call); match != nil {
			names = append(names, match[1]+match[2])
		}
	}
	return strings.Join(names, " ")
}
