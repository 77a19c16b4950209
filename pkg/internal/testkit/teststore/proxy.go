package teststore

import (
	"encoding/base64"
	"io"
	"net"
	"net/http"
	"net/http/httputil"
	"sync/atomic"
	"testing"
)

// Proxy forwards requests and tunnels for the login me:secret, and counts them.
type Proxy struct {
	// Address holds the login.
	Address string
	Uses    atomic.Int32
}

// NewProxy starts a proxy on this machine.
func NewProxy(t *testing.T) *Proxy {
	p := &Proxy{}
	p.Address = "http://me:secret@" + HostOf(Listen(t, p.ServeHTTP))
	return p
}

func (p *Proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Header.Get("Proxy-Authorization") != "Basic "+base64.StdEncoding.EncodeToString([]byte("me:secret")) {
		w.Header().Set("Proxy-Authenticate", `Basic realm="test"`)
		w.WriteHeader(http.StatusProxyAuthRequired)
		return
	}
	p.Uses.Add(1)
	if r.Method != http.MethodConnect {
		forward := httputil.ReverseProxy{
			Rewrite:   func(*httputil.ProxyRequest) {},
			Transport: &http.Transport{DisableKeepAlives: true},
		}
		forward.ServeHTTP(w, r)
		return
	}
	tunnel(w, r)
}

func tunnel(w http.ResponseWriter, r *http.Request) {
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
