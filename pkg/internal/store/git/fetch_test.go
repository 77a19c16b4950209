package git

import (
	"io"
	"net/http"
	"net/http/cgi"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/model/settings"
	"github.com/aicr/aicr/pkg/internal/testkit/need"
	kit "github.com/aicr/aicr/pkg/internal/testkit/teststore"
)

// gitBackend serves the repository of twoCommits at /.git.
func gitBackend(t *testing.T) (backend http.Handler, first string) {
	source, first := twoCommits(t, "sha1")
	return &cgi.Handler{
		Path:   need.Tool(t, "git"),
		Args:   []string{"http-backend"},
		Stderr: io.Discard,
		Env:    []string{"GIT_HTTP_EXPORT_ALL=1", "GIT_PROJECT_ROOT=" + strings.TrimPrefix(source, "file://")},
	}, first
}

func gitAccess(pairs ...string) settings.Access {
	return kit.WithEnv(append(pairs, "GIT_CONFIG_NOSYSTEM", "1")...)
}

// gitHome returns a home folder whose credential helper knows a password for one server.
func gitHome(t *testing.T, server, password string) string {
	home := t.TempDir()
	kit.PutFile(t, filepath.Join(home, ".gitconfig"), []byte("[credential]\nhelper = store\n"))
	login := strings.Replace(server, "://", "://me:"+password+"@", 1)
	kit.PutFile(t, filepath.Join(home, ".git-credentials"), []byte(login+"\n"))
	return home
}

func TestBaseOverHTTP(t *testing.T) {
	t.Parallel()
	backend, first := gitBackend(t)
	server := kit.Listen(t, backend.ServeHTTP)
	for tag, want := range map[string]string{"": "second", "v1": "first", first: "first", first[:8]: "first"} {
		expectBase(t, gitAccess(), Request{Source: server + "/.git", Tag: tag}, want)
	}
	expectNoBase(t, gitAccess(), Request{Source: server + "/.git", Tag: "v2"}, diag.NotFound, "no such tag")
	expectNoBase(t, gitAccess(), Request{Source: server + "/other"}, diag.NotFound, "not found")
}

func TestBaseOverHTTPSWithLogin(t *testing.T) {
	t.Parallel()
	backend, _ := gitBackend(t)
	server, ca := kit.ListenTLS(t, kit.BehindLogin(backend))
	request := Request{Source: server + "/.git", Tag: "v1"}
	home := gitHome(t, server, "secret")
	expectBase(t, gitAccess("HOME", home, "GIT_SSL_CAINFO", ca), request, "first")
	expectBase(t, kit.Insecure(gitAccess("HOME", home)), request, "first")
	expectNoBase(t, gitAccess("HOME", home), request, diag.Unavailable, "certificate", "GIT_SSL_CAINFO")
	expectNoBase(t, gitAccess("GIT_SSL_CAINFO", ca), request, diag.Unavailable, "credential helper")
	outdated := gitAccess("HOME", gitHome(t, server, "old-secret"), "GIT_SSL_CAINFO", ca)
	expectNoBase(t, outdated, request, diag.Unavailable, "credential helper")

	// CI systems put a token into the address in this way.
	rewriting := func(login string) settings.Access {
		return gitAccess("GIT_SSL_CAINFO", ca, "GIT_CONFIG_COUNT", "1",
			"GIT_CONFIG_KEY_0", "url.https://"+login+"@"+kit.HostOf(server)+".insteadOf", "GIT_CONFIG_VALUE_0", server)
	}
	expectBase(t, rewriting("me:secret"), request, "first")
	expectNoBase(t, rewriting("secret"), request, diag.Unavailable, "credential helper")
}

func TestGitLoginGoesOnlyToItsOwnHost(t *testing.T) {
	t.Parallel()
	second := kit.Listen(t, kit.ExpectingNoLogin(t, kit.BehindLogin(http.NotFoundHandler())))
	server := kit.Listen(t, kit.BehindLogin(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, second+r.URL.RequestURI(), http.StatusFound)
	})))
	access := gitAccess("HOME", gitHome(t, server, "secret"))
	expectNoBase(t, access, Request{Source: server + "/.git"}, diag.Unavailable)
}

func TestGitTakesTheSameProxyVariables(t *testing.T) {
	t.Parallel()
	backend, _ := gitBackend(t)
	p := kit.NewProxy(t)
	request := Request{Source: kit.Listen(t, kit.ExpectingNoLogin(t, backend)) + "/.git"}
	for exempt, want := range map[string]bool{"": true, "127.0.0.1": false} {
		expectBase(t, gitAccess("HTTP_PROXY", p.Address, "NO_PROXY", exempt), request, "second")
		if used := p.Uses.Swap(0) > 0; used != want {
			t.Errorf("with NO_PROXY=%s, the proxy was used: %t", exempt, used)
		}
	}
}
