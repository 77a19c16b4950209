package need

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

// ending records how a test was ended.
type ending struct {
	testing.TB
	how string
}

func (e *ending) Skip(...any)          { e.end("skipped") }
func (e *ending) Skipf(string, ...any) { e.end("skipped") }
func (e *ending) Fatal(...any)         { e.end("failed") }

func (e *ending) end(how string) {
	e.how = how
	runtime.Goexit()
}

func TestOnlyAMissingToolFailsAndOnlyInCI(t *testing.T) {
	for _, test := range []struct {
		ci   string
		find func(testing.TB, string) string
		name string
		want string
	}{
		{ci: "", find: Tool, name: "no-such-tool", want: "skipped"},
		{ci: "true", find: Tool, name: "no-such-tool", want: "failed"},
		{ci: "true", find: Tool, name: "sh", want: ""},
		{ci: "", find: SharedData, name: "no-such-data", want: "skipped"},
		{ci: "true", find: SharedData, name: "no-such-data", want: "skipped"},
	} {
		t.Setenv("CI", test.ci)
		got := &ending{TB: t}
		ended := make(chan struct{})
		go func() {
			defer close(ended)
			test.find(got, test.name)
		}()
		<-ended
		if got.how != test.want {
			t.Errorf("%s under CI=%s: got %q, want %q", test.name, test.ci, got.how, test.want)
		}
	}
}

// With a wrong root, every test that needs data would skip unnoticed.
func TestTheRootHasTheModule(t *testing.T) {
	t.Chdir(t.TempDir())
	if _, err := os.Stat(filepath.Join(repositoryRoot(), "go.mod")); err != nil {
		t.Error(err)
	}
}
