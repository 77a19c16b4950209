package teststore

import (
	"encoding/pem"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/registry"
)

// Listen serves until the test ends, and returns the server's URL.
func Listen(t *testing.T, handler http.HandlerFunc) string {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

// ListenTLS returns a server's URL, and a file with its certificate.
func ListenTLS(t *testing.T, handler http.Handler) (address, caFile string) {
	t.Helper()
	server := httptest.NewUnstartedServer(handler)
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	t.Cleanup(server.Close)
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	return server.URL, PutFile(t, filepath.Join(t.TempDir(), "ca.crt"), certificate)
}

// HostOf returns a URL without its scheme.
func HostOf(address string) string {
	_, host, _ := strings.Cut(address, "://")
	return host
}

// Sending answers every request with data.
func Sending(data []byte) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(data) }
}

// BehindLogin demands the login me:secret.
func BehindLogin(next http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if user, password, _ := r.BasicAuth(); user != "me" || password != "secret" {
			w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		next.ServeHTTP(w, r)
	}
}

// ExpectingNoLogin fails the test if a request holds a login of any kind.
func ExpectingNoLogin(t *testing.T, next http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		inHeader := r.Header.Get("Authorization") != "" || r.Header.Get("Proxy-Authorization") != ""
		if inHeader || r.PostFormValue("refresh_token") != "" {
			t.Errorf("a login reached a second host, at %s", r.URL)
		}
		next.ServeHTTP(w, r)
	}
}

// NewRegistry is an empty OCI registry.
func NewRegistry() http.Handler { return registry.New(registry.Logger(log.New(io.Discard, "", 0))) }
