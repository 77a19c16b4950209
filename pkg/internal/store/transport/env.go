package transport

import (
	"cmp"
	"net/http"
	"net/url"
	"path/filepath"
	"runtime"
	"strings"

	"golang.org/x/net/http/httpproxy"

	"github.com/aicr/aicr/pkg/diag"
)

// Env looks up the user's environment variables. A nil Env has none.
type Env func(name string) string

// Get returns a variable, or "".
func (e Env) Get(name string) string {
	if e == nil {
		return ""
	}
	return e(name)
}

// ProxyVariable returns a variable that may be spelt in either case.
func (e Env) ProxyVariable(name string) string {
	return cmp.Or(e.Get(strings.ToUpper(name)), e.Get(strings.ToLower(name)))
}

// proxyFor returns the proxy of a request, or nil if it goes direct.
func (e Env) proxyFor(r *http.Request) (*url.URL, error) {
	name := strings.ToUpper(r.URL.Scheme) + "_PROXY"
	address := e.ProxyVariable(name)
	if address != "" && !isProxyAddress(address) {
		return nil, Errorf(diag.Unavailable, "%s is not a proxy's address", name).
			WithHint("write http://HOST:PORT, and percent-encode the symbols in a password")
	}
	config := httpproxy.Config{HTTPProxy: address, HTTPSProxy: address, NoProxy: e.ProxyVariable("NO_PROXY")}
	return config.ProxyFunc()(r.URL)
}

// isProxyAddress is checked first, because httpproxy goes around a malformed proxy, or takes a piece
// of its password for the host.
func isProxyAddress(address string) bool {
	if !strings.Contains(address, "://") {
		address = "http://" + address
	}
	u, err := url.Parse(address)
	if err != nil || u.Host == "" {
		return false
	}
	return u.User != nil || !strings.Contains(address, "@")
}

// helmFile returns the path of one of Helm's files: the one in variable, or else the usual one.
// Helm's helmpath would read the process's environment, and not this one.
func (e Env) helmFile(variable, name string) string {
	inHome := e.under("HOME", ".config", "helm", name)
	if runtime.GOOS == "darwin" {
		inHome = e.under("HOME", "Library", "Preferences", "helm", name)
	}
	return cmp.Or(e.Get(variable), e.under("HELM_CONFIG_HOME", name), e.under("XDG_CONFIG_HOME", "helm", name), inHome)
}

func (e Env) dockerFile(name string) string {
	return cmp.Or(e.under("DOCKER_CONFIG", name), e.under("HOME", ".docker", name))
}

// under returns a path below the folder that a variable names, or "" if it is unset.
func (e Env) under(variable string, elements ...string) string {
	dir := e.Get(variable)
	if dir == "" {
		return ""
	}
	return filepath.Join(dir, filepath.Join(elements...))
}
