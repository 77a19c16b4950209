package remote

import (
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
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

func clientWithEnv(name, value string) *Client {
	return New(Config{Getenv: func(key string) string { return map[string]string{name: value}[key] }})
}

func TestHelmLoginGoesOnlyToItsOwnHost(t *testing.T) {
	good := appArchive(t, "1.0.0", "")
	second := listen(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" {
			t.Error("the login reached a second host")
		}
		_, _ = w.Write(good)
	})
	for _, handler := range []http.Handler{
		appRepo("", http.RedirectHandler(second, http.StatusFound).ServeHTTP),
		sending([]byte("entries:\n  app:\n  - version: 1.0.0\n    urls:\n    - " + second)),
	} {
		server, home := httptest.NewTLSServer(behindLogin(handler)), t.TempDir()
		t.Cleanup(server.Close)
		ca := putFile(t, filepath.Join(home, "ca.pem"), pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))
		putFile(t, filepath.Join(home, "helm", "repositories.yaml"), fmt.Appendf(nil,
			"repositories:\n- {url: %q, username: me, password: secret, caFile: %q, pass_credentials_all: true}", server.URL, ca))
		expectChart(t, clientWithEnv("XDG_CONFIG_HOME", home), appFrom(server.URL), good)
	}
}

func TestMessagesHoldNoSecrets(t *testing.T) {
	source := listen(t, behindLogin(appRepo("", http.NotFound)))
	expectNoChart(t, New(Config{}), appFrom(source), diag.Unavailable, "401", "helm repo add")
	source = strings.Replace(source, "://", "://me:secret@", 1) + "?token=secret"
	if text := expectNoChart(t, New(Config{}), appFrom(source), diag.NotFound, "files/app.tgz"); strings.Contains(text, "secret") {
		t.Errorf("a secret is in:\n%s", text)
	}
}
