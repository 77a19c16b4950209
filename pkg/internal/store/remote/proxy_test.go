package remote

import (
	"encoding/base64"
	"io"
	"net"
	"net/http"
	"net/http/httputil"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/aicr/aicr/pkg/diag"
)

// proxied respells a loopback address, since Go keeps 127.0.0.1 and "localhost" from every proxy.
func proxied(address string) string { return strings.Replace(address, "127.0.0.1", "LOCALHOST", 1) }

// proxy forwards requests and tunnels for the login me:secret, and counts them.
type proxy struct {
	address string
	uses    atomic.Int32
}

func newProxy(t *testing.T) *proxy {
	p := &proxy{}
	p.address = "http://me:secret@" + hostOf(listen(t, p.ServeHTTP))
	return p
}

func (p *proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Header.Get("Proxy-Authorization") != "Basic "+base64.StdEncoding.EncodeToString([]byte("me:secret")) {
		w.Header().Set("Proxy-Authenticate", `Basic realm="test"`)
		w.WriteHeader(http.StatusProxyAuthRequired)
		return
	}
	p.uses.Add(1)
	if r.Method != http.MethodConnect {
		(&httputil.ReverseProxy{Rewrite: func(*httputil.ProxyRequest) {}, Transport: &http.Transport{DisableKeepAlives: true}}).ServeHTTP(w, r)
		return
	}
	server, err := net.Dial("tcp", r.Host)
	if err != nil {
		w.WriteHeader(http.StatusBadGateway)
		return
	}
	defer server.Close()
	client, _, err := w.(http.Hijacker).Hijack()
	if err != nil {
		return
	}
	defer client.Close()
	_, _ = io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n")
	go func() { _, _ = io.Copy(server, client) }()
	_, _ = io.Copy(client, server)
}

func TestProxyVariables(t *testing.T) {
	good := appArchive(t, "1.0.0", "")
	p := newProxy(t)
	repository := stranger(t, appRepo("", sending(good)))
	store := stranger(t, newRegistry())
	plain := proxied(listen(t, repository))
	secure, _ := listenTLS(t, repository)
	registry, _ := listenTLS(t, store)
	publishApp(t, New(Config{InsecureTLS: true}), hostOf(registry)+"/app", "1.0.0", good)
	secure = proxied(secure)
	registry = "oci://" + proxied(hostOf(registry))
	tlsProxy, _ := listenTLS(t, p)
	for _, test := range []struct {
		source string
		env    []string
		used   bool
	}{
		{plain, []string{"HTTP_PROXY", p.address}, true},
		{plain, []string{"http_proxy", hostOf(p.address)}, true},
		{plain, []string{"HTTPS_PROXY", p.address}, false},
		{plain, []string{"HTTP_PROXY", p.address, "NO_PROXY", "127.0.0.2, localhost"}, false},
		{secure, []string{"HTTPS_PROXY", p.address}, true},
		{secure, []string{"HTTPS_PROXY", "https://me:secret@" + hostOf(tlsProxy)}, true},
		{secure, []string{"HTTP_PROXY", p.address}, false},
		{secure, []string{"https_proxy", p.address, "no_proxy", "*"}, false},
		{registry, []string{"HTTPS_PROXY", p.address, "NO_PROXY", "localhost:1"}, true},
		{registry, []string{"HTTPS_PROXY", p.address, "NO_PROXY", hostOf(registry)}, false},
	} {
		expectChart(t, New(Config{InsecureTLS: true, Getenv: environment(test.env...)}), appFrom(test.source), good)
		if used := p.uses.Swap(0) > 0; used != test.used {
			t.Errorf("%s with %q: the proxy was used: %t", test.source, test.env, used)
		}
	}
	expectPushAndPull(t, New(Config{InsecureTLS: true, Getenv: environment("HTTPS_PROXY", p.address)}), registry+"/bundle")
	if p.uses.Load() == 0 {
		t.Error("the bundle went around the proxy")
	}
}

func TestProxyMistakesAreNamedWithoutThePassword(t *testing.T) {
	p := newProxy(t)
	repository := appRepo("", sending(appArchive(t, "1.0.0", "")))
	secure, _ := listenTLS(t, repository)
	for _, source := range []string{listen(t, repository), secure} {
		for address, words := range map[string]string{
			strings.Replace(p.address, "secret", "old-secret", 1): "Proxy Authentication Required",
			hostOf(strings.Replace(p.address, "@", "%@", 1)):      "_PROXY is not a proxy's address",
		} {
			c := clientWithEnv("HTTP_PROXY", address, "HTTPS_PROXY", address)
			expectNoSecret(t, expectNoChart(t, c, appFrom(proxied(source)), diag.Unavailable, words))
		}
	}
}
