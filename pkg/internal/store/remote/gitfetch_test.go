package remote

import (
	"io"
	"io/fs"
	"net/http"
	"net/http/cgi"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/testkit/testcluster"
)

// gitBackend serves the repository of twoCommits at /.git.
func gitBackend(t *testing.T) (backend http.Handler, first string) {
	source, first := twoCommits(t, "sha1")
	return &cgi.Handler{
		Path: testcluster.Tool(t, "git"), Args: []string{"http-backend"}, Stderr: io.Discard,
		Env: []string{"GIT_HTTP_EXPORT_ALL=1", "GIT_PROJECT_ROOT=" + strings.TrimPrefix(source, "file://")},
	}, first
}

func gitClient(pairs ...string) *Client {
	return clientWithEnv(append(pairs, "GIT_CONFIG_NOSYSTEM", "1")...)
}

// gitHome returns a home folder whose credential helper knows a password for one server.
func gitHome(t *testing.T, server, password string) string {
	home := t.TempDir()
	putFile(t, filepath.Join(home, ".gitconfig"), []byte("[credential]\nhelper = store\n"))
	putFile(t, filepath.Join(home, ".git-credentials"), []byte(strings.Replace(server, "://", "://me:"+password+"@", 1)+"\n"))
	return home
}

func expectBase(t *testing.T, c *Client, r BaseRequest, want string) {
	t.Helper()
	files, _, d := c.Base(t.Context(), r)
	if d != nil {
		t.Fatal(d)
	}
	if got, err := fs.ReadFile(files, "d/f"); string(got) != want {
		t.Errorf("%+v: got %q, want %q: %v", r, got, want, err)
	}
}

func expectNoBase(t *testing.T, c *Client, r BaseRequest, class diag.Class, words ...string) {
	t.Helper()
	_, _, d := c.Base(t.Context(), r)
	expectNoSecret(t, expectFailure(t, d, class, words...))
}

func TestBaseOverHTTP(t *testing.T) {
	t.Parallel()
	backend, first := gitBackend(t)
	server := listen(t, backend.ServeHTTP)
	for tag, want := range map[string]string{"": "second", "v1": "first", first: "first", first[:8]: "first"} {
		expectBase(t, gitClient(), BaseRequest{Source: server + "/.git", Tag: tag}, want)
	}
	expectNoBase(t, gitClient(), BaseRequest{Source: server + "/.git", Tag: "v2"}, diag.NotFound, "no such tag")
	expectNoBase(t, gitClient(), BaseRequest{Source: server + "/other"}, diag.NotFound, "not found")
}

func TestBaseOverHTTPSWithLogin(t *testing.T) {
	t.Parallel()
	backend, _ := gitBackend(t)
	server, ca := listenTLS(t, behindLogin(backend))
	request := BaseRequest{Source: server + "/.git", Tag: "v1"}
	home := gitHome(t, server, "secret")
	expectBase(t, gitClient("HOME", home, "GIT_SSL_CAINFO", ca), request, "first")
	expectBase(t, New(Config{InsecureTLS: true, Getenv: gitClient("HOME", home).config.Getenv}), request, "first")
	expectNoBase(t, gitClient("HOME", home), request, diag.Unavailable, "certificate", "GIT_SSL_CAINFO")
	expectNoBase(t, gitClient("GIT_SSL_CAINFO", ca), request, diag.Unavailable, "credential helper")
	expectNoBase(t, gitClient("HOME", gitHome(t, server, "old-secret"), "GIT_SSL_CAINFO", ca), request, diag.Unavailable, "credential helper")

	// CI systems put a token into the address in this way.
	rewriting := func(login string) *Client {
		return gitClient("GIT_SSL_CAINFO", ca, "GIT_CONFIG_COUNT", "1",
			"GIT_CONFIG_KEY_0", "url.https://"+login+"@"+hostOf(server)+".insteadOf", "GIT_CONFIG_VALUE_0", server)
	}
	expectBase(t, rewriting("me:secret"), request, "first")
	expectNoBase(t, rewriting("secret"), request, diag.Unavailable, "credential helper")
}

func TestGitLoginGoesOnlyToItsOwnHost(t *testing.T) {
	t.Parallel()
	second := listen(t, stranger(t, behindLogin(http.NotFoundHandler())))
	server := listen(t, behindLogin(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, second+r.URL.RequestURI(), http.StatusFound)
	})))
	expectNoBase(t, gitClient("HOME", gitHome(t, server, "secret")), BaseRequest{Source: server + "/.git"}, diag.Unavailable)
}

func TestGitTakesTheSameProxyVariables(t *testing.T) {
	t.Parallel()
	backend, _ := gitBackend(t)
	p := newProxy(t)
	request := BaseRequest{Source: listen(t, stranger(t, backend)) + "/.git"}
	for exempt, want := range map[string]bool{"": true, "127.0.0.1": false} {
		expectBase(t, gitClient("HTTP_PROXY", p.address, "NO_PROXY", exempt), request, "second")
		if used := p.uses.Swap(0) > 0; used != want {
			t.Errorf("with NO_PROXY=%s, the proxy was used: %t", exempt, used)
		}
	}
}
