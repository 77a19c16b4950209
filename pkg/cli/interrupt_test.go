package cli_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	ossignal "os/signal"
	"strings"
	"syscall"
	"testing"
)

func TestAnInterruptEndsACommandWithoutAResult(t *testing.T) {
	exits := map[syscall.Signal]string{syscall.SIGINT: "exit 130", syscall.SIGTERM: "exit 143"}
	if !ossignal.Ignored(syscall.SIGHUP) {
		exits[syscall.SIGHUP] = "exit 129"
	}
	for signal, want := range exits {
		for _, command := range []string{"lock", "bundle --vendor-charts", "bundle --check"} {
			t.Run(signal.String()+" in "+command, func(t *testing.T) {
				t.Chdir(t.TempDir())
				server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
					_ = syscall.Kill(os.Getpid(), signal) // a process may signal itself
					<-r.Context().Done()
				}))
				defer server.Close()
				recipe := "kind: RecipeResult\napiVersion: aicr.nvidia.com/v1alpha1\ncomponentRefs:\n" +
					"  - {name: app, type: Helm, chart: app, namespace: app, version: 1.0.0," +
					" source: '" + server.URL + "'}\n"
				if err := os.WriteFile("recipe.yaml", []byte(recipe), 0o600); err != nil {
					t.Fatal(err)
				}
				got := aicr(t, "AICR_CACHE_DIR="+t.TempDir()+" "+command+" -r recipe.yaml")
				if !strings.HasPrefix(got, want) || !strings.HasSuffix(got, "stopped: interrupted") {
					t.Errorf("got %s", got)
				}
				if files, _ := os.ReadDir("."); len(files) != 1 {
					t.Errorf("the folder holds %v", files)
				}
			})
		}
	}
}
