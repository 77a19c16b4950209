package transport_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/model/settings"
	"github.com/aicr/aicr/pkg/internal/store/charts"
	"github.com/aicr/aicr/pkg/internal/store/oci"
	kit "github.com/aicr/aicr/pkg/internal/testkit/teststore"
)

// issueToken grants what a login asks for, and pulls from public/ to anyone. A token is its scopes.
func issueToken(w http.ResponseWriter, r *http.Request) {
	_, password, _ := r.BasicAuth()
	known := r.PostFormValue("refresh_token") == "secret" || password == "secret"
	scopes := strings.Join(r.Form["scope"], " ")
	isPublicPull := strings.HasPrefix(scopes, "repository:public/") && !strings.Contains(scopes, "push")
	if !known && !isPublicPull {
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
		token := r.Header.Get("Authorization")
		if !strings.HasPrefix(token, "Bearer secret ") || !strings.Contains(token, scope) {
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

func TestTokenLoginPullsAndPushes(t *testing.T) {
	good := kit.AppArchive(t, "1.0.0", "")
	store := kit.NewRegistry()
	storage := kit.Listen(t, kit.ExpectingNoLogin(t, store))
	registry := blobsFrom(signedLinksTo(storage), store)
	host := kit.HostOf(kit.Listen(t, behindToken(t, kit.Listen(t, issueToken), registry)))
	for i, login := range []string{passwordLogin, identityLogin} {
		access := withDockerConfig(t, host, login)
		private := fmt.Sprintf("%s/team%d", host, i)
		kit.PublishApp(t, access, private+"/app", "1.0.0", good)
		kit.ExpectChart(t, access, charts.Request{Source: "oci://" + private, Name: "app", Version: "^1"}, good)
		expectPushAndPull(t, access, "oci://"+private+"/bundle:v1")
	}

	kit.PublishApp(t, withDockerConfig(t, host, passwordLogin), host+"/public/app", "1.0.0", good)
	kit.ExpectChart(t, settings.Access{}, kit.AppFrom("oci://"+host+"/public"), good)
	outdated := withDockerConfig(t, host, strings.Replace(passwordLogin, "secret", "old-secret", 1))
	for _, access := range []settings.Access{{}, outdated} {
		request := kit.AppFrom("oci://" + host + "/team0")
		kit.ExpectNoSecret(t, kit.ExpectNoChart(t, access, request, diag.Unavailable, "401", "docker login"))
		_, d := oci.New(access).Push(t.Context(), "oci://"+host+"/public/bundle", smallBundle())
		kit.ExpectNoSecret(t, kit.ExpectFailure(t, d, diag.Unavailable, "401", "docker login"))
	}
}

func TestLoginDoesNotFollowTheTokenServersRedirect(t *testing.T) {
	second := kit.Listen(t, kit.ExpectingNoLogin(t, http.HandlerFunc(issueToken)))
	host := kit.HostOf(kit.Listen(t, behindToken(t, kit.Listen(t, signedLinksTo(second)), kit.NewRegistry())))
	for _, login := range []string{passwordLogin, identityLogin} {
		access := withDockerConfig(t, host, login)
		kit.ExpectNoSecret(t, kit.ExpectNoChart(t, access, kit.AppFrom("oci://"+host+"/team"), diag.Unavailable))
		_, d := oci.New(access).Pull(t.Context(), "oci://"+host+"/team/bundle")
		kit.ExpectNoSecret(t, kit.ExpectFailure(t, d, diag.Unavailable))
	}
}

func TestLoginStaysOnTLS(t *testing.T) {
	realm := kit.Listen(t, kit.ExpectingNoLogin(t, http.HandlerFunc(issueToken)))
	address, _ := kit.ListenTLS(t, behindToken(t, realm, kit.NewRegistry()))
	config := kit.Insecure(withDockerConfig(t, kit.HostOf(address), passwordLogin))
	kit.ExpectNoChart(t, config, kit.AppFrom("oci://"+kit.HostOf(address)+"/team"), diag.Unavailable, "realm")
}

func TestStorageHostCannotAskForTheLogin(t *testing.T) {
	realm := kit.Listen(t, kit.ExpectingNoLogin(t, http.HandlerFunc(issueToken)))
	for _, demanding := range []http.Handler{
		kit.BehindLogin(http.NotFoundHandler()),
		behindToken(t, realm, http.NotFoundHandler()),
	} {
		storage := kit.Listen(t, kit.ExpectingNoLogin(t, demanding))
		registry := blobsFrom(signedLinksTo(storage), kit.NewRegistry())
		host := kit.HostOf(kit.Listen(t, behindToken(t, kit.Listen(t, issueToken), registry)))
		client := oci.New(withDockerConfig(t, host, passwordLogin))
		reference := "oci://" + host + "/team/bundle"
		if _, d := client.Push(t.Context(), reference, smallBundle()); d != nil {
			t.Fatal(d)
		}
		_, d := client.Pull(t.Context(), reference)
		kit.ExpectNoSecret(t, kit.ExpectFailure(t, d, diag.Unavailable))
	}
}

func TestPullOutlastsACut(t *testing.T) {
	store := kit.NewRegistry()
	cut := atomic.Bool{}
	cutOnce := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if cut.Swap(true) {
			store.ServeHTTP(w, r)
			return
		}
		w.(http.Flusher).Flush()
		panic(http.ErrAbortHandler)
	})
	host := kit.HostOf(kit.Listen(t, blobsFrom(cutOnce, store)))
	expectPushAndPull(t, settings.Access{}, "oci://"+host+"/bundle")
}
