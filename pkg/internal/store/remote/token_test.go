package remote

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/fileset"
)

const (
	passwordLogin = `{"auths":{"HOST":{"username":"me","password":"secret"}}}`
	identityLogin = `{"auths":{"HOST":{"identitytoken":"secret"}}}`
)

// issueToken grants what a login asks for, and pulls from public/ to anyone. A token is its scopes.
func issueToken(w http.ResponseWriter, r *http.Request) {
	_, password, _ := r.BasicAuth()
	known := r.PostFormValue("refresh_token") == "secret" || password == "secret"
	scopes := strings.Join(r.Form["scope"], " ")
	if !known && (!strings.HasPrefix(scopes, "repository:public/") || strings.Contains(scopes, "push")) {
		w.WriteHeader(http.StatusUnauthorized)
		return
	}
	_ = json.NewEncoder(w).Encode(map[string]string{"access_token": "secret " + scopes})
}

// behindToken demands a token from realm for the repository and action of each request.
func behindToken(t *testing.T, realm string, next http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if _, _, basic := r.BasicAuth(); basic {
			t.Error("the password went to the registry, which asked for a token")
		}
		scope := "repository:" + strings.Join(strings.Split(r.URL.Path, "/")[2:4], "/") + ":pull"
		if r.Method != http.MethodGet && r.Method != http.MethodHead {
			scope += ",push"
		}
		if token := r.Header.Get("Authorization"); !strings.HasPrefix(token, "Bearer secret ") || !strings.Contains(token, scope) {
			w.Header().Set("WWW-Authenticate", fmt.Sprintf(`Bearer realm=%q,service="test",scope=%q`, realm, scope))
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		next.ServeHTTP(w, r)
	}
}

// blobsFrom leaves the downloads of blobs to another handler.
func blobsFrom(blobs, rest http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet && strings.Contains(r.URL.Path, "/blobs/") {
			blobs.ServeHTTP(w, r)
		} else {
			rest.ServeHTTP(w, r)
		}
	}
}

// signedLinksTo redirects to the same path at a storage host, as large registries do.
func signedLinksTo(storage string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, storage+r.URL.Path+"?signature=secret", http.StatusTemporaryRedirect)
	}
}

func smallBundle() fileset.Set {
	files := fileset.Set{}
	files.Add(fileset.RecordFile, []byte("text"))
	files.Seal()
	return files
}

func expectPushAndPull(t *testing.T, c *Client, reference string) {
	t.Helper()
	byDigest, d := c.Push(t.Context(), reference, smallBundle())
	if d != nil {
		t.Fatal(d)
	}
	got, d := c.Pull(t.Context(), "oci://"+byDigest)
	if diff := cmp.Diff(smallBundle(), got); d != nil || diff != "" {
		t.Fatal(d, diff)
	}
}

func TestTokenLoginPullsAndPushes(t *testing.T) {
	good := appArchive(t, "1.0.0", "")
	store := newRegistry()
	storage := listen(t, stranger(t, store))
	host := hostOf(listen(t, behindToken(t, listen(t, issueToken), blobsFrom(signedLinksTo(storage), store))))
	for i, login := range []string{passwordLogin, identityLogin} {
		c := dockerClient(t, host, login)
		private := fmt.Sprintf("%s/team%d", host, i)
		publishApp(t, c, private+"/app", "1.0.0", good)
		expectChart(t, dockerClient(t, host, login), Request{Source: "oci://" + private, Name: "app", Version: "^1"}, good)
		expectPushAndPull(t, dockerClient(t, host, login), "oci://"+private+"/bundle:v1")
	}

	publishApp(t, dockerClient(t, host, passwordLogin), host+"/public/app", "1.0.0", good)
	expectChart(t, New(Config{}), appFrom("oci://"+host+"/public"), good)
	for _, c := range []*Client{New(Config{}), dockerClient(t, host, strings.Replace(passwordLogin, "secret", "old-secret", 1))} {
		expectNoSecret(t, expectNoChart(t, c, appFrom("oci://"+host+"/team0"), diag.Unavailable, "401", "docker login"))
		_, d := c.Push(t.Context(), "oci://"+host+"/public/bundle", smallBundle())
		expectNoSecret(t, expectFailure(t, d, diag.Unavailable, "401", "docker login"))
	}
}

func TestLoginDoesNotFollowTheTokenServersRedirect(t *testing.T) {
	second := listen(t, stranger(t, http.HandlerFunc(issueToken)))
	host := hostOf(listen(t, behindToken(t, listen(t, signedLinksTo(second)), newRegistry())))
	for _, login := range []string{passwordLogin, identityLogin} {
		expectNoSecret(t, expectNoChart(t, dockerClient(t, host, login), appFrom("oci://"+host+"/team"), diag.Unavailable))
		_, d := dockerClient(t, host, login).Pull(t.Context(), "oci://"+host+"/team/bundle")
		expectNoSecret(t, expectFailure(t, d, diag.Unavailable))
	}
}

func TestLoginStaysOnTLS(t *testing.T) {
	realm := listen(t, stranger(t, http.HandlerFunc(issueToken)))
	address, _ := listenTLS(t, behindToken(t, realm, newRegistry()))
	config := dockerClient(t, hostOf(address), passwordLogin).config
	config.InsecureTLS = true
	expectNoChart(t, New(config), appFrom("oci://"+hostOf(address)+"/team"), diag.Unavailable, "realm")
}

func TestStorageHostCannotAskForTheLogin(t *testing.T) {
	realm := listen(t, stranger(t, http.HandlerFunc(issueToken)))
	for _, demanding := range []http.Handler{behindLogin(http.NotFoundHandler()), behindToken(t, realm, http.NotFoundHandler())} {
		storage := listen(t, stranger(t, demanding))
		host := hostOf(listen(t, behindToken(t, listen(t, issueToken), blobsFrom(signedLinksTo(storage), newRegistry()))))
		c := dockerClient(t, host, passwordLogin)
		reference := "oci://" + host + "/team/bundle"
		if _, d := c.Push(t.Context(), reference, smallBundle()); d != nil {
			t.Fatal(d)
		}
		_, d := c.Pull(t.Context(), reference)
		expectNoSecret(t, expectFailure(t, d, diag.Unavailable))
	}
}

func TestPullOutlastsACut(t *testing.T) {
	store := newRegistry()
	cut := atomic.Bool{}
	host := hostOf(listen(t, blobsFrom(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if cut.Swap(true) {
			store.ServeHTTP(w, r)
			return
		}
		w.(http.Flusher).Flush()
		panic(http.ErrAbortHandler)
	}), store)))
	expectPushAndPull(t, New(Config{}), "oci://"+host+"/bundle")
}
