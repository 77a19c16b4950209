package releases

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aicr/aicr/pkg/internal/live/conn"
)

func TestAScriptReachesOnlyTheConnectedCluster(t *testing.T) {
	dir := t.TempDir()
	write := func(name, text string) {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	const kubeconfig = `{apiVersion: v1, kind: Config, current-context: %s,
clusters: [{name: a, cluster: {server: "https://a.invalid"}}, {name: b, cluster: {server: "https://b.invalid"}}],
contexts: [{name: a, context: {cluster: a}}, {name: b, context: {cluster: b}}]}`
	write("config", fmt.Sprintf(kubeconfig, "a"))
	write("show.sh", `echo "${KUBECONFIG##*/} $HELM_KUBECONTEXT $KUBE_CONTEXT$HELM_KUBEAPISERVER$DRY_RUN_FLAG $A$B"`)
	c, err := conn.Open(conn.Target{Kubeconfig: filepath.Join(dir, "config")})
	if err != nil {
		t.Fatal(err)
	}
	b := Bundle{Dir: dir, Env: []string{
		"PATH=" + os.Getenv("PATH"), "KUBECONFIG=other", "KUBE_CONTEXT=b", "HELM_KUBECONTEXT=b",
		"HELM_KUBEAPISERVER=https://b.invalid", "DRY_RUN_FLAG=--dry-run", "A=1",
	}}
	got, err := b.Command(t.Context(), c, "show.sh", "B=2").Output()
	if err != nil || string(got) != "config a  12\n" {
		t.Errorf("got %q, %v", got, err)
	}

	write("config", fmt.Sprintf(kubeconfig, "b"))
	err = b.Command(t.Context(), c, "show.sh").Run()
	if err == nil || !strings.Contains(err.Error(), "the kubeconfig has changed") {
		t.Errorf("after a switch of context: %v", err)
	}
}
