package remote

import (
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/aicr/aicr/pkg/diag"
)

func behindLogin(next http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if user, password, _ := r.BasicAuth(); user != "me" || password != "secret" {
			w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		next.ServeHTTP(w, r)
	}
}

// environment takes names and values in turn.
func environment(pairs ...string) func(string) string {
	env := map[string]string{}
	for pair := range slices.Chunk(pairs, 2) {
		env[pair[0]] = pair[1]
	}
	return func(name string) string { return env[name] }
}

func clientWithEnv(pairs ...string) *Client { return New(Config{Getenv: environment(pairs...)}) }

// listenTLS returns a server's URL, and a file with its certificate.
func listenTLS(t *testing.T, handler http.Handler) (address, caFile string) {
	t.Helper()
	server := httptest.NewUnstartedServer(handler)
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	t.Cleanup(server.Close)
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	return server.URL, putFile(t, filepath.Join(t.TempDir(), "ca.crt"), certificate)
}

func hostOf(address string) string {
	_, host, _ := strings.Cut(address, "://")
	return host
}

// stranger fails the test if a request holds a login of any kind.
func stranger(t *testing.T, next http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization")+r.Header.Get("Proxy-Authorization")+r.PostFormValue("refresh_token") != "" {
			t.Errorf("a login reached a second host, at %s", r.URL)
		}
		next.ServeHTTP(w, r)
	}
}

func expectNoSecret(t *testing.T, text string) {
	t.Helper()
	if strings.Contains(text, "secret") {
		t.Errorf("a secret is in:\n%s", text)
	}
}

func TestHelmLoginGoesOnlyToItsOwnHost(t *testing.T) {
	good := appArchive(t, "1.0.0", "")
	second := listen(t, stranger(t, sending(good)))
	for _, handler := range []http.Handler{
		appRepo("", http.RedirectHandler(second, http.StatusFound).ServeHTTP),
		sending([]byte("entries:\n  app:\n  - version: 1.0.0\n    urls:\n    - " + second)),
	} {
		source, ca := listenTLS(t, behindLogin(handler))
		home := t.TempDir()
		putFile(t, filepath.Join(home, "helm", "repositories.yaml"), fmt.Appendf(nil,
			"repositories:\n- {url: %q, username: me, password: secret, caFile: %q, pass_credentials_all: true}", source, ca))
		expectChart(t, clientWithEnv("XDG_CONFIG_HOME", home), appFrom(source), good)
	}
}

func TestMessagesHoldNoSecrets(t *testing.T) {
	source := listen(t, behindLogin(appRepo("", http.NotFound)))
	expectNoChart(t, New(Config{}), appFrom(source), diag.Unavailable, "401", "helm repo add")
	source = strings.Replace(source, "://", "://me:secret@", 1) + "?token=secret"
	expectNoSecret(t, expectNoChart(t, New(Config{}), appFrom(source), diag.NotFound, "files/app.tgz"))
	for _, login := range []string{"me:secret", "me:secret/secret"} {
		_, d := New(Config{Offline: true}).Pull(t.Context(), "oci://"+login+"@127.0.0.1/bundle")
		expectFailure(t, d, diag.Invalid, "cannot hold credentials")
	}
}

func TestHelmLoginInTheRepositorysURL(t *testing.T) {
	good := appArchive(t, "1.0.0", "")
	source := listen(t, behindLogin(appRepo("", sending(good))))
	config := putFile(t, filepath.Join(t.TempDir(), "repositories.yaml"), []byte("repositories:\n- url: http://me:secret@"+hostOf(source)))
	expectChart(t, clientWithEnv("HELM_REPOSITORY_CONFIG", config), appFrom(source), good)
}

func TestUnknownCertificates(t *testing.T) {
	good := appArchive(t, "1.0.0", "")
	files, _ := listenTLS(t, sending(good))
	repository, _ := listenTLS(t, appRepo("", http.RedirectHandler(files, http.StatusFound).ServeHTTP))
	registry, ca := listenTLS(t, newRegistry())
	insecure := New(Config{InsecureTLS: true})
	host := hostOf(registry)
	publishApp(t, insecure, host+"/app", "1.0.0", good)
	for _, source := range []string{repository, "oci://" + host} {
		expectNoChart(t, New(Config{}), appFrom(source), diag.Unavailable, "certificate", "--insecure-tls")
		expectChart(t, insecure, appFrom(source), good)
	}

	home := t.TempDir()
	for _, name := range []string{"127.0.0.1", host} {
		expectNoChart(t, clientWithEnv("HOME", home), appFrom("oci://"+host), diag.Unavailable, "certificate")
		certificate, err := os.ReadFile(ca)
		if err != nil {
			t.Fatal(err)
		}
		putFile(t, filepath.Join(home, ".docker", "certs.d", name, "ca.crt"), certificate)
	}
	expectChart(t, clientWithEnv("HOME", home), appFrom("oci://"+host), good)
}

func TestCredentialHelpers(t *testing.T) {
	good := appArchive(t, "1.0.0", "")
	bin := t.TempDir()
	host := hostOf(listen(t, behindLogin(newRegistry())))
	publishApp(t, dockerClient(t, host, `{"auths":{"HOST":{"username":"me","password":"secret"}}}`), host+"/app", "1.0.0", good)
	for name, script := range map[string]string{
		"good":   `read -r host; [ "$1 $host" = "get ` + host + `" ] && echo '{"Username":"me","Secret":"secret"}'`,
		"empty":  `echo credentials not found in native keychain; exit 1`,
		"broken": `echo cannot decode secret; exit 1`,
	} {
		if err := os.WriteFile(filepath.Join(bin, "docker-credential-"+name), []byte("#!/bin/sh\n"+script), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", bin)
	request := appFrom("oci://" + host)
	for _, config := range []string{
		`{"credsStore":"good"}`,
		`{"credsStore":"good","auths":{"HOST":{}}}`,
		`{"credsStore":"broken","credHelpers":{"HOST":"good"}}`,
	} {
		expectChart(t, dockerClient(t, host, config), request, good)
	}
	for config, words := range map[string]string{
		`{"credsStore":"empty"}`:               "docker login",
		`{"credHelpers":{"127.0.0.1":"good"}}`: "docker login",
		`{"credsStore":"broken"}`:              "cannot read the login",
		`{"credsStore":"absent"}`:              "docker-credential-absent, which is not on PATH",
		`{"auths":{"HOST":{"auth":"secret"}}}`: "cannot read the login",
	} {
		expectNoSecret(t, expectNoChart(t, dockerClient(t, host, config), request, diag.Unavailable, words))
	}

	helm := putFile(t, filepath.Join(t.TempDir(), "config.json"), []byte(`{"credsStore":"empty"}`))
	docker := putFile(t, filepath.Join(t.TempDir(), "config.json"), []byte(`{"credsStore":"good"}`))
	expectChart(t, clientWithEnv("HELM_REGISTRY_CONFIG", helm, "DOCKER_CONFIG", filepath.Dir(docker)), request, good)
}

// dockerClient has a Docker configuration in which HOST stands for host.
func dockerClient(t *testing.T, host, config string) *Client {
	t.Helper()
	file := putFile(t, filepath.Join(t.TempDir(), "config.json"), []byte(strings.ReplaceAll(config, "HOST", host)))
	return clientWithEnv("DOCKER_CONFIG", filepath.Dir(file))
}
